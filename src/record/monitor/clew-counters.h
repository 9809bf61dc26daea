/* Counts a rank's calls, messages and time inside MPI, but only while somebody is looking. */
#pragma once

#include "clew-invocation.h"

/* Each number of messages is followed by that of their bytes. */
typedef enum
{
  CLEW_COUNTERS_CALLS,
  CLEW_COUNTERS_SENT,
  CLEW_COUNTERS_SENT_BYTES,
  CLEW_COUNTERS_RECEIVED,
  CLEW_COUNTERS_RECEIVED_BYTES,
  CLEW_COUNTERS_COLLECTIVES,
  CLEW_COUNTERS_COLLECTIVE_BYTES,
  CLEW_COUNTERS_COMMUNICATING, /* in ticks, of all threads together */
  CLEW_COUNTERS_WAITING,
  CLEW_N_COUNTERS,
} ClewCounters;

typedef struct
{
  uint64_t of[CLEW_N_COUNTERS];
  uint64_t ticks;
  uint32_t n_threads;
} ClewCountersReading;

extern bool clew_counters_is_on;

/* These two need the recorder's lock. @outcome is the record of the call's return, or NULL for a
 * poll that has failed. */
CLEW_COLD void clew_counters_count (const ClewInvocation *call, const ClewRecord *outcome);

#define CLEW_NOT_COUNTED (-1)

/* Remembers that each start of the new persistent request adds a message of @bytes to @counter, or
 * with CLEW_NOT_COUNTED none. It may be started long after the counters are. */
CLEW_COLD void clew_counters_note_persistent (const ClewRecord *outcome, ClewCounters counter,
                                              ClewWord bytes);

/* Any thread may ask. Calls that are still going count for the time that they have taken so far.
 * Only differences between readings, while the counters are on, mean anything. */
ClewCountersReading clew_counters_read (void);
