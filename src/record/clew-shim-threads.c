#include "clew-shim-threads.h"

#include "clew-shim.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

/* In a process that never calls MPI, nobody empties the list. */
#define MAX_LENGTH 4096

CLEW_EXPORT ClewNewThreads clew_new_threads;

static CLEW_THREAD_LOCAL bool is_internal;

static void *
run_thread (void *data)
{
  ClewNewThread *thread = data;
  void *(*routine) (void *) = thread->routine;
  void *argument = thread->argument;

  is_internal = thread->is_internal;
  if (is_internal
      || __atomic_fetch_add (&clew_new_threads.length, 1, __ATOMIC_RELAXED) >= MAX_LENGTH)
    free (thread);
  else
    {
      thread->id = gettid ();
      pthread_getcpuclockid (pthread_self (), &thread->clock);
      while (!__atomic_compare_exchange_n (&clew_new_threads.first, &thread->next, thread, true,
                                           __ATOMIC_RELEASE, __ATOMIC_RELAXED))
        continue;
    }
  return routine (argument);
}

static bool
starts_internal_thread (void)
{
  bool (*announce) (void) = __atomic_load_n (&clew_new_threads.announce, __ATOMIC_ACQUIRE);
  bool is_programs;

  if (is_internal || announce == NULL)
    return is_internal;
  /* The recorder may answer by starting a thread of its own. */
  is_internal = true;
  is_programs = announce ();
  is_internal = false;
  return !is_programs;
}

CLEW_EXPORT int
pthread_create (pthread_t *handle, const pthread_attr_t *attributes, void *(*routine) (void *),
                void *argument)
{
  static ClewFunction cache;
  __typeof__ (pthread_create) *create =
      (__typeof__ (create)) clew_shim_next (&cache, "pthread_create");
  ClewNewThread *thread = malloc (sizeof *thread);
  int error;

  if (thread == NULL)
    return create (handle, attributes, routine, argument);
  *thread = (ClewNewThread){ NULL, routine, argument, starts_internal_thread (), gettid () };
  error = create (handle, attributes, run_thread, thread);
  if (error != 0)
    free (thread);
  return error;
}
