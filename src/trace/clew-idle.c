/* Idle time: the part of a call that passed before the ranks that it needed had arrived. */

#include "clew-collective.h"

typedef struct
{
  const ClewTrace *trace;
  gint64 *ready; /* for each event, when the last rank that it waits for arrived */
} Arrivals;

static gint64
begin_of (const ClewTrace *trace, guint32 rank, guint32 call)
{
  return call != CLEW_NONE ? trace->ranks[rank].calls[call].begin : CLEW_NO_TIME;
}

/* Returns: when a receive or collective was posted. */
static gint64
posting_time (const ClewTrace *trace, guint32 event)
{
  const ClewEvent *own = &trace->events[event];

  return begin_of (trace, clew_trace_rank_of (trace, event),
                   own->other_call != CLEW_NONE ? own->other_call : own->call);
}

static gint64
arrival_of (const ClewTrace *trace, const ClewPart *part)
{
  if (part->event != CLEW_NONE)
    return posting_time (trace, part->event);
  return begin_of (trace, clew_part_shape (trace, part)->rank,
                   clew_trace_aside (trace, part->aside)->call);
}

static void
wait_until (Arrivals *arrivals, guint32 event, gint64 time)
{
  if (event != CLEW_NONE)
    arrivals->ready[event] = MAX (arrivals->ready[event], time);
}

static void
wait_for_part (const ClewPart *from, const ClewPart *to, gpointer data)
{
  Arrivals *arrivals = data;

  wait_until (arrivals, to->event, arrival_of (arrivals->trace, from));
}

static void
meet_in_collective (Arrivals *arrivals, const ClewCollective *collective, guint32 *scratch)
{
  gint64 latest = CLEW_NO_TIME;

  clew_collective_foreach_pair (arrivals->trace, collective, scratch, wait_for_part, arrivals);
  for (guint32 i = 0; i < collective->n_parts; i++)
    {
      if (collective->flow == CLEW_FLOW_UPWARD)
        wait_until (arrivals, collective->parts[i].event, latest);
      latest = MAX (latest, arrival_of (arrivals->trace, &collective->parts[i]));
    }
  for (guint32 i = 0; collective->flow == CLEW_FLOW_ALL && i < collective->n_parts; i++)
    wait_until (arrivals, collective->parts[i].event, latest);
}

static gint64 *
find_arrivals (const ClewTrace *trace)
{
  Arrivals arrivals = { trace, g_new (gint64, trace->n_events + 1) };
  g_autofree guint32 *scratch = g_new0 (guint32, trace->n_ranks);

  for (guint32 event = 0; event < trace->n_events; event++)
    arrivals.ready[event] = CLEW_NO_TIME;
  for (guint32 event = 0; event < trace->n_events; event++)
    {
      guint32 send = trace->events[event].partner;

      if (clew_trace_shape (trace, event)->kind != CLEW_KIND_RECEIVE || send == CLEW_NONE)
        continue;
      wait_until (&arrivals, event, clew_trace_event_call (trace, send).begin);
      wait_until (&arrivals, send, posting_time (trace, event));
    }
  for (guint32 i = 0; i < clew_trace_n_collectives (trace); i++)
    {
      ClewCollective collective = clew_trace_collective (trace, i);

      meet_in_collective (&arrivals, &collective, scratch);
    }
  return arrivals.ready;
}

static gboolean
is_sending (const ClewTrace *trace, guint32 event)
{
  ClewKind kind = clew_trace_shape (trace, event)->kind;

  return kind == CLEW_KIND_SEND || kind == CLEW_KIND_MULTICAST;
}

/* @charged says how much of each call other events have been given, so that the events of one
 * MPI_Waitall add up to its idle time. */
static gint64
charge_event (const ClewTrace *trace, guint32 event, gint64 ready, gint64 *charged)
{
  const ClewEvent *own = &trace->events[event];
  gboolean sending = is_sending (trace, event);
  guint32 index = sending && own->other_call != CLEW_NONE ? own->other_call : own->call;
  ClewCall call = clew_trace_call (trace, clew_trace_rank_of (trace, event), index);
  gint64 wait, share;

  if (call.begin == CLEW_NO_TIME || call.duration == CLEW_NO_TIME)
    return CLEW_NO_TIME;
  if (ready <= call.begin || __builtin_sub_overflow (ready, call.begin, &wait))
    return 0;
  /* A send that ended before its receive was posted was buffered, and waited for nobody. */
  if (sending && wait > call.duration)
    return 0;
  share = MAX (MIN (wait, call.duration) - charged[index], 0);
  charged[index] += share;
  return share;
}

static gint64 *
find_idle_times (const ClewTrace *trace)
{
  gint64 *times = find_arrivals (trace);

  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    {
      g_autofree gint64 *charged = g_new0 (gint64, trace->ranks[rank].n_calls + 1);

      /* Where a call waits for both, the late sender gets the blame before the late receiver. */
      for (gboolean sending = FALSE; sending <= TRUE; sending++)
        for (guint32 event = trace->first_event[rank]; event < trace->first_event[rank + 1];
             event++)
          if (is_sending (trace, event) == sending)
            times[event] = charge_event (trace, event, times[event], charged);
    }
  return times;
}

gint64
clew_trace_idle (const ClewTrace *trace, guint32 event)
{
  gint64 **idle = (gint64 **) &trace->idle;

  if (g_once_init_enter (idle))
    g_once_init_leave (idle, find_idle_times (trace));
  return (*idle)[event];
}
