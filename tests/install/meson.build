python_tests += [
  'install/test_help',
  'install/test_installed',
  'install/test_old_glibc',
  'install/test_translations',
]
