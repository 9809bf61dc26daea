/* Which messages a frame has arrows for. */
#include "clew-timeline-frame-private.h"

#include <math.h>

#define ROOM_FOR_AN_ARROW 420.0 /* square pixels */
#define MOST_ARROWS_ABREAST 12  /* lanes that count towards that room */

#define MOST_INKED_SHARE 0.15 /* of the lanes, by arrows */

typedef struct
{
  guint32 first;
  guint32 end;
} Events;

/* Returns: whether @event lies among those in view, which are @in_view for each lane. */
static gboolean
is_in_view (const ClewTimelineFrame *frame, const Events *in_view, guint32 event)
{
  const ClewFraming *framing = &frame->framing;
  guint32 lane = framing->rows->rows[clew_trace_rank_of (framing->timeline->trace, event)]
                 - clew_timeline_frame_lane (frame, 0)->first_row;

  return lane < frame->lanes->len && event >= in_view[lane].first && event < in_view[lane].end;
}

static gboolean
is_among (const ClewBitset *only, guint32 event)
{
  return event != CLEW_NONE && (only == NULL || clew_bits_get (only->bits, event));
}

static void
add_messages_of (ClewTimelineFrame *frame, const Events *in_view, const ClewBitset *only,
                 guint32 event)
{
  const ClewTrace *trace = frame->framing.timeline->trace;
  guint32 send = clew_trace_event (trace, event)->partner;
  guint32 n_receives;
  const guint32 *receives = clew_trace_receives (trace, event, &n_receives);

  for (guint32 i = 0; i < n_receives; i++)
    if (receives[i] != CLEW_NONE)
      g_array_append_vals (frame->messages, (&(ClewHop){ event, receives[i] }), 1);
  if (clew_trace_shape (trace, event)->kind == CLEW_KIND_RECEIVE && send != CLEW_NONE
      && !(is_in_view (frame, in_view, send) && is_among (only, send)))
    g_array_append_vals (frame->messages, (&(ClewHop){ send, event }), 1);
}

/* Long arrows cross many others, so a few of them are a crowd. */
static gboolean
leaves_lanes_clear (const ClewTimelineFrame *frame)
{
  const ClewFraming *framing = &frame->framing;
  const ClewTimeline *timeline = framing->timeline;
  double ink = 0;

  for (guint i = 0; i < frame->messages->len; i++)
    {
      ClewHop hop = g_array_index (frame->messages, ClewHop, i);
      double across = clew_framing_x (framing, clew_timeline_locate_event (timeline, hop.to))
                      - clew_framing_x (framing, clew_timeline_locate_event (timeline, hop.from));
      double down =
          clew_framing_y (framing,
                          framing->rows->rows[clew_trace_rank_of (timeline->trace, hop.to)])
          - clew_framing_y (framing,
                            framing->rows->rows[clew_trace_rank_of (timeline->trace, hop.from)]);

      ink += hypot (fmin (fabs (across), framing->width), fmin (fabs (down), framing->height));
    }
  return ink <= MOST_INKED_SHARE * framing->width * framing->height;
}

/* Lists the messages with an end in view and in @only (nullable).
 * Returns: whether they are few enough to tell apart. If not, it lists none. */
static gboolean
list_messages (ClewTimelineFrame *frame, const Events *in_view, const ClewBitset *only)
{
  const ClewFraming *framing = &frame->framing;
  double row_height = clew_framing_y (framing, framing->viewport.top + 1);
  double most = framing->width * MIN (frame->lanes->len, MOST_ARROWS_ABREAST)
                * fmin (fmax (row_height, 16), 24) / ROOM_FOR_AN_ARROW;
  guint64 n_events = 0;

  for (guint i = 0; i < frame->lanes->len; i++)
    n_events += only != NULL ? clew_bitset_count (only, in_view[i].first, in_view[i].end)
                             : in_view[i].end - in_view[i].first;
  /* Collectives have no arrows, so there may be far more events than messages. */
  if ((double) n_events > 8 * most)
    return FALSE;
  for (guint i = 0; i < frame->lanes->len; i++)
    for (guint32 event = in_view[i].first;
         (event = only != NULL ? clew_bitset_next (only, event) : event) < in_view[i].end; event++)
      if (frame->messages->len <= most)
        add_messages_of (frame, in_view, only, event);
  if (frame->messages->len <= most && leaves_lanes_clear (frame))
    return TRUE;
  g_array_set_size (frame->messages, 0);
  return FALSE;
}

void
clew_timeline_frame_find_messages (ClewTimelineFrame *frame)
{
  const ClewFraming *framing = &frame->framing;
  g_autofree Events *in_view = g_new (Events, frame->lanes->len);

  frame->is_dense = TRUE;
  if (clew_framing_y (framing, framing->viewport.top + 1) < CLEW_THINNEST_DETAILED_ROW)
    return;
  for (guint i = 0; i < frame->lanes->len; i++)
    {
      const ClewLane *lane = clew_timeline_frame_lane (frame, i);
      guint32 rank = clew_timeline_frame_rank (frame, lane);

      in_view[i].first = clew_timeline_first_event (framing->timeline, rank, lane->first_item);
      in_view[i].end = MAX (clew_timeline_first_event (framing->timeline, rank, lane->end_item),
                            in_view[i].first);
    }
  frame->is_dense = !list_messages (frame, in_view, NULL);
  if (frame->is_dense && framing->subset != NULL)
    list_messages (frame, in_view, &framing->subset->events);
}
