#include "clew-edges.h"

#include "clew-flow-graph.h"
#include "clew-trace-private.h"

typedef struct
{
  const ClewTrace *trace;
  const ClewEdgeRules *rules;
  ClewOrder *order;
  ClewLinks *causes;
  ClewIndexStack nodes; /* the order's, for each of the flow graph at hand */
} Lister;

static inline void
add_edge (Lister *lister, guint32 from, guint32 to)
{
  if (from != CLEW_NONE && to != CLEW_NONE)
    clew_links_add (lister->causes, to, from);
}

/* Returns: the last event before a member entered, or CLEW_NONE. */
static guint32
event_before (const ClewTrace *trace, const ClewPart *part)
{
  guint32 first = trace->first_event[clew_part_shape (trace, part)->rank];
  guint32 start = part->aside != CLEW_NONE ? first + clew_trace_aside (trace, part->aside)->position
                                           : part->event;

  return start > first ? start - 1 : CLEW_NONE;
}

/* Returns: a hub for the moment at which a member entered a blocking collective. */
static guint32
add_entry (Lister *lister, const ClewPart *part)
{
  guint32 hub = clew_links_add_node (lister->causes);

  add_edge (lister, event_before (lister->trace, part), hub);
  add_edge (lister, hub, part->event);
  if (part->event != CLEW_NONE)
    g_hash_table_insert (lister->order->entries, GUINT_TO_POINTER (part->event),
                         GUINT_TO_POINTER (hub));
  return hub;
}

static void
add_flow (Lister *lister, const ClewCollective *collective, const ClewFlowGraph *graph,
          gboolean from_entries)
{
  const guint32 *nodes;

  lister->nodes.length = 0;
  for (guint32 i = 0; i < graph->n_nodes; i++)
    if (i >= collective->n_parts)
      CLEW_PUSH (lister->nodes, clew_links_add_node (lister->causes));
    else if (collective->nonblocking)
      CLEW_PUSH (lister->nodes, event_before (lister->trace, &collective->parts[i]));
    else if (from_entries)
      CLEW_PUSH (lister->nodes, add_entry (lister, &collective->parts[i]));
    else
      CLEW_PUSH (lister->nodes, collective->parts[i].event);

  nodes = lister->nodes.items;
  for (guint32 i = 0; i < graph->joins.length; i++)
    add_edge (lister, nodes[graph->joins.items[i].from], nodes[graph->joins.items[i].to]);
  for (guint32 i = 0; i < graph->needs.length; i++)
    add_edge (lister, nodes[graph->needs.items[i].from],
              collective->parts[graph->needs.items[i].to].event);
}

/* Alone, a member of a blocking collective would reach itself through the hub. */
static gboolean
can_order (const ClewCollective *collective)
{
  guint32 n_completed = 0;

  for (guint32 i = 0; i < collective->n_parts; i++)
    n_completed += collective->parts[i].event != CLEW_NONE;
  return n_completed >= (collective->nonblocking ? 1 : 2);
}

static void
add_collectives (Lister *lister)
{
  g_autoptr (ClewFlowGraph) graph = clew_flow_graph_new (lister->trace);

  for (guint32 i = 0; i < clew_trace_n_collectives (lister->trace); i++)
    {
      ClewCollective collective = clew_trace_collective (lister->trace, i);
      ClewEdgeRule rule = lister->rules->collectives[i];

      if (rule == CLEW_EDGES_NONE || !can_order (&collective))
        continue;
      clew_flow_graph_build (graph, &collective, rule != CLEW_EDGES_NOMINAL);
      add_flow (lister, &collective, graph, graph->is_intransitive && rule == CLEW_EDGES_ENTRY);
      lister->order->has_omissions |= graph->has_omissions;
      lister->order->has_intransitive |= graph->is_intransitive && !collective.nonblocking;
    }
}

static void
add_probes (Lister *lister)
{
  const ClewTrace *trace = lister->trace;

  for (guint32 i = 0; i < trace->asides->len; i++)
    {
      const ClewAside *aside = clew_trace_aside (trace, i);
      guint32 rank = trace->shapes[aside->shape].rank;

      if (aside->kind == CLEW_ASIDE_PROBE && aside->position < clew_trace_n_events_on (trace, rank))
        add_edge (lister, aside->send,
                  clew_order_entry_of (lister->order, trace->first_event[rank] + aside->position));
    }
}

static void
add_messages (guint32 rank, gpointer data)
{
  Lister *lister = data;
  const ClewTrace *trace = lister->trace;

  /* Each is its receive's first cause, so no two ranks touch the same memory. */
  for (guint32 event = trace->first_event[rank]; event < trace->first_event[rank + 1]; event++)
    {
      const ClewShape *shape = clew_trace_shape (trace, event);

      if (shape->kind != CLEW_KIND_RECEIVE)
        continue;
      if (shape->size == 0
          && (clew_bits_get (lister->rules->unordered, event)
              || (clew_shape_is_empty_part (shape) && !lister->rules->has_empty_multicasts)))
        g_atomic_int_set (&lister->order->has_omissions, TRUE);
      else
        add_edge (lister, trace->events[event].partner, event);
    }
}

void
clew_edges_list (const ClewTrace *trace, const ClewEdgeRules *rules, ClewOrder *order)
{
  Lister lister = { trace, rules, order, clew_links_new (trace->n_events) };

  order->links[CLEW_PAST] = lister.causes;
  order->entries = g_hash_table_new (NULL, NULL);
  clew_trace_foreach_rank (trace, add_messages, &lister);
  add_collectives (&lister);
  add_probes (&lister);
  clew_links_seal (lister.causes);
  g_free (lister.nodes.items);
}
