/* Counts a rank's calls, messages and time inside MPI, but only while somebody is looking. */
#pragma once

#include "clew-invocation.h"

/* Each number of messages is followed by that of their bytes. */
typedef enum
{
  CLEW_METER_CALLS,
  CLEW_METER_SENT,
  CLEW_METER_SENT_BYTES,
  CLEW_METER_RECEIVED,
  CLEW_METER_RECEIVED_BYTES,
  CLEW_METER_COLLECTIVES,
  CLEW_METER_COLLECTIVE_BYTES,
  CLEW_METER_COMMUNICATING, /* in ticks, of all threads together */
  CLEW_METER_WAITING,
  CLEW_N_METERS,
} ClewMeter;

typedef struct
{
  uint64_t of[CLEW_N_METERS];
  uint64_t ticks;
  uint32_t n_threads;
} ClewMeterReading;

extern bool clew_meter_is_on;

/* These two need the recorder's lock. @outcome is the record of the call's return, or NULL for a
 * poll that has failed. */
CLEW_COLD void clew_meter_count (const ClewInvocation *call, const ClewRecord *outcome);

/* Remembers the size of a persistent send, which may be started long after the meter is. */
CLEW_COLD void clew_meter_note_persistent (const ClewRecord *outcome, int dest, ClewWord bytes);

/* Any thread may ask. Calls that are still going count for the time that they have taken so far.
 * Only differences between readings, while the meter is on, mean anything. */
ClewMeterReading clew_meter_read (void);
