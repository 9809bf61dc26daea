/* How much of one rank's progress each event knows of: one entry of a vector clock.
 *
 * It follows happened-before, and one more kind of edge: a synchronous send ends only after its
 * receive was posted. */
#pragma once

#include "clew-trace.h"

typedef struct _ClewKnowledge ClewKnowledge;

ClewKnowledge *clew_knowledge_new (const ClewTrace *plain);
void clew_knowledge_free (ClewKnowledge *knowledge);

/* Makes the questions below be about @rank. It takes time linear in the trace. */
void clew_knowledge_follow (ClewKnowledge *knowledge, guint32 rank);

/* Returns: how many of the rank's events are @event or happened before it. */
guint32 clew_knowledge_of_events (const ClewKnowledge *knowledge, guint32 event);

/* Returns: one past the rank's latest call that posted a wildcard receive which, as a synchronous
 * send has shown, was matched before @event; or 0. */
guint32 clew_knowledge_of_matches (const ClewKnowledge *knowledge, guint32 event);
