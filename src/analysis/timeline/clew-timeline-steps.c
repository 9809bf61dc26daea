/* Logical time. Nodes of the order that share a level are one instant, and get one step. */
#include "clew-order.h"
#include "clew-timeline-private.h"

#include <math.h>

#define LEVELS_PER_READING 256

CLEW_DEFINE_GALLOP (count_steps_below, guint32)

ClewStepKind
clew_step_kind (const ClewShape *shape)
{
  if (shape->kind == CLEW_KIND_RECEIVE)
    return CLEW_STEP_RECEIVE;
  return clew_shape_sends (shape) ? CLEW_STEP_SEND : CLEW_STEP_OTHER;
}

void
clew_steps_read (const ClewTimeline *timeline, guint32 rank, double begin, double stride,
                 ClewRunningTotals *readings, guint n_readings)
{
  guint32 base = timeline->first_item[rank];
  const guint32 *steps = timeline->steps + base;

  for (guint32 i = 0, below = 0, leap = 0; i < n_readings; i++)
    {
      double position = begin + i * stride;
      guint32 known = below;
      guint32 n_sends, n_receives;
      double to_come;

      below = count_steps_below (steps, clew_timeline_n_items (timeline, rank), position, known,
                                 known + leap);
      leap = i > 0 ? below - known : 0;
      __builtin_prefetch (&steps[MIN ((guint64) below + 4 * (guint64) leap,
                                      clew_timeline_n_items (timeline, rank))]);
      n_sends = clew_bitset_count_below (&timeline->sends, base + below);
      n_receives = clew_bitset_count_below (&timeline->receives, base + below);
      to_come = below > 0 ? steps[below - 1] + 1 - position : 0;
      readings[i] =
          (ClewRunningTotals){ { [CLEW_STEP_RECEIVE] = n_receives,
                                 [CLEW_STEP_SEND] = n_sends,
                                 [CLEW_STEP_OTHER] = base + below - n_receives - n_sends },
                               below,
                               to_come > 0 };
      if (to_come <= 0)
        continue;
      if (clew_bits_get (timeline->sends.bits, base + below - 1))
        readings[i].spent[CLEW_STEP_SEND] -= to_come;
      else if (clew_bits_get (timeline->receives.bits, base + below - 1))
        readings[i].spent[CLEW_STEP_RECEIVE] -= to_come;
      else
        readings[i].spent[CLEW_STEP_OTHER] -= to_come;
    }
}

typedef struct
{
  const ClewOrder *order;
  const ClewLinks *causes;
  guint32 n_events;
  guint32 *sorted; /* the nodes, by level */
  guint32 *phases; /* for each node; all 0 with no tree */
  guint32 *steps;  /* for each node, at first from the start of its phase */
  GCancellable *cancellable;
  guint64 n_levels_done;
} Stepper;

/* Call it for each level of a pass that has dealt with @n_done nodes. Returns: whether to go on. */
static gboolean
goes_on (Stepper *stepper, guint32 n_done)
{
  return stepper->n_levels_done++ % LEVELS_PER_READING != 0
         || clew_meter_reach (stepper->cancellable, n_done);
}

static guint32 *
sort_by_level (const ClewOrder *order)
{
  guint32 *sorted = g_new0 (guint32, order->n_nodes);
  g_autofree guint32 *ends = NULL;
  guint32 top = 0;

  for (guint32 node = 0; node < order->n_nodes; node++)
    top = MAX (top, order->levels[node]);
  ends = g_new0 (guint32, top + 1);
  for (guint32 node = 0; node < order->n_nodes; node++)
    ends[order->levels[node]]++;
  for (guint32 level = 0; level < top; level++)
    ends[level + 1] += ends[level];
  for (guint32 node = order->n_nodes; node-- > 0;)
    sorted[--ends[order->levels[node]]] = node;
  return sorted;
}

/* The edge along the rank counts as one more link, at the end. Returns: CLEW_NONE past that. */
static inline guint32
cause_at (const Stepper *stepper, guint32 node, guint32 link)
{
  guint32 n_links;
  const guint32 *links = clew_links_of (stepper->causes, node, &n_links);

  if (link < n_links)
    return links[link];
  return link == n_links ? clew_order_along (stepper->order, CLEW_PAST, node) : CLEW_NONE;
}

