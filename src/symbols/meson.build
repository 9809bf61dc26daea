symbols_deps = [
  cc.find_library('iberty'),
  dependency('libdw', include_type: 'system'),
  dependency('libelf', include_type: 'system'),
  client_dep,
  trace_dep,
]

symbols_lib = static_library(
  'symbols',
  'clew-data-type.c',
  'clew-debug-info.c',
  'clew-debug-lines.c',
  'clew-function-index.c',
  'clew-program.c',
  'clew-symbol-table.c',
  c_pch: core_pch,
  dependencies: symbols_deps,
)

symbols_dep = declare_dependency(
  link_with: symbols_lib,
  include_directories: '.',
  dependencies: symbols_deps,
)
