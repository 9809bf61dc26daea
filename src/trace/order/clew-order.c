#include "clew-order.h"

#include "clew-collective.h"
#include "clew-edges.h"
#include "clew-trace-private.h"

const ClewLinks *
clew_order_get_links (const ClewOrder *order, ClewDirection direction)
{
  ClewLinks **links = (ClewLinks **) &order->links[direction];

  if (g_once_init_enter (links))
    g_once_init_leave (links, clew_links_reverse (order->links[CLEW_PAST]));
  return *links;
}

guint32
clew_order_entry_of (const ClewOrder *order, guint32 event)
{
  gpointer hub = g_hash_table_lookup (order->entries, GUINT_TO_POINTER (event));

  return hub != NULL ? GPOINTER_TO_UINT (hub) : event;
}

void
clew_order_free (ClewOrder *order)
{
  g_clear_pointer (&order->links[CLEW_PAST], clew_links_free);
  g_clear_pointer (&order->links[CLEW_FUTURE], clew_links_free);
  g_clear_pointer (&order->for_cuts, clew_order_free);
  g_clear_pointer (&order->for_races, clew_order_free);
  g_hash_table_unref (order->entries);
  g_free (order->heads);
  g_free (order->levels);
  g_free (order);
}

/* Tarjan's search for strongly connected components, backwards along the edges, so that they
 * close in causal order and their numbers serve as levels. Until a node's component closes, its
 * level holds its low link. */

typedef struct
{
  guint32 node;
  guint32 number;
  guint32 next_link;
} Frame;

typedef struct
{
  const ClewTrace *trace;
  ClewOrder *order;
  guint64 *closed;
  Frame *frames;
  guint32 n_frames;
  guint32 *open;
  guint32 n_open;
  guint32 n_visited;
  guint32 n_closed;
  GArray *on_cycles; /* events on a cycle that is more than one collective's instant */
} Search;

static guint32
collective_of (const ClewTrace *trace, guint32 event)
{
  if (clew_trace_shape (trace, event)->kind != CLEW_KIND_COLLECTIVE)
    return CLEW_NONE;
  return g_array_index (trace->parts, ClewPart, trace->events[event].partner).collective;
}

static gboolean
is_one_instant (const ClewTrace *trace, const guint32 *nodes, guint32 n_nodes)
{
  guint32 common = CLEW_NONE;

  for (guint32 i = 0; i < n_nodes; i++)
    if (nodes[i] < trace->n_events)
      {
        guint32 collective = collective_of (trace, nodes[i]);

        if (collective == CLEW_NONE || (common != CLEW_NONE && collective != common))
          return FALSE;
        common = collective;
      }
  return TRUE;
}

static void
close_component (Search *search, guint32 root)
{
  guint32 end = search->n_open;
  guint32 node;

  search->n_closed++;
  do
    {
      node = search->open[--search->n_open];
      search->order->levels[node] = search->n_closed;
      clew_bits_set (search->closed, node);
    }
  while (node != root);

  if (end - search->n_open > 1
      && !is_one_instant (search->trace, search->open + search->n_open, end - search->n_open))
    for (guint32 i = search->n_open; i < end; i++)
      if (search->open[i] < search->trace->n_events)
        clew_indices_add (search->on_cycles, search->open[i]);
}

static inline void
open_node (Search *search, guint32 node)
{
  search->order->levels[node] = ++search->n_visited;
  search->open[search->n_open++] = node;
  search->frames[search->n_frames++] = (Frame){ node, search->n_visited };
}

/* Passes the causes that have been searched. Returns: one that has not, or CLEW_NONE. */
static inline guint32
find_unsearched (Search *search, Frame *frame)
{
  const ClewOrder *order = search->order;
  guint32 n_links;
  const guint32 *links = clew_links_of (order->links[CLEW_PAST], frame->node, &n_links);

  /* The edge along the rank counts as one more link. */
  for (; frame->next_link <= n_links; frame->next_link++)
    {
      guint32 cause = frame->next_link < n_links ? links[frame->next_link]
                                                 : clew_order_along (order, CLEW_PAST, frame->node);

      if (cause == CLEW_NONE || clew_bits_get (search->closed, cause))
        continue;
      if (order->levels[cause] == 0)
        return cause;
      order->levels[frame->node] = MIN (order->levels[frame->node], order->levels[cause]);
    }
  return CLEW_NONE;
}

