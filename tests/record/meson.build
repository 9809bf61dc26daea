thread_tests += {
  'record/test-lock': declare_dependency(
    sources: files('../../src/record/core/clew-lock.c'),
    include_directories: '../../src/record/core',
    dependencies: glib_dep,
  ),
}

if mpis.keys() == []
  subdir_done()
endif

# Unoptimised, so that each call keeps its own line. GCC mistakes MPICH's sentinels for arrays.
foreach name, mpi : mpis
  executable(
    'scenario-' + name,
    'programs/annotated.c',
    'programs/collectives.c',
    'programs/faults.c',
    'programs/scenario.c',
    'programs/transfers.c',
    c_args: cc.get_supported_arguments('-Wno-stringop-overflow'),
    dependencies: [mpi, dependency('threads')],
    include_directories: public_include,
    override_options: ['optimization=0', 'debug=true', 'b_sanitize=none'],
  )
  executable(
    'profiled-' + name,
    'programs/profiled.c',
    c_args: cc.get_supported_arguments('-Wno-stringop-overflow'),
    dependencies: mpi,
    include_directories: public_include,
    override_options: ['optimization=0', 'debug=true', 'b_sanitize=none'],
  )
  executable(
    'stuck-' + name,
    'programs/stuck.c',
    c_args: cc.get_supported_arguments('-Wno-stringop-overflow'),
    dependencies: mpi,
    override_options: ['optimization=0', 'debug=true', 'b_sanitize=none'],
  )
  if cc.has_header_symbol('mpi.h', 'MPI_SESSION_NULL', dependencies: mpi)
    executable(
      'mpi4-' + name,
      'programs/mpi4.c',
      c_args: cc.get_supported_arguments('-Wno-stringop-overflow'),
      dependencies: [mpi, dependency('threads')],
      override_options: ['optimization=0', 'debug=true', 'b_sanitize=none'],
    )
  endif
endforeach

shared_library('extension', 'programs/extension.c', override_options: ['optimization=0', 'b_sanitize=none'])
executable('print-wtimes', 'print-wtimes.c', dependencies: trace_io_dep)

python_tests += [
  'record/test_abi',
  'record/test_calls',
  'record/test_command',
  'record/test_damage',
  'record/test_failures',
  'record/test_folders',
  'record/test_gaps',
  'record/test_languages',
  'record/test_launchers',
  'record/test_layers',
  'record/test_mpi4',
  'record/test_profile',
  'record/test_secrets',
  'record/test_sources',
  'record/test_stacks',
  'record/test_shared_folder',
  'record/test_survival',
]
