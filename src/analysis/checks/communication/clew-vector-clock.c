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
add_handshake (ClewVectorClock *self, guint32 send)
{
  const ClewTrace *trace = self->trace;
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
  handshake.to = clew_order_entry_of (self->order, handshake.to);
  g_array_append_val (self->handshakes, handshake);
}

ClewVectorClock *
clew_vector_clock_new (const ClewTrace *plain)
{
  ClewVectorClock *self = g_new (ClewVectorClock, 1);
  const ClewOrder *order = clew_order_for_races (plain);

  *self = (ClewVectorClock){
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
      add_handshake (self, id);
  clew_sort_by_index (self->handshakes);
  for (guint i = 0; i < self->handshakes->len; i++)
    clew_indices_add (self->sources, g_array_index (self->handshakes, Handshake, i).from);
  return self;
}

void
clew_vector_clock_free (ClewVectorClock *self)
{
  g_array_unref (self->handshakes);
  g_array_unref (self->sources);
  g_array_unref (self->queue);
  g_free (self->events);
  g_free (self->matches);
  g_free (self);
}

typedef struct
{
  guint32 *labels;
  guint32 label;
} Labelling;

static gboolean
enter_unlabelled (guint32 node, gpointer data)
{
  Labelling *labelling = data;

  if (labelling->labels[node] != 0)
    return FALSE;
  labelling->labels[node] = labelling->label;
  return TRUE;
}

/* Labels the future of @start. Higher labels go first, so each node is labelled once. */
static void
label_future (ClewVectorClock *self, guint32 start, Labelling labelling)
{
  const GArray *sources = self->sources;
  GArray *queue = g_array_set_size (self->queue, 0);

  if (enter_unlabelled (start, &labelling))
    clew_indices_add (queue, start);
  for (guint first = 0, end; first < queue->len; first = end)
    {
      clew_order_walk (self->order, CLEW_FUTURE, queue, first, enter_unlabelled, &labelling, NULL);
      end = queue->len;
      for (guint at = first; sources->len > 0 && at < end; at++)
        for (guint i =
                 clew_count_below (CLEW_INDICES (sources), sources->len, CLEW_INDEX (queue, at));
             i < sources->len && CLEW_INDEX (sources, i) == CLEW_INDEX (queue, at); i++)
          if (enter_unlabelled (g_array_index (self->handshakes, Handshake, i).to, &labelling))
            clew_indices_add (queue, g_array_index (self->handshakes, Handshake, i).to);
    }
}

static void
label_matches (ClewVectorClock *self, guint32 rank)
{
  const ClewTrace *trace = self->trace;
  g_autoptr (GArray) seeds = g_array_new (FALSE, FALSE, sizeof (Handshake));

  for (guint i = 0; i < self->handshakes->len; i++)
    {
      Handshake seed = g_array_index (self->handshakes, Handshake, i);
      const ClewShape *shape = clew_trace_shape (trace, seed.receive);

      seed.from = clew_trace_posting_call (trace, seed.receive) + 1;
      if (shape->rank == rank && (shape->flags & CLEW_SHAPE_ANY_SOURCE))
        g_array_append_val (seeds, seed);
    }
  clew_sort_by_index (seeds);
  for (guint i = seeds->len; i-- > 0;)
    label_future (self, g_array_index (seeds, Handshake, i).to,
                  (Labelling){ self->matches, g_array_index (seeds, Handshake, i).from });
}

void
clew_vector_clock_follow (ClewVectorClock *self, guint32 rank)
{
  const ClewTrace *trace = self->trace;

  memset (self->events, 0, self->order->n_nodes * sizeof (guint32));
  memset (self->matches, 0, self->order->n_nodes * sizeof (guint32));
  for (guint32 count = clew_trace_n_events_on (trace, rank); count > 0; count--)
    label_future (self, clew_trace_first_event (trace, rank) + count - 1,
                  (Labelling){ self->events, count });
  label_matches (self, rank);
}

guint32
clew_vector_clock_of_events (const ClewVectorClock *self, guint32 event)
{
  return self->events[event];
}

guint32
clew_vector_clock_of_matches (const ClewVectorClock *self, guint32 event)
{
  return self->matches[event];
}
