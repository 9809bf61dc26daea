#include "clew-clocks.h"

#include "clew-collective.h"
#include "clew-order.h"
#include "clew-trace-private.h"

/* Clocks that need more rounds than this run at different speeds, and no shift will do. */
#define MAX_ROUNDS 16

typedef struct
{
  const ClewTrace *trace;
  gint64 *shifts;
  gboolean has_changed;
} Alignment;

static gint64
shifted_begin (const Alignment *alignment, guint32 event)
{
  gint64 begin = clew_trace_event_call (alignment->trace, event).begin;

  if (begin == CLEW_NO_TIME)
    return CLEW_NO_TIME;
  return begin + alignment->shifts[clew_trace_rank_of (alignment->trace, event)];
}

static void
end_no_sooner (Alignment *alignment, guint32 event, gint64 time)
{
  ClewCall call = clew_trace_event_call (alignment->trace, event);
  gint64 *shift = &alignment->shifts[clew_trace_rank_of (alignment->trace, event)];
  gint64 end;

  if (call.begin == CLEW_NO_TIME || call.duration == CLEW_NO_TIME)
    return;
  end = call.begin + call.duration;
  if (time != CLEW_NO_TIME && time - *shift > end)
    {
      *shift = MIN (time - end, CLEW_MAX_TIME / 4);
      alignment->has_changed = TRUE;
    }
}

/* Whether no member can have left before the last one came. */
static gboolean
synchronizes (const ClewCollective *collective)
{
  const char *word = collective->shape->word;

  return collective->flow == CLEW_FLOW_ALL && !collective->nonblocking
         && (g_str_equal (word, "barrier")
             || (g_str_equal (word, "allreduce") && collective->shape->size > 0));
}

static void
align_collective (Alignment *alignment, ClewCollective collective)
{
  const ClewPart *end = collective.parts + (synchronizes (&collective) ? collective.n_parts : 0);
  gint64 latest = CLEW_NO_TIME;

  for (const ClewPart *part = collective.parts; part < end; part++)
    if (part->event != CLEW_NONE)
      latest = MAX (latest, shifted_begin (alignment, part->event));
  for (const ClewPart *part = collective.parts; part < end; part++)
    if (part->event != CLEW_NONE)
      end_no_sooner (alignment, part->event, latest);
}

/* Returns: whether any shift had to grow. */
static gboolean
run_round (Alignment *alignment)
{
  const ClewTrace *trace = alignment->trace;

  alignment->has_changed = FALSE;
  for (guint32 i = 0; i < clew_trace_n_collectives (trace); i++)
    align_collective (alignment, clew_trace_collective (trace, i));
  for (guint32 event = 0; event < trace->n_events; event++)
    if (clew_trace_shape (trace, event)->kind == CLEW_KIND_RECEIVE
        && trace->events[event].partner != CLEW_NONE)
      end_no_sooner (alignment, event, shifted_begin (alignment, trace->events[event].partner));
  return alignment->has_changed;
}

/* Returns: the largest shift. */
static gint64
apply_shifts (ClewTrace *plain, const gint64 *shifts)
{
  gint64 largest = 0;

  for (guint32 rank = 0; rank < plain->n_ranks; rank++)
    {
      ClewPackedCall *calls = plain->ranks[rank].calls;

      for (guint32 call = 0; call < plain->ranks[rank].n_calls; call++)
        if (calls[call].begin != CLEW_NO_TIME)
          calls[call].begin += shifts[rank];
      largest = MAX (largest, shifts[rank]);
    }
  return largest;
}

void
clew_clocks_align (ClewTrace *plain)
{
  g_autofree gint64 *shifts = g_new0 (gint64, plain->n_ranks);
  g_autofree char *note = NULL;
  Alignment alignment = { plain, shifts };
  guint n_rounds = 0;

  while (n_rounds < MAX_ROUNDS && run_round (&alignment))
    n_rounds++;
  if (n_rounds == MAX_ROUNDS)
    note = g_strdup (
        _("The ranks' clocks drift apart, so some receives are shown before their sends."));
  else if (n_rounds > 0)
    note =
        g_strdup_printf (_("The ranks' clocks disagree. Their times were moved by up to %.3g ms, "
                              "so that no receive ends before its send."),
                            (double) apply_shifts (plain, shifts) / 1e6);
  if (note != NULL)
    clew_trace_add_note (plain, CLEW_NOTE_REMARK, note);
}

static int
compare_levels (gconstpointer a, gconstpointer b, gpointer levels)
{
  return clew_compare_indices ((guint32 *) levels + *(const guint32 *) a,
                               (guint32 *) levels + *(const guint32 *) b);
}

static guint32
step_before (const ClewOrder *order, const guint32 *steps, guint32 node)
{
  const ClewLinks *links = clew_order_get_links (order, CLEW_PAST);
  guint32 previous = clew_order_along (order, CLEW_PAST, node);
  guint32 step = previous != CLEW_NONE ? steps[previous] : 0;

  for (guint32 link = links->first[node]; link < links->first[node + 1]; link++)
    step = MAX (step, steps[links->nodes[link]]);
  return step;
}

guint32 *
clew_clocks_count_steps (const ClewTrace *trace)
{
  const ClewOrder *order = trace->order;
  g_autofree guint32 *nodes = g_new (guint32, order->n_nodes);
  guint32 *steps = g_new0 (guint32, order->n_nodes);

  for (guint32 node = 0; node < order->n_nodes; node++)
    nodes[node] = node;
  g_qsort_with_data (nodes, order->n_nodes, sizeof *nodes, compare_levels, order->levels);
  /* The nodes of one level are one instant, such as a barrier. */
  for (guint32 first = 0, end = 0; first < order->n_nodes;)
    {
      guint32 step = 0;

      for (; end < order->n_nodes && order->levels[nodes[end]] == order->levels[nodes[first]];
           end++)
        step = MAX (step, step_before (order, steps, nodes[end]));
      while (first < end)
        steps[nodes[first++]] = step + 1;
    }
  return steps;
}
