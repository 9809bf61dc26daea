# Debian's interpreter comes first: it is the one that sees Debian's Python packages.
test_python = find_program('/usr/bin/python3', 'python3')

test_env = environment(
  {
    'CLEW_BUILD': meson.project_build_root(),
    'G_DEBUG': 'fatal-warnings',
    'G_TEST_SRCDIR': meson.current_source_dir(),
    'PYTHONDONTWRITEBYTECODE': '1',
  },
)

# Each folder adds to these: C tests as {'folder/name': dependencies}, and pytest files.
c_tests = {}
python_tests = []

subdir('record')
subdir('trace')
subdir('trace_io')
subdir('cli')
subdir('tree_compress')
subdir('draw')
subdir('model')
subdir('conformance')
subdir('analysis')
subdir('acceptance')
subdir('control')
subdir('examples')
subdir('document')
if has_gui
  subdir('ui')
endif

foreach name, dependencies : c_tests
  program = executable(name.underscorify(), name + '.c', dependencies: dependencies)
  test(name, program, env: test_env, timeout: 300)
endforeach

foreach name : python_tests
  arguments = ['-m', 'pytest', '-q', '-rs', files(name + '.py')]
  test(name, test_python, args: arguments, env: test_env, timeout: 600)
endforeach
