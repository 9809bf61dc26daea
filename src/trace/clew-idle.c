#include "clew-idle.h"

#include "clew-flow-graph.h"
#include "clew-long-sort.h"
#include "clew-meter.h"

/* Polls further apart than this, on average, have work between them. */
#define SPIN_PERIOD_NANOSECONDS 100000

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

/* Returns: the first of the failed polls just before @call if the rank spun in them, else @call. */
static guint32
start_of_spin (const ClewTrace *trace, guint32 rank, guint32 call)
{
  gint64 end = trace->ranks[rank].calls[call].begin;
  guint64 n_polls = 0;
  guint32 first = call;

  for (; first > 0; first--)
    {
      ClewCall poll = clew_trace_call (trace, rank, first - 1);

      if (!(poll.signature->flags & CLEW_CALL_FAILED_POLL) || poll.begin == CLEW_NO_TIME)
        break;
      n_polls += poll.repeats;
    }
  return n_polls > 0
                 && (end - trace->ranks[rank].calls[first].begin) / n_polls
                        < SPIN_PERIOD_NANOSECONDS
             ? first
             : call;
}

static void
add_delay (Finder *finder, ClewDelay delay, Arrival arrival)
{
  ClewCall call;

  if (delay.call == CLEW_NONE)
    return;
  call = clew_trace_call (finder->trace, delay.rank, delay.call);
  /* A send that ended before its receive was posted was buffered, and waited for nobody. */
  if (call.begin == CLEW_NO_TIME || call.duration == CLEW_NO_TIME
      || (delay.kind == CLEW_LATE_RECEIVER && arrival.time > call.begin + call.duration))
    return;
  delay.call = start_of_spin (finder->trace, delay.rank, delay.call);
  delay.culprit = arrival.rank;
  delay.end = MIN (arrival.time, call.begin + call.duration);
  if (delay.end > finder->trace->ranks[delay.rank].calls[delay.call].begin)
    finder->func (&delay, finder->data);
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

static void
delay_messages (Finder *finder, GCancellable *cancellable)
{
  const ClewTrace *trace = finder->trace;

  for (guint32 event = 0; event < trace->n_events && clew_meter_tick (cancellable, event); event++)
    {
      const ClewShape *shape = clew_trace_shape (trace, event);
      guint32 send = trace->events[event].partner;
      gboolean is_collective = shape->tag == CLEW_NO_TAG;

      if (shape->kind != CLEW_KIND_RECEIVE || send == CLEW_NONE || clew_shape_is_empty_part (shape))
        continue;
      is_collective &= clew_trace_shape (trace, send)->kind == CLEW_KIND_MULTICAST;
      delay_event (finder, is_collective ? CLEW_LATE_MEMBER : CLEW_LATE_SENDER, event,
                   posting_of (trace, send));
      delay_event (finder, CLEW_LATE_RECEIVER, send, posting_of (trace, event));
    }
}

static void
delay_probes (Finder *finder)
{
  const ClewTrace *trace = finder->trace;

  for (guint32 i = 0; i < trace->asides->len; i++)
    {
      const ClewAside *aside = clew_trace_aside (trace, i);
      ClewDelay delay = { CLEW_LATE_SENDER, trace->shapes[aside->shape].rank, aside->call };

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

/* Each delay gets what is left of its call after the ones that ended before it. */
static void
apportion (const ClewTrace *trace, GArray *delays)
{
  ClewDelay *all = (void *) delays->data;
  guint kept = 0;

  for (guint i = 0; i < delays->len; i++)
    {
      gint64 begin = trace->ranks[all[i].rank].calls[all[i].call].begin;

      if (kept > 0 && all[kept - 1].rank == all[i].rank)
        begin = MAX (begin, all[kept - 1].end);
      all[i].length = all[i].end - begin;
      if (all[i].length > 0)
        all[kept++] = all[i];
    }
  g_array_set_size (delays, kept);
}

gboolean
clew_trace_foreach_delay (const ClewTrace *trace, ClewDelayFunc func, gpointer data,
                          GCancellable *cancellable)
{
  Finder finder = { trace, func, data };
  g_autoptr (ClewFlowGraph) graph = clew_flow_graph_new (trace);

  clew_meter_begin (cancellable, _ ("Finding the idle time"),
                    (guint64) trace->n_events + clew_trace_n_collectives (trace));
  delay_messages (&finder, cancellable);
  delay_probes (&finder);
  for (guint32 i = 0; i < clew_trace_n_collectives (trace)
                      && clew_meter_reach (cancellable, (guint64) trace->n_events + i);
       i++)
    {
      ClewCollective collective = clew_trace_collective (trace, i);

      clew_flow_graph_foreach_wait (graph, &collective, delay_part, &finder);
    }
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
      || !clew_long_sort (delays, compare_delays, NULL, cancellable))
    return NULL;
  apportion (trace, delays);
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
