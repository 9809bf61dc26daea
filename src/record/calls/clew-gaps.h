/* What the recording misses. A rank notes it in its file, and one rank of the job tells the user.
 */
#pragma once

#include "clew-format.h"
#include "clew-mpi-calls.h"

/* Notes that the program is about to call @name at @caller (nullable). Takes the recorder's lock.
 * Returns: false, with nothing noted, if this thread already has it. */
bool clew_gaps_note (ClewGap gap, const char *name, const void *caller);

/* The recorded calls themselves show these two gaps. Both need the recorder's lock. */
void clew_gaps_warn_of_window_sync (const ClewMpiCallInfo *call);
void clew_gaps_warn_of_outsiders (void);
