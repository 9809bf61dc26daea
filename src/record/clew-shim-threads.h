/* The threads that the program starts. The shim lists them, since it is there from the start, and
 * the recorder takes them from the list. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

typedef struct _ClewNewThread ClewNewThread;
struct _ClewNewThread
{
  ClewNewThread *next;
  void *(*routine) (void *argument);
  void *argument;
  bool is_internal; /* MPI's or Clew's own */
  pid_t creator;
  pid_t id;
  clockid_t clock; /* of its processor time */
};

/* The shim exports one of these as clew_new_threads. Its fields are accessed atomically. */
typedef struct
{
  ClewNewThread *first; /* whoever takes them frees them */
  unsigned length;

  /* Nullable. A thread that is about to start another calls it.
   * Returns: whether the program is doing so, and not MPI or Clew. */
  bool (*announce) (void);
} ClewNewThreads;
