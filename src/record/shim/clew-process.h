/* What the shim sees of the process besides MPI: its threads, its signal handlers, its unloading of
 * libraries and its exit. Threads may start before there is a recorder, so the shim keeps their
 * list. */
#pragma once

#include "clew-recorder.h"

#include <signal.h>
#include <sys/types.h>

#define CLEW_MAX_THREADS 4096

/* In place of a thread's ID: it has been created, and has not run yet. */
#define CLEW_THREAD_STARTING (-1)

typedef struct
{
  /* Returns: whether it has taken the place of sigaction. */
  bool (*set_action) (int number, const struct sigaction *action, struct sigaction *old);
  /* The process is about to end at once, by a call that would return to @caller. */
  void (*exit_now) (int status, const void *caller);
  /* Returns: whether a thread that this one creates now is MPI's or Clew's. */
  bool (*is_in_library) (void);
  void (*threads_changed) (void);
} ClewProcessHooks;

typedef struct
{
  void *(*run) (void *argument); /* NULL for the main thread */
  pid_t creator;
} ClewThreadOrigin;

typedef struct
{
  const ClewProcessHooks *hooks; /* nullable; the recorder sets them */

  /* The IDs of the program's own living threads, with 0 in free places. Each is atomic, so that a
   * signal handler can read the list. */
  pid_t threads[CLEW_MAX_THREADS];
  int n_places;                               /* that have ever been used */
  ClewThreadOrigin origins[CLEW_MAX_THREADS]; /* each is set before its thread's ID */

  /* Calls of dlclose. Both are atomic. */
  unsigned n_closes_begun;
  unsigned n_closes_ended;
} ClewProcess;

extern CLEW_EXPORT ClewProcess clew_process;

static inline pid_t
clew_process_thread (int place)
{
  return __atomic_load_n (&clew_process.threads[place], __ATOMIC_ACQUIRE);
}

static inline int
clew_process_n_places (void)
{
  return __atomic_load_n (&clew_process.n_places, __ATOMIC_ACQUIRE);
}

static inline bool
clew_process_has_thread (pid_t thread)
{
  for (int place = 0; place < clew_process_n_places (); place++)
    if (clew_process_thread (place) == thread)
      return true;
  return false;
}
