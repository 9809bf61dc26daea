/* Where two ranks' collectives went out of step.
 *
 * MPI pairs collectives by their order alone, so an extra one pairs with whatever the others call
 * next, and the fault may show only much later. The callers tell where it began. Let each letter be
 * a call path, and let the fault show at the last column:
 *
 *     rank 0:  X B A B B B
 *     rank 1:  Y B B B B .
 *
 * X and Y differ, but so do the branches of any `if (rank == 0)`. Taking X for extra would only
 * pair B with Y. Taking A for extra explains both A against B and the fault, and leaves fewer
 * distinct pairs of differing paths than there are now. So the ranks parted at A.
 *
 * The fault may also show before the ranks meet again, as with "B B A C" against "B B B B". They
 * then parted where one left a call that both used to make. Else the callers prove nothing. */
#pragma once

#include "clew-call-paths.h"
#include "clew-collective-instances.h"

typedef struct
{
  guint32 number; /* of the collective on its communicator */
  guint32 rank;   /* that made the extra call, or else the first */
} ClewParting;

/* Looks for where @ranks parted before @instance, at which they disagree, or from which one of them
 * stays away. Returns: whether it found that. */
gboolean clew_find_parting (const ClewTrace *trace, const ClewCollectiveInstances *instances,
                            const ClewCollectiveInstance *instance, ClewCallPaths *paths,
                            const guint32 ranks[2], ClewParting *parting);
