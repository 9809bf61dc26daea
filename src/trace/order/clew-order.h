/* Happened-before, as a graph: A happened before B if a path leads from A to B.
 *
 * Its nodes are the events. Edges lead from each event to the next on its rank, which are implied,
 * and from a send to its receive. A collective adds a hub, a node that stands for "all members have
 * come", so that it costs two edges for each member and not one for each pair.
 *
 *   rank 0   send (1) -------> barrier (3) <--> +-----+
 *              |                                | hub |
 *              v                                | (3) |
 *   rank 1   receive (2) ----> barrier (3) <--> +-----+
 *
 * The members of a blocking collective and its hub form a cycle, and count as one instant. The
 * numbers are levels: they number the strongly connected components in causal order. A level never
 * falls along an edge, so a search for a path can stop at the level of its target. */
#pragma once

#include "clew-bits.h"
#include "clew-links.h"
#include "clew-trace.h"

typedef enum
{
  CLEW_PAST,
  CLEW_FUTURE,
} ClewDirection;

struct _ClewOrder
{
  guint32 n_nodes;
  guint64 *heads;  /* the nodes with none before them on a rank, and .n_nodes itself */
  guint32 *levels; /* they never fall along an edge */

  /*< private >*/
  ClewLinks *links[2];
  GHashTable *entries; /* from a C to the hub of its entry, where it has one */
  gboolean has_omissions;
  gboolean has_intransitive;
  ClewOrder *for_cuts;
  ClewOrder *for_races;
};

/* Notes the collectives that order nothing in @trace, if it is a plain one.
 * Returns: (transfer full): the order, or NULL if messages form a cycle through @culprit. */
ClewOrder *clew_order_new (ClewTrace *trace, guint32 *culprit, GError **error);
void clew_order_free (ClewOrder *order);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewOrder, clew_order_free)

/* Both return: (transfer none): a variant of @trace's order, which is made on first use. */

/* MPI is free to wait for an empty block, so a replay can be sure to reach a cut only if that
 * counts empty blocks as data. It does not where the run itself shows that MPI did not wait. */
const ClewOrder *clew_order_for_cuts (const ClewTrace *trace);

/* A member's part in a collective is one event. If it gets data from A and gives data to B, the
 * trace's order thus leads from A to B. But B needs only that the member has entered the call, so
 * this order has one node for the entry and another for the return. */
const ClewOrder *clew_order_for_races (const ClewTrace *trace);

/* Returns: the node for all that @event's rank had learned before it: a hub, or @event itself. */
guint32 clew_order_entry_of (const ClewOrder *order, guint32 event);

/* Returns: (transfer none): the edges between ranks. The future's are made on first use. */
const ClewLinks *clew_order_get_links (const ClewOrder *order, ClewDirection direction);

/* Adds to @nodes (element-type guint32) all that lies in their past or future. */
void clew_order_close_over (const ClewOrder *order, ClewDirection direction, GArray *nodes);

/* Returns: the event beside @node on its rank, or CLEW_NONE. */
static inline guint32
clew_order_along (const ClewOrder *order, ClewDirection direction, guint32 node)
{
  if (direction == CLEW_PAST)
    return clew_bits_get (order->heads, node) ? CLEW_NONE : node - 1;
  return clew_bits_get (order->heads, node + 1) ? CLEW_NONE : node + 1;
}

/* Says whether a walk goes on through @node. It must do so at most once for each node. */
typedef gboolean (*ClewEnterFunc) (guint32 node, gpointer data);

/* Walks breadth first. From @first on, @queue holds the nodes to start from, which are not
 * themselves entered, and gains each node that is. The walk ends early once *@stop (optional) is
 * set. It is inline so that @enter is too. */
static inline void
clew_order_walk (const ClewOrder *order, ClewDirection direction, GArray *queue, guint first,
                 ClewEnterFunc enter, gpointer data, const gboolean *stop)
{
  const ClewLinks *links = clew_order_get_links (order, direction);
  guint length = queue->len;

  for (guint at = first; at < length && (stop == NULL || !*stop); at++)
    {
      guint32 node = CLEW_INDEX (queue, at);
      guint32 beside = clew_order_along (order, direction, node);
      guint32 n_others;
      const guint32 *others = clew_links_of (links, node, &n_others);
      guint most = length + 1 + n_others;

      /* A call to GArray for each node would take longer than the walk. */
      if (most > queue->len)
        g_array_set_size (queue, most + 256);
      if (beside != CLEW_NONE && enter (beside, data))
        CLEW_INDEX (queue, length++) = beside;
      for (guint32 i = 0; i < n_others; i++)
        if (enter (others[i], data))
          CLEW_INDEX (queue, length++) = others[i];
    }
  g_array_set_size (queue, length);
}
