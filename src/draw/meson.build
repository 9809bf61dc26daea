draw_deps = [tree_compress_dep, dependency('pangocairo', include_type: 'system')]
draw_dep = declare_dependency(include_directories: '.', dependencies: draw_deps)
