/* Counts a rank's calls, messages and time inside MPI, but only while somebody is looking. */
#pragma once

#include "clew-invocation.h"

/* Each number of messages is followed by that of their bytes. */
typedef enum
{
  CLEW_GAUGE_CALLS,
  CLEW_GAUGE_SENT,
  CLEW_GAUGE_SENT_BYTES,
  CLEW_GAUGE_RECEIVED,
  CLEW_GAUGE_RECEIVED_BYTES,
  CLEW_GAUGE_COLLECTIVES,
  CLEW_GAUGE_COLLECTIVE_BYTES,
  CLEW_GAUGE_COMMUNICATING, /* in ticks, of all threads together */
  CLEW_GAUGE_WAITING,
  CLEW_N_GAUGES,
} ClewGauge;

typedef struct
{
  uint64_t of[CLEW_N_GAUGES];
  uint64_t ticks;
  uint32_t n_threads;
} ClewGaugeReading;

extern bool clew_gauge_is_on;

/* These two need the recorder's lock. @outcome is the record of the call's return, or NULL for a
 * poll that has failed. */
CLEW_COLD void clew_gauge_count (const ClewInvocation *call, const ClewRecord *outcome);

/* Remembers the size of a persistent send, which may be started long after the gauge is. */
CLEW_COLD void clew_gauge_note_persistent (const ClewRecord *outcome, int dest, ClewWord bytes);

/* Any thread may ask. Calls that are still going count for the time that they have taken so far.
 * Only differences between readings, while the gauge is on, mean anything. */
ClewGaugeReading clew_gauge_read (void);
