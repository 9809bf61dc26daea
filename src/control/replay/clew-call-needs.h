/* Calls that wait for a call of another rank, although no event says so, and for which a replay has
 * no substitute:
 *
 * - MPI_Parrived needs the MPI_Pready of its message.
 * - The wait for a partitioned send needs the start of its receive.
 * - With sessions, MPI_Init, MPI_Finalize and the end of MPI may come in the midst of a run. There
 *   each rank needs the next. */
#pragma once

#include "clew-trace.h"

typedef struct
{
  guint32 rank;
  guint32 call;
  guint32 event; /* the first in or after that call, in the plain trace; or CLEW_NONE */
  guint32 last;  /* the last in or before it; likewise */
} ClewNeededCall;

typedef struct
{
  ClewNeededCall waiting;
  ClewNeededCall awaited;
} ClewCallNeed;

/* Returns: (transfer full) (element-type ClewCallNeed) */
GArray *clew_call_needs_list (const ClewTrace *plain);

/* A cut, as seen by the needs. Its events are those of the plain trace, and never CLEW_NONE. */
typedef struct
{
  gboolean (*is_done) (gpointer data, guint32 event);
  /* Nullable. To do @ahead, which is done, its rank needs @lacking, which is not. */
  void (*report) (gpointer data, guint32 ahead, guint32 lacking);
  gpointer data;
} ClewCallNeedsCut;

/* Follows @needs from the events that are done. A call that is needed may in turn need others.
 * Returns: (transfer full): for each rank, how many calls it must have passed for other ranks. */
guint32 *clew_call_needs_follow (const GArray *needs, guint32 n_ranks, ClewCallNeedsCut cut);
