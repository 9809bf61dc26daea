trace_io_sources = files(
  'clew-decimal.c',
  'clew-trace-io.c',
)
trace_io_deps = [
  trace_dep,
]

trace_io_lib = static_library('trace_io', trace_io_sources, dependencies: trace_io_deps)
trace_io_dep = declare_dependency(
  link_with: trace_io_lib,
  include_directories: '.',
  dependencies: trace_io_deps,
)
