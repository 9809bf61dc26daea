#include "clew-timeline-text.h"
#include "clew-timeline-view-private.h"

#include <math.h>

#define DRAG_THRESHOLD 4.0
#define WHEEL_PAN_SHARE 0.1

/* A point in the picture, and what it stands for. */
typedef struct
{
  double x;
  double y;
  double across; /* from the left of the lanes */
  double position;
  guint32 row; /* CLEW_NONE above or below the ranks */
} Spot;

static Spot
spot_at (ClewTimelineView *self, double x, double y)
{
  ClewRect lanes = self->layout.lanes;
  Spot spot = { x / self->scale, y / self->scale, x / self->scale - lanes.x, .row = CLEW_NONE };
  double row = clew_framing_row (&self->framing, spot.y - lanes.y);

  spot.position = clew_framing_position (&self->framing, spot.across);
  if (spot.y >= lanes.y && spot.y < lanes.y + lanes.height && row < self->framing.rows->n_rows)
    spot.row = (guint32) row;
  return spot;
}

static gboolean
is_in (ClewRect rect, Spot spot)
{
  return clew_rect_contains (rect, spot.x, spot.y);
}

/* Returns: (nullable) */
static const ClewPhaseSteps *
find_phase (ClewTimelineView *self, Spot spot)
{
  return is_in (self->layout.phases, spot) ? clew_timeline_view_find_phase (self, spot.position)
                                           : NULL;
}

static void
click (ClewTimelineView *self, Spot spot)
{
  guint32 rank = spot.row != CLEW_NONE ? self->framing.rows->ranks[spot.row] : CLEW_NONE;
  guint32 item =
      rank != CLEW_NONE
          ? clew_timeline_frame_find_item (clew_timeline_view_get_frame (self), rank, spot.across)
          : CLEW_NONE;

  if (is_in (self->layout.ruler, spot))
    {
      clew_document_set_period (self->document, CLEW_WHOLE_RUN);
      clew_timeline_view_move_playhead (self, spot.position);
    }
  else if (is_in (self->layout.phases, spot))
    clew_timeline_view_pick_phase (self, find_phase (self, spot));
  else if (rank != CLEW_NONE && is_in (self->layout.gutter, spot))
    clew_timeline_view_pick_lane (self, spot.row);
  else if (item != CLEW_NONE)
    clew_timeline_view_pick (self, rank, item);
  else if (is_in (self->layout.lanes, spot))
    clew_document_select_node (self->document, CLEW_NONE);
}

static void
centre_on_overview (ClewTimelineView *self, Spot spot)
{
  const ClewViewport *viewport = &self->framing.viewport;
  ClewFraming whole = { .viewport = clew_viewport_whole (self->framing.timeline, 1),
                        .width = self->layout.overview.width };

  clew_timeline_view_pan (self,
                          (clew_framing_position (&whole, spot.across) - viewport->begin)
                                  / (viewport->end - viewport->begin)
                              - 0.5,
                          0);
}

static ClewGrip
choose_grip (ClewTimelineView *self, Spot spot, const GdkEventButton *event)
{
  if (is_in (self->layout.overview, spot))
    return CLEW_GRIP_OVERVIEW;
  if (is_in (self->layout.ruler, spot) || (event->state & GDK_SHIFT_MASK)
      || event->button == GDK_BUTTON_SECONDARY)
    return CLEW_GRIP_RANGE;
  return CLEW_GRIP_LANES;
}

static gboolean
on_button_press (GtkWidget *widget, GdkEventButton *event)
{
  ClewTimelineView *self = CLEW_TIMELINE_VIEW (widget);
  Spot spot;

  if (self->framing.timeline == NULL)
    return GDK_EVENT_PROPAGATE;
  gtk_widget_grab_focus (widget);
  spot = spot_at (self, event->x, event->y);
  if (event->type != GDK_BUTTON_PRESS)
    {
      self->drag.grip = CLEW_GRIP_NONE;
      clew_timeline_view_zoom_about (self, 4, spot.across / self->framing.width);
      return GDK_EVENT_STOP;
    }
  self->drag.grip = choose_grip (self, spot, event);
  self->drag.x = spot.x;
  self->drag.y = spot.y;
  self->drag.viewport = self->framing.viewport;
  self->drag.has_moved = FALSE;
  if (self->drag.grip == CLEW_GRIP_OVERVIEW)
    centre_on_overview (self, spot);
  return GDK_EVENT_STOP;
}

static gboolean
on_motion (GtkWidget *widget, GdkEventMotion *event)
{
  ClewTimelineView *self = CLEW_TIMELINE_VIEW (widget);
  Spot spot;

  if (self->drag.grip == CLEW_GRIP_NONE)
    return GDK_EVENT_PROPAGATE;
  spot = spot_at (self, event->x, event->y);
  self->drag.has_moved |= hypot (spot.x - self->drag.x, spot.y - self->drag.y) >= DRAG_THRESHOLD;
  if (self->drag.grip == CLEW_GRIP_OVERVIEW)
    centre_on_overview (self, spot);
  else if (self->drag.has_moved && self->drag.grip == CLEW_GRIP_RANGE)
    {
      self->anchor = clew_framing_position (&self->framing, self->drag.x - self->layout.lanes.x);
      self->reach = spot.position;
      gtk_widget_queue_draw (widget);
    }
  else if (self->drag.has_moved)
    {
      self->framing.viewport = self->drag.viewport;
      clew_timeline_view_pan (self, (self->drag.x - spot.x) / self->framing.width,
                              (self->drag.y - spot.y) / self->framing.height);
    }
  return GDK_EVENT_STOP;
}

