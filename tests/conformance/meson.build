python_tests += ['conformance/test_cases']
