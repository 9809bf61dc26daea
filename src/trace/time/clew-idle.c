#include "clew-idle.h"

#include "clew-flow-graph.h"
#include "clew-long-sort.h"
#include "clew-meter.h"
#include "clew-polling.h"
#include "clew-shares.h"

typedef struct
{
  gint64 time;
  guint32 rank;
} Arrival;

typedef struct
{
  const ClewTrace *trace;
  ClewDelayFunc func;
  gpointer data;
  GArray **spins;   /* for each rank; found when they are first needed */
  GArray *arrivals; /* at the collective at hand, in order */
} Finder;

static Arrival
arrival_at (const ClewTrace *trace, guint32 rank, guint32 call)
{
  return (Arrival){ trace->ranks[rank].calls[call].begin, rank };
}

static Arrival
posting_of (const ClewTrace *trace, guint32 event)
{
  return arrival_at (trace, clew_trace_rank_of (trace, event),
                     clew_trace_posting_call (trace, event));
}

static void
report (Finder *finder, ClewDelay delay, guint32 call, ClewPeriod period, Arrival arrival)
{
  delay.call = call;
  delay.late_rank = arrival.rank;
  delay.begin = period.begin;
  delay.end = MIN (arrival.time, period.end);
  if (delay.end > delay.begin)
    finder->func (&delay, finder->data);
}

/* Returns: how many of the @spins awaited a call before @call. */
static guint
count_spins_before (const GArray *spins, guint32 call)
{
  return CLEW_BISECT (i, 0, spins->len, g_array_index (spins, ClewSpin, i).awaited < call);
}

/* Reports the runs of polls that led up to the call of @delay. A call may complete many operations
 * after many runs, so each run but the last is reported only once, and then marked as used. */
static void
report_spins (Finder *finder, ClewDelay delay, Arrival arrival)
{
  GArray **found = &finder->spins[delay.rank];
  GArray *spins =
      *found != NULL ? *found : (*found = clew_trace_find_spins (finder->trace, delay.rank));
  ClewSpin *all = (void *) spins->data;
  guint first = count_spins_before (spins, delay.call);
  guint end = count_spins_before (spins, delay.call + 1);

  for (guint high = end; first < high;)
    {
      guint middle = first + (high - first) / 2;

      if (all[middle].first == CLEW_NONE)
        first = middle + 1;
      else
        high = middle;
    }
  for (guint i = first; i < end && all[i].period.begin < arrival.time; i++)
    {
      report (finder, delay, all[i].first, all[i].period, arrival);
      if (i + 1 < end && all[i].period.end <= arrival.time)
        all[i].first = CLEW_NONE;
    }
}

/* Returns: when @call ended, or CLEW_NO_TIME. */
static gint64
end_of (const ClewTrace *trace, guint32 rank, guint32 call)
{
  ClewCall whole;

  if (call == CLEW_NONE)
    return CLEW_NO_TIME;
  whole = clew_trace_call (trace, rank, call);
  return whole.begin != CLEW_NO_TIME && whole.duration != CLEW_NO_TIME
             ? whole.begin + whole.duration
             : CLEW_NO_TIME;
}

static void
add_delay (Finder *finder, ClewDelay delay, Arrival arrival)
{
  gint64 end = end_of (finder->trace, delay.rank, delay.call);

  if (end == CLEW_NO_TIME)
    return;
  report_spins (finder, delay, arrival);
  report (finder, delay, delay.call,
          (ClewPeriod){ finder->trace->ranks[delay.rank].calls[delay.call].begin, end }, arrival);
}

static gint64
end_of_event (const ClewTrace *trace, guint32 event)
{
  return end_of (trace, clew_trace_rank_of (trace, event), clew_trace_ending_call (trace, event));
}

static void
delay_event (Finder *finder, ClewDelayKind kind, guint32 event, Arrival arrival)
{
  const ClewTrace *trace = finder->trace;

  if (event != CLEW_NONE)
    add_delay (finder,
               (ClewDelay){ kind, clew_trace_rank_of (trace, event),
                            clew_trace_ending_call (trace, event), event },
               arrival);
}

