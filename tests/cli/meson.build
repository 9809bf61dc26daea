c_tests += {'cli/test-json': [cli_dep]}
python_tests += ['cli/test_listings', 'cli/test_progress']
