synthetic_dep = declare_dependency(
  link_with: static_library('synthetic', 'synthetic.c', dependencies: trace_dep),
  include_directories: '.',
  dependencies: trace_dep,
)
executable('generate', 'generate.c', dependencies: [synthetic_dep, trace_io_dep])
executable('frames', 'frames.c', dependencies: [synthetic_dep, draw_dep, math_dep])
if examples_mpi_dep.found()
  executable('hung', 'hung.c', dependencies: examples_mpi_dep)
  executable('self-send', 'self-send.c', dependencies: examples_mpi_dep)
endif
