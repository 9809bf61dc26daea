#include "clew-subset.h"

#include "clew-meter.h"
#include "clew-user-site.h"

ClewSubset *
clew_subset_new (ClewTrace *trace)
{
  ClewSubset *subset = g_atomic_rc_box_new0 (ClewSubset);

  subset->trace = clew_trace_ref (trace->plain);
  subset->first_call = g_new0 (guint32, trace->n_ranks + 1);
  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    subset->first_call[rank + 1] = subset->first_call[rank] + clew_trace_n_calls (trace, rank);
  clew_bitset_init (&subset->events, trace->plain->n_events);
  clew_bitset_init (&subset->calls, subset->first_call[trace->n_ranks]);
  subset->ranks = clew_indices_new ();
  subset->sites = clew_sites_new ();
  subset->first = (ClewPlace){ CLEW_NONE, CLEW_NONE, CLEW_NONE };
  return subset;
}

static void
clear_subset (gpointer data)
{
  ClewSubset *subset = data;

  clew_bitset_clear (&subset->events);
  clew_bitset_clear (&subset->calls);
  g_free (subset->first_call);
  g_array_unref (subset->ranks);
  g_array_unref (subset->sites);
  clew_trace_unref (subset->trace);
}

CLEW_DEFINE_REFERENCES (ClewSubset, subset, clew_subset, clear_subset)

/* Adding */

static void
add_calls (ClewSubset *subset, guint32 rank, guint32 first, guint32 count)
{
  for (guint32 call = first; call < first + count; call++)
    clew_bits_set (subset->calls.bits, subset->first_call[rank] + call);
}

static void
lead_with (ClewSubset *subset, ClewPlace place)
{
  if (subset->first.event == CLEW_NONE
      && (subset->first.rank == CLEW_NONE || place.event != CLEW_NONE))
    subset->first = place;
}

void
clew_subset_add_place (ClewSubset *subset, ClewPlace place)
{
  lead_with (subset, place);
  if (place.event != CLEW_NONE)
    clew_bits_set (subset->events.bits, place.event);
  if (place.event == CLEW_NONE || clew_trace_event (subset->trace, place.event)->call != place.call)
    add_calls (subset, place.rank, place.call, 1);
}

/* A script that merges multicasts numbers events anew, so they are marked apart at first. */
void
clew_subset_add_node (ClewSubset *subset, const ClewTree *tree, guint32 node)
{
  const ClewTrace *trace = tree->trace;
  g_autofree guint64 *merged =
      trace->n_events != trace->plain->n_events ? clew_bits_new (trace->n_events) : NULL;

  for (guint32 below = node; below < tree->nodes[node].end; below++)
    if (clew_tree_kind (tree, below) == CLEW_NODE_EVENT)
      clew_bits_set (merged != NULL ? merged : subset->events.bits, tree->nodes[below].datum);
  for (guint32 event = 0, plain = 0; merged != NULL && event < trace->n_events; event++)
    for (guint32 left = clew_trace_n_merged (trace, event); left > 0; left--, plain++)
      if (clew_bits_get (merged, event))
        clew_bits_set (subset->events.bits, plain);
}

static gboolean
is_within (ClewRankRange range, guint32 rank)
{
  return rank >= range.first && rank < range.end;
}

static void
add_message (ClewSubset *subset, guint32 send, ClewRankRange receivers)
{
  const ClewShape *shape = clew_trace_shape (subset->trace, send);
  guint32 n_receives;
  const guint32 *receives = clew_trace_receives (subset->trace, send, &n_receives);

  for (guint32 i = 0; i < n_receives; i++)
    if (is_within (receivers, shape->kind == CLEW_KIND_SEND
                                  ? (guint32) shape->peer
                                  : CLEW_INDEX (clew_trace_list (subset->trace, shape->list), i)))
      {
        lead_with (subset,
                   (ClewPlace){ shape->rank, clew_trace_event (subset->trace, send)->call, send });
        clew_bits_set (subset->events.bits, send);
        if (receives[i] != CLEW_NONE)
          clew_bits_set (subset->events.bits, receives[i]);
      }
}

void
clew_subset_add_messages (ClewSubset *subset, ClewRankRange senders, ClewRankRange receivers)
{
  for (guint32 rank = senders.first; rank < senders.end; rank++)
    for (guint32 event = clew_trace_first_event (subset->trace, rank);
         event < clew_trace_events_end (subset->trace, rank); event++)
      add_message (subset, event, receivers);
}

gboolean
clew_site_passes_line (const ClewTrace *trace, guint32 site, const char *file, guint32 line)
{
  for (site = clew_trace_whole_stack (trace, site); site != 0;
       site = clew_trace_site (trace, site)->caller)
    if (clew_trace_site (trace, site)->file == file && clew_trace_site (trace, site)->line == line)
      return TRUE;
  return FALSE;
}

void
clew_subset_add_line (ClewSubset *subset, const char *file, guint32 line)
{
  const ClewTrace *trace = subset->trace;
  g_autofree guint64 *passing = clew_bits_new (clew_trace_n_sites (trace));

  for (guint32 site = 0; site < clew_trace_n_sites (trace); site++)
    if (clew_site_passes_line (trace, site, file, line))
      clew_bits_set (passing, site);
  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    for (guint32 call = 0; call < clew_trace_n_calls (trace, rank); call++)
      if (clew_bits_get (passing, clew_trace_call (trace, rank, call).signature->site))
        add_calls (subset, rank, call, 1);
}

