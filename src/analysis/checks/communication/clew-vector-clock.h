/* One rank's entry in the vector clock of every event: how many of that rank's events happened
 * before it, or are the event itself. With rank 0 as that rank:
 *
 *   rank 0   send to 1 (1)    send to 2 (2)
 *   rank 1   user event (0)   receive from 0 (1)   receive from 2 (2)
 *   rank 2   receive from 0 (2)   send to 1 (2)
 *
 * Whole clocks would take a number for each rank at each event, so one entry is computed at a time.
 * The rank's events are taken from last to first, and each gives its count to all in its future
 * that have none yet. The highest count thus comes first, and each event is visited once.
 *
 * Besides happened-before it follows one more kind of edge: a synchronous send ends only after its
 * receive was posted. */
#pragma once

#include "clew-trace.h"

typedef struct _ClewVectorClock ClewVectorClock;

ClewVectorClock *clew_vector_clock_new (const ClewTrace *plain);
void clew_vector_clock_free (ClewVectorClock *self);

/* Makes the questions below be about @rank. It takes time linear in the trace. */
void clew_vector_clock_follow (ClewVectorClock *self, guint32 rank);

/* Returns: how many of the rank's events are @event or happened before it. */
guint32 clew_vector_clock_of_events (const ClewVectorClock *self, guint32 event);

/* Returns: one past the rank's latest call that posted a wildcard receive which, as a synchronous
 * send has shown, was matched before @event; or 0. */
guint32 clew_vector_clock_of_matches (const ClewVectorClock *self, guint32 event);
