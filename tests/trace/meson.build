c_tests += {'trace/test-order': trace_dep}
c_tests += {'trace/test-polling': trace_dep}
c_tests += {'trace/test-causal-pass': trace_dep}
c_tests += {'trace/test-user-site': trace_dep}
