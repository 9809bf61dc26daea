/* Which collectives a breakpoint can split, so that the program still gets the recorded results. */
#pragma once

#include "clew-call-needs.h"
#include "clew-collective.h"

/* What it takes to tell, read from a recording as it is needed. */
typedef struct _ClewSplitting ClewSplitting;

/* Returns: (transfer full): the facts of @trace, which was read from the recording at @path. */
ClewSplitting *clew_splitting_new (ClewTrace *trace, const char *path);
void clew_splitting_free (ClewSplitting *splitting);

/* Why MPI's own call must run on all members at once. */
typedef enum
{
  CLEW_OBSTACLE_NONE,
  CLEW_OBSTACLE_WAITING,      /* Clew has no substitute for it, and MPI may wait for every member */
  CLEW_OBSTACLE_OWN_OPERATOR, /* it would run late, when what it reads may have changed */
  CLEW_OBSTACLE_ROUNDING,     /* of a scan, whose order of adding only MPI knows */
  CLEW_OBSTACLE_UNKNOWN_OPERATOR,
  CLEW_OBSTACLE_FREEING, /* of its communicator, whose attributes' callbacks would run late */
  CLEW_OBSTACLE_CALL_NEED,
} ClewObstacle;

/* @trace is the splitting's own, under any tags. */
ClewObstacle clew_splitting_judge (ClewSplitting *splitting, const ClewTrace *trace,
                                   const ClewCollective *collective);

/* Returns: the first call after @call in which @rank may free the communicator @comm, or CLEW_NONE.
 * A recording does not say which communicator is freed, so any but the world may be. */
guint32 clew_splitting_find_freeing (ClewSplitting *splitting, guint32 rank, guint32 call,
                                     guint32 comm);

/* Returns: (transfer none) (element-type ClewCallNeed) */
const GArray *clew_splitting_get_call_needs (ClewSplitting *splitting);

/* Returns: whether MPI_Start began @collective. Its arguments are gone by then, so nothing can take
 * its place. */
gboolean clew_collective_is_persistent (const ClewTrace *trace, const ClewCollective *collective);

/* On an intercommunicator, the root's own group takes no part in a blocking collective. */
static inline gboolean
clew_part_stands_by (const ClewTrace *trace, const ClewCollective *collective, const ClewPart *part)
{
  return collective->flow == CLEW_FLOW_TO_ROOT && !collective->nonblocking
         && clew_part_shape (trace, part)->peer == CLEW_NO_PEER;
}

/* Returns: whether it is MPI_Reduce or MPI_Ireduce, which are deferred where others are emulated.
 */
gboolean clew_collective_is_reduction (const ClewCollective *collective);
