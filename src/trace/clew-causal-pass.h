/* One pass over the calls of all ranks, in causal order.
 *
 * Each call is visited twice, as it is entered and as it is left, because whole calls have no such
 * order: in an exchange with MPI_Sendrecv, each call needs the other.
 *
 *   enter 0: Sendrecv    enter 1: Sendrecv    leave 0: Sendrecv    leave 1: Sendrecv
 *
 * A send takes place as its call is entered, and any other event as its call is left. If one event
 * happened before another, it is visited first. The members of a collective that waits for them all
 * have all entered before any leaves. A rank's calls are entered in their order, and one is left
 * before the next is entered, unless the calls of its threads or callbacks overlapped. */
#pragma once

#include "clew-cursor.h"

/* @record is valid only until the function returns. */
typedef void (*ClewVisitFunc) (const ClewCallRecord *record, gpointer data);

typedef struct
{
  ClewVisitFunc enter; /* nullable; it must not rely on the record's .ended */
  ClewVisitFunc leave; /* nullable; also for a call that never returned, with CLEW_CALL_OPEN */
  gpointer data;
} ClewVisitor;

/* Hands each call to all @visitors. It holds a cursor and the open calls of each rank.
 * Returns: FALSE if it was cancelled. */
gboolean clew_trace_visit_calls (const ClewTrace *trace, const ClewVisitor *visitors,
                                 guint n_visitors, GCancellable *cancellable);
