/* Tells the recording which threads the program has. A rank that waits in MPI is not stuck while
 * another of its threads could still call MPI, even one that never has. */
#pragma once

/* For each initialization of MPI, with its thread @level. Needs the recorder's lock. */
void clew_threads_start (int level);

/* Writes the list again, if the thread level makes it matter. Takes the lock. */
void clew_threads_note_change (void);
