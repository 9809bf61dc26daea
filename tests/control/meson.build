if 'openmpi' not in mpis
  subdir_done()
endif

# Unoptimised, so that each call keeps its own line. GCC mistakes MPICH's sentinels for arrays.
foreach name, mpi : mpis
  executable(
    'fickle-' + name,
    'fickle.c',
    c_args: cc.get_supported_arguments('-Wno-stringop-overflow'),
    dependencies: mpi,
    override_options: ['optimization=0', 'debug=true', 'b_sanitize=none'],
  )
endforeach

executable(
  'watched',
  'watched.c',
  dependencies: mpis['openmpi'],
  include_directories: public_include,
  override_options: ['optimization=0', 'debug=true', 'b_sanitize=none'],
)

python_tests += 'control/test_monitor'
python_tests += ['control/test_flip', 'control/test_replay']
