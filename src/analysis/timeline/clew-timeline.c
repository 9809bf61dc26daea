#include "clew-call-work.h"
#include "clew-timeline-private.h"

#include <math.h>

/* Readings are taken so many at a time, on the stack. */
#define BATCH 256

ClewTimeline *
clew_timeline_new (ClewTrace *trace, gboolean is_logical)
{
  ClewTimeline *timeline = g_atomic_rc_box_new0 (ClewTimeline);

  timeline->trace = trace = clew_trace_ref (trace->plain);
  timeline->is_logical = is_logical;
  timeline->first_item = g_new0 (guint32, trace->n_ranks + 1);
  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    timeline->first_item[rank + 1] =
        timeline->first_item[rank]
        + (is_logical ? clew_trace_n_events_on (trace, rank) : clew_trace_n_calls (trace, rank));
  clew_bitset_init (&timeline->sends, timeline->first_item[trace->n_ranks]);
  return timeline;
}

ClewTimeline *
clew_timeline_finish (ClewTimeline *timeline, GCancellable *cancellable)
{
  guint32 n_ranks = timeline->trace->n_ranks;

  clew_bitset_seal (&timeline->sends);
  clew_meter_begin (cancellable, _ ("Making the overview"), n_ranks);
  for (guint32 rank = 0; rank < n_ranks && clew_meter_reach (cancellable, rank); rank++)
    clew_timeline_add_to_bins (timeline, rank, 0, timeline->length, NULL, 1 / (float) n_ranks,
                               timeline->overview, CLEW_OVERVIEW_BINS);
  if (g_cancellable_is_cancelled (cancellable))
    g_clear_pointer (&timeline, clew_timeline_unref);
  return timeline;
}

static void
clear_timeline (gpointer data)
{
  ClewTimeline *timeline = data;

  g_clear_pointer (&timeline->clock, clew_clock_index_free);
  g_clear_pointer (&timeline->phases, g_array_unref);
  g_clear_pointer (&timeline->tree, clew_tree_unref);
  clew_bitset_clear (&timeline->sends);
  clew_bitset_clear (&timeline->receives);
  g_free (timeline->open_from);
  g_free (timeline->steps);
  g_free (timeline->first_item);
  clew_trace_unref (timeline->trace);
}

CLEW_DEFINE_REFERENCES (ClewTimeline, timeline, clew_timeline, clear_timeline)

/* Stretches */

static void
take_readings (const ClewTimeline *timeline, guint32 rank, double begin, double stride,
               ClewRunningTotals *readings, guint n_readings)
{
  (timeline->is_logical ? clew_steps_read : clew_clock_read) (timeline, rank, begin, stride,
                                                              readings, n_readings);
}

static const ClewBitset *
items_of (const ClewTimeline *timeline, const ClewSubset *subset)
{
  return timeline->is_logical ? &subset->events : &subset->calls;
}

void
clew_timeline_add_to_bins (const ClewTimeline *timeline, guint32 rank, double begin, double end,
                           const ClewSubset *subset, float weight, ClewBin *bins, guint n_bins)
{
  double stride = (end - begin) / n_bins;
  double scale = weight / stride;
  guint32 base = timeline->first_item[rank];
  ClewRunningTotals readings[BATCH + 1];

  for (guint done = 0; done < n_bins && clew_timeline_n_items (timeline, rank) > 0; done += BATCH)
    {
      guint count = MIN (n_bins - done, BATCH);

      take_readings (timeline, rank, begin + done * stride, stride, readings, count + 1);
      for (guint i = 0; i < count; i++)
        {
          const ClewRunningTotals *from = &readings[i];
          const ClewRunningTotals *to = &readings[i + 1];
          ClewBin *bin = &bins[done + i];

          for (ClewUse use = 0; use < CLEW_N_USES; use++)
            bin->shares[use] += (float) ((to->spent[use] - from->spent[use]) * scale);
          if (to->n_begun > from->n_begun)
            bin->sends += weight
                          * (float) clew_bitset_count (&timeline->sends, base + from->n_begun,
                                                       base + to->n_begun);
          if (subset != NULL && !bin->is_selected)
            bin->is_selected =
                clew_bitset_count (items_of (timeline, subset),
                                   base + from->n_begun - from->is_inside, base + to->n_begun)
                > 0;
        }
    }
}

