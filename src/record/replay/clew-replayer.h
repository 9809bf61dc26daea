/* Makes a rank repeat its recording: each call is compared with the plan's next step, and then
 * forced to the same outcome. The recorder turns to it at a few points, and only if it is on. */
#pragma once

#include "clew-invocation.h"

extern bool clew_replayer_is_on;

/* Turns it on, if `clew replay` started the job. For the thread that has just initialised MPI,
 * with the recorder's lock. */
void clew_replayer_start (uint32_t rank, uint32_t n_ranks);

/* Makes the communicators that a replay needs. All ranks call it, each time that MPI has started.
 */
void clew_replayer_make_comms (void);

/* Needs the recorder's lock. Returns: (transfer none): the call key of @entry, until the thread's
 * next record. */
CLEW_COLD const ClewWord *clew_replayer_make_key (const ClewRecord *entry);

/* Takes the place of @call's own .invoke. Returns: MPI's result, unless the rank departs. */
CLEW_COLD int clew_replayer_invoke (ClewInvocation *call, const ClewWord *key);

/* Takes the step of a @call that a profiling layer has yet to pass on. */
void clew_replayer_enter_early (const ClewInvocation *call, const ClewWord *key);

/* Returns: whether this thread has come to the end of a plan that leaves the rest to it. */
bool clew_replayer_runs_free (void);

/* The thread has jumped out of its innermost such call. */
void clew_replayer_abandon (void);

/* Compares what came of @call with the plan. Needs the recorder's lock. */
CLEW_COLD void clew_replayer_check (const ClewInvocation *call, ClewRecord *outcome);

/* For a call that is about to return to the program, without the recorder's lock. */
CLEW_COLD void clew_replayer_leave (const ClewInvocation *call);

/* Returns: whether the recorded rank finalized; and whether that is this thread's next call. */
bool clew_replayer_is_to_finalize (void);
bool clew_replayer_is_at_finalize (void);

/* Takes the place of PMPI_Wtime. */
double clew_replayer_wtime (const void *caller);
