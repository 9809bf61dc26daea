c_tests += {
  'document/test-queue': document_dep,
  'document/test-selecting': [document_dep, synthetic_dep],
  'document/test-state': document_dep,
  'document/test-table': document_dep,
  'document/test-typing': document_dep,
}

# The calls that tsan-glib.c annotates.
wrap_args = []
foreach name : [
  'g_mutex_lock',
  'g_mutex_unlock',
  'g_task_propagate_boolean',
  'g_task_return_boolean',
  'g_task_return_error',
  'g_task_run_in_thread',
]
  wrap_args += '-Wl,--wrap=' + name
endforeach

thread_tests += {
  'document/test-queue-threads': declare_dependency(
    sources: files('../../src/base/clew-meter.c', '../../src/document/clew-queue.c', 'tsan-glib.c'),
    include_directories: '../../src/document',
    link_args: wrap_args,
    dependencies: base_dep,
  ),
}
