/* Tells `clew record --watchdog` whether this rank makes progress, and readers on other hosts that
 * it lives and how much of its file they can trust. */
#pragma once

#include <stdbool.h>

/* Call it once the job has its folder, and before the rank has a file: no reader must find that
 * without a heartbeat. */
void clew_heartbeat_create (unsigned rank, unsigned n_ranks);

/* Starts the thread that flushes the rank's file and renews the heartbeat. */
void clew_heartbeat_start (void);

/* Says that the rank makes MPI calls which the recorder does not see. */
void clew_heartbeat_note_gap (void);

/* Says whether MPI has been finalized, so that no further call is to be expected. */
void clew_heartbeat_set_finalized (bool is_finalized);
