/* Stops a replayed rank at the end of each segment. A call goes by its number in the trace, which
 * is CLEW_NO_CALL where the rank runs free. Callers do not hold the recorder's lock. */
#pragma once

#include "clew-plan.h"
#include "clew-segment.h"

/* Whether this replay can stop. Nothing below may be called otherwise. */
extern bool clew_breakpoints_are_on;

/* Turns them on, and reads the first segment. All ranks call it, once MPI has started. */
void clew_breakpoints_start (const ClewPlan *plan, uint32_t rank);

/* Each stops the rank for as long as segments end there. @caller is where the call returns to. */
void clew_breakpoints_enter (uint32_t call, const void *caller);
void clew_breakpoints_leave (uint32_t call, const void *caller);
void clew_breakpoints_leave_init (const void *caller);

/* For a call that can stop between its events.
 * Returns: how many of them are done at the segment's end, or UINT32_MAX if that is elsewhere. */
uint32_t clew_breakpoints_get_split (uint32_t call);

/* Stops the rank at the end of its segment, and returns when it is to take the next. */
void clew_breakpoints_stop (const void *caller);

/* Returns: whether the segment has @mark, which then gets its detail. */
bool clew_breakpoints_find_mark (ClewCallAction *mark);
