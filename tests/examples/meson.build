if not examples_mpi_dep.found()
  subdir_done()
endif

# These examples provoke their race with a sleep, which a busy machine can outlast.
races = {'gauss': ['-DRANKS="5 6 7"', '-DN_EVENTS=12'], 'probe': ['-DRANKS="0"', '-DN_EVENTS=6']}
foreach name, race : races
  executable(
    name + '-stalled',
    meson.project_source_root() / 'examples' / name / name + '.c',
    'stall.c',
    c_args: ['-Dusleep=wait_until_overtaken', race],
    dependencies: [examples_mpi_dep, math_dep],
    include_directories: public_include,
    override_options: ['optimization=0', 'debug=true'],
  )
endforeach

python_tests += ['examples/test_examples', 'examples/test_tutorial']
