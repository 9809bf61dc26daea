merge_main = files('main.c')
merge_deps = [analysis_dep, trace_io_dep, mpi_dep]
