python_tests += ['install/test_help', 'install/test_installed', 'install/test_translations']
