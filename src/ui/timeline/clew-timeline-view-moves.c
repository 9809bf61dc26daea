/* What the mouse, the keys and the buttons all do to a timeline. */
#include "clew-timeline-view-private.h"

#include <math.h>

/* A selection narrower than this share of the view is zoomed in on, with so many of its rank's
 * items to either side. */
#define LEAST_REVEALED_SHARE 0.02
#define CONTEXT_ITEMS 6
#define FIT_MARGIN 0.08

/* Zooming and panning */

static void
scale_stretch (double *low, double *high, double factor, double share)
{
  double pivot = *low + (*high - *low) * share;

  *low = pivot - (pivot - *low) / factor;
  *high = pivot + (*high - pivot) / factor;
}

void
clew_timeline_view_zoom_about (ClewTimelineView *self, double factor, double share)
{
  const ClewViewport *now = &self->framing.viewport;
  ClewViewport viewport = *now;

  /* At the limit of zooming, the view must not creep towards the pointer. */
  scale_stretch (&viewport.begin, &viewport.end, factor, share);
  viewport = clew_viewport_clamp (viewport, self->framing.timeline, self->framing.height);
  factor = (now->end - now->begin) / (viewport.end - viewport.begin);
  viewport = *now;
  scale_stretch (&viewport.begin, &viewport.end, factor, share);
  clew_timeline_view_set_viewport (self, viewport);
}

void
clew_timeline_view_zoom_lanes_about (ClewTimelineView *self, double factor, double share)
{
  ClewViewport viewport = self->framing.viewport;

  scale_stretch (&viewport.top, &viewport.bottom, factor, share);
  clew_timeline_view_set_viewport (self, viewport);
}

static double
share_or_middle (double share)
{
  return share >= 0 && share <= 1 ? share : 0.5;
}

void
clew_timeline_view_zoom (ClewTimelineView *self, int way)
{
  const ClewFraming *framing = &self->framing;
  double focus =
      self->focus_item != CLEW_NONE
          ? clew_timeline_block (framing->timeline, self->focus_rank, self->focus_item).begin
          : NAN;

  if (way == 0)
    clew_timeline_view_set_viewport (self,
                                     clew_viewport_whole (framing->timeline, framing->height));
  else
    clew_timeline_view_zoom_about (
        self, pow (2, way), share_or_middle (clew_framing_x (framing, focus) / framing->width));
}

void
clew_timeline_view_zoom_lanes (ClewTimelineView *self, int way)
{
  const ClewFraming *framing = &self->framing;

  clew_timeline_view_zoom_lanes_about (
      self, pow (2, way),
      share_or_middle (clew_framing_y (framing, framing->rows->rows[self->focus_rank])
                       / framing->height));
}

void
clew_timeline_view_pan (ClewTimelineView *self, double across, double down)
{
  ClewViewport from = self->framing.viewport;

  across *= from.end - from.begin;
  down *= from.bottom - from.top;
  clew_timeline_view_set_viewport (self, (ClewViewport){ from.begin + across, from.end + across,
                                                         from.top + down, from.bottom + down });
}

static void
fit_stretch (ClewTimelineView *self, double begin, double end)
{
  ClewViewport viewport = self->framing.viewport;

  viewport.begin = begin - (end - begin) * FIT_MARGIN;
  viewport.end = end + (end - begin) * FIT_MARGIN;
  clew_timeline_view_set_viewport (self, viewport);
}

void
clew_timeline_view_fit (ClewTimelineView *self, int unused)
{
  const ClewTimeline *timeline = self->framing.timeline;
  ClewPeriod period = self->landmarks.period;
  double begin, end;

  if (!clew_period_is_whole (period) && !timeline->is_logical)
    fit_stretch (self, clew_timeline_locate_time (timeline, period.begin),
                 clew_timeline_locate_time (timeline, period.end));
  else if (self->framing.subset != NULL
           && clew_timeline_locate_subset (timeline, self->framing.subset, &begin, &end))
    fit_stretch (self, begin, end);
  else
    clew_timeline_view_zoom (self, 0);
}

/* Pans as far as is needed to have some of that stretch of @rank in sight. */
static void
bring_into_sight (ClewTimelineView *self, guint32 rank, double begin, double end)
{
  const ClewViewport *viewport = &self->framing.viewport;
  double row = self->framing.rows->rows[rank];
  double across = 0, down = 0;

  if (end < viewport->begin || begin > viewport->end)
    across = (begin - viewport->begin) / (viewport->end - viewport->begin) - 0.3;
  if (row < viewport->top || row + 1 > viewport->bottom)
    down = (row < viewport->top ? row - viewport->top : row + 1 - viewport->bottom)
           / (viewport->bottom - viewport->top);
  clew_timeline_view_pan (self, across, down);
}

