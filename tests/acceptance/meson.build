if 'openmpi' not in mpis
  subdir_done()
endif

executable(
  'random-program',
  'random-program/comms.c',
  'random-program/main.c',
  'random-program/messages.c',
  'random-program/pending.c',
  '../endings/ways.c',
  dependencies: [mpis['openmpi'], dependency('threads')],
  override_options: ['optimization=0', 'b_sanitize=none', 'debug=true'],
)

python_tests += [
  'acceptance/test_applications',
  'acceptance/test_cluster',
  'acceptance/test_random_programs',
]
