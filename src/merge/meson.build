merge_main = files('main.c')
merge_deps = [analysis_dep, trace_io_dep, mpis[mpis.keys().contains('openmpi') ? 'openmpi' : 'mpich']]
