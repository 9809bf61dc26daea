/* What each rank is waiting for when its trace ends, and which of them can never go on. */
#pragma once

#include "clew-check-private.h"

typedef enum
{
  CLEW_LACK_OPERATION, /* a message, or the members of a collective */
  CLEW_LACK_LEADER,    /* in MPI_Intercomm_create */
  CLEW_LACK_MEMBERS,   /* in MPI_Comm_disconnect */
} ClewLackKind;

/* One thing that a waiting rank still lacks. */
typedef struct
{
  const ClewShape *shape;
  guint32 call;    /* that posted it */
  guint32 event;   /* of a send, or of a collective that has one; else CLEW_NONE */
  guint32 meeting; /* of a collective; else CLEW_NONE */
  guint32 node;    /* that can supply it */
  ClewLackKind kind;
  guint32 waiting_call;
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

/* Both return: (transfer full): a bit for each node that one of @ranks waits for, or that waits for
 * one of them, also through others. */
guint64 *clew_standstill_find_awaited (const GArray *waiters, const GArray *ranks);
guint64 *clew_standstill_find_waiting (const GArray *waiters, const GArray *ranks);

#define CLEW_WAITER(waiters, node) (&g_array_index (waiters, ClewWaiter, node))

static inline gboolean
clew_waiter_is_stuck (const ClewWaiter *waiter)
{
  return waiter->awaited != NULL && !waiter->is_free;
}

static inline guint
clew_waiter_n_awaited (const ClewWaiter *waiter)
{
  return waiter->awaited != NULL ? waiter->awaited->len : 0;
}

/* Returns: whether @lack is of the other members of a communicator, whom its node lists. */
static inline gboolean
clew_lack_is_collective (const ClewLack *lack)
{
  return lack->meeting != CLEW_NONE || lack->kind == CLEW_LACK_MEMBERS;
}
