python_tests += ['ui/test_debugging', 'ui/test_files', 'ui/test_queries']
