if 'openmpi' not in mpis
  subdir_done()
endif

# Unoptimised, so that each variable keeps its place. GCC mistakes MPICH's sentinels for arrays.
foreach name, mpi : mpis
  executable(
    'patient-' + name,
    'patient.c',
    c_args: cc.get_supported_arguments('-Wno-stringop-overflow'),
    dependencies: [mpi, dependency('threads')],
    include_directories: public_include,
    export_dynamic: true,
    override_options: ['optimization=0', 'debug=true'],
  )
endforeach

python_tests += ['agent/test_access', 'agent/test_hosts', 'agent/test_prompt']