static void
search_from (Search *search, guint32 start)
{
  open_node (search, start);
  while (search->n_frames > 0)
    {
      Frame *frame = &search->frames[search->n_frames - 1];
      guint32 cause = find_unsearched (search, frame);

      if (cause != CLEW_NONE)
        {
          open_node (search, cause);
          continue;
        }
      if (search->order->levels[frame->node] == frame->number)
        close_component (search, frame->node);
      search->n_frames--;
    }
}

static void
find_levels (const ClewTrace *trace, ClewOrder *order, GArray *on_cycles)
{
  g_autofree guint64 *closed = clew_bits_new (order->n_nodes);
  /* Only the part that the search reaches is ever touched. */
  g_autofree Frame *frames = g_new (Frame, order->n_nodes);
  g_autofree guint32 *open = g_new (guint32, order->n_nodes);
  Search search = { trace, order, closed, .frames = frames, .open = open, .on_cycles = on_cycles };

  order->levels = g_new0 (guint32, order->n_nodes);
  for (guint32 node = 0; node < order->n_nodes; node++)
    if (order->levels[node] == 0)
      search_from (&search, node);
}

static ClewOrder *
build_order (const ClewTrace *trace, const ClewEdgeRules *rules, GArray *on_cycles)
{
  ClewOrder *order = g_new0 (ClewOrder, 1);

  clew_edges_list (trace, rules, order);
  order->n_nodes = order->links[CLEW_PAST]->words.length;

  order->heads = clew_bits_new (order->n_nodes + 1);
  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    clew_bits_set (order->heads, trace->first_event[rank]);
  for (guint32 hub = trace->n_events; hub <= order->n_nodes; hub++)
    clew_bits_set (order->heads, hub);

  g_array_set_size (on_cycles, 0);
  find_levels (trace, order, on_cycles);
  return order;
}

/* Weakens to @rule the collectives of the @on_cycles events. Returns: whether that changes any. */
static gboolean
weaken (const ClewTrace *trace, ClewEdgeRules *rules, const GArray *on_cycles, ClewEdgeRule rule)
{
  gboolean has_changed = FALSE;

  CLEW_FOREACH_INDEX (event, on_cycles)
    {
      guint32 collective = collective_of (trace, event);

      if (clew_trace_may_be_empty_part (trace, event) && !clew_bits_get (rules->unordered, event))
        {
          clew_bits_set (rules->unordered, event);
          has_changed = TRUE;
        }
      else if (collective != CLEW_NONE && rules->collectives[collective] < rule
               && (rule == CLEW_EDGES_NONE || clew_trace_shape (trace, event)->sizes != NULL))
        {
          rules->collectives[collective] = rule;
          has_changed = TRUE;
        }
    }
  return has_changed;
}

/* A cycle shows that some collective on it did not wait as its edges say. Those are weakened step
 * by step, so that only a cycle of messages can stay in @on_cycles. */
static ClewOrder *
build_acyclic (const ClewTrace *trace, ClewEdgeRules *rules, GArray *on_cycles)
{
  ClewOrder *order = build_order (trace, rules, on_cycles);

  for (ClewEdgeRule rule = CLEW_EDGES_DATA; rule <= CLEW_EDGES_NONE; rule++)
    if (weaken (trace, rules, on_cycles, rule))
      {
        clew_order_free (order);
        order = build_order (trace, rules, on_cycles);
      }
  return order;
}

static ClewEdgeRules
make_rules (const ClewTrace *trace, ClewEdgeRule rule)
{
  gsize length = clew_trace_n_collectives (trace) + 1;

  return (ClewEdgeRules){ memset (g_malloc (length), rule, length), rule == CLEW_EDGES_NOMINAL,
                          clew_bits_new (trace->n_events) };
}

