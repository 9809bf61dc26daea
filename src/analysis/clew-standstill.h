/* What each rank is waiting for when its trace ends, and which of them can never go on. */
#pragma once

#include "clew-check-private.h"

/* One thing that a waiting rank still lacks. */
typedef struct
{
  const ClewShape *shape;
  guint32 call;    /* that posted it */
  guint32 event;   /* of a send, or of a collective that has one; else CLEW_NONE */
  guint32 meeting; /* of a collective; else CLEW_NONE */
  guint32 node;    /* that can supply it */
} ClewLack;

/* The wait-for graph has a node for each rank. After those come nodes for many ranks at once,
 * which keep it small: all that a collective is missing, or any member of a communicator. */
typedef struct
{
  gboolean needs_any;
  gboolean is_free; /* it can, in the end, go on */
  GArray *awaited;  /* guint32 nodes; NULL for a rank that is not waiting */
  guint32 call;     /* that a rank waits in */
  GArray *lacks;    /* ClewLack, of a waiting rank */
} ClewWaiter;

/* Returns: (transfer full) (element-type ClewWaiter) */
GArray *clew_standstill_new (const ClewChecker *checker);

#define CLEW_WAITER(waiters, node) (&g_array_index (waiters, ClewWaiter, node))

static inline gboolean
clew_waiter_is_stuck (const ClewWaiter *waiter)
{
  return waiter->awaited != NULL && !waiter->is_free;
}
