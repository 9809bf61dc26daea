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

# Their test compiles these itself. This only tells the linter that they need MPI 4's header.
if 'mpich' in mpis
  static_library(
    'mpi4-cases',
    'cases/large-count.c',
    'cases/persistent-collective.c',
    'cases/persistent-root.c',
    'cases/session.c',
    'cases/unready-partition.c',
    dependencies: mpis['mpich'],
    build_by_default: false,
  )
endif

if 'openmpi' in mpis
  foreach level : ['0', '2']
    executable(
      'polling-O@0@-openmpi'.format(level),
      'polling.c',
      dependencies: [mpis['openmpi'], dependency('threads')],
      override_options: ['optimization=' + level, 'b_sanitize=none'],
    )
  endforeach
  python_tests += [
    'endings/test_cases',
    'endings/test_deaths',
    'endings/test_hangs',
    'endings/test_polling',
    'endings/test_random_ends',
  ]
endif