guint32
clew_timeline_count_before (const ClewTimeline *timeline, guint32 rank, double position)
{
  ClewRunningTotals reading = { .n_begun = 0 };

  if (clew_timeline_n_items (timeline, rank) > 0)
    take_readings (timeline, rank, position, 0, &reading, 1);
  return reading.n_begun;
}

/* Items */

ClewItemSpan
clew_timeline_block (const ClewTimeline *timeline, guint32 rank, guint32 item)
{
  double step;

  if (!timeline->is_logical)
    return clew_clock_block (timeline, rank, item);
  step = timeline->steps[timeline->first_item[rank] + item];
  return (ClewItemSpan){ step, step, step + 1 };
}

guint32
clew_timeline_find_nearest (const ClewTimeline *timeline, guint32 rank, double position)
{
  guint32 next = clew_timeline_count_before (timeline, rank, position);
  ClewItemSpan last;

  if (next == 0)
    return clew_timeline_n_items (timeline, rank) > 0 ? 0 : CLEW_NONE;
  last = clew_timeline_block (timeline, rank, next - 1);
  return next < clew_timeline_n_items (timeline, rank)
                 && clew_timeline_block (timeline, rank, next).begin - position
                        < position - fmax (last.end, last.idle_end)
             ? next
             : next - 1;
}

gboolean
clew_timeline_step (const ClewTimeline *timeline, gboolean backwards, guint32 *rank, guint32 *item)
{
  double now = clew_timeline_block (timeline, *rank, *item).begin;
  guint32 from_rank = *rank;
  guint32 from_item = *item;
  double best = NAN;

  for (guint32 each = 0; each < timeline->trace->n_ranks; each++)
    {
      /* Positions are whole numbers, so half a unit takes in the ties of lower ranks. */
      guint32 n_earlier =
          each == from_rank
              ? from_item + !backwards
              : clew_timeline_count_before (timeline, each, now + (each < from_rank ? 0.5 : 0));
      guint32 candidate = n_earlier - backwards;
      double begin;

      if (candidate >= clew_timeline_n_items (timeline, each))
        continue;
      begin = clew_timeline_block (timeline, each, candidate).begin;
      if (isnan (best) || (backwards ? begin >= best : begin < best))
        {
          best = begin;
          *rank = each;
          *item = candidate;
        }
    }
  return !isnan (best);
}

ClewPlace
clew_timeline_place (const ClewTimeline *timeline, guint32 rank, guint32 item)
{
  guint32 event = timeline->first_item[rank] + item;

  return timeline->is_logical
             ? (ClewPlace){ rank, clew_trace_event (timeline->trace, event)->call, event }
             : (ClewPlace){ rank, item, CLEW_NONE };
}

guint32
clew_timeline_item (const ClewTimeline *timeline, ClewPlace place)
{
  guint32 event = place.event;

  if (!timeline->is_logical)
    return place.call;
  if (clew_timeline_n_items (timeline, place.rank) == 0)
    return CLEW_NONE;
  if (event == CLEW_NONE)
    event = MIN (clew_trace_event_from_call (timeline->trace, place.rank, place.call),
                 timeline->first_item[place.rank + 1] - 1);
  return event - timeline->first_item[place.rank];
}

guint32
clew_timeline_first_event (const ClewTimeline *timeline, guint32 rank, guint32 item)
{
  return timeline->is_logical ? timeline->first_item[rank] + item
                              : clew_trace_event_from_call (timeline->trace, rank, item);
}

