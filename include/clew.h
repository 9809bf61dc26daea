/* clew.h: tell Clew what your MPI program means.
 *
 *   clew_name_tag (PIVOT, "pivot", CLEW_MULTICAST);
 *   clew_name_comm (rows, "rows");
 *   clew_event ("merge", clew_int ("level", level), clew_string ("side", "left"));
 *
 * There is no library to link. Under `clew record` these calls go into the recording; otherwise
 * they do nothing. Any thread may make them, and Clew copies what it is given. For C99 and C++11
 * and later; with a glibc before 2.34, link with -ldl.
 *
 * SPDX-License-Identifier: MIT */
#ifndef CLEW_H
#define CLEW_H

#include <dlfcn.h>
#include <stddef.h>
#include <string.h>

/* A named value of a user event. Make one with clew_int, clew_real or clew_string. */
typedef struct
{
  const char *name;
  int type;
  long long integer;
  double real;
  const char *string;
} clew_field;

/* The flags of clew_name_tag. */
enum
{
  CLEW_MULTICAST = 1 /* adjacent sends with this tag are one hand-written broadcast */
};

/* What clew_profile_event can watch inside MPI. */
typedef enum
{
  CLEW_PROCESS_IDLE,    /* a call waits, and what it waits for is not there yet */
  CLEW_MESSAGE_ENQUEUE, /* a queue has grown by one */
  CLEW_MESSAGE_DEQUEUE  /* a queue has shrunk by one */
} clew_profile_type;

typedef enum
{
  CLEW_QUEUE_UNEXPECTED, /* messages that no receive has taken yet */
  CLEW_QUEUE_POSTED      /* receives that no message has met yet */
} clew_profile_queue;

/* What a callback is told. Later versions may add fields at the end. */
typedef struct
{
  clew_profile_type type;
  clew_profile_queue queue; /* which one changed */
  long length;              /* its length: before the change for begin, and after it for end */
  double time;              /* when it happened, as MPI_Wtime counts; it may be in the past */
} clew_profile_info;

typedef void (*clew_profile_callback) (const clew_profile_info *info);

typedef enum
{
  CLEW_PROFILE_OK,
  CLEW_PROFILE_NO_RECORDER, /* the program is not running under `clew record` */
  CLEW_PROFILE_UNSUPPORTED, /* this MPI does not tell of such events */
  CLEW_PROFILE_INVALID      /* no such type, or a queue event outside MPI_Init and MPI_Finalize */
} clew_profile_result;

/* The least, the mean and the most of something in a window of time. */
typedef struct
{
  double min;
  double mean;
  double max;
} clew_spread;

/* Both are per second. */
typedef struct
{
  double messages;
  double bytes;
} clew_rate;

/* What `clew top` shows of a rank. Later versions may add doubles at the end. */
typedef struct
{
  double window;      /* the seconds that the rest covers, which are the last 0.4 or so */
  clew_spread cpu;    /* in cores: 1 is one busy core */
  clew_spread memory; /* resident bytes */
  double computing;   /* shares of the window, which add up to 1 */
  double communicating;
  double waiting;
  double calls; /* to MPI, per second */
  clew_rate sent;
  clew_rate received;
  clew_rate collective; /* calls, and the bytes that this rank puts in */
} clew_figures;

/* Private: how these functions reach the recorder. Built programs rely on it, so it only grows. */
enum
{
  CLEW_PRIVATE_INT,
  CLEW_PRIVATE_REAL,
  CLEW_PRIVATE_STRING
};

enum
{
  CLEW_PRIVATE_EVENT,
  CLEW_PRIVATE_NAME_TAG,
  CLEW_PRIVATE_NAME_COMM,
  CLEW_PRIVATE_PROFILE,
  CLEW_PRIVATE_FIGURES
};

typedef int (*clew_private_hook) (int request, const char *name, const void *data, long number,
                                  const void *caller);

