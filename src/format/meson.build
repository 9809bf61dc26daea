generate_calls = [python, files('generate.py'), '@INPUT@', '@OUTPUT@']
mpi_calls = files('mpi-calls.txt')
format_generated = custom_target(
  input: mpi_calls,
  output: ['clew-mpi-numbers.h', 'clew-mpi-calls.c'],
  command: generate_calls,
)

format_sources = files(
  'clew-channel.c',
  'clew-ends.c',
  'clew-format.c',
  'clew-job.c',
  'clew-launchers.c',
  'clew-plan.c',
  'clew-protocol.c',
  'clew-sockets.c',
)

# Hidden, because it also becomes part of what is loaded into ranks, which has its own sanitizer.
format_lib = static_library(
  'format',
  format_sources,
  format_generated,
  include_directories: public_include,
  gnu_symbol_visibility: 'hidden',
)
rank_format_lib = format_lib
if is_sanitized
  rank_format_lib = static_library(
    'rank-format',
    format_sources,
    format_generated,
    include_directories: public_include,
    gnu_symbol_visibility: 'hidden',
    override_options: rank_options,
  )
endif

format_headers_dep = declare_dependency(
  include_directories: [include_directories('.'), public_include],
  sources: format_generated[0],
)
format_dep = declare_dependency(link_with: format_lib, dependencies: format_headers_dep)
rank_format_dep = declare_dependency(link_with: rank_format_lib, dependencies: format_headers_dep)
