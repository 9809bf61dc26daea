trace_io_sources = files(
  'clew-decimal.c',
  'clew-export.c',
  'clew-trace-io.c',
  'clew-trace-save.c',
  'clew-xml-declarations.c',
  'clew-xml-input.c',
  'clew-xml-output.c',
  'clew-xml-parser.c',
  'clew-xml-ranks.c',
  'clew-xml-read.c',
  'clew-xml-words.c',
  'clew-xml-write.c',
)
trace_io_deps = [
  dependency('libxml-2.0', include_type: 'system'),
  trace_dep,
]

trace_io_lib = static_library('trace_io', trace_io_sources, dependencies: trace_io_deps)
trace_io_dep = declare_dependency(
  link_with: trace_io_lib,
  include_directories: '.',
  dependencies: trace_io_deps,
)