#define FOREACH_CAUSE(cause, stepper, node)                                                        \
  for (guint32 link = 0, cause; ((cause) = cause_at (stepper, node, link)) != CLEW_NONE; link++)

/* A phase is an instance, or a node whose children are to be parallel. Events in none get the
 * number after the last. */
static void
label_phases (Stepper *stepper, const ClewTree *tree, GArray *phases)
{
  const ClewTrace *trace = tree->trace;
  g_autofree guint32 *labels = g_new (guint32, trace->n_events + 1);
  g_autoptr (GHashTable) counts = g_hash_table_new (NULL, NULL);

  memset (labels, 0xff, trace->n_events * sizeof *labels);
  for (guint32 node = 0; node < tree->n_nodes;)
    if (clew_tree_kind (tree, node) == CLEW_NODE_PHASE
        && clew_tree_type (tree, node)->asserts != CLEW_ASSERTS_PARALLEL)
      node++;
    else
      {
        gpointer name = (gpointer) clew_tree_name (tree, node);
        guint32 number = GPOINTER_TO_UINT (g_hash_table_lookup (counts, name));

        g_hash_table_insert (counts, name, GUINT_TO_POINTER (number + 1));
        g_array_append_vals (phases, (&(ClewPhaseSteps){ node, number }), 1);
        for (guint32 end = tree->nodes[node].end; node < end; node++)
          if (clew_tree_kind (tree, node) == CLEW_NODE_EVENT)
            labels[tree->nodes[node].datum] = phases->len - 1;
      }
  for (guint32 event = 0, plain = 0; event < trace->n_events; event++)
    for (guint32 left = clew_trace_n_merged (trace, event); left > 0; left--)
      stepper->phases[plain++] = MIN (labels[event], phases->len);
  for (guint32 hub = stepper->n_events; hub < stepper->order->n_nodes; hub++)
    stepper->phases[hub] = phases->len;
}

/* Moves each node into the earliest phase that depends on it. */
static void
draw_causes_forward (Stepper *stepper)
{
  const guint32 *levels = stepper->order->levels;
  const guint32 *sorted = stepper->sorted;
  guint32 n_nodes = stepper->order->n_nodes;

  clew_meter_begin (stepper->cancellable, _ ("Aligning the phases"), n_nodes);
  for (guint32 end = n_nodes, first; end > 0 && goes_on (stepper, n_nodes - end); end = first)
    {
      guint32 phase = CLEW_NONE;

      for (first = end; first > 0 && levels[sorted[first - 1]] == levels[sorted[end - 1]]; first--)
        phase = MIN (phase, stepper->phases[sorted[first - 1]]);
      for (guint32 at = first; at < end; at++)
        {
          stepper->phases[sorted[at]] = phase;
          FOREACH_CAUSE (cause, stepper, sorted[at])
          stepper->phases[cause] = MIN (stepper->phases[cause], phase);
        }
    }
}

/* Fills in the @lengths of the phases. A hub takes no step of its own. */
static void
count_steps (Stepper *stepper, guint32 *lengths)
{
  const guint32 *levels = stepper->order->levels;
  const guint32 *sorted = stepper->sorted;
  guint32 n_nodes = stepper->order->n_nodes;

  clew_meter_begin (stepper->cancellable, _ ("Counting the steps"), n_nodes);
  for (guint32 first = 0, end; first < n_nodes && goes_on (stepper, first); first = end)
    {
      guint32 level = levels[sorted[first]];
      guint32 phase = stepper->phases[sorted[first]];
      guint32 step = 0;

      for (end = first; end < n_nodes && levels[sorted[end]] == level; end++)
        FOREACH_CAUSE (cause, stepper, sorted[end])
      if (levels[cause] != level && stepper->phases[cause] == phase)
        step = MAX (step, stepper->steps[cause] + (cause < stepper->n_events));
      for (guint32 at = first; at < end; at++)
        stepper->steps[sorted[at]] = step;
      if (sorted[first] < stepper->n_events)
        lengths[phase] = MAX (lengths[phase], step + 1);
    }
}

