scenes_deps = [tree_compress_dep, trace_io_dep]
scenes_dep = declare_dependency(
  link_with: static_library('scenes', 'scenes.c', dependencies: scenes_deps),
  include_directories: '.',
  dependencies: scenes_deps,
)

c_tests += {
  'tree_compress/test-outline': scenes_dep,
  'tree_compress/test-properties': scenes_dep,
}
