if examples_mpi_dep.found()
  python_tests += ['examples/test_examples', 'examples/test_tutorial']
endif
