/* The recorder's life, and the cores of the calls that move no data. */
#include "clew-recorder.h"

#include "clew-agent.h"
#include "clew-breakpoints.h"
#include "clew-comms.h"
#include "clew-cores.h"
#include "clew-job.h"
#include "clew-profile.h"
#include "clew-replayer.h"
#include "clew-types.h"
#include "clew-user.h"

static bool has_finalized;

static void
open_recording (void)
{
  MPI_Comm parent;
  int rank;
  int size;

  clew_comms_start ();
  clew_types_start ();
  PMPI_Comm_rank (MPI_COMM_WORLD, &rank);
  PMPI_Comm_size (MPI_COMM_WORLD, &size);
  PMPI_Comm_get_parent (&parent);
  /* Spawned processes have a world of their own, whose ranks would clash with the job's. */
  if (parent == MPI_COMM_NULL && clew_job_has_folder ())
    clew_output_open (rank, size);
  else
    clew_output_disown ();
  if (parent == MPI_COMM_NULL)
    clew_replayer_start (rank, size);
  if (parent == MPI_COMM_NULL)
    clew_agent_start (rank, size);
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

int
clew_wrap_init (ClewInvocation *call, ClewInitArguments *a)
{
  clew_invocation_begin (call);
  clew_invocation_resume (call, clew_invocation_run (call));
  clew_invocation_end (call);
  /* After the return is noted: it is when the ranks leave MPI_Init that relates their clocks. */
  if (call->result == MPI_SUCCESS && clew_invocation_lock ())
    {
      open_recording ();
      clew_profile_start ();
      clew_invocation_unlock ();
      clew_agent_hold (call->caller);
      if (clew_breakpoints_are_on)
        clew_breakpoints_leave_init (call->caller);
    }
  return call->result;
}

int
clew_wrap_finalize (ClewInvocation *call, ClewFinalizeArguments *a)
{
  clew_invocation_begin (call);
  clew_invocation_resume (call, clew_invocation_run (call));
  clew_comms_are_live = false;
  has_finalized = true;
  return clew_invocation_end (call);
}

int
clew_wrap_mark (ClewInvocation *call, ClewMarkArguments *a)
{
  CLEW_RECORD_ADD (clew_invocation_begin (call), CLEW_ITEM_LEVEL, a->level);
  return clew_invocation_finish (call);
}

int
clew_wrap_timed (ClewInvocation *call, ClewTimedArguments *a)
{
  clew_invocation_begin (call);
  return clew_invocation_finish (call);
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
  static const ClewRecorder recorder = { clew_bindings, wrap_wtime, clew_user_hook };

  clew_invocation_start ();
  return &recorder;
}
