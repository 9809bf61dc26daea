/* The chain of work that decided when the run ended.
 *
 * It is found backwards from the last rank to finish. Wherever a rank waited, the path crosses to
 * the rank that was late. If rank 0 ends at 9 s, and waited until 5 s for a message that rank 1
 * sent then, the path is rank 1 up to 5 s and rank 0 from there on. */
#pragma once

#include "clew-idle-index.h"

typedef struct
{
  guint32 rank;
  gint64 begin;
  gint64 end;
} ClewPathSegment;

/* Returns: (transfer full) (element-type ClewPathSegment): in the order of time. */
GArray *clew_find_critical_path (const ClewIdleIndex *idle_index);
