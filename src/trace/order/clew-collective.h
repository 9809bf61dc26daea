/* Collectives: the parts that belong together, and which of them wait for which. */
#pragma once

#include "clew-collective-pattern.h"
#include "clew-trace.h"

/* Where an operation's data can flow. clew-flow-graph.h has where it did. */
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
  ClewCollectivePattern pattern;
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

/* Returns: the call in which @part entered its collective. */
static inline guint32
clew_part_call (const ClewTrace *trace, const ClewPart *part)
{
  return part->event != CLEW_NONE ? clew_trace_posting_call (trace, part->event)
                                  : clew_trace_aside (trace, part->aside)->call;
}

/* Returns: (transfer none): the row of the blocking form of the collective @word, which is the
 * unlisted call unless it is of CLEW_FAMILY_COLLECTIVE. */
const ClewMpiCallInfo *clew_collective_find_call (const char *word);

/* Returns: whether @shape is the R of a broadcast or scatter that is known to bring it no data. */
static inline gboolean
clew_shape_is_empty_part (const ClewShape *shape)
{
  return shape->size == 0 && shape->sizes != NULL && shape->kind == CLEW_KIND_RECEIVE;
}

/* Returns: whether @event is such an R, or may be one in a trace that gives no sizes. */
gboolean clew_trace_may_be_empty_part (const ClewTrace *trace, guint32 event);

typedef void (*ClewFlowFunc) (const ClewPart *from, const ClewPart *to, gpointer data);

/* Calls @func for each pair of parts that a rooted or neighbourhood collective can order. The
 * other flows order too many pairs to list. @scratch has room for a number for each rank. */
void clew_collective_foreach_pair (const ClewTrace *trace, const ClewCollective *collective,
                                   guint32 *scratch, ClewFlowFunc func, gpointer data);