static void
find_steps (ClewTimeline *timeline, GCancellable *cancellable)
{
  const ClewOrder *order = timeline->trace->order;
  g_autofree guint32 *sorted = sort_by_level (order);
  g_autofree guint32 *phase_of = g_new0 (guint32, order->n_nodes + 1);
  g_autoptr (GArray) phases = g_array_new (FALSE, FALSE, sizeof (ClewPhaseSteps));
  g_autofree guint32 *starts = NULL;
  Stepper stepper = { order,
                      clew_order_get_links (order, CLEW_PAST),
                      timeline->trace->n_events,
                      sorted,
                      phase_of,
                      .cancellable = cancellable };

  if (timeline->tree != NULL)
    {
      label_phases (&stepper, timeline->tree, phases);
      draw_causes_forward (&stepper);
      timeline->phases = g_array_new (FALSE, FALSE, sizeof (ClewPhaseSteps));
    }
  timeline->steps = stepper.steps = g_new0 (guint32, order->n_nodes + 1);
  starts = g_new0 (guint32, phases->len + 2);
  count_steps (&stepper, starts + 1);
  for (guint i = 0; i <= phases->len; i++)
    starts[i + 1] += starts[i];
  for (guint32 event = 0; event < stepper.n_events; event++)
    timeline->steps[event] += starts[phase_of[event]];
  for (guint i = 0; i < phases->len; i++)
    {
      ClewPhaseSteps phase = g_array_index (phases, ClewPhaseSteps, i);

      phase.begin = starts[i];
      phase.end = starts[i + 1];
      if (phase.end > phase.begin)
        g_array_append_val (timeline->phases, phase);
    }
  timeline->length = MAX (starts[phases->len + 1], 1);
}

static void
find_open_calls (ClewTimeline *timeline)
{
  g_autofree guint32 *open_from = g_new (guint32, timeline->trace->n_ranks);
  gboolean has_any = FALSE;

  for (guint32 rank = 0; rank < timeline->trace->n_ranks; rank++)
    {
      open_from[rank] = CLEW_NONE;
      if (clew_timeline_find_open_call (timeline, rank) == CLEW_NONE)
        continue;
      open_from[rank] = (guint32) clew_timeline_locate_stop (
          timeline, rank, clew_timeline_n_items (timeline, rank));
      has_any = TRUE;
    }
  if (!has_any)
    return;
  timeline->open_from = g_steal_pointer (&open_from);
  timeline->length += ceil (timeline->length * CLEW_OPEN_SHARE) + 1;
}

ClewTimeline *
clew_timeline_new_logical (ClewTrace *trace, ClewTree *tree, GCancellable *cancellable)
{
  ClewTimeline *timeline = clew_timeline_new (trace, TRUE);

  timeline->tree = tree != NULL ? clew_tree_ref (tree) : NULL;
  find_steps (timeline, cancellable);
  find_open_calls (timeline);
  clew_bitset_init (&timeline->receives, timeline->trace->n_events);
  for (guint32 event = 0; event < timeline->trace->n_events; event++)
    {
      ClewStepKind kind = clew_step_kind (clew_trace_shape (timeline->trace, event));

      if (kind != CLEW_STEP_OTHER)
        clew_bits_set ((kind == CLEW_STEP_SEND ? timeline->sends : timeline->receives).bits, event);
    }
  clew_bitset_seal (&timeline->receives);
  return clew_timeline_finish (timeline, cancellable);
}

guint
clew_timeline_find_phase (const ClewTimeline *timeline, double position)
{
  const GArray *phases = timeline->phases;
  return CLEW_BISECT (i, 0, phases->len, g_array_index (phases, ClewPhaseSteps, i).end <= position);
}

char *
clew_timeline_name_phase (const ClewTimeline *timeline, const ClewPhaseSteps *phase)
{
  return g_strdup_printf ("%s[%u]", clew_tree_name (timeline->tree, phase->node), phase->number);
}
