c_tests += {
  'trace_io/test-call-stream': [trace_io_dep],
  'trace_io/test-round-trip': [trace_io_dep, have_otf2_dep],
  'trace_io/test-xml-pieces': [trace_io_dep],
}
python_tests += ['trace_io/test_xml']

if otf2_dep.found()
  c_tests += {'trace_io/test-otf2-import': [trace_io_dep, analysis_dep]}
  python_tests += ['trace_io/test_otf2']
endif
