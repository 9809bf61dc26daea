draw_deps = [analysis_dep, tree_compress_dep, dependency('pangocairo', include_type: 'system')]
draw_lib = static_library(
  'draw',
  'clew-axis.c',
  'clew-chart.c',
  'clew-chart-graph.c',
  'clew-chart-matrix.c',
  'clew-chart-parts.c',
  'clew-chart-sizes.c',
  'clew-chart-utilization.c',
  'clew-diagram.c',
  'clew-diagram-paint.c',
  'clew-legend.c',
  'clew-palette.c',
  'clew-pen.c',
  'clew-picture.c',
  'clew-plot.c',
  'clew-poster.c',
  'clew-queue-plot.c',
  'clew-ring.c',
  'clew-time-bars.c',
  'clew-wait-graph.c',
  dependencies: draw_deps,
)
draw_dep = declare_dependency(
  link_with: draw_lib,
  include_directories: '.',
  dependencies: draw_deps,
)
