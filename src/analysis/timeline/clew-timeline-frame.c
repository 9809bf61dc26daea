#include "clew-meter.h"
#include "clew-parallel.h"
#include "clew-timeline-frame-private.h"

#include <math.h>

/* In pixels. */
#define THINNEST_LANE 2.0
#define REACH 3.0 /* of an item, for the pointer */
#define TALLEST_ROW 52.0
#define NARROWEST_ITEM 2.0 /* on average */

#define SKETCHED_RANKS 256
#define MARGIN_SHARE 0.012
#define LEAST_NANOSECONDS 20.0
#define LEAST_STEPS 4.0

/* Viewports */

ClewViewport
clew_viewport_whole (const ClewTimeline *timeline, double height)
{
  double margin = MARGIN_SHARE * timeline->length;
  double least = timeline->is_logical ? LEAST_STEPS : LEAST_NANOSECONDS;

  return (ClewViewport){ -margin, fmax (timeline->length + margin, least), 0,
                         fmax (timeline->trace->n_ranks, height / TALLEST_ROW) };
}

static void
clamp_stretch (double *low, double *high, double least, double floor, double ceiling)
{
  double length = fmin (fmax (*high - *low, least), ceiling - floor);

  *low = fmax (fmin ((*low + *high - length) / 2, ceiling - length), floor);
  *high = *low + length;
}

ClewViewport
clew_viewport_clamp (ClewViewport viewport, const ClewTimeline *timeline, double height)
{
  ClewViewport whole = clew_viewport_whole (timeline, height);
  /* Far along a very long axis, a double cannot tell nanoseconds apart. */
  double least =
      fmax (timeline->is_logical ? LEAST_STEPS : LEAST_NANOSECONDS, timeline->length * 1e-12);

  clamp_stretch (&viewport.begin, &viewport.end, least, whole.begin, whole.end);
  clamp_stretch (&viewport.top, &viewport.bottom, height / TALLEST_ROW, whole.top, whole.bottom);
  return viewport;
}

/* Lanes */

static guint32
find_open_rank (const ClewFraming *framing, const ClewLane *lane)
{
  const guint32 *open_from = framing->timeline->open_from;
  guint32 found = CLEW_NONE;

  for (guint32 row = lane->first_row, earliest = CLEW_NONE;
       open_from != NULL && row < lane->end_row; row++)
    if (open_from[framing->rows->ranks[row]] < earliest)
      earliest = open_from[found = framing->rows->ranks[row]];
  return found;
}

/* Lanes begin at multiples of a power of two, so that they stay the same while one scrolls. */
static void
add_lanes (ClewTimelineFrame *frame)
{
  const ClewFraming *framing = &frame->framing;
  const ClewViewport *viewport = &framing->viewport;
  double row_height = framing->height / (viewport->bottom - viewport->top);
  guint32 n_rows = framing->rows->n_rows;

  for (frame->rows_per_lane = 1;
       frame->rows_per_lane * row_height < THINNEST_LANE && frame->rows_per_lane < n_rows;)
    frame->rows_per_lane *= 2;
  for (guint32 row = (guint32) viewport->top / frame->rows_per_lane * frame->rows_per_lane;
       row < n_rows && row < viewport->bottom; row += frame->rows_per_lane)
    {
      ClewLane lane = { row, MIN (row + frame->rows_per_lane, n_rows) };

      lane.first_item = clew_timeline_count_before (
          framing->timeline, clew_timeline_frame_rank (frame, &lane), viewport->begin);
      lane.first_item -= lane.first_item > 0;
      lane.end_item = clew_timeline_count_before (
          framing->timeline, clew_timeline_frame_rank (frame, &lane), viewport->end);
      lane.open_rank = find_open_rank (framing, &lane);
      g_array_append_val (frame->lanes, lane);
    }
}

static gboolean
has_room_for_items (const ClewTimelineFrame *frame)
{
  const ClewFraming *framing = &frame->framing;
  guint64 n_items = 0;

  for (guint i = 0; i < frame->lanes->len; i++)
    {
      guint32 own = clew_timeline_frame_lane (frame, i)->end_item
                    - clew_timeline_frame_lane (frame, i)->first_item;

      if (own > 4 * framing->width / NARROWEST_ITEM)
        return FALSE;
      n_items += own;
    }
  return (double) n_items * NARROWEST_ITEM <= framing->width * frame->lanes->len
         && clew_framing_y (framing, framing->viewport.top + 1) >= CLEW_THINNEST_DETAILED_ROW;
}

typedef struct
{
  ClewTimelineFrame *frame;
  guint32 most_ranks; /* to look at in a lane */
  gboolean keeps_bins;
  GCancellable *cancellable;
} Binning;

