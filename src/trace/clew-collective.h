/* Collectives: the parts that belong together, and which of them wait for which. */
#pragma once

#include "clew-trace.h"

typedef enum
{
  CLEW_FLOW_MISMATCH, /* the members disagree on the operation or its root */
  CLEW_FLOW_ALL,
  CLEW_FLOW_TO_ROOT,
  CLEW_FLOW_FROM_ROOT,
  CLEW_FLOW_UPWARD, /* from lower members to higher ones */
  CLEW_FLOW_NEIGHBOURS,
} ClewFlow;

typedef struct
{
  const ClewPart *parts; /* in the communicator's order */
  guint32 n_parts;
  const ClewShape *shape; /* of one part, a completed one if there is any */
  ClewFlow flow;
  gboolean nonblocking;
} ClewCollective;

static inline guint32
clew_trace_n_collectives (const ClewTrace *trace)
{
  return trace->collectives->len - 1;
}

ClewCollective clew_trace_collective (const ClewTrace *trace, guint32 collective);

static inline const ClewShape *
clew_part_shape (const ClewTrace *trace, const ClewPart *part)
{
  if (part->event != CLEW_NONE)
    return clew_trace_shape (trace, part->event);
  return &trace->shapes[clew_trace_aside (trace, part->aside)->shape];
}

typedef void (*ClewFlowFunc) (const ClewPart *from, const ClewPart *to, gpointer data);

/* Calls @func for each pair of parts that a rooted or neighbourhood collective orders. The other
 * flows order too many pairs to list. @scratch has room for a number for each rank. */
void clew_collective_foreach_pair (const ClewTrace *trace, const ClewCollective *collective,
                                   guint32 *scratch, ClewFlowFunc func, gpointer data);
