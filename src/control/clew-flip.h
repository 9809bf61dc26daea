/* Where a replay gives a racing receive its other message, and where each rank then runs free. */
#pragma once

#include "clew-planner.h"
#include "clew-replay.h"
#include "clew-trace.h"

struct _ClewFlip
{
  guint32 rank;
  ClewTurn turn;
  guint32 *n_forced; /* for each rank, as in ClewPlanOptions */
  char *text;        /* what it does, for the user */
};

/* Returns: (transfer full): the flip of event @index on @rank, or NULL with the reason why that is
 * no racing receive. */
ClewFlip *clew_flip_new (const ClewTrace *trace, guint32 rank, guint32 index, GError **error);
void clew_flip_free (ClewFlip *flip);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewFlip, clew_flip_free)
