/* The recorder's life, and the cores of the calls that move no data. */
#include "clew-recorder.h"

#include "clew-agent.h"
#include "clew-breakpoints.h"
#include "clew-comms.h"
#include "clew-cores.h"
#include "clew-ending.h"
#include "clew-errors.h"
#include "clew-gaps.h"
#include "clew-heartbeat.h"
#include "clew-isendrecv.h"
#include "clew-job.h"
#include "clew-process.h"
#include "clew-profile.h"
#include "clew-python-exits.h"
#include "clew-python-sites.h"
#include "clew-python-stack.h"
#include "clew-quiet-thread.h"
#include "clew-readings.h"
#include "clew-replayer.h"
#include "clew-signals.h"
#include "clew-slots.h"
#include "clew-threads.h"
#include "clew-types.h"
#include "clew-user.h"
#include "clew-world.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* A launcher that has not killed an aborted rank by then is not going to. */
#define SECONDS_TO_KILL 10

static CLEW_THREAD_LOCAL int (*invoke_abort) (const void *arguments);
static bool has_finalized;

static void
continue_readings (uint32_t rank)
{
  uint64_t limit = clew_output_get_readings_limit ();
  char path[PATH_MAX];

  snprintf (path, sizeof path, "%s/" CLEW_RANK_FILE_PREFIX "%u" CLEW_READINGS_FILE_SUFFIX,
            clew_job_get_folder (), rank);
  clew_readings_continue (&(ClewReadingsRank){
      .rank = rank,
      .path = limit > 0 ? path : NULL,
      .limit = limit,
      .is_replayed = clew_replayer_is_on,
      .count_calls = clew_invocation_count_completed,
      .runs_free = clew_replayer_runs_free,
  });
}

static void
open_recording (void)
{
  MPI_Group world = clew_world_make_group ();
  MPI_Comm parent = MPI_COMM_NULL;
  int rank;
  int size;

  PMPI_Group_rank (world, &rank);
  PMPI_Group_size (world, &size);
  PMPI_Group_free (&world);
  if (clew_world_is_initialized)
    PMPI_Comm_get_parent (&parent);
  /* Spawned processes have a world of their own, whose ranks would clash with the job's. */
  if (parent == MPI_COMM_NULL && clew_job_has_folder ())
    clew_output_open (rank, size);
  else
    clew_output_disown ();
  if (parent == MPI_COMM_NULL)
    clew_replayer_start (rank, size);
  continue_readings (rank);
  if (parent == MPI_COMM_NULL)
    clew_agent_start (rank, size);
  clew_profile_start (rank);
}

/* Another library's destructor may yet call MPI_Finalize; `clew record` then seals the file. */
static __attribute__ ((destructor)) void
close_recording (void)
{
  if (has_finalized && clew_invocation_lock ())
    {
      clew_output_close ();
      clew_invocation_unlock ();
    }
}

static void
on_exit_called (int status, void *unused)
{
  clew_ending_exit (status, __builtin_return_address (0), has_finalized);
}

/* No destructor runs after this. */
static void
on_exit_now (int status, const void *caller)
{
  if (clew_ending_exit (status, caller, has_finalized))
    close_recording ();
}

/* A sanitizer ends the process by a system call of its own. Its search for leaks is no crash. */
static void
on_sanitizer_error (void)
{
  if (!has_finalized)
    clew_ending_die (&(ClewDeath){ CLEW_END_SIGNAL, 0, __builtin_return_address (0),
                                   .name = "a sanitizer's report" });
}

static bool
is_in_library (void)
{
  return clew_invocation_is_inside () || clew_quiet_thread_is_starting;
}

static int
note_last_callback (MPI_Comm comm, int key, void *value, void *unused)
{
  if (clew_invocation_lock ())
    {
      clew_record_open_item (clew_stream_begin_fact (), CLEW_ITEM_FINALIZING);
      clew_stream_end_fact ();
      clew_invocation_unlock ();
    }
  return MPI_SUCCESS;
}

/* MPI_Finalize first deletes the attributes of MPI_COMM_SELF, the latest first, and their callbacks
 * may communicate. Only after this one has the rank truly finished. */
static void
await_last_callback (void)
{
  int key;

  PMPI_Comm_create_keyval (MPI_COMM_NULL_COPY_FN, note_last_callback, &key, NULL);
  PMPI_Comm_set_attr (MPI_COMM_SELF, key, NULL);
  PMPI_Comm_free_keyval (&key);
}

static void
watch_for_end (void)
{
  void (*tell_sanitizer) (void (*) (void)) = dlsym (RTLD_DEFAULT, "__sanitizer_set_death_callback");

  if (tell_sanitizer != NULL)
    tell_sanitizer (on_sanitizer_error);
  clew_ending_start ();
  clew_signals_start ();
  on_exit (on_exit_called, NULL);
}

static bool
is_end_watched (void)
{
  return clew_job_has_folder () || clew_replayer_is_on;
}

/* With sessions, MPI may start several times. Nothing that was made in it before is left. */
static void
start_mpi (bool is_first)
{
  clew_comms_are_live = true;
  has_finalized = false;
  clew_heartbeat_set_finalized (false);
  clew_slots_clear ();
  clew_isendrecv_start ();
  clew_types_start ();
  if (is_first)
    open_recording ();
  if (clew_replayer_is_on)
    clew_replayer_make_comms ();
  if (is_first && is_end_watched ())
    watch_for_end ();
  if (is_end_watched ())
    clew_errors_start ();
}

