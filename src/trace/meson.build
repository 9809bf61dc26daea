trace_deps = [glib_dep, gio_dep, math_dep]
trace_lib = static_library(
  'trace',
  'clew-base.c',
  'clew-bitset.c',
  'clew-builder.c',
  'clew-collective.c',
  'clew-cut.c',
  'clew-edges.c',
  'clew-idle.c',
  'clew-multicast.c',
  'clew-order.c',
  'clew-pairing.c',
  'clew-path.c',
  'clew-period.c',
  'clew-ranks.c',
  'clew-relation.c',
  'clew-table.c',
  'clew-tags.c',
  'clew-trace.c',
  dependencies: trace_deps,
)
trace_dep = declare_dependency(
  link_with: trace_lib,
  include_directories: '.',
  dependencies: trace_deps,
)
