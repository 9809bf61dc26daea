/* Tells the recording which threads the program has. A rank that waits in MPI is not stuck while
 * another of its threads could still call MPI, even one that never has. */
#pragma once

#include <stdbool.h>

/* For each initialization of MPI, with its thread @level. Needs the recorder's lock. */
void clew_threads_start (int level);

/* Writes the list again, if the thread level makes it matter. Takes the lock. */
void clew_threads_note_change (void);

/* Returns: whether another thread can go on by itself, and no list tells the reader of it. It may
 * not call MPI, but it may set a flag that ends this thread's loop of polls. */
bool clew_threads_has_unlisted_runner (void);