GArray *
clew_timeline_list_events (const ClewTimeline *timeline, guint32 rank, guint32 item)
{
  const ClewTrace *trace = timeline->trace;
  gboolean anywhere = timeline->has_overtaking;
  guint32 first = anywhere ? clew_trace_first_event (trace, rank)
                           : clew_timeline_first_event (timeline, rank, item);
  guint32 end = anywhere ? clew_trace_events_end (trace, rank)
                         : clew_timeline_first_event (timeline, rank, item + 1);
  GArray *events = clew_indices_new ();

  for (guint32 event = first; event < end; event++)
    if (!anywhere || clew_trace_event (trace, event)->call == item)
      clew_indices_add (events, event);
  return events;
}

gboolean
clew_timeline_is_selected (const ClewTimeline *timeline, const ClewSubset *subset, guint32 rank,
                           guint32 item)
{
  return subset != NULL
         && clew_bits_get (items_of (timeline, subset)->bits, timeline->first_item[rank] + item);
}

const char *
clew_timeline_name (const ClewTimeline *timeline, guint32 rank, guint32 item)
{
  const ClewTrace *trace = timeline->trace;
  const char *name =
      timeline->is_logical ? NULL : clew_trace_call (trace, rank, item).signature->name;
  guint32 event = name == NULL ? clew_timeline_first_event (timeline, rank, item) : CLEW_NONE;

  return event < clew_trace_events_end (trace, rank) ? clew_trace_shape (trace, event)->name : name;
}

guint32
clew_timeline_find_open_call (const ClewTimeline *timeline, guint32 rank)
{
  guint32 last = clew_trace_n_calls (timeline->trace, rank) - 1;

  return last != CLEW_NONE
                 && clew_trace_call (timeline->trace, rank, last).signature->flags & CLEW_CALL_OPEN
             ? last
             : CLEW_NONE;
}

/* Positions */

static ClewItemSpan
block_of_event (const ClewTimeline *timeline, guint32 event)
{
  ClewPlace place = { clew_trace_rank_of (timeline->trace, event),
                      clew_trace_event (timeline->trace, event)->call, event };

  return clew_timeline_block (timeline, place.rank, clew_timeline_item (timeline, place));
}

double
clew_timeline_locate_event (const ClewTimeline *timeline, guint32 event)
{
  ClewItemSpan block = block_of_event (timeline, event);

  if (timeline->is_logical)
    return block.begin + 0.5;
  return clew_shape_sends (clew_trace_shape (timeline->trace, event)) ? block.begin : block.end;
}

double
clew_timeline_locate_stop (const ClewTimeline *timeline, guint32 rank, guint32 n_events)
{
  guint32 first = clew_trace_first_event (timeline->trace, rank);

  if (n_events > 0)
    return block_of_event (timeline, first + n_events - 1).end;
  return clew_trace_n_events_on (timeline->trace, rank) > 0 ? block_of_event (timeline, first).begin
                                                            : 0;
}

gboolean
clew_timeline_locate_subset (const ClewTimeline *timeline, const ClewSubset *subset, double *begin,
                             double *end)
{
  const ClewBitset *items = items_of (timeline, subset);

  *begin = INFINITY;
  *end = -INFINITY;
  CLEW_FOREACH_INDEX (rank, subset->ranks)
    {
      guint32 base = timeline->first_item[rank];
      guint32 first = clew_bitset_count_below (items, base);
      guint32 past = clew_bitset_count_below (items, timeline->first_item[rank + 1]);

      if (first == past)
        continue;
      first = clew_bitset_nth (items, first) - base;
      *begin = fmin (*begin, clew_timeline_block (timeline, rank, first).begin);
      *end = fmax (
          *end, clew_timeline_block (timeline, rank, clew_bitset_nth (items, past - 1) - base).end);
    }
  return *begin <= *end;
}
