# Unoptimised, so that each fault keeps its own line.
foreach name, mpi : mpis
  executable(
    'ending-' + name,
    'ending.c',
    'ways.c',
    c_args: cc.get_supported_arguments('-Wno-stringop-overflow'),
    dependencies: [mpi, dependency('threads')],
    override_options: ['optimization=0', 'debug=true', 'b_sanitize=none'],
  )
endforeach

if 'openmpi' in mpis
  python_tests += ['endings/test_cases', 'endings/test_deaths', 'endings/test_hangs', 'endings/test_random_ends']
endif
