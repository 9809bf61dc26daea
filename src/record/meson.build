# What is loaded into ranks.
rank_deps = [rank_format_dep, cc.find_library('dl', required: false), dependency('threads')]

record_generated = custom_target(
  input: mpi_calls,
  output: ['clew-entries.c', 'clew-cores.h', 'clew-bindings.c'],
  command: generate_calls,
)

executable(
  'clew-preload',
  'clew-preload.c',
  override_options: rank_options,
  install: true,
  install_dir: recorder_dir,
)

shared_library(
  'clew-shim',
  'clew-callers.c',
  'clew-elf.c',
  'clew-forwarders.c',
  'clew-local-calls.c',
  'clew-shim.c',
  'clew-shim-process.c',
  record_generated[0],
  # Thousands of one-line forwarders: their debug information would outweigh all the rest.
  c_args: '-g0',
  link_args: '-Wl,-Bsymbolic-functions',
  dependencies: rank_deps,
  include_directories: public_include,
  gnu_symbol_visibility: 'hidden',
  override_options: rank_options,
  install: true,
  install_dir: recorder_dir,
)

recorder_sources = files(
  'clew-agent-events.c',
  'clew-agent-handlers.c',
  'clew-agent-monitor.c',
  'clew-agent-pause.c',
  'clew-agent-requests.c',
  'clew-agent-stops.c',
  'clew-agent-welcome.c',
  'clew-agent.c',
  'clew-arguments.c',
  'clew-breakpoints.c',
  'clew-clock.c',
  'clew-comms.c',
  'clew-deferred.c',
  'clew-detours.c',
  'clew-emulation.c',
  'clew-ending.c',
  'clew-errors.c',
  'clew-idling.c',
  'clew-force.c',
  'clew-heartbeat.c',
  'clew-invocation.c',
  'clew-job-folder.c',
  'clew-lock.c',
  'clew-gaps.c',
  'clew-gauge.c',
  'clew-operators.c',
  'clew-output.c',
  'clew-parcels.c',
  'clew-polls.c',
  'clew-profile.c',
  'clew-queues.c',
  'clew-quiet-thread.c',
  'clew-progress.c',
  'clew-record.c',
  'clew-recorder.c',
  'clew-replayer.c',
  'clew-sampler.c',
  'clew-signals.c',
  'clew-sites.c',
  'clew-slots.c',
  'clew-snapshot.c',
  'clew-stand-ins.c',
  'clew-stream.c',
  'clew-threads.c',
  'clew-types.c',
  'clew-unwind.c',
  'clew-user.c',
  'clew-workers.c',
  'clew-wrap-collective.c',
  'clew-wrap-handle.c',
  'clew-wrap-request.c',
  'clew-wrap-transfer.c',
)

# One recorder for each MPI, from its headers alone: at run time it takes the program's library.
foreach name, mpi : mpis
  shared_module(
    'clew-' + name,
    recorder_sources,
    record_generated[1],
    record_generated[2],
    c_args: '-fno-plt',
    # Its own copy of the unwinder: nothing is loaded, and no lock taken, in a signal handler.
    link_args: '-static-libgcc',
    dependencies: [rank_deps, mpi.partial_dependency(compile_args: true, includes: true)],
    include_directories: public_include,
    gnu_symbol_visibility: 'hidden',
    # A call passes through half a dozen small files, in a few dozen nanoseconds.
    override_options: rank_options + (is_sanitized ? [] : ['b_lto=true', 'optimization=3']),
    install: true,
    install_dir: recorder_dir,
  )
endforeach
