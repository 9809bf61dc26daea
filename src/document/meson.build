document_deps = [control_dep, tree_compress_dep]
document_lib = static_library(
  'document',
  'clew-background-task.c',
  'clew-choice.c',
  'clew-document-jobs.c',
  'clew-document.c',
  'clew-files.c',
  'clew-indexes.c',
  'clew-job-controller.c',
  'clew-job-thread.c',
  'clew-node-table.c',
  'clew-picking.c',
  'clew-places.c',
  'clew-queue.c',
  'clew-state.c',
  'clew-typing.c',
  c_pch: core_pch,
  dependencies: document_deps,
)
document_dep = declare_dependency(
  link_with: document_lib,
  include_directories: '.',
  dependencies: document_deps,
)
