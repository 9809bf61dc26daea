client_sources = files(
  'clew-client-commands.c',
  'clew-client-hosts.c',
  'clew-client-inbox.c',
  'clew-client-links.c',
  'clew-client.c',
  'clew-remote.c',
)

# Clew's own programs take it whole, with what clew-client-internal.h adds.
client_lib = static_library(
  'client',
  client_sources,
  dependencies: format_dep,
  gnu_symbol_visibility: 'hidden',
)
client_dep = declare_dependency(
  link_with: client_lib,
  include_directories: '.',
  dependencies: format_dep,
)

public_client_lib = shared_library(
  'clew-client',
  objects: client_lib.extract_all_objects(recursive: false),
  dependencies: format_dep,
  version: '1.0.0',
  install: true,
)
install_headers('../../include/clew-client.h')
import('pkgconfig').generate(
  public_client_lib,
  description: 'Stop the ranks of an MPI job at events, and look inside them',
)
