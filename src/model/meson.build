model_dep = declare_dependency(include_directories: '.', dependencies: trace_dep)
