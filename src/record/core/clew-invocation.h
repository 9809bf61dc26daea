/* One MPI call on its way through the recorder. Every core takes the same steps:
 *
 *   record = clew_invocation_begin (call);            takes the lock; say what the call is to do
 *   result = clew_invocation_run (call);              writes that, unlocks, and calls MPI
 *   record = clew_invocation_resume (call, result);   takes the lock; say what came of it
 *   return clew_invocation_end (call);                writes that, and unlocks
 *
 * The entry is in the file before MPI is called, so a rank that never returns is explained. */
#pragma once

#include "clew-mpi-calls.h"
#include "clew-plan.h"
#include "clew-polls.h"
#include "clew-python-sites.h"
#include "clew-sites.h"
#include "clew-stream.h"

#include <time.h>

/* Marks a core that programs call in their tightest loops: all its steps are inlined. */
#define CLEW_HOT_CORE __attribute__ ((flatten))

typedef struct _ClewThread ClewThread;

/* What other threads may see of one. It can be a call behind. */
typedef struct
{
  uint32_t number;
  int id;                        /* the system's */
  const ClewMpiCallInfo *inside; /* the call that MPI is running for it, or NULL */
  const void *caller;            /* of its latest call */
  ClewCallStack stack;           /* of that call; it is overwritten, so copy it while visiting */
  const ClewMpiCallInfo *latest; /* NULL before the first */
  uint64_t entered;              /* the ticks at which that began */
  clockid_t clock;               /* of its processor time */
  bool is_in_team;               /* its latest call was in a parallel region of OpenMP */
  const ClewPolls *polls;
  PyThreadState *python;             /* nullable; as of its latest call, */
  const ClewPythonSite *python_site; /* nullable; and that call's */
} ClewThreadView;

typedef struct
{
  ClewMpiCall number;
  const ClewMpiCallInfo *info;
  const void *caller;
  ClewThread *thread;

  /* Calls MPI with the arguments as they then are: a core may change them first. */
  int (*invoke) (const void *arguments);
  void *arguments;
  int result;
  const ClewPlanStep *step; /* set only in a replay; NULL where that runs free */

  /* Private. */
  ClewKnownRecord *entry;
  uint64_t epoch;
  uint64_t ticks;
} ClewInvocation;

void clew_invocation_start (void);

/* Returns: whether the call is to be recorded. MPI's own calls to itself are not. */
bool clew_invocation_init (ClewInvocation *call, ClewMpiCall number, const void *caller,
                           int (*invoke) (const void *arguments), void *arguments);

/* Both return: (transfer none): the record, to add items to. */
ClewRecord *clew_invocation_begin (ClewInvocation *call);
ClewRecord *clew_invocation_resume (ClewInvocation *call, int result);

/* Both return: MPI's result. */
int clew_invocation_run (ClewInvocation *call);
int clew_invocation_end (ClewInvocation *call);

/* Writes the entry of a call that takes no arguments, and has yet to come down through another
 * profiling layer. Returns: false if it has done so before. */
bool clew_invocation_enter_early (ClewMpiCall number, const void *caller);

/* Takes the place of clew_invocation_resume for a poll that found nothing. */
void clew_invocation_resume_failed (ClewInvocation *call);

/* The last three steps, for a call with no more to say. Returns: MPI's result. */
int clew_invocation_finish (ClewInvocation *call);

/* For work outside these steps. Returns: false, without the lock, if this thread already has it. */
bool clew_invocation_lock (void);
void clew_invocation_unlock (void);

/* The same around @run, for a thread that may never call MPI. */
void clew_invocation_run_locked (void (*run) (void));

bool clew_invocation_has_lock (void);

/* Returns: whether this thread is inside MPI or the recorder. */
bool clew_invocation_is_inside (void);

/* For an error handler, which MPI has given @code. Fills @arguments with those of the recorded call
 * that this thread is in, as clew_arguments_describe does. Returns: the error's class. */
int clew_invocation_note_error (int code, char *arguments);

/* Returns: (transfer none): what came of @call, from its end until its thread's next call. */
const ClewRecord *clew_invocation_get_record (const ClewInvocation *call);

/* Returns: the calling thread's number, or 0 if it has never called MPI. */
uint32_t clew_invocation_thread_number (void);

/* Returns: a number that rises with each call that this thread completes, but for failed polls. */
uint64_t clew_invocation_count_completed (void);

/* Shows each living thread that has called MPI. Any thread may ask, without the lock. */
void clew_invocation_visit_threads (void (*visit) (const ClewThreadView *view, void *data),
                                    void *data);

/* Keeps a value that MPI_Wtime gave the program. */
void clew_invocation_note_wtime (double value);

/* Returns: the class of the MPI error code @result. */
int clew_error_class (int result);

static inline bool
clew_invocation_is (const ClewInvocation *call, unsigned traits)
{
  return clew_mpi_call_is (call->info, traits);
}
