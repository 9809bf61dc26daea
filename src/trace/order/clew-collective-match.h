/* Says which collective calls belong together: each member's k-th on a communicator is one
 * instance.
 *
 * The exception is a call that MPI refused for its arguments. It reaches nobody, so if the rank
 * tries again, its next call of that kind joins the others'. If it goes on to something else while
 * they make the call, the refused one stands for it, and the later calls still belong together:
 *
 *   rank 0   reduce (refused)  reduce  barrier        rank 0   reduce (refused)  barrier
 *   rank 1                     reduce  barrier        rank 1   reduce            barrier
 *
 * The caller chooses the calls that count. The trace leaves out broadcasts and scatters, which it
 * pairs as messages. The checks count them too, as MPI does. */
#pragma once

#include "clew-collective.h"
#include "clew-stack.h"

typedef CLEW_STACK (ClewPart) ClewParts;

/* Instances are numbered by communicator, and then in their order. */
typedef struct
{
  guint32 n_instances;
  guint32 *first_instance; /* for each communicator, and one past the last */
  guint32 *first_part;     /* for each instance, where it starts in .parts; and one past the last */
  guint32 *parts;          /* indices of the caller's parts, by instance and then ascending */
} ClewCollectiveMatch;

/* Each of @parts comes with its place among its rank's on the communicator as .collective, and is
 * given its instance there. The refused calls that stand for no instance are removed.
 * Returns: (transfer full) (nullable): NULL if there would be more instances than parts. */
ClewCollectiveMatch *clew_collective_match_new (const ClewTrace *trace, ClewParts *parts);
void clew_collective_match_free (ClewCollectiveMatch *match);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewCollectiveMatch, clew_collective_match_free)

/* Returns: whether the call of @part returned an error and did nothing. */
gboolean clew_part_was_refused (const ClewTrace *trace, const ClewPart *part);
