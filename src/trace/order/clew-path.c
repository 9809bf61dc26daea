/* The shortest path of messages: a backward search in which only a hop between ranks costs. */

#include "clew-order.h"
#include "clew-relation.h"

#define UNSEEN CLEW_NONE

static void
reach (guint32 *next, GArray *layer, guint32 node, guint32 effect)
{
  if (node != CLEW_NONE && next[node] == UNSEEN)
    {
      next[node] = effect;
      clew_indices_add (layer, node);
    }
}

/* Grows @layer by the steps that cost nothing, and gathers the others in @hops.
 * Returns: the first of the @sources that it meets, or CLEW_NONE. */
static guint32
search_layer (const ClewTrace *trace, const guint64 *sources, guint32 *next, GArray *layer,
              GArray *hops)
{
  const ClewLinks *links = clew_order_get_links (trace->order, CLEW_PAST);

  for (guint at = 0; at < layer->len; at++)
    {
      guint32 node = CLEW_INDEX (layer, at);

      if (clew_bits_get (sources, node))
        return node;
      reach (next, layer, clew_order_along (trace->order, CLEW_PAST, node), node);
      CLEW_FOREACH_LINK (cause, links, node)
        if (cause >= trace->n_events)
          reach (next, layer, cause, node);
        else
          g_array_append_vals (hops, (&(ClewHop){ cause, node }), 1);
    }
  return CLEW_NONE;
}

/* The path ends at a node that is its own .next. */
static GArray *
follow_path (const ClewTrace *trace, const guint32 *next, guint32 event)
{
  GArray *path = g_array_new (FALSE, FALSE, sizeof (ClewHop));

  g_array_append_vals (path, (&(ClewHop){ event, event }), 1);
  while (next[event] != event)
    {
      ClewHop hop = { event, next[event] };

      while (hop.to >= trace->n_events)
        hop.to = next[hop.to];
      if (hop.to != clew_order_along (trace->order, CLEW_FUTURE, event))
        g_array_append_val (path, hop);
      event = hop.to;
    }
  return g_array_append_vals (path, (&(ClewHop){ event, event }), 1);
}

GArray *
clew_shortest_path (const ClewTrace *trace, const GArray *from, const GArray *to)
{
  g_autofree guint64 *sources = clew_bits_new (trace->order->n_nodes);
  g_autofree guint32 *next = g_new (guint32, trace->order->n_nodes);
  g_autoptr (GArray) layer = clew_indices_new ();
  g_autoptr (GArray) hops = g_array_new (FALSE, FALSE, sizeof (ClewHop));

  memset (next, 0xFF, trace->order->n_nodes * sizeof *next);
  for (guint i = 0; i < from->len; i++)
    clew_bits_set (sources, CLEW_INDEX (from, i));
  for (guint i = 0; i < to->len; i++)
    reach (next, layer, CLEW_INDEX (to, i), CLEW_INDEX (to, i));

  while (layer->len > 0)
    {
      guint32 source = search_layer (trace, sources, next, layer, hops);

      if (source != CLEW_NONE)
        return follow_path (trace, next, source);
      g_array_set_size (layer, 0);
      for (guint i = 0; i < hops->len; i++)
        reach (next, layer, g_array_index (hops, ClewHop, i).from,
               g_array_index (hops, ClewHop, i).to);
      g_array_set_size (hops, 0);
    }
  return NULL;
}
