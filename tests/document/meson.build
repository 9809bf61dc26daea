c_tests += {
  'document/test-queue': document_dep,
  'document/test-selecting': [document_dep, synthetic_dep],
  'document/test-state': document_dep,
  'document/test-table': document_dep,
  'document/test-typing': document_dep,
}
