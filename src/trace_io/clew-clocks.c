#include "clew-clocks.h"

#include "clew-collective.h"
#include "clew-order.h"
#include "clew-table.h"

/* Offsets that still move after this many rounds are drifting. */
#define MAX_ROUNDS 16

/* Clock .to must stand at least .least ahead of where it is, relative to clock .from. */
typedef struct
{
  guint32 from;
  guint32 to;
  gint64 least;
} Bound;

typedef struct
{
  const ClewTrace *trace;
  const guint32 *clock_of; /* for each rank */
  ClewTable *pairs;
  GArray *bounds;
} Survey;

static gint64
begin_of (const ClewTrace *trace, guint32 event)
{
  return trace->ranks[clew_trace_rank_of (trace, event)].calls[trace->events[event].call].begin;
}

static gint64
end_of_call (ClewCall call)
{
  return call.begin + MAX (call.duration, 0);
}

static void
add_bound (Survey *survey, guint32 earlier, guint32 later)
{
  const ClewTrace *trace = survey->trace;
  Bound bound = {
    survey->clock_of[clew_trace_rank_of (trace, earlier)],
    survey->clock_of[clew_trace_rank_of (trace, later)],
    begin_of (trace, earlier) - end_of_call (clew_trace_event_call (trace, later)),
  };
  Bound *known;
  guint32 pair;

  if (bound.from == bound.to)
    return;
  pair = clew_table_add (survey->pairs, &bound, offsetof (Bound, least));
  if (pair == survey->bounds->len)
    g_array_append_val (survey->bounds, bound);
  known = &g_array_index (survey->bounds, Bound, pair);
  known->least = MAX (known->least, bound.least);
}

/* Returns: whether @part ended, and is sure to have waited for all members. */
static gboolean
waited_for_all (const ClewTrace *trace, const ClewCollective *collective, const ClewPart *part)
{
  return part->event != CLEW_NONE
         && !(clew_trace_event_call (trace, part->event).signature->flags & CLEW_CALL_ERROR)
         && (collective->pattern == CLEW_COLLECTIVE_PATTERN_NONE
             || clew_part_shape (trace, part)->size > 0);
}

/* Nobody leaves these before all have entered. Each member is compared with the first. */
static void
survey_collective (Survey *survey, const ClewCollective *collective)
{
  const ClewTrace *trace = survey->trace;
  ClewMpiCall call = clew_collective_find_call (collective->shape->word)->number;
  const ClewPart *first = collective->parts;

  if (collective->flow != CLEW_FLOW_ALL || collective->nonblocking
      || clew_trace_comm (trace, collective->shape->comm)->first_group > 0
      || (call != CLEW_MPI_BARRIER && call != CLEW_MPI_ALLREDUCE)
      || !waited_for_all (trace, collective, first))
    return;
  for (const ClewPart *part = first + 1; part < first + collective->n_parts; part++)
    if (waited_for_all (trace, collective, part))
      {
        add_bound (survey, first->event, part->event);
        add_bound (survey, part->event, first->event);
      }
}

/* Returns: the send that @event had to wait for, or CLEW_NONE. */
static guint32
send_of (const ClewTrace *trace, guint32 event)
{
  if (clew_trace_shape (trace, event)->kind != CLEW_KIND_RECEIVE
      || clew_trace_may_be_empty_part (trace, event))
    return CLEW_NONE;
  return trace->events[event].partner;
}

/* Returns: (transfer full) (element-type Bound) */
static GArray *
measure_bounds (const ClewTrace *trace, const guint32 *clock_of)
{
  g_autoptr (ClewTable) pairs = clew_table_new ();
  Survey survey = { trace, clock_of, pairs, g_array_new (FALSE, FALSE, sizeof (Bound)) };

  for (guint32 event = 0; event < trace->n_events; event++)
    if (send_of (trace, event) != CLEW_NONE)
      add_bound (&survey, send_of (trace, event), event);
  for (guint32 i = 0; i < clew_trace_n_collectives (trace); i++)
    {
      ClewCollective collective = clew_trace_collective (trace, i);

      survey_collective (&survey, &collective);
    }
  return survey.bounds;
}

