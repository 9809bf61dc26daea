/* The steps that finish a trace, in their order. */
#pragma once

#include "clew-builder.h"
#include "clew-parallel.h"
#include "clew-table.h"

/* Returns: (transfer full): a trace with nothing in it, not even its arrays. */
ClewTrace *clew_trace_allocate (void);

/* Returns: the index of @ranks in the trace's lists, which grow in step with @table. */
guint32 clew_trace_add_list (ClewTrace *trace, ClewTable *table, const guint32 *ranks,
                             guint32 n_ranks);

/* Calls @func for each rank, on all processors if there are events enough to pay for that. */
void clew_trace_foreach_rank (const ClewTrace *trace, ClewPieceFunc func, gpointer data);

/* Turns the order in each R's and C's .partner into its place, and pairs the messages. */
gboolean clew_trace_pair (ClewTrace *trace, guint32 *culprit, GError **error);

/* Turns the place in each C's .partner into its part. */
gboolean clew_trace_gather_collectives (ClewTrace *trace, GError **error);

/* Gives each shape its word and name. */
void clew_trace_name_shapes (ClewTrace *trace);

/* Fills @merged's events, and all that refers to them, from its plain trace. */
void clew_trace_merge_multicasts (ClewTrace *merged);

/* Returns: whether @shape is a send whose tag marks a hand-written broadcast. */
gboolean clew_shape_joins_multicast (const ClewShape *shape, const ClewTags *tags);
