# What is loaded into ranks.
record_include = include_directories('agent', 'calls', 'core', 'ending', 'monitor', 'python', 'readings', 'replay', 'shim')
rank_deps = [rank_format_dep, cc.find_library('dl', required: false), dependency('threads')]
# For the constants of DWARF alone.
rank_deps += dependency('libdw', include_type: 'system').partial_dependency(compile_args: true)

record_generated = custom_target(
  input: mpi_calls,
  output: ['clew-entries.c', 'clew-cores.h', 'clew-bindings.c'],
  command: generate_calls,
)

executable(
  'clew-preload',
  'shim/clew-preload.c',
  override_options: rank_options,
  install: true,
  install_dir: recorder_dir,
)

shared_library(
  'clew-shim',
  'shim/clew-absent-calls.c',
  'readings/clew-own-code.c',
  'readings/clew-readings-reader.c',
  'readings/clew-readings-writer.c',
  'readings/clew-readings.c',
  'readings/clew-stand-ins.c',
  'readings/clew-suspects.c',
  'readings/clew-timed-waits.c',
  'shim/clew-callers.c',
  'shim/clew-elf.c',
  'shim/clew-forwarders.c',
  'shim/clew-layers.c',
  'shim/clew-local-calls.c',
  'shim/clew-shim.c',
  'shim/clew-shim-exec.c',
  'shim/clew-shim-process.c',
  record_generated[0],
  # Thousands of one-line forwarders: their debug information would outweigh all the rest.
  c_args: '-g0',
  link_args: ['-Wl,-Bsymbolic-functions', '-static-libgcc'],
  dependencies: rank_deps,
  include_directories: [record_include, public_include],
  gnu_symbol_visibility: 'hidden',
  override_options: rank_options,
  install: true,
  install_dir: recorder_dir,
)

recorder_sources = files(
  'agent/clew-agent-callers.c',
  'agent/clew-agent-events.c',
  'agent/clew-agent-handlers.c',
  'agent/clew-agent-monitor.c',
  'agent/clew-agent-pause.c',
  'agent/clew-agent-python.c',
  'agent/clew-agent-requests.c',
  'agent/clew-agent-stops.c',
  'agent/clew-agent-welcome.c',
  'agent/clew-agent.c',
  'calls/clew-gaps.c',
  'calls/clew-isendrecv.c',
  'calls/clew-operators.c',
  'calls/clew-poll-loop.c',
  'calls/clew-polls.c',
  'calls/clew-threads.c',
  'calls/clew-user.c',
  'calls/clew-workers.c',
  'calls/clew-wrap-collective.c',
  'calls/clew-wrap-handle.c',
  'calls/clew-wrap-partitioned.c',
  'calls/clew-wrap-request.c',
  'calls/clew-wrap-transfer.c',
  'core/clew-backtrace.c',
  'core/clew-clock.c',
  'core/clew-comms.c',
  'core/clew-invocation.c',
  'core/clew-job-folder.c',
  'core/clew-known-stacks.c',
  'core/clew-lock.c',
  'core/clew-output.c',
  'core/clew-quiet-thread.c',
  'core/clew-record.c',
  'core/clew-recorder.c',
  'core/clew-sites.c',
  'core/clew-slots.c',
  'core/clew-stream.c',
  'core/clew-types.c',
  'core/clew-unwind-rule.c',
  'core/clew-world.c',
  'ending/clew-arguments.c',
  'ending/clew-ending.c',
  'ending/clew-errors.c',
  'ending/clew-heartbeat.c',
  'ending/clew-signals.c',
  'ending/clew-snapshot.c',
  'ending/clew-unwind.c',
  'monitor/clew-counters.c',
  'monitor/clew-idling.c',
  'monitor/clew-profile.c',
  'monitor/clew-queues.c',
  'monitor/clew-sampler.c',
  'python/clew-python-api.c',
  'python/clew-python-eval.c',
  'python/clew-python-exits.c',
  'python/clew-python-sites.c',
  'python/clew-python-stack.c',
  'replay/clew-breakpoints.c',
  'replay/clew-buffered-copies.c',
  'replay/clew-cut-calls.c',
  'replay/clew-deferred.c',
  'replay/clew-emulation.c',
  'replay/clew-force.c',
  'replay/clew-replay-progress.c',
  'replay/clew-replayer.c',
  'replay/clew-substitutes.c',
)
recorder_sources += custom_target(
  input: 'python/clew-inspect.py',
  output: 'clew-inspect.h',
  command: [python, files('python/embed.py'), '@INPUT@', '@OUTPUT@'],
)

abi_dep = declare_dependency(
  sources: custom_target(input: mpi_calls, output: 'clew-abi-calls.h', command: generate_calls),
  include_directories: 'abi',
  compile_args: '-Werror=implicit-function-declaration',
)

# One recorder for each MPI, from its headers alone: at run time it takes the program's library.
foreach name, mpi : mpis + {'abi': abi_dep}
  shared_module(
    'clew-' + name,
    recorder_sources,
    record_generated[1],
    record_generated[2],
    c_args: '-fno-plt',
    # Its own copy of the unwinder: nothing is loaded, and no lock taken, in a signal handler.
    link_args: '-static-libgcc',
    dependencies: [rank_deps, mpi.partial_dependency(compile_args: true, includes: true, sources: true)],
    include_directories: [record_include, public_include],
    gnu_symbol_visibility: 'hidden',
    # A call passes through half a dozen small files, in a few dozen nanoseconds.
    override_options: rank_options + (is_sanitized ? [] : ['b_lto=true', 'optimization=3']),
    install: true,
    install_dir: recorder_dir,
  )
endforeach
