/* Records what the program's own code reads from clocks and random sources, and gives a replay the
 * same. This is part of the shim, since programs take their seeds before they start MPI. */
#pragma once

#include "clew-plan.h"
#include "clew-readings-file.h"
#include "clew-recorder.h"

#include <time.h>

/* For the recorder. */

typedef struct
{
  uint32_t rank;
  const char *path; /* of the file to write, or NULL */
  uint64_t limit;   /* of its size */
  bool is_replayed;
  /* Returns: how many MPI calls this thread has completed. */
  uint64_t (*count_calls) (void);
  /* Returns: whether a replay has left this thread to itself. */
  bool (*runs_free) (void);
} ClewReadingsRank;

/* Goes on with what MPI's initialization has shown. */
CLEW_EXPORT void clew_readings_continue (const ClewReadingsRank *rank);

/* Fills @suspects with what may have made a replay depart at @caller, the likeliest first. Their
 * modules are left to the recorder, so each has its absolute address. */
CLEW_EXPORT void clew_readings_list_suspects (const void *caller, ClewSuspect *suspects);

/* For the shim. */

/* For a process that has MPI, or may load it. */
void clew_readings_start (void);

/* Who makes a reading. */
typedef struct
{
  const char *function;
  const void *caller;
} ClewReader;

/* Returns: the nanoseconds that the program is to get in place of @now. */
int64_t clew_readings_pass_clock (ClewReader reader, ClewReadingSource source, int64_t now);

/* The same for @bytes, which it changes in place. */
void clew_readings_pass_random (ClewReader reader, void *bytes, size_t size);

/* For a @deadline on the program's idea of @clock, which is -1 if that may be the real-time or the
 * monotonic one. Returns: the same moment on the true clock. */
struct timespec clew_readings_translate (clockid_t clock, struct timespec deadline);

/* Returns: the nanoseconds in the least step of @source. */
int64_t clew_source_unit (ClewReadingSource source);

static inline int64_t
clew_timespec_to_nanoseconds (struct timespec time)
{
  return time.tv_sec * INT64_C (1000000000) + time.tv_nsec;
}

static inline struct timespec
clew_timespec_from_nanoseconds (int64_t nanoseconds)
{
  return (struct timespec){ nanoseconds / 1000000000, nanoseconds % 1000000000 };
}
