python_tests += ['model/test_messages', 'model/test_random']
