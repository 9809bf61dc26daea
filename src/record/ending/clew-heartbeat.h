/* Tells `clew record --watchdog` whether this rank makes progress. */
#pragma once

/* Starts the thread that does so, if there is a watchdog. Call it once the job has its folder. */
void clew_heartbeat_start (unsigned rank);

/* Says that the rank makes MPI calls which the recorder does not see. */
void clew_heartbeat_note_gap (void);

/* Says that MPI_Finalize has returned, so that no further call is to be expected. */
void clew_heartbeat_finalize (void);
