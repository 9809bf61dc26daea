/* Partitioned transfers. Each round of one is a message, on a communicator that only partitioned
 * requests use. Its W is the call that marks the last partition ready, and its R is where the
 * receive completes. MPI_Parrived may show a part of it sooner, which is no event. */
#pragma once

#include "clew-trace.h"

/* Returns: (transfer full) (element-type guint32): the Rs of such messages that have a W. */
GArray *clew_trace_list_partitioned_receives (const ClewTrace *trace);

/* Returns: the first MPI_Parrived that succeeded while the partitioned @receive was under way, or
 * CLEW_NONE. A trace does not tell which request it asked about. */
guint32 clew_trace_find_first_arrival (const ClewTrace *trace, guint32 receive);
