if not examples_mpi_dep.found()
  subdir_done()
endif

# These examples provoke their race with a sleep, which a busy machine can outlast.
foreach name : ['gauss', 'probe']
  executable(
    name + '-stalled',
    meson.project_source_root() / 'examples' / name / name + '.c',
    'stall.c',
    c_args: '-Dusleep=wait_for_input',
    dependencies: [examples_mpi_dep, math_dep],
    include_directories: public_include,
    override_options: ['optimization=0', 'debug=true'],
  )
endforeach

python_tests += ['examples/test_examples', 'examples/test_tutorial']
