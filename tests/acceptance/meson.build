if 'openmpi' not in mpis
  subdir_done()
endif

executable(
  'random-program',
  'random-program.c',
  dependencies: mpis['openmpi'],
  override_options: ['b_sanitize=none', 'debug=true'],
)

python_tests += [
  'acceptance/test_applications',
  'acceptance/test_cluster',
  'acceptance/test_random_programs',
]
