python_tests += ['ui/test_checks_page', 'ui/test_analysis', 'ui/test_debugging', 'ui/test_files', 'ui/test_source_files', 'ui/test_live', 'ui/test_queries', 'ui/test_timeline_page', 'ui/test_messages_page', 'ui/test_monitor_page', 'ui/test_every_page']
python_tests += ['ui/test_stacks_page']

# It needs a display, which the other C tests do not. Through env, a missing xvfb-run fails the
# test and not the build.
test(
  'ui/test-views',
  find_program('env'),
  args: [
    'xvfb-run',
    '--auto-servernum',
    executable('ui_test_views', 'test-views.c', dependencies: [ui_dep, scenes_dep]),
  ],
  env: {'NO_AT_BRIDGE': '1', 'GSETTINGS_BACKEND': 'memory', 'GTK_THEME': 'Adwaita'},
  is_parallel: false,
  timeout: 120,
)

if examples_mpi_dep.found()
  executable(
    'hang',
    'hang.c',
    dependencies: examples_mpi_dep,
    override_options: ['optimization=0', 'debug=true'],
  )
endif
