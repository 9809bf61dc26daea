cli_deps = [
  model_dep,
  trace_io_dep,
]
cli_lib = static_library(
  'cli',
  'clew-cli.c',
  'clew-json.c',
  dependencies: cli_deps,
)
cli_dep = declare_dependency(link_with: cli_lib, include_directories: '.', dependencies: cli_deps)
clew_main = files('main.c')