/* @session is NULL for MPI_Init. Returns: whether this is the process's first initialization. */
static bool
note_initialization (const MPI_Session *session)
{
  bool is_first = !clew_comms_are_live && !has_finalized;
  int level = MPI_THREAD_MULTIPLE;

  clew_world_open (session);
  if (session == NULL)
    {
      clew_comms_adopt (MPI_COMM_WORLD, 0);
      PMPI_Query_thread (&level);
    }
  if (!clew_comms_are_live)
    start_mpi (is_first);
  if (is_end_watched ())
    clew_threads_start (level);
  if (is_end_watched () && session == NULL)
    {
      clew_errors_watch_world ();
      await_last_callback ();
    }
  return is_first;
}

int
clew_wrap_init (ClewInvocation *call, ClewInitArguments *a)
{
  bool is_first = false;

  clew_invocation_begin (call);
  clew_invocation_resume (call, clew_invocation_run (call));
  clew_invocation_end (call);
  /* After the return is noted: it is when the ranks leave MPI_Init that relates their clocks. */
  if (call->result == MPI_SUCCESS && clew_invocation_lock ())
    {
      is_first = note_initialization (a->newsession);
      clew_invocation_unlock ();
    }
  if (!is_first)
    return call->result;
  clew_python_exits_start ();
  clew_agent_hold (call->caller);
  if (clew_breakpoints_are_on)
    clew_breakpoints_leave_init (call->caller);
  return call->result;
}

int
clew_wrap_finalize (ClewInvocation *call, ClewFinalizeArguments *a)
{
  MPI_Session session = a->oldsession != NULL ? *a->oldsession : (MPI_Session) 0;

  if (!clew_ending_is_in_handler ())
    clew_ending_revive ();
  clew_invocation_begin (call);
  clew_invocation_resume (call, clew_invocation_run (call));
  if (!clew_invocation_is (call, CLEW_TRAIT_SESSION))
    {
      clew_world_close (NULL);
      /* A later call is an error, and no message. */
      clew_comms_remove (clew_comms_find (CLEW_HANDLE_COMM, CLEW_HANDLE (MPI_COMM_WORLD)));
    }
  else if (call->result == MPI_SUCCESS)
    clew_world_close (&session);
  if (clew_world_count_open () == 0)
    {
      clew_comms_are_live = false;
      has_finalized = true;
      clew_heartbeat_set_finalized (true);
    }
  return clew_invocation_end (call);
}

/* MPICH 5's MPI_Abort asks the launcher to kill the job, and returns. The rank would race with that
 * signal, and whatever it did meanwhile would be taken for its end. */
static int
abort_and_await_kill (const void *arguments)
{
  int result = invoke_abort (arguments);

  for (int waited = 0; result == MPI_SUCCESS && waited < SECONDS_TO_KILL; waited++)
    sleep (1);
  return result;
}

int
clew_wrap_mark (ClewInvocation *call, ClewMarkArguments *a)
{
  if (call->number == CLEW_MPI_ABORT)
    {
      clew_ending_die (&(ClewDeath){ CLEW_END_ABORT, a->level, call->caller });
      invoke_abort = call->invoke;
      call->invoke = abort_and_await_kill;
    }
  CLEW_RECORD_ADD (clew_invocation_begin (call), CLEW_ITEM_LEVEL, a->level);
  return clew_invocation_finish (call);
}

int
clew_wrap_buffer (ClewInvocation *call, ClewBufferArguments *a)
{
  ClewRecord *record;

  clew_invocation_begin (call);
  record = clew_invocation_resume (call, clew_invocation_run (call));
  if (a->request != NULL && call->result == MPI_SUCCESS)
    clew_slots_add_request (record, a->request, CLEW_SLOT_ACTIVE);
  return clew_invocation_end (call);
}

/* These are not recorded, but clients may stop at them. */
int
clew_wrap_release (ClewInvocation *call, ClewReleaseArguments *a)
{
  return call->invoke (a);
}

static void
enter_finalize (const void *caller)
{
  if (clew_world_is_initialized && clew_invocation_enter_early (CLEW_MPI_FINALIZE, caller))
    note_last_callback (MPI_COMM_SELF, 0, NULL, NULL);
}

static double
wrap_wtime (const void *caller)
{
  double value = clew_replayer_is_on ? clew_replayer_wtime (caller) : PMPI_Wtime ();

  clew_invocation_note_wtime (value);
  return value;
}

const ClewRecorder *
clew_recorder_start (void)
{
  static const ClewRecorder recorder = { clew_bindings, wrap_wtime, clew_user_hook, clew_gaps_note,
                                         enter_finalize };
  static const ClewProcessHooks hooks = { clew_signals_set_action, on_exit_now, is_in_library,
                                          clew_threads_note_change };

  clew_invocation_start ();
  if (clew_python_stack_start ())
    clew_python_sites_start ();
  __atomic_store_n (&clew_process.hooks, &hooks, __ATOMIC_RELEASE);
  return &recorder;
}
