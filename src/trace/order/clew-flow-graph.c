#include "clew-flow-graph.h"

/* In the tree, a node that nobody has asked for yet. */
#define UNMADE (CLEW_NONE - 1)

ClewFlowGraph *
clew_flow_graph_new (const ClewTrace *trace)
{
  ClewFlowGraph *graph = g_new0 (ClewFlowGraph, 1);

  graph->trace = trace;
  graph->scratch = g_new0 (guint32, trace->n_ranks);
  return graph;
}

void
clew_flow_graph_free (ClewFlowGraph *graph)
{
  g_free (graph->joins.items);
  g_free (graph->needs.items);
  g_free (graph->scratch);
  g_free (graph->tree.items);
  g_free (graph->latest.items);
  g_free (graph);
}

static inline const ClewShape *
shape_of (const ClewFlowGraph *graph, guint32 part)
{
  return clew_part_shape (graph->trace, &graph->collective->parts[part]);
}

static inline const ClewSizes *
sizes_of (const ClewFlowGraph *graph, guint32 part)
{
  static const ClewSizes unknown = { CLEW_UNKNOWN_SIZE, CLEW_UNKNOWN_SIZE };
  const ClewSizes *sizes = graph->heeds_sizes ? shape_of (graph, part)->sizes : NULL;

  return sizes != NULL ? sizes : &unknown;
}

static inline gboolean
sends (const ClewFlowGraph *graph, guint32 part)
{
  return sizes_of (graph, part)->sent != 0;
}

static inline gboolean
receives (const ClewFlowGraph *graph, guint32 part)
{
  return sizes_of (graph, part)->expected != 0;
}

static inline gboolean
lists_senders (const ClewFlowGraph *graph, guint32 part)
{
  return graph->collective->pattern == CLEW_COLLECTIVE_PATTERN_PAIRWISE
         && sizes_of (graph, part)->length > 0;
}

static inline void
add_need (ClewFlowGraph *graph, guint32 node, guint32 part)
{
  if (node != CLEW_NONE)
    CLEW_PUSH (graph->needs, ((ClewFlowEdge){ node, part }));
}

/* Returns: a node that stands for both, either of which may be CLEW_NONE. */
static guint32
join (ClewFlowGraph *graph, guint32 a, guint32 b)
{
  if (a == CLEW_NONE || b == CLEW_NONE)
    return MIN (a, b);
  CLEW_PUSH (graph->joins, ((ClewFlowEdge){ a, graph->n_nodes }));
  CLEW_PUSH (graph->joins, ((ClewFlowEdge){ b, graph->n_nodes }));
  return graph->n_nodes++;
}

static void
add_pair (const ClewPart *from, const ClewPart *to, gpointer data)
{
  ClewFlowGraph *graph = data;
  guint32 sender = from - graph->collective->parts;
  guint32 receiver = to - graph->collective->parts;

  if (sends (graph, sender) && receives (graph, receiver) && !lists_senders (graph, receiver))
    add_need (graph, sender, receiver);
}

static void
add_hub (ClewFlowGraph *graph)
{
  guint32 hub = graph->n_nodes++;

  for (guint32 part = 0; part < graph->collective->n_parts; part++)
    {
      CLEW_PUSH (graph->joins, ((ClewFlowEdge){ part, hub }));
      add_need (graph, hub, part);
    }
}

/* A chain of hubs, each of which stands for all the members below it. */
static void
add_ladder (ClewFlowGraph *graph)
{
  guint32 below = CLEW_NONE;

  for (guint32 part = 1; part < graph->collective->n_parts; part++)
    {
      below = join (graph, below, sends (graph, part - 1) ? part - 1 : CLEW_NONE);
      add_need (graph, receives (graph, part) ? below : CLEW_NONE, part);
    }
}

/* Any run of senders is a few nodes of a segment tree over the communicator's n members, so a
 * member that hears from nearly all costs log n edges. Entry n + i of the tree is member i, and
 * entry k joins 2k and 2k + 1. */
static guint32
get_tree_node (ClewFlowGraph *graph, guint32 entry)
{
  guint32 *tree = graph->tree.items;

  if (tree[entry] == UNMADE)
    {
      guint32 left = get_tree_node (graph, 2 * entry);

      tree[entry] = join (graph, left, get_tree_node (graph, 2 * entry + 1));
    }
  return tree[entry];
}

static void
need_members (ClewFlowGraph *graph, guint32 part, guint32 first, guint32 end)
{
  guint32 n_members = graph->tree.length / 2;

  for (first += n_members, end += n_members; first < end; first /= 2, end /= 2)
    {
      if (first % 2 == 1)
        add_need (graph, get_tree_node (graph, first++), part);
      if (end % 2 == 1)
        add_need (graph, get_tree_node (graph, --end), part);
    }
}

