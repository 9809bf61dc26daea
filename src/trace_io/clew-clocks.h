/* Times for traces whose own are wrong or missing. */
#pragma once

#include "clew-trace.h"

/* Where clocks disagree with the messages, moves each rank's calls later by the least that puts no
 * receive before its send, and notes it. Only @plain's reader may do so, before it hands it out. */
void clew_clocks_align (ClewTrace *plain);

/* Returns: (transfer full): for each event, the length of the longest chain that ends in it. */
guint32 *clew_clocks_count_steps (const ClewTrace *trace);
