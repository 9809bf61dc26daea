#include "clew-vector-clock.h"

#include "clew-call-work.h"
#include "clew-order.h"

typedef struct
{
  guint32 from; /* the event before the receive's post, or CLEW_NONE; first, for sorting */
  guint32 to;   /* the event after the send's end */
  guint32 receive;
} Handshake;

struct _ClewVectorClock
{
  const ClewTrace *trace;
  const ClewOrder *order;
  GArray *handshakes;
  GArray *sources; /* each handshake's .from */
  guint32 *events; /* for each node */
  guint32 *matches;
  GArray *queue;
};

static void
add_handshake (ClewVectorClock *knowledge, guint32 send)
{
  const ClewTrace *trace = knowledge->trace;
  const ClewShape *shape = clew_trace_shape (trace, send);
  const ClewEvent *own = clew_trace_event (trace, send);
  guint32 posted = clew_trace_event_from_call (trace, shape->peer,
                                               clew_trace_posting_call (trace, own->partner));
  Handshake handshake = { posted > clew_trace_first_event (trace, shape->peer) ? posted - 1
                                                                               : CLEW_NONE,
                          clew_trace_event_from_call (trace, shape->rank, own->other_call + 1),
                          own->partner };
  const ClewMpiCallInfo *ended_by =
      clew_trace_call (trace, shape->rank, own->other_call).signature->info;

  if (handshake.to >= clew_trace_events_end (trace, shape->rank)
      || ended_by->number == CLEW_MPI_REQUEST_FREE)
    return;
  handshake.to = clew_order_entry_of (knowledge->order, handshake.to);
  g_array_append_val (knowledge->handshakes, handshake);
}

ClewVectorClock *
clew_vector_clock_new (const ClewTrace *plain)
{
  ClewVectorClock *knowledge = g_new (ClewVectorClock, 1);
  const ClewOrder *order = clew_order_for_races (plain);

  *knowledge = (ClewVectorClock){
    .trace = plain,
    .order = order,
    .handshakes = g_array_new (FALSE, FALSE, sizeof (Handshake)),
    .sources = clew_indices_new (),
    .events = g_new (guint32, order->n_nodes + 1),
    .matches = g_new (guint32, order->n_nodes + 1),
    .queue = clew_indices_new (),
  };
  for (guint32 id = 0; id < plain->n_events; id++)
    if (clew_trace_shape (plain, id)->kind == CLEW_KIND_SEND
        && (clew_trace_shape (plain, id)->flags & CLEW_SHAPE_SYNCHRONOUS)
        && clew_trace_event (plain, id)->partner != CLEW_NONE
        && clew_trace_event (plain, id)->other_call != CLEW_NONE)
      add_handshake (knowledge, id);
  clew_sort_by_index (knowledge->handshakes);
  for (guint i = 0; i < knowledge->handshakes->len; i++)
    clew_indices_add (knowledge->sources, g_array_index (knowledge->handshakes, Handshake, i).from);
  return knowledge;
}

void
clew_vector_clock_free (ClewVectorClock *knowledge)
{
  g_array_unref (knowledge->handshakes);
  g_array_unref (knowledge->sources);
  g_array_unref (knowledge->queue);
  g_free (knowledge->events);
  g_free (knowledge->matches);
  g_free (knowledge);
}

typedef struct
{
  guint32 *labels;
  guint32 label;
} Flood;

static gboolean
enter_unlabelled (guint32 node, gpointer data)
{
  Flood *flood = data;

  if (flood->labels[node] != 0)
    return FALSE;
  flood->labels[node] = flood->label;
  return TRUE;
}

/* Labels the future of @start. Higher labels go first, so each node is labelled once. */
static void
spread (ClewVectorClock *knowledge, guint32 start, Flood flood)
{
  const GArray *sources = knowledge->sources;
  GArray *queue = g_array_set_size (knowledge->queue, 0);

  if (enter_unlabelled (start, &flood))
    clew_indices_add (queue, start);
  for (guint first = 0, end; first < queue->len; first = end)
    {
      clew_order_walk (knowledge->order, CLEW_FUTURE, queue, first, enter_unlabelled, &flood, NULL);
      end = queue->len;
      for (guint at = first; sources->len > 0 && at < end; at++)
        for (guint i =
                 clew_count_below (CLEW_INDICES (sources), sources->len, CLEW_INDEX (queue, at));
             i < sources->len && CLEW_INDEX (sources, i) == CLEW_INDEX (queue, at); i++)
          if (enter_unlabelled (g_array_index (knowledge->handshakes, Handshake, i).to, &flood))
            clew_indices_add (queue, g_array_index (knowledge->handshakes, Handshake, i).to);
    }
}

static void
spread_matches (ClewVectorClock *knowledge, guint32 rank)
{
  const ClewTrace *trace = knowledge->trace;
  g_autoptr (GArray) seeds = g_array_new (FALSE, FALSE, sizeof (Handshake));

  for (guint i = 0; i < knowledge->handshakes->len; i++)
    {
      Handshake seed = g_array_index (knowledge->handshakes, Handshake, i);
      const ClewShape *shape = clew_trace_shape (trace, seed.receive);

      seed.from = clew_trace_posting_call (trace, seed.receive) + 1;
      if (shape->rank == rank && (shape->flags & CLEW_SHAPE_ANY_SOURCE))
        g_array_append_val (seeds, seed);
    }
  clew_sort_by_index (seeds);
  for (guint i = seeds->len; i-- > 0;)
    spread (knowledge, g_array_index (seeds, Handshake, i).to,
            (Flood){ knowledge->matches, g_array_index (seeds, Handshake, i).from });
}

void
clew_vector_clock_follow (ClewVectorClock *knowledge, guint32 rank)
{
  const ClewTrace *trace = knowledge->trace;

  memset (knowledge->events, 0, knowledge->order->n_nodes * sizeof (guint32));
  memset (knowledge->matches, 0, knowledge->order->n_nodes * sizeof (guint32));
  for (guint32 count = clew_trace_n_events_on (trace, rank); count > 0; count--)
    spread (knowledge, clew_trace_first_event (trace, rank) + count - 1,
            (Flood){ knowledge->events, count });
  spread_matches (knowledge, rank);
}

guint32
clew_vector_clock_of_events (const ClewVectorClock *knowledge, guint32 event)
{
  return knowledge->events[event];
}

guint32
clew_vector_clock_of_matches (const ClewVectorClock *knowledge, guint32 event)
{
  return knowledge->matches[event];
}
