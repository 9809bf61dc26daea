c_tests += {
  'base/test-decimal': base_dep,
  'base/test-sort': base_dep,
}
