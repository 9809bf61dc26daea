json_dep = dependency('json-glib-1.0', include_type: 'system')

cli_deps = [
  json_dep,
  model_dep,
]
cli_lib = static_library(
  'cli',
  'clew-cli.c',
  dependencies: cli_deps,
)
cli_dep = declare_dependency(link_with: cli_lib, include_directories: '.', dependencies: cli_deps)
clew_main = files('main.c')
