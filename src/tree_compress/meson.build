tree_compress_lib = static_library(
  'tree_compress',
  'clew-compress.c',
  'clew-describe.c',
  'clew-family.c',
  'clew-label.c',
  'clew-outline.c',
  'clew-rarities.c',
  'clew-scene.c',
  'clew-series.c',
  'clew-sight.c',
  'clew-tree-text.c',
  c_pch: core_pch,
  dependencies: model_dep,
)
tree_compress_dep = declare_dependency(
  link_with: tree_compress_lib,
  include_directories: '.',
  dependencies: model_dep,
)
