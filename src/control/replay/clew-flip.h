/* Where a replay gives a racing receive its other message, and where each rank then runs free. */
#pragma once

#include "clew-planner.h"
#include "clew-replay.h"
#include "clew-trace.h"

/* How to find the flipped receive in the new run, whose events may have other numbers. */
typedef struct
{
  const ClewMpiCallInfo *info; /* of the call at which the flip starts */
  gboolean is_first_thread;
  guint32 n_calls;    /* that its thread made before that one */
  guint32 n_receives; /* that the thread posted from there on, before the flipped one */
  gint32 sender;      /* whose message it is to get */
} ClewFlipTarget;

struct _ClewFlip
{
  guint32 rank;
  guint32 index;
  ClewTurn turn;
  ClewFlipTarget target;
  guint32 *n_forced; /* for each rank, as in ClewPlanOptions */
  char *text;        /* what it does, for the user */
};

/* Returns: (transfer full): the flip of event @index on @rank, or NULL with the reason why that is
 * no racing receive. */
ClewFlip *clew_flip_new (const ClewTrace *trace, guint32 rank, guint32 index, GError **error);
void clew_flip_free (ClewFlip *flip);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewFlip, clew_flip_free)

/* Fails unless the receive got its other message in @trace, the recording of the flipped run. */
gboolean clew_flip_check (const ClewFlip *flip, const ClewTrace *trace, GError **error);