static inline int
clew_private_call (int request, const char *name, const void *data, long number, const void *caller)
{
  /* Its own address marks a search that found nothing. */
  static void *found;
  void *symbol = __atomic_load_n (&found, __ATOMIC_RELAXED);
  clew_private_hook hook;

  if (symbol == NULL)
    {
      symbol = dlsym (NULL, "clew_hook");
      symbol = symbol != NULL ? symbol : &found;
      __atomic_store_n (&found, symbol, __ATOMIC_RELAXED);
    }
  if (symbol == &found)
    return 0;
  memcpy (&hook, &symbol, sizeof hook);
  return hook (request, name, data, number, caller);
}

static inline clew_field
clew_int (const char *name, long long value)
{
  clew_field field = { name, CLEW_PRIVATE_INT, value, 0, NULL };

  return field;
}

static inline clew_field
clew_real (const char *name, double value)
{
  clew_field field = { name, CLEW_PRIVATE_REAL, 0, value, NULL };

  return field;
}

static inline clew_field
clew_string (const char *name, const char *value)
{
  clew_field field = { name, CLEW_PRIVATE_STRING, 0, 0, value };

  return field;
}

/* Records the event U_name with an array of fields. Not inlined: its caller is the event's site. */
static __attribute__ ((noinline, unused)) void
clew_event_with_fields (const char *name, const clew_field *fields, size_t n_fields)
{
  clew_private_call (CLEW_PRIVATE_EVENT, name, fields, (long) n_fields,
                     __builtin_return_address (0));
}

/* clew_event (name, field...) records the event U_name, with any number of fields. */
#define clew_event(...) CLEW_PRIVATE_EMIT (__VA_ARGS__, clew_int (NULL, 0))
#define CLEW_PRIVATE_EMIT(name, ...)                                                               \
  do                                                                                               \
    {                                                                                              \
      const clew_field clew_fields_[] = { __VA_ARGS__ };                                           \
      clew_event_with_fields (name, clew_fields_, sizeof clew_fields_ / sizeof *clew_fields_ - 1); \
    }                                                                                              \
  while (0)

/* Names a message tag for the whole run; one rank's call is enough. @flags is 0 or CLEW_MULTICAST.
 * @name may be NULL, to give only the flags. */
static inline void
clew_name_tag (int tag, const char *name, int flags)
{
  clew_private_call (CLEW_PRIVATE_NAME_TAG, name, &flags, tag, NULL);
}

/* clew_name_comm (comm, name) names an MPI_Comm in the recording; one member's call is enough. */
#define clew_name_comm(comm, name)                                                                 \
  do                                                                                               \
    {                                                                                              \
      MPI_Comm clew_comm_ = (comm);                                                                \
      clew_private_call (CLEW_PRIVATE_NAME_COMM, name, &clew_comm_, 0, NULL);                      \
    }                                                                                              \
  while (0)

/* Has @begin and @end called around each event of @type, in place of any earlier pair. Either may
 * be NULL, and two NULLs cancel. They run on the thread that is inside MPI. Queue events are seen
 * only as calls return. See docs/profiling.md. */
static inline clew_profile_result
clew_profile_event (clew_profile_type type, clew_profile_callback begin, clew_profile_callback end)
{
  const clew_profile_callback callbacks[] = { begin, end };
  int answer = clew_private_call (CLEW_PRIVATE_PROFILE, NULL, callbacks, type, NULL);

  return answer == 0 ? CLEW_PROFILE_NO_RECORDER : (clew_profile_result) (answer - 1);
}

/* Gives this rank's own figures at once. The first call starts the measuring, so it gives only the
 * memory, and a window of 0. Returns 1; or 0, with all figures 0, where the program runs without
 * Clew. See docs/monitor.md. */
static inline int
clew_read_figures (clew_figures *figures)
{
  memset (figures, 0, sizeof *figures);
  return clew_private_call (CLEW_PRIVATE_FIGURES, NULL, figures, (long) sizeof *figures, NULL);
}

#endif
