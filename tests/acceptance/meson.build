if 'openmpi' not in mpis
  subdir_done()
endif

foreach name, mpi : mpis
  executable(
    'random-program-' + name,
    'random-program/comms.c',
    'random-program/main.c',
    'random-program/messages.c',
    'random-program/pending.c',
    '../endings/ways.c',
    c_args: cc.get_supported_arguments('-Wno-stringop-overflow'),
    dependencies: [mpi, dependency('threads')],
    override_options: ['optimization=0', 'b_sanitize=none', 'debug=true'],
  )
endforeach

python_tests += [
  'acceptance/test_applications',
  'acceptance/test_cluster',
  'acceptance/test_random_programs',
]
