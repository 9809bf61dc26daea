trace_deps = [glib_dep, gio_dep, math_dep]
trace_lib = static_library(
  'trace',
  'clew-base.c',
  dependencies: trace_deps,
)
trace_dep = declare_dependency(
  link_with: trace_lib,
  include_directories: '.',
  dependencies: trace_deps,
)