void
clew_timeline_view_reveal_subset (ClewTimelineView *self)
{
  const ClewTimeline *timeline = self->framing.timeline;
  const ClewViewport *viewport = &self->framing.viewport;
  const ClewSubset *subset = self->framing.subset;
  guint32 rank = subset->first.rank;
  guint32 item, last;
  double begin, end;

  if (!clew_timeline_locate_subset (timeline, subset, &begin, &end)
      || (item = clew_timeline_item (timeline, subset->first)) == CLEW_NONE)
    return;
  self->focus_rank = rank;
  self->focus_item = item;
  self->playhead.position = NAN;
  last = MIN (item + CONTEXT_ITEMS, clew_timeline_n_items (timeline, rank) - 1);
  if (end - begin < LEAST_REVEALED_SHARE * (viewport->end - viewport->begin))
    {
      double from =
          fmin (begin - (end - begin),
                clew_timeline_block (timeline, rank, item - MIN (item, CONTEXT_ITEMS)).end);
      double to = fmax (end + (end - begin), clew_timeline_block (timeline, rank, last).begin);

      if (to - from < (viewport->end - viewport->begin) / 2)
        fit_stretch (self, from, to);
    }
  else if (end - begin > viewport->end - viewport->begin)
    fit_stretch (self, begin, end);
  else if (begin < viewport->begin || end > viewport->end)
    clew_timeline_view_pan (
        self,
        (begin + end - viewport->begin - viewport->end) / 2 / (viewport->end - viewport->begin), 0);
  bring_into_sight (self, rank, begin, end);
}

/* Selecting */

void
clew_timeline_view_pick (ClewTimelineView *self, guint32 rank, guint32 item)
{
  ClewPlace place = clew_timeline_place (self->framing.timeline, rank, item);
  ClewItemSpan block = clew_timeline_block (self->framing.timeline, rank, item);

  clew_timeline_view_pause (self);
  self->playhead.position = NAN;
  self->focus_rank = rank;
  self->focus_item = item;
  self->reach = block.end;
  bring_into_sight (self, rank, block.begin, block.end);
  self->is_picking = TRUE;
  clew_document_select_places (self->document, &place, 1, NULL);
}

void
clew_timeline_view_pick_lane (ClewTimelineView *self, guint32 row)
{
  guint32 n_rows = clew_timeline_view_get_frame (self)->rows_per_lane;
  guint32 first = row - row % n_rows;
  g_autoptr (GArray) ranks =
      clew_rows_list (self->framing.rows, first, MIN (first + n_rows, self->framing.rows->n_rows));

  self->is_picking = TRUE;
  clew_document_select_ranks (self->document, ranks);
}

const ClewPhaseSteps *
clew_timeline_view_find_phase (ClewTimelineView *self, double position)
{
  const ClewTimeline *timeline = self->framing.timeline;
  guint index;

  if (timeline->phases == NULL || position < 0)
    return NULL;
  index = clew_timeline_find_phase (timeline, position);
  return index < timeline->phases->len ? &g_array_index (timeline->phases, ClewPhaseSteps, index)
                                       : NULL;
}

gboolean
clew_timeline_view_pick_phase (ClewTimelineView *self, const ClewPhaseSteps *phase)
{
  const ClewScene *scene = clew_document_get_scene (self->document);

  if (phase == NULL || scene == NULL || scene->match->tree != self->framing.timeline->tree)
    return FALSE;
  self->is_picking = TRUE;
  clew_document_select_node (self->document, phase->node);
  return TRUE;
}

void
clew_timeline_view_pick_range (ClewTimelineView *self)
{
  ClewTimeline *timeline = self->framing.timeline;
  double begin = fmax (floor (fmin (self->anchor, self->reach)), 0);
  double end = fmax (ceil (fmin (fmax (self->anchor, self->reach), timeline->length)), begin + 1);

  self->anchor = NAN;
  gtk_widget_queue_draw (GTK_WIDGET (self));
  if (!timeline->is_logical)
    {
      clew_document_set_period (self->document, (ClewPeriod){ timeline->origin + (gint64) begin,
                                                              timeline->origin + (gint64) end });
      return;
    }
  self->is_picking = TRUE;
  clew_document_select_steps (self->document, timeline, (guint32) begin, (guint32) end);
}
