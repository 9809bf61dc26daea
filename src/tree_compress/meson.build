tree_compress_lib = static_library(
  'tree_compress',
  'clew-compress.c',
  'clew-describe-nodes.c',
  'clew-family.c',
  'clew-label.c',
  'clew-outline.c',
  'clew-scene.c',
  'clew-series.c',
  'clew-shape-census.c',
  'clew-tree-text.c',
  'clew-visible-set.c',
  c_pch: core_pch,
  dependencies: model_dep,
)
tree_compress_dep = declare_dependency(
  link_with: tree_compress_lib,
  include_directories: '.',
  dependencies: model_dep,
)
