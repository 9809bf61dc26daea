#include "clew-live-view.h"

#include "clew-live.h"
#include "clew-widget-pen.h"

#define MARGIN 6.0
#define MIN_WIDTH 300
#define MIN_HEIGHT 140

struct _ClewLiveView
{
  GtkDrawingArea parent_instance;
  gboolean has_lanes;
  const ClewHistory *history; /* nullable */
  guint32 selected;
};

static guint picked_signal;

G_DEFINE_FINAL_TYPE (ClewLiveView, clew_live_view, GTK_TYPE_DRAWING_AREA)

void
clew_live_view_set_up (ClewLiveView *self, gboolean has_lanes)
{
  self->has_lanes = has_lanes;
}

void
clew_live_view_show (ClewLiveView *self, const ClewHistory *history, guint32 selected)
{
  g_autofree char *description = history != NULL ? clew_live_describe (history) : g_strdup ("");

  self->history = history;
  self->selected = selected;
  atk_object_set_description (gtk_widget_get_accessible (GTK_WIDGET (self)), description);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static ClewRect
get_room (GtkWidget *widget)
{
  double scale = clew_widget_get_text_scale (widget);

  return clew_rect_grow ((ClewRect){ 0, 0, gtk_widget_get_allocated_width (widget) / scale,
                                     gtk_widget_get_allocated_height (widget) / scale },
                         -MARGIN);
}

static gboolean
clew_live_view_draw (GtkWidget *widget, cairo_t *cr)
{
  ClewLiveView *self = CLEW_LIVE_VIEW (widget);
  g_autoptr (ClewPen) pen = clew_widget_create_pen (widget);
  double scale = clew_widget_get_text_scale (widget);

  clew_set_colour (cr, pen->palette.background);
  cairo_paint (cr);
  if (gtk_widget_has_visible_focus (widget))
    gtk_render_focus (gtk_widget_get_style_context (widget), cr, 0, 0,
                      gtk_widget_get_allocated_width (widget),
                      gtk_widget_get_allocated_height (widget));
  cairo_scale (cr, scale, scale);
  if (self->history != NULL)
    (self->has_lanes ? clew_live_paint_lanes : clew_live_paint_plots) (
        self->history, pen, cr, get_room (widget), self->selected);
  return GDK_EVENT_PROPAGATE;
}

static gboolean
clew_live_view_button_press (GtkWidget *widget, GdkEventButton *event)
{
  ClewLiveView *self = CLEW_LIVE_VIEW (widget);

  gtk_widget_grab_focus (widget);
  if (self->history == NULL || !self->has_lanes || event->button != GDK_BUTTON_PRIMARY)
    return GDK_EVENT_PROPAGATE;
  g_signal_emit (self, picked_signal, 0,
                 clew_live_find_rank (self->history, get_room (widget),
                                      event->y / clew_widget_get_text_scale (widget)));
  return GDK_EVENT_STOP;
}

static gboolean
clew_live_view_key_press (GtkWidget *widget, GdkEventKey *event)
{
  ClewLiveView *self = CLEW_LIVE_VIEW (widget);
  gint64 rank = self->selected != CLEW_NONE ? (gint64) self->selected : -1;

  if (self->history == NULL || (event->keyval != GDK_KEY_Up && event->keyval != GDK_KEY_Down)
      || (event->state & gtk_accelerator_get_default_mod_mask ()) != 0)
    return GTK_WIDGET_CLASS (clew_live_view_parent_class)->key_press_event (widget, event);
  rank += event->keyval == GDK_KEY_Down ? 1 : -1;
  g_signal_emit (self, picked_signal, 0,
                 rank < 0 ? CLEW_NONE : (guint) MIN (rank, self->history->n_ranks - 1));
  return GDK_EVENT_STOP;
}

static void
clew_live_view_class_init (ClewLiveViewClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  widget_class->draw = clew_live_view_draw;
  widget_class->button_press_event = clew_live_view_button_press;
  widget_class->key_press_event = clew_live_view_key_press;
  gtk_widget_class_set_accessible_role (widget_class, ATK_ROLE_CHART);
  picked_signal = g_signal_new ("picked", CLEW_TYPE_LIVE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void
clew_live_view_init (ClewLiveView *self)
{
  gtk_widget_set_size_request (GTK_WIDGET (self), MIN_WIDTH, MIN_HEIGHT);
  gtk_widget_set_can_focus (GTK_WIDGET (self), TRUE);
  gtk_widget_add_events (GTK_WIDGET (self), GDK_BUTTON_PRESS_MASK);
}