static void
clear_rules (ClewEdgeRules *rules)
{
  g_free (rules->collectives);
  g_free (rules->unordered);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClewEdgeRules, clear_rules)

static const ClewOrder *
get_variant (const ClewTrace *trace, ClewOrder **variant, ClewEdgeRule rule)
{
  if (g_once_init_enter (variant))
    {
      g_auto (ClewEdgeRules) rules = make_rules (trace, rule);
      g_autoptr (GArray) on_cycles = clew_indices_new ();

      g_once_init_leave (variant, build_acyclic (trace, &rules, on_cycles));
    }
  return *variant;
}

const ClewOrder *
clew_order_for_cuts (const ClewTrace *trace)
{
  ClewOrder *order = trace->order;

  return order->has_omissions ? get_variant (trace, &order->for_cuts, CLEW_EDGES_NOMINAL) : order;
}

const ClewOrder *
clew_order_for_races (const ClewTrace *trace)
{
  ClewOrder *order = trace->order;

  return order->has_intransitive ? get_variant (trace, &order->for_races, CLEW_EDGES_ENTRY) : order;
}

#define MOST_DISORDER_NOTES 5

static void
note_disorder (ClewTrace *trace, const ClewEdgeRules *rules)
{
  guint32 n_noted = 0;

  for (guint32 i = 0; i < clew_trace_n_collectives (trace); i++)
    {
      ClewCollective collective = clew_trace_collective (trace, i);
      const ClewPart *part = collective.parts;
      g_autofree char *text = NULL;

      if (collective.flow != CLEW_FLOW_MISMATCH && rules->collectives[i] != CLEW_EDGES_NONE)
        continue;
      if (++n_noted > MOST_DISORDER_NOTES)
        continue;
      while (part->event == CLEW_NONE)
        part++;
      text = g_strdup_printf (
          collective.flow == CLEW_FLOW_MISMATCH
              ? _ ("The collective %s, event %u of rank %u, orders nothing: its members "
                   "disagree on its operation or root.")
              : _ ("The collective %s, event %u of rank %u, orders nothing: it lies on a cycle "
                   "with other events."),
          clew_part_shape (trace, part)->word, clew_trace_index_of (trace, part->event),
          clew_trace_rank_of (trace, part->event));
      clew_trace_add_note (trace, CLEW_NOTE_DISORDER, text);
    }

  if (n_noted > MOST_DISORDER_NOTES)
    {
      guint32 n_more = n_noted - MOST_DISORDER_NOTES;
      g_autofree char *text =
          g_strdup_printf (ngettext ("%u more collective orders nothing.",
                                     "%u more collectives order nothing.", n_more),
                           n_more);

      clew_trace_add_note (trace, CLEW_NOTE_DISORDER, text);
    }
}

ClewOrder *
clew_order_new (ClewTrace *trace, guint32 *culprit, GError **error)
{
  g_auto (ClewEdgeRules) rules = make_rules (trace, CLEW_EDGES_DATA);
  g_autoptr (GArray) on_cycles = clew_indices_new ();
  g_autoptr (ClewOrder) order = build_acyclic (trace, &rules, on_cycles);

  if (on_cycles->len > 0)
    {
      clew_indices_sort_unique (on_cycles);
      *culprit = CLEW_INDEX (on_cycles, 0);
      g_set_error (error, CLEW_ERROR, CLEW_ERROR_TRACE,
                   _ ("messages form a cycle: event %u of rank %u waits for a message that is "
                      "sent only after it"),
                   clew_trace_index_of (trace, *culprit), clew_trace_rank_of (trace, *culprit));
      return NULL;
    }

  if (trace->plain == trace)
    note_disorder (trace, &rules);
  return g_steal_pointer (&order);
}

static gboolean
enter_once (guint32 node, gpointer seen)
{
  if (clew_bits_get (seen, node))
    return FALSE;
  clew_bits_set (seen, node);
  return TRUE;
}

void
clew_order_close_over (const ClewOrder *order, ClewDirection direction, GArray *nodes)
{
  g_autofree guint64 *seen = clew_bits_new (order->n_nodes);

  clew_order_walk (order, direction, nodes, 0, enter_once, seen, NULL);
}
