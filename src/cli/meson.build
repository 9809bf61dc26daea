cli_deps = [
  draw_dep,
  analysis_dep,
  control_dep,
  trace_io_dep,
]
cli_lib = static_library(
  'cli',
  'clew-check-command.c',
  'clew-cli.c',
  'clew-convert.c',
  'clew-describe.c',
  'clew-diff-command.c',
  'clew-events-summary.c',
  'clew-events.c',
  'clew-grid.c',
  'clew-infer-command.c',
  'clew-info.c',
  'clew-json.c',
  'clew-last-calls.c',
  'clew-loops-command.c',
  'clew-match-command.c',
  'clew-match-json.c',
  'clew-record.c',
  'clew-render.c',
  'clew-replay-command.c',
  'clew-script-options.c',
  'clew-view.c',
  'clew-waits-command.c',
  dependencies: cli_deps,
)
cli_dep = declare_dependency(link_with: cli_lib, include_directories: '.', dependencies: cli_deps)
clew_main = files('main.c')
