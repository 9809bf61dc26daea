/* Measures when some of a rank's threads work while another is inside MPI or polls. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Whether there is something for clew_workers_write. */
extern bool clew_workers_have_news;

/* Nullable: OpenMP's omp_in_parallel, once the program has a team of threads. */
extern int (*clew_workers_in_parallel) (void);

/* For the end of MPI_Init, and for each change of the program's threads. The measuring begins with
 * the first worker, so a program that has none pays nothing. */
void clew_workers_start (void);
void clew_workers_note_threads (void);

/* Adds what was measured to the stream. The caller holds the recorder's lock. */
void clew_workers_write (void);

static inline void
clew_workers_flush (void)
{
  if (__builtin_expect (__atomic_load_n (&clew_workers_have_news, __ATOMIC_RELAXED), false))
    clew_workers_write ();
}

/* Returns: whether the calling thread is in a parallel region of OpenMP. */
static inline bool
clew_workers_is_in_team (void)
{
  int (*in_parallel) (void) = __atomic_load_n (&clew_workers_in_parallel, __ATOMIC_RELAXED);

  return __builtin_expect (in_parallel != NULL, false) && in_parallel ();
}
