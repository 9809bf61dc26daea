trace_io_include = include_directories('.', 'otf2', 'recording', 'xml')

trace_io_sources = files(
  'clew-call-stream.c',
  'clew-clocks.c',
  'clew-export.c',
  'clew-redact.c',
  'clew-trace-io.c',
  'clew-trace-save.c',
  'otf2/clew-otf2-files.c',
  'recording/clew-lines.c',
  'recording/clew-recording-calls.c',
  'recording/clew-recording-checksums.c',
  'recording/clew-recording-clocks.c',
  'recording/clew-recording-comms.c',
  'recording/clew-recording-ends.c',
  'recording/clew-recording-facts.c',
  'recording/clew-recording-file.c',
  'recording/clew-recording-frames.c',
  'recording/clew-recording-heartbeat.c',
  'recording/clew-recording-jobs.c',
  'recording/clew-recording-keys.c',
  'recording/clew-recording-log-sink.c',
  'recording/clew-recording-manifest.c',
  'recording/clew-recording-notes.c',
  'recording/clew-recording-operation.c',
  'recording/clew-recording-sources.c',
  'recording/clew-recording-streams.c',
  'recording/clew-recording-thread-stacks.c',
  'recording/clew-recording-threads.c',
  'recording/clew-recording.c',
  'recording/clew-source-copies.c',
  'xml/clew-xml-declarations.c',
  'xml/clew-xml-draft.c',
  'xml/clew-xml-ends.c',
  'xml/clew-xml-output.c',
  'xml/clew-xml-parser.c',
  'xml/clew-xml-pass.c',
  'xml/clew-xml-ranks.c',
  'xml/clew-xml-read.c',
  'xml/clew-xml-values.c',
  'xml/clew-xml-words.c',
  'xml/clew-xml-write.c',
)
trace_io_deps = [
  dependency('libxml-2.0', include_type: 'system'),
  symbols_dep,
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
    'otf2/clew-otf2-calls.c',
    'otf2/clew-otf2-common.c',
    'otf2/clew-otf2-definitions.c',
    'otf2/clew-otf2-functions.c',
    'otf2/clew-otf2-messages.c',
    'otf2/clew-otf2-read.c',
    'otf2/clew-otf2-records.c',
    'otf2/clew-otf2-stack.c',
    'otf2/clew-otf2-write-definitions.c',
    'otf2/clew-otf2-write-events.c',
    'otf2/clew-otf2-write-items.c',
    'otf2/clew-otf2-write.c',
  )
endif

trace_io_lib = static_library(
  'trace_io',
  trace_io_sources,
  c_pch: core_pch,
  include_directories: trace_io_include,
  dependencies: [trace_io_deps, have_otf2_dep],
)
trace_io_dep = declare_dependency(
  link_with: trace_io_lib,
  include_directories: trace_io_include,
  dependencies: trace_io_deps,
)
