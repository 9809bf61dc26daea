base_deps = [glib_dep, gio_dep, math_dep]

base_lib = static_library(
  'base',
  'clew-align.c',
  'clew-amount.c',
  'clew-base.c',
  'clew-bitset.c',
  'clew-csv.c',
  'clew-decimal.c',
  'clew-links.c',
  'clew-long-sort.c',
  'clew-memory.c',
  'clew-meter.c',
  'clew-parallel.c',
  'clew-ranks.c',
  'clew-save.c',
  'clew-sort.c',
  'clew-stack.c',
  'clew-table.c',
  'clew-text.c',
  c_args: folder_args,
  c_pch: core_pch,
  dependencies: base_deps,
)

base_dep = declare_dependency(
  link_with: base_lib,
  sources: get_option('b_sanitize').contains('address') ? files('clew-sanitizers.c') : [],
  include_directories: '.',
  dependencies: base_deps,
)
