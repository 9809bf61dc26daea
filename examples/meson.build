examples_mpi_dep = dependency('ompi-c', required: get_option('mpi'), include_type: 'system')
if not examples_mpi_dep.found()
  subdir_done()
endif

# Unoptimised, so that each call keeps its own line and function.
foreach name : ['gauss']
  executable(
    name,
    name / name + '.c',
    dependencies: [examples_mpi_dep, math_dep],
    override_options: ['optimization=0', 'debug=true'],
  )
endforeach
