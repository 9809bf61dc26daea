/* How much of one rank's progress each event knows of: one entry of a vector clock.
 *
 * It follows happened-before, and one more kind of edge: a synchronous send ends only after its
 * receive was posted. */
#pragma once

#include "clew-trace.h"

typedef struct _ClewVectorClock ClewVectorClock;

ClewVectorClock *clew_vector_clock_new (const ClewTrace *plain);
void clew_vector_clock_free (ClewVectorClock *knowledge);

/* Makes the questions below be about @rank. It takes time linear in the trace. */
void clew_vector_clock_follow (ClewVectorClock *knowledge, guint32 rank);

/* Returns: how many of the rank's events are @event or happened before it. */
guint32 clew_vector_clock_of_events (const ClewVectorClock *knowledge, guint32 event);

/* Returns: one past the rank's latest call that posted a wildcard receive which, as a synchronous
 * send has shown, was matched before @event; or 0. */
guint32 clew_vector_clock_of_matches (const ClewVectorClock *knowledge, guint32 event);
