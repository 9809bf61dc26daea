if 'openmpi' in mpis
  python_tests += ['python/test_python']
endif