/* For a rank that MPI need not wait for. If @event ended before that came, its data was buffered.
 */
static void
delay_event_if_met (Finder *finder, ClewDelayKind kind, guint32 event, Arrival arrival)
{
  if (event != CLEW_NONE && arrival.time <= end_of_event (finder->trace, event))
    delay_event (finder, kind, event, arrival);
}

static int
compare_arrivals (gconstpointer a, gconstpointer b)
{
  return (((const Arrival *) a)->time > ((const Arrival *) b)->time)
         - (((const Arrival *) a)->time < ((const Arrival *) b)->time);
}

/* MPI may make any member of a collective wait for any other: for the one that takes its data, or
 * that passes data on to it. So @event waited for the last of those that came before it ended. */
static void
delay_until_last_met (Finder *finder, guint32 event)
{
  const Arrival *arrivals = (void *) finder->arrivals->data;
  gint64 end = event != CLEW_NONE ? end_of_event (finder->trace, event) : CLEW_NO_TIME;
  guint n_met = 0;

  for (guint high = finder->arrivals->len; end != CLEW_NO_TIME && n_met < high;)
    {
      guint middle = n_met + (high - n_met) / 2;

      if (arrivals[middle].time <= end)
        n_met = middle + 1;
      else
        high = middle;
    }
  if (n_met > 0 && arrivals[n_met - 1].rank != clew_trace_rank_of (finder->trace, event))
    delay_event (finder, CLEW_LATE_MEMBER, event, arrivals[n_met - 1]);
}

/* Returns: whether @send is the root's part in a collective, and no hand-written broadcast. */
static gboolean
is_root (const ClewShape *send)
{
  return send->kind == CLEW_KIND_MULTICAST && send->tag == CLEW_NO_TAG;
}

static gboolean
brings_data (const ClewTrace *trace, guint32 receive)
{
  return receive != CLEW_NONE && !clew_shape_is_empty_part (clew_trace_shape (trace, receive));
}

static void
delay_multicast (Finder *finder, guint32 root)
{
  guint32 n_receives;
  const guint32 *receives = clew_trace_receives (finder->trace, root, &n_receives);

  g_array_set_size (finder->arrivals, 0);
  for (guint32 i = 0; i < n_receives; i++)
    if (brings_data (finder->trace, receives[i]))
      {
        Arrival arrival = posting_of (finder->trace, receives[i]);

        g_array_append_val (finder->arrivals, arrival);
      }
  g_array_sort (finder->arrivals, compare_arrivals);
  for (guint32 i = 0; i < n_receives; i++)
    if (brings_data (finder->trace, receives[i]))
      delay_until_last_met (finder, receives[i]);
}

static void
delay_messages (Finder *finder, GCancellable *cancellable)
{
  const ClewTrace *trace = finder->trace;

  for (guint32 event = 0; event < trace->n_events && clew_meter_tick (cancellable, event); event++)
    {
      const ClewShape *shape = clew_trace_shape (trace, event);
      guint32 send = trace->events[event].partner;
      gboolean is_collective;

      if (is_root (shape))
        delay_multicast (finder, event);
      if (shape->kind != CLEW_KIND_RECEIVE || send == CLEW_NONE || clew_shape_is_empty_part (shape))
        continue;
      is_collective = is_root (clew_trace_shape (trace, send));
      delay_event (finder, is_collective ? CLEW_LATE_MEMBER : CLEW_LATE_SENDER, event,
                   posting_of (trace, send));
      delay_event_if_met (finder, is_collective ? CLEW_LATE_MEMBER : CLEW_LATE_RECEIVER, send,
                          posting_of (trace, event));
    }
}

