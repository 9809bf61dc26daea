#include "clew-traffic.h"

#include "clew-long-sort.h"
#include "clew-meter.h"
#include "clew-shares.h"

/* Events and delays both come rank by rank. So an array over the peers finds the links of the rank
 * in hand with no hashing, and the few links that are made twice are merged at the end. */
typedef struct
{
  const ClewTrace *trace;
  ClewTraffic *traffic;
  ClewPeriod period;
  const ClewSubset *subset; /* nullable */
  guint32 *outgoing;        /* for each peer, where its link was last seen */
  guint32 *incoming;
} Counter;

void
clew_load_add (ClewLoad *sum, const ClewLoad *load)
{
  for (ClewMeasure measure = 0; measure < CLEW_N_MEASURES; measure++)
    if (!g_uint64_checked_add (&sum->of[measure], sum->of[measure], load->of[measure]))
      sum->of[measure] = G_MAXUINT64;
}

static gboolean
is_chosen (const Counter *counter, guint32 event)
{
  return counter->subset == NULL
         || (event != CLEW_NONE && clew_subset_has_event (counter->subset, event));
}

static gboolean
is_in_period (const Counter *counter, guint32 event)
{
  gint64 time;

  if (clew_period_is_whole (counter->period))
    return TRUE;
  time = clew_trace_event_call (counter->trace, event).begin;
  return time != CLEW_NO_TIME && time >= counter->period.begin && time < counter->period.end;
}

static ClewSizeClass *
class_of (const Counter *counter, guint64 size)
{
  return &counter->traffic->sizes[clew_size_class_of (size)];
}

static void
add_to_link (Counter *counter, guint32 *seen, ClewTrafficEdge link)
{
  GArray *links = counter->traffic->links;
  ClewTrafficEdge *known = *seen < links->len ? clew_traffic_link (counter->traffic, *seen) : NULL;

  clew_load_add (&counter->traffic->total, &link.load);
  if (known != NULL && known->from == link.from && known->to == link.to)
    {
      clew_load_add (&known->load, &link.load);
      return;
    }
  *seen = links->len;
  g_array_append_val (links, link);
}

/* The message is as large as @event says. */
static void
add_message (Counter *counter, guint32 *seen, guint32 from, guint32 to, guint32 event)
{
  guint64 size = clew_trace_shape (counter->trace, event)->size;
  ClewSizeClass *class = class_of (counter, size);
  ClewTrafficEdge link = { from, to, { { 1, size } } };

  if (class->load.of[CLEW_MEASURE_COUNT] == 0)
    class->example = event;
  clew_load_add (&class->load, &link.load);
  add_to_link (counter, seen, link);
}

/* The parts of an MPI_Scatterv differ, and only their receives know by how much. */
static guint32
sizing_event (const ClewTrace *trace, guint32 send, guint32 receive)
{
  return receive != CLEW_NONE && clew_trace_shape (trace, send)->kind == CLEW_KIND_MULTICAST
                 && clew_trace_shape (trace, receive)->size > 0
             ? receive
             : send;
}

static void
add_send (Counter *counter, guint32 send)
{
  const ClewShape *shape = clew_trace_shape (counter->trace, send);
  guint32 n_receives;
  const guint32 *receives = clew_trace_receives (counter->trace, send, &n_receives);

  for (guint32 i = 0; i < n_receives; i++)
    if (is_chosen (counter, send) || is_chosen (counter, receives[i]))
      {
        guint32 to = shape->kind == CLEW_KIND_SEND
                         ? (guint32) shape->peer
                         : CLEW_INDEX (clew_trace_list (counter->trace, shape->list), i);

        add_message (counter, &counter->outgoing[to], shape->rank, to,
                     sizing_event (counter->trace, send, receives[i]));
      }
}

static void
add_event (Counter *counter, guint32 event)
{
  const ClewShape *shape = clew_trace_shape (counter->trace, event);

  if (clew_shape_sends (shape))
    add_send (counter, event);
  else if (!is_chosen (counter, event))
    return;
  else if (shape->kind == CLEW_KIND_COLLECTIVE)
    clew_load_add (&counter->traffic->collectives, &(ClewLoad){ { 1, shape->size } });
  else if (shape->kind == CLEW_KIND_RECEIVE && shape->peer != CLEW_NO_PEER
           && clew_trace_event (counter->trace, event)->partner == CLEW_NONE)
    add_message (counter, &counter->incoming[shape->peer], shape->peer, shape->rank, event);
}

static void
add_delay (Counter *counter, const ClewDelay *delay)
{
  const ClewTrace *trace = counter->trace;
  ClewPeriod period = clew_period_intersect (clew_delay_period (delay), counter->period);
  ClewTrafficEdge link = { delay->late_rank, delay->rank };
  guint32 event = delay->event;

  if (clew_period_is_empty (period) || !is_chosen (counter, event))
    return;
  link.load.of[CLEW_MEASURE_IDLE] =
      clew_shares_weigh (clew_trace_get_shares (trace, delay->rank), period).waiting;
  add_to_link (counter, &counter->incoming[link.from], link);
  if (event == CLEW_NONE || clew_trace_shape (trace, event)->kind == CLEW_KIND_COLLECTIVE)
    return;
  if (clew_trace_shape (trace, event)->kind == CLEW_KIND_RECEIVE
      && clew_trace_event (trace, event)->partner != CLEW_NONE)
    event = sizing_event (trace, clew_trace_event (trace, event)->partner, event);
  clew_load_add (&class_of (counter, clew_trace_shape (trace, event)->size)->load, &link.load);
}

