fuzz_lib = static_library(
  'fuzz',
  'fuzz.c',
  get_option('fuzzing') ? [] : 'replay.c',
  dependencies: document_dep,
)

foreach name : ['agent', 'model', 'recording', 'state', 'summary', 'xml']
  fuzzer = executable(
    'fuzz-' + name,
    'fuzz-' + name + '.c',
    c_args: '-DTRACES="@0@"'.format(meson.project_source_root() / 'tests/conformance/traces'),
    link_args: get_option('fuzzing') ? '-fsanitize=fuzzer' : [],
    link_with: fuzz_lib,
    dependencies: [client_dep, document_dep],
  )
  test('fuzz/' + name, fuzzer, args: meson.current_source_dir() / 'seeds' / name, timeout: 300)
endforeach