static void
delay_asides (Finder *finder)
{
  const ClewTrace *trace = finder->trace;

  for (guint32 i = 0; i < trace->asides->len; i++)
    {
      const ClewAside *aside = clew_trace_aside (trace, i);
      ClewDelay delay = { CLEW_LATE_SENDER, trace->shapes[aside->shape].rank, aside->call };

      if (aside->kind == CLEW_ASIDE_UNFINISHED && aside->send != CLEW_NONE
          && !is_root (clew_trace_shape (trace, aside->send)))
        delay_event_if_met (finder, CLEW_LATE_RECEIVER, aside->send,
                            arrival_at (trace, delay.rank, aside->call));
      if (aside->kind != CLEW_ASIDE_PROBE || aside->send == CLEW_NONE)
        continue;
      delay.event = clew_trace_receive_on (trace, aside->send, delay.rank);
      add_delay (finder, delay, posting_of (trace, aside->send));
    }
}

static Arrival
arrival_of (const ClewTrace *trace, const ClewPart *part)
{
  if (part->event != CLEW_NONE)
    return posting_of (trace, part->event);
  return arrival_at (trace, clew_part_shape (trace, part)->rank,
                     clew_trace_aside (trace, part->aside)->call);
}

static void
delay_part (const ClewPart *from, const ClewPart *to, gpointer data)
{
  Finder *finder = data;

  delay_event (finder, CLEW_LATE_MEMBER, to->event, arrival_of (finder->trace, from));
}

static void
delay_until_all_met (Finder *finder, const ClewCollective *collective)
{
  g_array_set_size (finder->arrivals, collective->n_parts);
  for (guint32 i = 0; i < collective->n_parts; i++)
    g_array_index (finder->arrivals, Arrival, i) =
        arrival_of (finder->trace, &collective->parts[i]);
  g_array_sort (finder->arrivals, compare_arrivals);
  for (guint32 i = 0; i < collective->n_parts; i++)
    delay_until_last_met (finder, collective->parts[i].event);
}

static void
delay_neighbours (const ClewPart *from, const ClewPart *to, gpointer data)
{
  Finder *finder = data;

  delay_part (from, to, finder);
  delay_event_if_met (finder, CLEW_LATE_MEMBER, from->event, arrival_of (finder->trace, to));
}

static void
delay_collective (Finder *finder, ClewFlowGraph *graph, const ClewCollective *collective)
{
  gboolean has_neighbours = collective->flow == CLEW_FLOW_NEIGHBOURS;

  clew_flow_graph_foreach_wait (graph, collective, has_neighbours ? delay_neighbours : delay_part,
                                finder);
  if (!has_neighbours && collective->flow != CLEW_FLOW_ALL && graph->needs.length > 0)
    delay_until_all_met (finder, collective);
}

static int
compare_delays (gconstpointer a, gconstpointer b, gpointer unused)
{
  const ClewDelay *left = a;
  const ClewDelay *right = b;

  if (left->rank != right->rank)
    return clew_compare_indices (&left->rank, &right->rank);
  if (left->end != right->end)
    return left->end < right->end ? -1 : 1;
  return (int) left->kind - (int) right->kind;
}

/* Returns: whether any idle time is left of @delay, from @begin to @end. */
static gboolean
narrow (const ClewTrace *trace, ClewDelay *delay, gint64 begin, gint64 end)
{
  delay->begin = begin;
  delay->end = end;
  delay->length =
      clew_shares_weigh (clew_trace_get_shares (trace, delay->rank), (ClewPeriod){ begin, end })
          .waiting;
  return delay->length > 0;
}

/* Each delay gets what the ones that ended before it have left of its period. Among threads, that
 * can be several pieces. Returns: whether the delays are still in order. */
