if 'openmpi' not in mpis
  subdir_done()
endif

# Unoptimised, so that each call keeps its own line. GCC mistakes MPICH's sentinels for arrays.
foreach name, mpi : mpis
  foreach program : ['counting', 'dying', 'fickle', 'probing', 'splitting', 'threaded']
    executable(
      program + '-' + name,
      program + '.c',
      c_args: cc.get_supported_arguments('-Wno-stringop-overflow'),
      include_directories: public_include,
      dependencies: [mpi, dependency('threads'), unsanitized_dep],
      override_options: ['optimization=0', 'debug=true'],
    )
  endforeach
  # Only unoptimised code needs its frame pointer to be unwound, so there is one of each.
  executable(
    'stuck-' + name,
    'stuck.c',
    c_args: cc.get_supported_arguments('-Wno-stringop-overflow'),
    dependencies: [mpi, dependency('threads')],
    override_options: [
      'optimization=' + (name == 'mpich' ? '0' : '2'),
      'debug=true',
      'b_sanitize=none',
    ],
  )
endforeach

executable(
  'watched',
  'watched.c',
  dependencies: [mpis['openmpi'], unsanitized_dep],
  include_directories: public_include,
  override_options: ['optimization=0', 'debug=true'],
)

python_tests += [
  'control/replay/test_breakpoints',
  'control/replay/test_exact_stops',
  'control/replay/test_flip',
  'control/monitor/test_monitor',
  'control/replay/test_readings',
  'control/replay/test_replay',
  'control/replay/test_stop_at_end',
  'control/monitor/test_top',
  'control/stacks/test_stacks',
]