static void
meet_bounds (const GArray *bounds, gint64 *offsets)
{
  gboolean moved = TRUE;

  for (int round = 0; round < MAX_ROUNDS && moved; round++)
    {
      moved = FALSE;
      CLEW_FOREACH (const Bound, bound, bounds)
        {
          gint64 least = MIN (offsets[bound->from] + bound->least, CLEW_LATEST_TIME);

          moved |= offsets[bound->to] < least;
          offsets[bound->to] = MAX (offsets[bound->to], least);
        }
    }
}

void
clew_clocks_fit_offsets (const ClewTrace *plain, const guint32 *clock_of, gint64 *offsets)
{
  g_autoptr (GArray) bounds = measure_bounds (plain, clock_of);

  meet_bounds (bounds, offsets);
}

typedef struct
{
  guint32 event; /* the next to place */
  guint32 call;  /* the next to move */
  gint64 shift;
} Lane;

static void
move_calls (ClewRank *rank, Lane *lane, guint32 end)
{
  for (; lane->call < end; lane->call++)
    rank->calls[lane->call].begin =
        MIN (rank->calls[lane->call].begin + lane->shift, CLEW_LATEST_TIME);
}

/* Makes @call end @delay later. Its begin stays if it can: it may have sent something too. */
static void
delay_end (ClewRank *rank, guint32 call, gint64 delay)
{
  ClewPackedCall *packed = &rank->calls[call];

  if (packed->extent != CLEW_EXTENT_UNKNOWN && (packed->extent & CLEW_EXTENT_APART))
    rank->extents[packed->extent & ~CLEW_EXTENT_APART].duration += delay;
  else if (packed->extent + delay < CLEW_EXTENT_APART)
    packed->extent += delay;
  else
    packed->begin += delay;
}

/* Places @rank's events before @end. Returns: a send that must be placed first, or CLEW_NONE. */
static guint32
advance_lane (ClewTrace *trace, Lane *lanes, guint32 rank, guint32 end)
{
  Lane *lane = &lanes[rank];

  for (; lane->event < end; lane->event++)
    {
      guint32 send = send_of (trace, lane->event);
      guint32 call = trace->events[lane->event].call;
      gint64 delay;

      move_calls (&trace->ranks[rank], lane, call + 1);
      if (send == CLEW_NONE)
        continue;
      if (send >= lanes[clew_trace_rank_of (trace, send)].event)
        return send;
      delay = begin_of (trace, send) - end_of_call (clew_trace_call (trace, rank, call));
      if (delay > 0)
        {
          delay_end (&trace->ranks[rank], call, delay);
          lane->shift = MIN (lane->shift + delay, CLEW_LATEST_TIME);
        }
    }
  return CLEW_NONE;
}

/* Clocks drift, so no fixed offset may suit a whole run. A receive that still ends before its send
 * is held back, and the rest of its rank with it. Messages form no cycle, so this ends. */
static void
move_lanes (ClewTrace *trace, Lane *lanes)
{
  g_autoptr (GArray) goals = clew_indices_new ();

  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    if (clew_trace_n_events_on (trace, rank) > 0)
      clew_indices_add (goals, trace->first_event[rank + 1] - 1);
  while (goals->len > 0)
    {
      guint32 goal = CLEW_INDEX (goals, goals->len - 1);
      guint32 needed = advance_lane (trace, lanes, clew_trace_rank_of (trace, goal), goal + 1);

      if (needed != CLEW_NONE)
        clew_indices_add (goals, needed);
      else
        g_array_set_size (goals, goals->len - 1);
    }
  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    move_calls (&trace->ranks[rank], &lanes[rank], trace->ranks[rank].n_calls);
}

void
clew_clocks_shift (ClewTrace *plain, const gint64 *shifts)
{
  g_autofree Lane *lanes = g_new (Lane, plain->n_ranks);

  for (guint32 rank = 0; rank < plain->n_ranks; rank++)
    lanes[rank] = (Lane){ .event = plain->first_event[rank], .shift = shifts[rank] };
  move_lanes (plain, lanes);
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

  CLEW_FOREACH_LINK (cause, links, node)
    step = MAX (step, steps[cause]);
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