/* One of the items on a path, as one rank has it. */
typedef struct
{
  guint32 offset; /* calls before it in one pass of the loop round it */
  guint32 length; /* calls in all its passes */
  guint32 repeat;
} Level;

static void
add_passes (ClewSubset *subset, guint32 rank, guint32 first, const Level *level, const Level *last)
{
  first += level->offset;
  if (level == last)
    add_calls (subset, rank, first, level->length);
  for (guint32 pass = 0; level < last && pass < level->repeat; pass++)
    add_passes (subset, rank, first + pass * (level->length / level->repeat), level + 1, last);
}

void
clew_subset_add_loop (ClewSubset *subset, const ClewLoops *loops, const int *path, int depth,
                      GCancellable *cancellable)
{
  g_autofree Level *levels = g_new0 (Level, depth);

  clew_meter_begin (cancellable, _ ("Finding the calls"), loops->n_ranks);
  for (guint32 rank = 0; rank < loops->n_ranks && clew_meter_reach (cancellable, rank); rank++)
    {
      const GPtrArray *items = loops->items;
      guint32 before = 0;

      for (int i = 0; i < depth; i++)
        {
          const ClewLoopItem *item = items->pdata[path[i]];
          guint32 first = clew_loops_find_call (loops, path, i + 1, rank);

          levels[i] =
              (Level){ first - before, clew_loop_item_count_calls (item, rank), item->repeat };
          before = first;
          items = item->items;
        }
      if (levels[depth - 1].length > 0)
        add_passes (subset, rank, 0, levels, levels + depth - 1);
    }
}

void
clew_subset_add_rank (ClewSubset *subset, guint32 rank)
{
  add_calls (subset, rank, 0, clew_trace_n_calls (subset->trace, rank));
}

/* Finishing */

static void
add_events_of_calls (ClewSubset *subset, guint32 rank)
{
  const ClewTrace *trace = subset->trace;

  for (guint32 event = clew_trace_first_event (trace, rank);
       event < clew_trace_events_end (trace, rank); event++)
    {
      const ClewEvent *own = clew_trace_event (trace, event);

      if (clew_subset_has_call (subset, rank, own->call)
          || (own->other_call != CLEW_NONE && clew_subset_has_call (subset, rank, own->other_call)))
        clew_bits_set (subset->events.bits, event);
    }
}

/* Calls bring their events and events their calls, but what was brought brings nothing more. */
static void
join_calls_and_events (ClewSubset *subset)
{
  const ClewTrace *trace = subset->trace;
  ClewBitset added = subset->events;

  clew_bitset_seal (&added);
  clew_bitset_seal (&subset->calls);
  clew_bitset_init (&subset->events, added.n_bits);
  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    if (clew_subset_count_calls (subset, rank, 0, clew_trace_n_calls (trace, rank)) > 0)
      add_events_of_calls (subset, rank);
  for (guint32 event = clew_bitset_next (&added, 0); event != CLEW_NONE;
       event = clew_bitset_next (&added, event + 1))
    {
      clew_bits_set (subset->events.bits, event);
      add_calls (subset, clew_trace_rank_of (trace, event), clew_trace_event (trace, event)->call,
                 1);
    }
  clew_bitset_clear (&added);
  clew_bitset_seal (&subset->events);
  clew_bitset_seal (&subset->calls);
}

/* @places has, for each site, one more than its index in the subset's, or 0. */
static void
sum_up_rank (ClewSubset *subset, guint32 rank, guint32 *places)
{
  guint32 base = subset->first_call[rank];

  for (guint32 at = clew_bitset_next (&subset->calls, base); at < subset->first_call[rank + 1];
       at = clew_bitset_next (&subset->calls, at + 1))
    {
      ClewCall call = clew_trace_call (subset->trace, rank, at - base);
      guint32 *place = &places[call.signature->site];

      if (*place == 0)
        *place = clew_sites_append (subset->sites, call.signature->site) + 1;
      clew_sites_add_rank (subset->sites, *place - 1, rank);
      if (subset->first.rank == CLEW_NONE)
        subset->first = (ClewPlace){ rank, at - base, CLEW_NONE };
      if (call.begin == CLEW_NO_TIME)
        continue;
      subset->period.begin = MIN (subset->period.begin, call.begin);
      subset->period.end = MAX (subset->period.end, call.begin + MAX (call.duration, 1));
    }
}

gboolean
clew_subset_finish (ClewSubset *subset, GCancellable *cancellable)
{
  const ClewTrace *trace = subset->trace;
  g_autofree guint32 *places = g_new0 (guint32, clew_trace_n_sites (trace));

  clew_meter_begin (cancellable, _ ("Finding their lines"), trace->n_ranks);
  join_calls_and_events (subset);
  subset->n_events = clew_bitset_count_below (&subset->events, subset->events.n_bits);
  subset->n_calls = clew_bitset_count_below (&subset->calls, subset->calls.n_bits);
  subset->period = (ClewPeriod){ G_MAXINT64, G_MININT64 };
  for (guint32 rank = 0; rank < trace->n_ranks && clew_meter_reach (cancellable, rank); rank++)
    if (clew_subset_count_calls (subset, rank, 0, clew_trace_n_calls (trace, rank)) > 0)
      {
        clew_indices_add (subset->ranks, rank);
        sum_up_rank (subset, rank, places);
      }
  if (subset->period.begin > subset->period.end)
    subset->period = CLEW_WHOLE_RUN;
  return !g_cancellable_is_cancelled (cancellable);
}
