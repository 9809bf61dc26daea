c_tests += {'trace/test-order': trace_dep}