static void
bin_lane (guint32 index, gpointer data)
{
  const Binning *binning = data;
  ClewTimelineFrame *frame = binning->frame;
  const ClewFraming *framing = &frame->framing;
  ClewLane *lane = clew_timeline_frame_lane (frame, index);
  guint32 n_rows = lane->end_row - lane->first_row;
  guint32 n_samples = MIN (n_rows, binning->most_ranks);

  lane->bins = g_new0 (ClewBin, frame->n_columns);
  for (guint32 i = 0; i < n_samples && !g_cancellable_is_cancelled (binning->cancellable); i++)
    clew_timeline_add_to_bins (
        framing->timeline, framing->rows->ranks[lane->first_row + (guint64) i * n_rows / n_samples],
        framing->viewport.begin, framing->viewport.end, framing->subset, 1 / (float) n_samples,
        lane->bins, frame->n_columns);
  for (guint column = 0; frame->is_dense && column < frame->n_columns; column++)
    frame->densities[(gsize) index * frame->n_columns + column] = lane->bins[column].sends;
  if (!binning->keeps_bins)
    g_clear_pointer (&lane->bins, g_free);
  if (!g_cancellable_is_cancelled (binning->cancellable))
    clew_meter_advance (binning->cancellable, 1);
}

static void
bin_lanes (ClewTimelineFrame *frame, gboolean sketch, GCancellable *cancellable)
{
  guint n_lanes = frame->lanes->len;
  Binning binning = { frame, sketch ? MAX (SKETCHED_RANKS / MAX (n_lanes, 1), 1) : G_MAXUINT32,
                      !has_room_for_items (frame), cancellable };

  if (!binning.keeps_bins && !frame->is_dense)
    return;
  if (frame->is_dense)
    frame->densities = g_new (float, (gsize) n_lanes * frame->n_columns);
  frame->is_sketch = frame->rows_per_lane > binning.most_ranks;
  clew_meter_begin (cancellable, _ ("Drawing the lanes"), n_lanes);
  if (sketch)
    for (guint index = 0; index < n_lanes; index++)
      bin_lane (index, &binning);
  else
    clew_parallel_for (n_lanes, bin_lane, &binning);
  for (gsize i = 0; frame->is_dense && i < (gsize) n_lanes * frame->n_columns; i++)
    frame->greatest_density = MAX (frame->greatest_density, frame->densities[i]);
}

ClewFraming
clew_framing_copy (const ClewFraming *framing)
{
  clew_timeline_ref (framing->timeline);
  clew_rows_ref (framing->rows);
  if (framing->subset != NULL)
    clew_subset_ref (framing->subset);
  return *framing;
}

void
clew_framing_clear (ClewFraming *framing)
{
  g_clear_pointer (&framing->subset, clew_subset_unref);
  g_clear_pointer (&framing->rows, clew_rows_unref);
  g_clear_pointer (&framing->timeline, clew_timeline_unref);
}

ClewTimelineFrame *
clew_timeline_frame_new (const ClewFraming *framing, gboolean sketch, GCancellable *cancellable)
{
  ClewTimelineFrame *frame = g_new0 (ClewTimelineFrame, 1);

  frame->framing = clew_framing_copy (framing);
  frame->n_columns = (guint) fmax (round (framing->width), 1);
  frame->lanes = g_array_new (FALSE, FALSE, sizeof (ClewLane));
  frame->messages = g_array_new (FALSE, FALSE, sizeof (ClewHop));
  add_lanes (frame);
  clew_timeline_frame_find_messages (frame);
  bin_lanes (frame, sketch, cancellable);
  if (g_cancellable_is_cancelled (cancellable))
    g_clear_pointer (&frame, clew_timeline_frame_free);
  return frame;
}

void
clew_timeline_frame_free (ClewTimelineFrame *frame)
{
  for (guint i = 0; i < frame->lanes->len; i++)
    g_free (clew_timeline_frame_lane (frame, i)->bins);
  g_array_unref (frame->lanes);
  g_array_unref (frame->messages);
  g_free (frame->densities);
  clew_framing_clear (&frame->framing);
  g_free (frame);
}

guint32
clew_timeline_frame_find_item (const ClewTimelineFrame *frame, guint32 rank, double x)
{
  const ClewFraming *framing = &frame->framing;
  guint32 item =
      clew_timeline_find_nearest (framing->timeline, rank, clew_framing_position (framing, x));
  ClewItemSpan block;

  if (item == CLEW_NONE)
    return CLEW_NONE;
  block = clew_timeline_block (framing->timeline, rank, item);
  return x >= clew_framing_x (framing, block.begin) - REACH
                 && x <= clew_framing_x (framing, fmax (block.end, block.idle_end)) + REACH
             ? item
             : CLEW_NONE;
}
