executable(
  'watch-sends',
  'client/watch-sends.c',
  link_with: public_client_lib,
  include_directories: public_include,
)

examples_mpi_dep = mpis.get('openmpi', dependency('', required: false))
if not examples_mpi_dep.found()
  subdir_done()
endif
examples_mpi_dep = declare_dependency(dependencies: [examples_mpi_dep, unsanitized_dep])

# Unoptimised, so that each call keeps its own line and function.
foreach name : ['farm', 'fft', 'gauss', 'merge', 'probe', 'ring', 'scatter']
  executable(
    name,
    name / name + '.c',
    dependencies: [examples_mpi_dep, math_dep, cc.find_library('dl', required: false)],
    include_directories: '../include',
    override_options: ['optimization=0', 'debug=true'],
  )
endforeach
