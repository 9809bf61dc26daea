if 'openmpi' not in mpis
  subdir_done()
endif

random_program_sources = files(
  'random-program/comms.c',
  'random-program/main.c',
  'random-program/messages.c',
  'random-program/pending.c',
  '../endings/ways.c',
)
executable(
  'random-program',
  random_program_sources,
  dependencies: [mpis['openmpi'], dependency('threads')],
  override_options: ['optimization=0', 'b_sanitize=none', 'debug=true'],
)

foreach name, mpi : mpis
  if cc.has_header_symbol('mpi.h', 'MPI_SESSION_NULL', dependencies: mpi)
    executable(
      'random-program-mpi4-' + name,
      random_program_sources,
      'random-program/mpi4.c',
      c_args: ['-DWITH_MPI_4', cc.get_supported_arguments('-Wno-stringop-overflow')],
      dependencies: [mpi, dependency('threads')],
      override_options: ['optimization=0', 'b_sanitize=none', 'debug=true'],
    )
  endif
endforeach

python_tests += [
  'acceptance/test_applications',
  'acceptance/test_cluster',
  'acceptance/test_libraries',
  'acceptance/test_random_programs',
]