static gboolean
on_button_release (GtkWidget *widget, GdkEventButton *event)
{
  ClewTimelineView *self = CLEW_TIMELINE_VIEW (widget);
  ClewGrip grip = self->drag.grip;

  self->drag.grip = CLEW_GRIP_NONE;
  if (grip == CLEW_GRIP_RANGE && self->drag.has_moved && !isnan (self->anchor))
    clew_timeline_view_pick_range (self);
  else if (grip != CLEW_GRIP_NONE && !self->drag.has_moved && event->button == GDK_BUTTON_PRIMARY)
    click (self, spot_at (self, event->x, event->y));
  return GDK_EVENT_STOP;
}

static gboolean
on_scroll (GtkWidget *widget, GdkEventScroll *event)
{
  static const double notches[][2] = {
    [GDK_SCROLL_UP] = { 0, -1 },
    [GDK_SCROLL_DOWN] = { 0, 1 },
    [GDK_SCROLL_LEFT] = { -1, 0 },
    [GDK_SCROLL_RIGHT] = { 1, 0 },
  };
  ClewTimelineView *self = CLEW_TIMELINE_VIEW (widget);
  gboolean is_smooth = event->direction == GDK_SCROLL_SMOOTH;
  double right = is_smooth ? event->delta_x : notches[event->direction][0];
  double down = is_smooth ? event->delta_y : notches[event->direction][1];
  double factor = pow (CLEW_TIMELINE_ZOOM_STEP, -down);
  Spot spot;

  if (self->framing.timeline == NULL)
    return GDK_EVENT_PROPAGATE;
  spot = spot_at (self, event->x, event->y);
  if ((event->state & GDK_SHIFT_MASK) || fabs (right) > fabs (down))
    clew_timeline_view_pan (self, (right + down) * WHEEL_PAN_SHARE, 0);
  else if (!is_in (self->layout.gutter, spot))
    clew_timeline_view_zoom_about (self, factor, CLAMP (spot.across / self->framing.width, 0, 1));
  else if (event->state & GDK_CONTROL_MASK)
    clew_timeline_view_zoom_lanes_about (self, factor,
                                         (spot.y - self->layout.lanes.y) / self->framing.height);
  else
    clew_timeline_view_pan (self, 0, down * WHEEL_PAN_SHARE);
  return GDK_EVENT_STOP;
}

static char *
describe_rank (const ClewTrace *trace, guint32 rank)
{
  return clew_trace_rank (trace, rank)->host != NULL
             ? g_strdup_printf (_ ("Rank %u, on %s"), rank, clew_trace_rank (trace, rank)->host)
             : g_strdup_printf (_ ("Rank %u"), rank);
}

static char *
describe (ClewTimelineView *self, Spot spot)
{
  const ClewTimeline *timeline = self->framing.timeline;
  const ClewPhaseSteps *phase = find_phase (self, spot);

  if (phase != NULL)
    return clew_timeline_name_phase (timeline, phase);
  if (is_in (self->layout.ruler, spot))
    return g_strdup (_ ("Drag to select a stretch; click to see where each rank is"));
  if (is_in (self->layout.overview, spot))
    return g_strdup (_ ("All ranks over the whole run; click or drag to go there"));
  if (spot.row != CLEW_NONE && is_in (self->layout.gutter, spot))
    return describe_rank (timeline->trace, self->framing.rows->ranks[spot.row]);
  if (spot.row != CLEW_NONE && is_in (self->layout.lanes, spot))
    return clew_timeline_frame_describe_spot (clew_timeline_view_get_frame (self), spot.row,
                                              spot.across);
  return NULL;
}

static gboolean
on_query_tooltip (GtkWidget *widget, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
  ClewTimelineView *self = CLEW_TIMELINE_VIEW (widget);
  g_autofree char *text = NULL;
  g_autofree char *printable = NULL;

  if (self->framing.timeline == NULL || self->drag.grip != CLEW_GRIP_NONE)
    return FALSE;
  if (!by_keyboard)
    text = describe (self, spot_at (self, x, y));
  else if (self->focus_item != CLEW_NONE)
    text = clew_timeline_describe_item (self->framing.timeline, self->focus_rank, self->focus_item);
  if (text == NULL)
    return FALSE;
  printable = clew_printable (text);
  gtk_tooltip_set_text (tooltip, printable);
  if (!by_keyboard)
    gtk_tooltip_set_tip_area (tooltip, &(GdkRectangle){ x - 8, y - 8, 16, 16 });
  return TRUE;
}

void
clew_timeline_view_class_add_pointer (GtkWidgetClass *widget_class)
{
  widget_class->button_press_event = on_button_press;
  widget_class->button_release_event = on_button_release;
  widget_class->motion_notify_event = on_motion;
  widget_class->scroll_event = on_scroll;
  widget_class->query_tooltip = on_query_tooltip;
}
