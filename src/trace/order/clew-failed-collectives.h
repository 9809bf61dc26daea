/* Matches the collective calls of a communicator on which MPI refused some for their arguments.
 *
 * A refused call reaches nobody, so the other members' call is met by the rank's next one of that
 * kind, if it tries again. If it goes on to something else while they make the call, it has stayed
 * away from theirs, and the later calls still belong together:
 *
 *   rank 0   reduce (refused)  reduce  barrier        rank 0   reduce (refused)  barrier
 *   rank 1                     reduce  barrier        rank 1   reduce            barrier
 */
#pragma once

#include "clew-trace.h"

typedef struct
{
  const ClewShape *shape;
  guint32 call; /* that posted it */
  gboolean was_refused;
  guint32 item;  /* the caller's */
  guint32 place; /* among the communicator's collectives; CLEW_NONE if it stands for none */
} ClewCollectiveCall;

/* Returns: whether @aside is an operation whose call returned an error and did nothing. */
gboolean clew_aside_was_refused (const ClewTrace *trace, const ClewAside *aside);

/* Sorts @attempts (element-type ClewCollectiveCall), which are all the calls on some communicators,
 * and gives each its .place. */
void clew_attempts_match (GArray *attempts);
