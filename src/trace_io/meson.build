trace_io_sources = files(
  'clew-call-stream.c',
  'clew-clocks.c',
  'clew-debug-info.c',
  'clew-debug-lines.c',
  'clew-decimal.c',
  'clew-export.c',
  'clew-lines.c',
  'clew-otf2-files.c',
  'clew-recording-calls.c',
  'clew-recording-clocks.c',
  'clew-recording-comms.c',
  'clew-recording-ends.c',
  'clew-recording-facts.c',
  'clew-recording-file.c',
  'clew-recording-frames.c',
  'clew-recording-jobs.c',
  'clew-recording-keys.c',
  'clew-recording-ledger.c',
  'clew-recording-manifest.c',
  'clew-recording-notes.c',
  'clew-recording-operation.c',
  'clew-recording-sources.c',
  'clew-recording-strands.c',
  'clew-recording-streams.c',
  'clew-recording-threads.c',
  'clew-recording.c',
  'clew-redact.c',
  'clew-trace-io.c',
  'clew-trace-save.c',
  'clew-xml-declarations.c',
  'clew-xml-draft.c',
  'clew-xml-ends.c',
  'clew-xml-input.c',
  'clew-xml-output.c',
  'clew-xml-parser.c',
  'clew-xml-pass.c',
  'clew-xml-ranks.c',
  'clew-xml-read.c',
  'clew-xml-values.c',
  'clew-xml-words.c',
  'clew-xml-write.c',
)
trace_io_deps = [
  cc.find_library('iberty', has_headers: 'libiberty/demangle.h'),
  dependency('libdw', include_type: 'system'),
  dependency('libelf', include_type: 'system'),
  dependency('libxml-2.0', include_type: 'system'),
  format_dep,
  trace_dep,
]

otf2_dep = dependency(
  'otf2',
  version: '>= 3.0',
  required: get_option('otf2'),
  include_type: 'system',
)
have_otf2_dep = declare_dependency(compile_args: otf2_dep.found() ? '-DHAVE_OTF2' : [])
if otf2_dep.found()
  trace_io_deps += otf2_dep
  trace_io_sources += files(
    'clew-otf2-calls.c',
    'clew-otf2-common.c',
    'clew-otf2-definitions.c',
    'clew-otf2-functions.c',
    'clew-otf2-messages.c',
    'clew-otf2-read.c',
    'clew-otf2-records.c',
    'clew-otf2-stack.c',
    'clew-otf2-write-definitions.c',
    'clew-otf2-write-events.c',
    'clew-otf2-write-items.c',
    'clew-otf2-write.c',
  )
endif

trace_io_lib = static_library(
  'trace_io',
  trace_io_sources,
  c_pch: core_pch,
  dependencies: [trace_io_deps, have_otf2_dep],
)
trace_io_dep = declare_dependency(
  link_with: trace_io_lib,
  include_directories: '.',
  dependencies: trace_io_deps,
)
