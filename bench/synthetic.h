/* Made-up runs, of sizes that no one machine could record. The same arguments give the same run. */
#pragma once

#include "clew-trace.h"

/* Each step is that of examples/ring on every rank: two MPI_Irecv, two MPI_Isend (tags 1 and 2),
 * MPI_Waitall and MPI_Allreduce. That is 5 events, or 22 of OTF2's, for each rank and step.
 * Returns: (transfer full) */
ClewTrace *clew_synthesize_ring (guint32 n_ranks, guint32 n_steps);

/* A token (tag 1) goes from rank 0 round all the ranks. That is 2 events for each rank and lap.
 * Returns: (transfer full) */
ClewTrace *clew_synthesize_token_ring (guint32 n_ranks, guint32 n_laps);
