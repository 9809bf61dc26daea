python_tests += ['model/test_random']
