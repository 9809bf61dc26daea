generate_calls = [find_program('python3'), files('generate.py'), '@INPUT@', '@OUTPUT@']
mpi_calls = files('mpi-calls.txt')
format_generated = custom_target(
  input: mpi_calls,
  output: ['clew-mpi-numbers.h', 'clew-mpi-calls.c'],
  command: generate_calls,
)

# Hidden and with no sanitizer, because it also becomes part of what is loaded into ranks.
format_lib = static_library(
  'format',
  'clew-format.c',
  'clew-job.c',
  'clew-plan.c',
  format_generated,
  gnu_symbol_visibility: 'hidden',
  override_options: 'b_sanitize=none',
)
format_dep = declare_dependency(
  link_with: format_lib,
  include_directories: '.',
  sources: format_generated[0],
)