/* Makes @part need @count of its peers, from peer number @first on. */
static void
need_peers (ClewFlowGraph *graph, const ClewComm *comm, guint32 part, guint64 first, guint64 count)
{
  guint32 own = graph->scratch[shape_of (graph, part)->rank];
  guint32 low = own < comm->first_group ? comm->first_group : 0;
  guint32 high = low == 0 && comm->first_group > 0 ? comm->first_group : graph->tree.length / 2;
  guint32 start = low + MIN (first, high - low);
  guint32 end = start + MIN (count, high - start);

  need_members (graph, part, start, MIN (end, own));
  need_members (graph, part, MAX (start, own + 1), end);
}

/* Also puts each member's place in the communicator into the scratch. */
static void
plant_tree (ClewFlowGraph *graph, const GArray *members)
{
  graph->tree.length = 0;
  for (guint32 entry = 0; entry < 2 * members->len; entry++)
    CLEW_PUSH (graph->tree, entry < members->len ? UNMADE : CLEW_NONE);
  for (guint32 i = 0; i < members->len; i++)
    graph->scratch[CLEW_INDEX (members, i)] = i;
  for (guint32 part = 0; part < graph->collective->n_parts; part++)
    if (sends (graph, part))
      graph->tree.items[members->len + graph->scratch[shape_of (graph, part)->rank]] = part;
}

static void
add_runs (ClewFlowGraph *graph, const ClewComm *comm)
{
  plant_tree (graph, clew_trace_list (graph->trace, comm->members));
  for (guint32 part = 0; part < graph->collective->n_parts; part++)
    {
      const ClewSizes *sizes = sizes_of (graph, part);

      if (lists_senders (graph, part))
        for (gsize i = 0; i + 1 < sizes->length; i += 2)
          need_peers (graph, comm, part, sizes->list[i], sizes->list[i + 1]);
      else if (graph->collective->flow == CLEW_FLOW_ALL && receives (graph, part))
        need_peers (graph, comm, part, 0, G_MAXUINT32);
    }
}

void
clew_flow_graph_build (ClewFlowGraph *graph, const ClewCollective *collective, gboolean heeds_sizes)
{
  const ClewComm *comm = clew_trace_comm (graph->trace, collective->shape->comm);
  gboolean has_sizes = heeds_sizes && collective->shape->sizes != NULL;

  graph->collective = collective;
  graph->heeds_sizes = has_sizes;
  graph->n_nodes = collective->n_parts;
  graph->joins.length = graph->needs.length = 0;
  /* On an intercommunicator, data comes from the other group alone. */
  graph->has_omissions = has_sizes && collective->flow == CLEW_FLOW_ALL && comm->first_group > 0;
  for (guint32 part = 0; has_sizes && part < collective->n_parts; part++)
    graph->has_omissions |=
        !sends (graph, part) || !receives (graph, part) || lists_senders (graph, part);
  graph->is_intransitive = collective->flow == CLEW_FLOW_ALL
                               ? graph->has_omissions
                               : has_sizes && collective->flow == CLEW_FLOW_NEIGHBOURS;

  if (collective->flow == CLEW_FLOW_UPWARD)
    add_ladder (graph);
  else if (collective->flow != CLEW_FLOW_ALL)
    clew_collective_foreach_pair (graph->trace, collective, graph->scratch, add_pair, graph);
  else if (!graph->has_omissions)
    add_hub (graph);
  if (graph->is_intransitive && graph->has_omissions)
    add_runs (graph, comm);
}

static gint64
arrival_of (const ClewFlowGraph *graph, guint32 index)
{
  const ClewPart *part = &graph->collective->parts[index];

  return graph->trace->ranks[shape_of (graph, index)->rank]
      .calls[clew_part_call (graph->trace, part)]
      .begin;
}

void
clew_flow_graph_foreach_wait (ClewFlowGraph *graph, const ClewCollective *collective,
                              ClewFlowFunc func, gpointer data)
{
  guint32 *latest; /* for each node, the last of its parts to come */

  clew_flow_graph_build (graph, collective, TRUE);
  graph->latest.length = 0;
  for (guint32 node = 0; node < graph->n_nodes; node++)
    CLEW_PUSH (graph->latest, node < collective->n_parts ? node : CLEW_NONE);
  latest = graph->latest.items;
  for (guint32 i = 0; i < graph->joins.length; i++)
    {
      ClewFlowEdge edge = graph->joins.items[i];

      if (latest[edge.to] == CLEW_NONE
          || arrival_of (graph, latest[edge.from]) > arrival_of (graph, latest[edge.to]))
        latest[edge.to] = latest[edge.from];
    }
  for (guint32 i = 0; i < graph->needs.length; i++)
    func (&collective->parts[latest[graph->needs.items[i].from]],
          &collective->parts[graph->needs.items[i].to], data);
}
