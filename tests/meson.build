# Debian's interpreter comes first: it is the one that sees Debian's Python packages.
test_python = find_program('/usr/bin/python3', 'python3')

test_env = environment(
  {
    'CLEW_BUILD': meson.project_build_root(),
    'G_DEBUG': 'fatal-warnings',
    'G_TEST_SRCDIR': meson.current_source_dir(),
    'PYTHONDONTWRITEBYTECODE': '1',
    'TSAN_OPTIONS': 'halt_on_error=1',
  },
)

# GSlice would hide memory from the sanitizers.
if is_sanitized
  add_test_setup(
    'sanitized',
    is_default: true,
    timeout_multiplier: 2,
    env: {'CLEW_SANITIZED': '1', 'G_SLICE': 'always-malloc'},
  )
endif

foreach name, mpi : mpis
  mpis += {name: declare_dependency(dependencies: [mpi, unsanitized_dep])}
endforeach

# Each folder adds to these: C tests as {'folder/name': dependencies}, and pytest files.
# Thread tests are C tests under ThreadSanitizer, whose dependency has the sources to instrument.
c_tests = {}
thread_tests = {}
python_tests = ['test_skips']

subdir('record')
subdir('base')
subdir('trace')
subdir('trace_io')
subdir('cli')
subdir('tree_compress')
subdir('draw')
subdir('model')
subdir('conformance')
subdir('analysis')
subdir('acceptance')
subdir('endings')
subdir('control')
subdir('agent')
subdir('python')
subdir('examples')
subdir('document')
subdir('input')
subdir('fuzz')
subdir('install')
if has_gui
  subdir('ui')
endif

foreach name, dependencies : c_tests
  program = executable(
    name.underscorify(),
    name + '.c',
    c_args: is_sanitized ? '-DSEEDS_DIVISOR=6' : '-DSEEDS_DIVISOR=1',
    dependencies: dependencies,
  )
  test(name, program, env: test_env, timeout: 300)
endforeach

# ThreadSanitizer cannot be combined with the other sanitizers.
foreach name, dependencies : is_sanitized ? {} : thread_tests
  program = executable(
    name.underscorify(),
    name + '.c',
    c_args: '-fsanitize=thread',
    link_args: '-fsanitize=thread',
    dependencies: [dependencies, dependency('threads')],
  )
  test(name, program, env: test_env, timeout: 300)
endforeach

# Real applications, many seeds, and each of many cases under each MPI.
long_tests = [
  'acceptance/test_applications',
  'acceptance/test_libraries',
  'acceptance/test_random_programs',
  'control/monitor/test_monitor',
  'control/replay/test_exact_stops',
  'control/replay/test_stop_at_end',
  'endings/test_deaths',
  'endings/test_hangs',
  'endings/test_random_ends',
  'model/test_random',
  'record/test_failures',
  'record/test_shared_folder',
]

foreach name : python_tests
  suite = name in long_tests ? 'long' : []
  arguments = ['-m', 'pytest', '-q', '-rs', files(name + '.py')]
  test(name, test_python, args: arguments, env: test_env, suite: suite, timeout: 600)
endforeach
