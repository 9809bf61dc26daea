/* Lists the edges of happened-before that cross between ranks. */
#pragma once

#include "clew-links.h"
#include "clew-trace.h"

/* Leaves out the collectives in the bitset @silent.
 * Returns: (transfer full): the causes of each event, and then of each hub. */
ClewLinks *clew_edges_list (const ClewTrace *trace, const guint64 *silent);
