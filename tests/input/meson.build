python_tests += ['input/test_limits', 'input/test_names', 'input/test_saving']
