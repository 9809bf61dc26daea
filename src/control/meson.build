# Relative to the programs, so that an installed tree can be moved.
recorder_from_programs = run_command(
  find_program('python3'),
  '-c',
  'import os, sys; print(os.path.relpath(*sys.argv[1:]), end="")',
  get_option('prefix') / recorder_dir,
  get_option('prefix') / get_option('bindir'),
  check: true,
).stdout()

control_deps = [analysis_dep, trace_io_dep]
control_lib = static_library(
  'control',
  'clew-departure.c',
  'clew-draft-plan.c',
  'clew-flip.c',
  'clew-launch.c',
  'clew-planner.c',
  'clew-process-tree.c',
  'clew-replay.c',
  'clew-watch.c',
  c_args: '-DCLEW_RECORDER_FOLDER="@0@"'.format(recorder_from_programs),
  dependencies: control_deps,
)
control_dep = declare_dependency(
  link_with: control_lib,
  include_directories: '.',
  dependencies: control_deps,
)
