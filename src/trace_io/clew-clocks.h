/* Times for traces whose own are wrong or missing. */
#pragma once

#include "clew-trace.h"

/* Some seventy years. It keeps nonsense from overflowing. */
#define CLEW_LATEST_TIME (G_GINT64_CONSTANT (1) << 61)

/* Raises the @offsets of the clocks, where @clock_of gives each rank's, until by them no message
 * arrives before it was sent, or nearly so if they drift. Every call must have a time. */
void clew_clocks_fit_offsets (const ClewTrace *plain, const guint32 *clock_of, gint64 *offsets);

/* Moves each rank's calls by its one of @shifts, and further where a receive would still end
 * before its send. Only @plain's reader may do so, before it hands the trace out. */
void clew_clocks_shift (ClewTrace *plain, const gint64 *shifts);

/* Returns: (transfer full): for each event, the length of the longest chain that ends in it. */
guint32 *clew_clocks_count_steps (const ClewTrace *trace);
