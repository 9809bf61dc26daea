/* What each rank is waiting for when its trace ends, and which of them can never go on. */
#pragma once

#include "clew-check-private.h"

typedef enum
{
  CLEW_PENDING_OPERATION,  /* a message, or the members of a collective */
  CLEW_PENDING_LEADER,     /* in MPI_Intercomm_create */
  CLEW_PENDING_MEMBERS,    /* in MPI_Comm_disconnect */
  CLEW_PENDING_PARTITIONS, /* of its own send, which it has not all marked ready */
} ClewPendingKind;

/* An operation that a rank waits for. */
typedef struct
{
  const ClewShape *shape;
  guint32 call;     /* that posted it */
  guint32 event;    /* of a send, or of a collective that has one; else CLEW_NONE */
  guint32 instance; /* of a collective; else CLEW_NONE */
  guint32 node;     /* that can supply it */
  ClewPendingKind kind;
  guint32 waiting_call;
} ClewPending;

/* The wait-for graph has a node for each rank. After those come nodes for many ranks at once,
 * which keep it small: all that a collective is missing, or any member of a communicator. */
typedef struct
{
  gboolean needs_any;
  gboolean is_free;   /* it can, in the end, go on */
  GArray *awaited;    /* guint32 nodes; NULL for a rank that is not waiting */
  guint32 call;       /* that a rank waits in */
  GArray *operations; /* ClewPending, of a waiting rank */
} ClewWaitNode;

/* Returns: (transfer full) (element-type ClewWaitNode) */
GArray *clew_wait_for_graph_new (const ClewChecker *checker);

/* Both return: (transfer full): a bit for each node that one of @ranks waits for, or that waits for
 * one of them, also through others. */
guint64 *clew_wait_for_graph_find_awaited (const GArray *graph, const GArray *ranks);
guint64 *clew_wait_for_graph_find_waiting (const GArray *graph, const GArray *ranks);

#define CLEW_WAIT_NODE(graph, node) (&g_array_index (graph, ClewWaitNode, node))

static inline gboolean
clew_wait_node_is_stuck (const ClewWaitNode *waiter)
{
  return waiter->awaited != NULL && !waiter->is_free;
}

static inline guint
clew_wait_node_n_awaited (const ClewWaitNode *waiter)
{
  return waiter->awaited != NULL ? waiter->awaited->len : 0;
}

/* Returns: whether @pending is of the other members of a communicator, whom its node lists. */
static inline gboolean
clew_pending_is_collective (const ClewPending *pending)
{
  return pending->instance != CLEW_NONE || pending->kind == CLEW_PENDING_MEMBERS;
}
