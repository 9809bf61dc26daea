/* Splits a blocking call into the wait for other ranks and the work, by calls that MPI defines to
 * have the same effect: a probe before a receive, and tests in place of a wait. */
#pragma once

#include "clew-invocation.h"

/* Hears that idling began or has ended, at @time on the scale of MPI_Wtime. */
typedef void (*ClewIdleListener) (bool has_ended, double time, void *data);

/* Makes @call, without the recorder's lock. Returns: MPI's result. */
int clew_idling_invoke (ClewInvocation *call, ClewIdleListener listener, void *data);
