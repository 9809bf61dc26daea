/* Calls that wait for a call of another rank, although no event says so, and for which a replay has
 * no substitute:
 *
 * - MPI_Parrived needs the MPI_Pready of its message.
 * - The wait for a partitioned send needs the start of its receive.
 * - Where MPI is finalized and then started again, each rank needs the next to finalize too. */
#pragma once

#include "clew-trace.h"

typedef struct
{
  guint32 rank;
  guint32 call;
  guint32 event; /* the first in or after that call, in the plain trace; or CLEW_NONE */
} ClewNeededCall;

typedef struct
{
  ClewNeededCall waiting;
  ClewNeededCall awaited;
} ClewCallNeed;

/* Returns: (transfer full) (element-type ClewCallNeed) */
GArray *clew_call_needs_list (const ClewTrace *plain);