static gboolean
apportion (const ClewTrace *trace, GArray *delays)
{
  g_autoptr (GArray) taken = g_array_new (FALSE, FALSE, sizeof (ClewPeriod)); /* apart, in order */
  g_autoptr (GArray) pieces = g_array_new (FALSE, FALSE, sizeof (ClewDelay));
  ClewDelay *all = (void *) delays->data;
  guint32 rank = CLEW_NONE;
  guint kept = 0;

  for (guint i = 0; i < delays->len; i++)
    {
      ClewDelay delay = all[i];
      ClewPeriod whole = { delay.begin, delay.end };
      guint n_taken = delay.rank == rank ? taken->len : 0;

      rank = delay.rank;
      for (gint64 end = whole.end; end > whole.begin;)
        {
          ClewPeriod before = { whole.begin, whole.begin };

          if (n_taken > 0 && g_array_index (taken, ClewPeriod, n_taken - 1).end >= whole.begin)
            before = g_array_index (taken, ClewPeriod, --n_taken);
          if (narrow (trace, &delay, before.end, end) && end == whole.end)
            all[kept++] = delay;
          else if (delay.length > 0)
            g_array_append_val (pieces, delay);
          end = before.begin;
          whole.begin = MIN (whole.begin, before.begin);
        }
      g_array_append_val (g_array_set_size (taken, n_taken), whole);
    }
  g_array_append_vals (g_array_set_size (delays, kept), pieces->data, pieces->len);
  return pieces->len == 0;
}

gboolean
clew_trace_foreach_delay (const ClewTrace *trace, ClewDelayFunc func, gpointer data,
                          GCancellable *cancellable)
{
  g_autofree GArray **spins = g_new0 (GArray *, trace->n_ranks);
  g_autoptr (GArray) arrivals = g_array_new (FALSE, FALSE, sizeof (Arrival));
  Finder finder = { trace, func, data, spins, arrivals };
  g_autoptr (ClewFlowGraph) graph = clew_flow_graph_new (trace);

  clew_meter_begin (cancellable, _ ("Finding the idle time"),
                    (guint64) trace->n_events + clew_trace_n_collectives (trace));
  delay_messages (&finder, cancellable);
  delay_asides (&finder);
  for (guint32 i = 0; i < clew_trace_n_collectives (trace)
                      && clew_meter_reach (cancellable, (guint64) trace->n_events + i);
       i++)
    {
      ClewCollective collective = clew_trace_collective (trace, i);

      delay_collective (&finder, graph, &collective);
    }
  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    g_clear_pointer (&spins[rank], g_array_unref);
  return !g_cancellable_is_cancelled (cancellable);
}

static void
keep_delay (const ClewDelay *delay, gpointer delays)
{
  g_array_append_vals (delays, delay, 1);
}

GArray *
clew_trace_find_delays (const ClewTrace *trace, GCancellable *cancellable)
{
  g_autoptr (GArray) delays = g_array_new (FALSE, FALSE, sizeof (ClewDelay));

  if (!clew_trace_foreach_delay (trace, keep_delay, delays, cancellable)
      || !clew_long_sort (delays, compare_delays, NULL, cancellable)
      || (!apportion (trace, delays)
          && !clew_long_sort (delays, compare_delays, NULL, cancellable)))
    return NULL;
  return g_steal_pointer (&delays);
}

/* The plain trace knows each send of a hand-written broadcast, and when it was made. */
static gint64 *
find_idle_times (const ClewTrace *trace)
{
  g_autoptr (GArray) delays = clew_trace_find_delays (trace->plain, NULL);
  g_autofree gint64 *plain_times = g_new0 (gint64, trace->plain->n_events + 1);
  gint64 *times = g_new0 (gint64, trace->n_events + 1);

  for (guint i = 0; i < delays->len; i++)
    if (g_array_index (delays, ClewDelay, i).event != CLEW_NONE)
      plain_times[g_array_index (delays, ClewDelay, i).event] +=
          g_array_index (delays, ClewDelay, i).length;
  for (guint32 event = 0, plain = 0; event < trace->n_events; event++)
    for (guint32 i = clew_trace_n_merged (trace, event); i > 0; i--)
      times[event] += plain_times[plain++];
  return times;
}

gint64
clew_trace_idle (const ClewTrace *trace, guint32 event)
{
  ClewCall call = clew_trace_event_call (trace, event);
  gint64 **idle = (gint64 **) &trace->idle;

  if (call.begin == CLEW_NO_TIME || call.duration == CLEW_NO_TIME)
    return CLEW_NO_TIME;
  if (g_once_init_enter (idle))
    g_once_init_leave (idle, find_idle_times (trace));
  return (*idle)[event];
}
