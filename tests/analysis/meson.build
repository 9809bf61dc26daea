if examples_mpi_dep.found()
  executable('faults', 'faults.c', dependencies: examples_mpi_dep, override_options: ['optimization=0'])
  executable('traffic', 'traffic.c', dependencies: examples_mpi_dep)
  executable(
    'drawn-out',
    'drawn-out.c',
    dependencies: [examples_mpi_dep, dependency('threads')],
    include_directories: public_include,
    override_options: ['optimization=0', 'b_sanitize=none'],
  )
  python_tests += ['analysis/checks/test_checks', 'analysis/profile/test_waits']
endif
foreach name, mpi : mpis
  foreach program : ['busy', 'requests']
    executable(
      program + '-' + name,
      program + '.c',
      c_args: cc.get_supported_arguments('-Wno-stringop-overflow'),
      dependencies: [mpi, dependency('threads'), dependency('openmp', required: false)],
      override_options: ['optimization=0', 'debug=true', 'b_sanitize=none'],
    )
  endforeach
endforeach
if mpis.keys() != []
  python_tests += ['analysis/profile/test_idle', 'analysis/test_requests']
endif
python_tests += ['analysis/checks/test_callers']
python_tests += ['analysis/infer/test_diff', 'analysis/infer/test_infer', 'analysis/loops/test_loops', 'analysis/profile/test_matrix']
c_tests += {'analysis/test-stacks': analysis_dep}
c_tests += {'analysis/test-cancelling': [analysis_dep, synthetic_dep]}

# Unoptimised, so that each call keeps its own line.
foreach name, mpi : mpis
  executable(
    'collectives-' + name,
    'collectives.c',
    c_args: cc.get_supported_arguments('-Wno-stringop-overflow'),
    dependencies: mpi,
    override_options: ['optimization=0', 'debug=true', 'b_sanitize=none'],
  )
endforeach
if mpis.keys() != []
  python_tests += ['analysis/checks/test_collectives']
endif
