/* From a call to the events that it made, and to what it still awaits. */
#pragma once

#include "clew-trace.h"

/* Returns: the first event of @rank that @call or a later one made, or the rank's end. */
guint32 clew_trace_event_from_call (const ClewTrace *trace, guint32 rank, guint32 call);

/* Returns: the first aside of @rank or of a later one, or the number of asides. */
guint32 clew_trace_first_aside (const ClewTrace *trace, guint32 rank);

/* @call is an open call of @rank, or else its last one. Receives come before sends, which MPI may
 * well have finished though nobody has received them.
 * Returns: (transfer full) (element-type guint32): the shapes of what it has yet to complete. */
GArray *clew_trace_list_awaited (const ClewTrace *trace, guint32 rank, guint32 call);

/* Returns: whether there is an operation that no call completes, frees or awaits. */
gboolean clew_trace_has_unended_operations (const ClewTrace *trace);
