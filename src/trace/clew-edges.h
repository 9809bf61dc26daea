/* Lists the edges of happened-before that cross between ranks. */
#pragma once

#include "clew-stack.h"
#include "clew-trace.h"

typedef struct
{
  guint32 from;
  guint32 to;
} ClewEdge;

typedef CLEW_STACK (ClewEdge) ClewEdges;

/* Leaves out the collectives in the bitset @silent.
 * Returns: (transfer full): edges between @n_nodes events and hubs. */
ClewEdges clew_edges_list (const ClewTrace *trace, const guint64 *silent, guint32 *n_nodes);
