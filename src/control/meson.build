control_deps = [analysis_dep, client_dep, trace_io_dep]
control_lib = static_library(
  'control',
  'clew-departure.c',
  'clew-draft-plan.c',
  'clew-flip.c',
  'clew-jobs.c',
  'clew-launch.c',
  'clew-planner.c',
  'clew-process-tree.c',
  'clew-program.c',
  'clew-relay.c',
  'clew-replay.c',
  'clew-session-where.c',
  'clew-session.c',
  'clew-value-groups.c',
  'clew-watch.c',
  dependencies: control_deps,
)
control_dep = declare_dependency(
  link_with: control_lib,
  include_directories: '.',
  dependencies: control_deps,
)