static int
compare_links (gconstpointer a, gconstpointer b, gpointer unused)
{
  const ClewTrafficEdge *left = a;
  const ClewTrafficEdge *right = b;

  return left->from != right->from ? clew_compare_indices (&left->from, &right->from)
                                   : clew_compare_indices (&left->to, &right->to);
}

/* @links are sorted. */
static void
merge_links (GArray *links)
{
  ClewTrafficEdge *all = (void *) links->data;
  guint kept = 0;

  for (guint i = 0; i < links->len; i++)
    if (kept > 0 && compare_links (&all[kept - 1], &all[i], NULL) == 0)
      clew_load_add (&all[kept - 1].load, &all[i].load);
    else
      all[kept++] = all[i];
  g_array_set_size (links, kept);
}

ClewTraffic *
clew_traffic_new (ClewIdleIndex *idle_index, const ClewRunPart *part, GCancellable *cancellable)
{
  const ClewTrace *trace = idle_index->trace;
  const GArray *delays = idle_index->delays;
  g_autoptr (ClewTraffic) traffic = g_new0 (ClewTraffic, 1);
  g_autofree guint32 *outgoing = g_new0 (guint32, trace->n_ranks);
  g_autofree guint32 *incoming = g_new0 (guint32, trace->n_ranks);
  Counter counter = { trace, traffic, part->period, part->subset, outgoing, incoming };

  traffic->idle_index = clew_idle_index_ref (idle_index);
  traffic->title = clew_run_part_describe (part);
  traffic->links = g_array_new (FALSE, FALSE, sizeof (ClewTrafficEdge));
  clew_meter_begin (cancellable, _ ("Counting the messages"),
                    (guint64) trace->n_events + delays->len);
  for (guint32 event = 0; event < trace->n_events && clew_meter_tick (cancellable, event); event++)
    if (is_in_period (&counter, event))
      add_event (&counter, event);
  for (guint i = 0; i < delays->len && clew_meter_tick (cancellable, (guint64) trace->n_events + i);
       i++)
    add_delay (&counter, &g_array_index (delays, ClewDelay, i));
  if (!clew_long_sort (traffic->links, compare_links, NULL, cancellable))
    return NULL;
  merge_links (traffic->links);
  return g_steal_pointer (&traffic);
}

void
clew_traffic_free (ClewTraffic *traffic)
{
  clew_idle_index_unref (traffic->idle_index);
  g_array_unref (traffic->links);
  g_free (traffic->title);
  g_free (traffic);
}

guint
clew_traffic_seek (const ClewTraffic *traffic, guint32 from, guint32 to)
{
  return CLEW_BISECT (
      i, 0, traffic->links->len,
      compare_links (clew_traffic_link (traffic, i), &(ClewTrafficEdge){ from, to }, NULL) < 0);
}

GArray *
clew_links_find_heaviest (const GArray *links, ClewMeasure measure, guint most)
{
  const ClewTrafficEdge *all = (void *) links->data;
  GArray *heaviest = clew_indices_new ();

  for (guint32 i = 0; i < links->len; i++)
    {
      guint64 weight = all[i].load.of[measure];
      guint place = heaviest->len;

      while (place > 0 && all[CLEW_INDEX (heaviest, place - 1)].load.of[measure] < weight)
        place--;
      if (weight == 0 || place == most)
        continue;
      g_array_insert_val (heaviest, place, i);
      g_array_set_size (heaviest, MIN (heaviest->len, most));
    }
  return heaviest;
}

char *
clew_traffic_describe (const ClewTraffic *traffic)
{
  g_autofree char *total = clew_traffic_describe_load (traffic, &traffic->total);
  guint64 n_calls = traffic->collectives.of[CLEW_MEASURE_COUNT];

  if (n_calls == 0)
    return g_strdup_printf ("%s: %s", traffic->title, total);
  return g_strdup_printf (
      ngettext ("%s: %s, and %s collective call", "%s: %s, and %s collective calls", n_calls),
      traffic->title, total, clew_amount (CLEW_UNIT_COUNT, (double) n_calls).text);
}

char *
clew_traffic_describe_load (const ClewTraffic *traffic, const ClewLoad *load)
{
  guint64 count = load->of[CLEW_MEASURE_COUNT];
  ClewAmount messages = clew_amount (CLEW_UNIT_COUNT, (double) count);
  ClewAmount bytes = clew_amount (CLEW_UNIT_BYTES, (double) load->of[CLEW_MEASURE_BYTES]);
  ClewAmount idle = clew_amount (CLEW_UNIT_NANOSECONDS, (double) load->of[CLEW_MEASURE_IDLE]);

  if (!traffic->idle_index->has_times)
    return g_strdup_printf (ngettext ("%s message, %s", "%s messages, %s", count), messages.text,
                            bytes.text);
  return g_strdup_printf (ngettext ("%s message, %s, %s idle", "%s messages, %s, %s idle", count),
                          messages.text, bytes.text, idle.text);
}

char *
clew_size_class_describe (guint size_class)
{
  double least = (double) clew_size_class_least (size_class);

  if (size_class <= 1)
    return g_strdup (clew_amount (CLEW_UNIT_BYTES, least).text);
  return g_strdup_printf (_ ("%s to under %s"), clew_amount (CLEW_UNIT_BYTES, least).text,
                          clew_amount (CLEW_UNIT_BYTES, 2 * least).text);
}

gboolean
clew_measure_parse (const char *text, ClewMeasure *measure, GError **error)
{
  static const char *const names[CLEW_N_MEASURES] = { "count", "bytes", "idle" };

  for (*measure = 0; *measure < CLEW_N_MEASURES; ++*measure)
    if (g_str_equal (text, names[*measure]))
      return TRUE;
  return clew_fail_with (error, CLEW_ERROR_USAGE, _ ("\"%s\" is not one of count, bytes and idle"),
                         text);
}
