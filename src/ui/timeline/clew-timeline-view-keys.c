#include "clew-timeline-view-private.h"

#include <math.h>

#define PAN_SHARE 0.2
#define PAGE_SHARE 0.9

static gboolean
has_focus_item (ClewTimelineView *self)
{
  if (self->focus_item != CLEW_NONE)
    return TRUE;
  clew_timeline_view_step (self, 1);
  return FALSE;
}

static ClewItemSpan
focused_block (ClewTimelineView *self)
{
  return clew_timeline_block (self->framing.timeline, self->focus_rank, self->focus_item);
}

static void
move_along (ClewTimelineView *self, int way)
{
  gint64 last = (gint64) clew_timeline_n_items (self->framing.timeline, self->focus_rank) - 1;

  if (has_focus_item (self))
    clew_timeline_view_pick (self, self->focus_rank,
                             CLAMP ((gint64) self->focus_item + way, 0, last));
}

static void
move_across (ClewTimelineView *self, int way)
{
  const ClewRows *rows = self->framing.rows;
  const ClewViewport *viewport = &self->framing.viewport;
  ClewItemSpan block;
  double middle;

  if (!has_focus_item (self))
    return;
  block = focused_block (self);
  middle = (fmax (block.begin, viewport->begin) + fmin (block.end, viewport->end)) / 2;
  for (guint32 row = rows->rows[self->focus_rank] + way; row < rows->n_rows; row += way)
    {
      guint32 item = clew_timeline_find_nearest (self->framing.timeline, rows->ranks[row], middle);

      if (item != CLEW_NONE)
        {
          clew_timeline_view_pick (self, rows->ranks[row], item);
          return;
        }
    }
}

static void
follow_message (ClewTimelineView *self, int unused)
{
  const ClewTimeline *timeline = self->framing.timeline;
  const ClewTrace *trace = timeline->trace;
  g_autoptr (GArray) events = NULL;

  if (!has_focus_item (self))
    return;
  events = clew_timeline_list_events (timeline, self->focus_rank, self->focus_item);
  for (guint i = 0; i < events->len; i++)
    {
      guint32 event = CLEW_INDEX (events, i);
      guint32 n_receives;
      const guint32 *ends = clew_trace_receives (trace, event, &n_receives);

      if ((n_receives > 0 || clew_trace_shape (trace, event)->kind == CLEW_KIND_RECEIVE)
          && ends[0] != CLEW_NONE)
        {
          ClewPlace other = { clew_trace_rank_of (trace, ends[0]),
                              clew_trace_event (trace, ends[0])->call, ends[0] };

          clew_timeline_view_pick (self, other.rank, clew_timeline_item (timeline, other));
          return;
        }
    }
  gtk_widget_error_bell (GTK_WIDGET (self));
}

static void
begin_range (ClewTimelineView *self, int unused)
{
  if (!has_focus_item (self))
    return;
  self->anchor = focused_block (self).begin;
  self->reach = focused_block (self).end;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
end_range (ClewTimelineView *self, int unused)
{
  if (isnan (self->anchor))
    begin_range (self, 0);
  if (!isnan (self->anchor))
    clew_timeline_view_pick_range (self);
}

static void
pick_lane (ClewTimelineView *self, int unused)
{
  clew_timeline_view_pick_lane (self, self->framing.rows->rows[self->focus_rank]);
}

static void
pick_phase (ClewTimelineView *self, int unused)
{
  double position = self->focus_item != CLEW_NONE ? focused_block (self).begin
                                                  : fmax (self->framing.viewport.begin, 0);

  if (!clew_timeline_view_pick_phase (self, clew_timeline_view_find_phase (self, position)))
    gtk_widget_error_bell (GTK_WIDGET (self));
}

static void
pick_nothing (ClewTimelineView *self, int unused)
{
  clew_timeline_view_pause (self);
  self->anchor = self->playhead.position = NAN;
  gtk_widget_queue_draw (GTK_WIDGET (self));
  clew_document_set_period (self->document, CLEW_WHOLE_RUN);
  clew_document_select_node (self->document, CLEW_NONE);
}

static void
pan_across (ClewTimelineView *self, int way)
{
  clew_timeline_view_pan (self, way * PAN_SHARE, 0);
}

static void
pan_down (ClewTimelineView *self, int way)
{
  clew_timeline_view_pan (self, 0, way * PAN_SHARE);
}

static void
turn_page (ClewTimelineView *self, int way)
{
  clew_timeline_view_pan (self, 0, way * PAGE_SHARE);
}

/* Keep docs/timeline.md in step. */
static const struct
{
  guint key;
  void (*act) (ClewTimelineView *self, int argument);
  int argument;
  gboolean needs_shift;
} bindings[] = {
  { GDK_KEY_Left, pan_across, -1, TRUE },
  { GDK_KEY_Right, pan_across, 1, TRUE },
  { GDK_KEY_Up, pan_down, -1, TRUE },
  { GDK_KEY_Down, pan_down, 1, TRUE },
  { GDK_KEY_Left, move_along, -1 },
  { GDK_KEY_Right, move_along, 1 },
  { GDK_KEY_Home, move_along, -G_MAXINT },
  { GDK_KEY_End, move_along, G_MAXINT },
  { GDK_KEY_Up, move_across, -1 },
  { GDK_KEY_Down, move_across, 1 },
  { GDK_KEY_Page_Up, turn_page, -1 },
  { GDK_KEY_Page_Down, turn_page, 1 },
  { GDK_KEY_Return, follow_message },
  { GDK_KEY_KP_Enter, follow_message },
  { GDK_KEY_bracketleft, begin_range },
  { GDK_KEY_bracketright, end_range },
  { GDK_KEY_r, pick_lane },
  { GDK_KEY_p, pick_phase },
  { GDK_KEY_Escape, pick_nothing },
  { GDK_KEY_comma, clew_timeline_view_step, -1 },
  { GDK_KEY_period, clew_timeline_view_step, 1 },
  { GDK_KEY_space, clew_timeline_view_toggle_playing },
  { GDK_KEY_plus, clew_timeline_view_zoom, 1 },
  { GDK_KEY_equal, clew_timeline_view_zoom, 1 },
  { GDK_KEY_KP_Add, clew_timeline_view_zoom, 1 },
  { GDK_KEY_minus, clew_timeline_view_zoom, -1 },
  { GDK_KEY_KP_Subtract, clew_timeline_view_zoom, -1 },
  { GDK_KEY_0, clew_timeline_view_zoom, 0 },
  { GDK_KEY_f, clew_timeline_view_fit },
  { GDK_KEY_greater, clew_timeline_view_zoom_lanes, 1 },
  { GDK_KEY_less, clew_timeline_view_zoom_lanes, -1 },
};

static gboolean
on_key_press (GtkWidget *widget, GdkEventKey *event)
{
  ClewTimelineView *self = CLEW_TIMELINE_VIEW (widget);

  for (gsize i = 0; i < G_N_ELEMENTS (bindings) && self->framing.timeline != NULL
                    && (event->state & (GDK_CONTROL_MASK | GDK_MOD1_MASK)) == 0;
       i++)
    if (bindings[i].key == event->keyval
        && (!bindings[i].needs_shift || (event->state & GDK_SHIFT_MASK)))
      {
        bindings[i].act (self, bindings[i].argument);
        return GDK_EVENT_STOP;
      }
  return gtk_bindings_activate_event (G_OBJECT (widget), event);
}

void
clew_timeline_view_class_add_keys (GtkWidgetClass *widget_class)
{
  widget_class->key_press_event = on_key_press;
}
