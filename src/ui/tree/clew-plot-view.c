#include "clew-plot-view.h"

#include "clew-plot.h"
#include "clew-tree-text.h"
#include "clew-widget-pen.h"
#include "clew-widgets.h"

#define MARGIN 16
#define MIN_WIDTH 200
#define MIN_HEIGHT 130
/* Page Up and Page Down cross the points in so many steps. */
#define PAGES 10

struct _ClewPlotView
{
  GtkDrawingArea parent_instance;

  ClewScene *scene; /* nullable */
  ClewPen *pen;
  double scale;
  guint32 selected; /* a node */
  guint32 hovered;  /* a point */
};

static guint selection_changed_signal;

G_DEFINE_FINAL_TYPE (ClewPlotView, clew_plot_view, GTK_TYPE_DRAWING_AREA)

static const ClewSeries *
get_series (ClewPlotView *self)
{
  return self->scene != NULL ? self->scene->plot : NULL;
}

static ClewPlot
lay_out (ClewPlotView *self)
{
  GtkWidget *widget = GTK_WIDGET (self);
  ClewRect bounds = { MARGIN, 4, gtk_widget_get_allocated_width (widget) / self->scale - MARGIN,
                      gtk_widget_get_allocated_height (widget) / self->scale - 8 };

  return clew_plot_lay_out (self->scene, self->pen, bounds);
}

static guint32
hit (ClewPlotView *self, double x, double y)
{
  ClewPlot plot;

  if (get_series (self) == NULL)
    return CLEW_NONE;
  plot = lay_out (self);
  return clew_plot_hit (&plot, x / self->scale, y / self->scale);
}

static guint32
get_selected_point (ClewPlotView *self)
{
  return get_series (self) != NULL ? clew_series_find (get_series (self), self->selected)
                                   : CLEW_NONE;
}

static char *
describe (ClewPlotView *self, guint32 point)
{
  guint32 node = CLEW_INDEX (get_series (self)->nodes, point);

  return g_strchomp (clew_describe_node (self->scene, clew_scene_to_shown (self->scene, node)));
}

void
clew_plot_view_select (ClewPlotView *self, guint32 node)
{
  g_autofree char *description = NULL;

  self->selected = node;
  if (get_selected_point (self) != CLEW_NONE)
    description = describe (self, get_selected_point (self));
  atk_object_set_description (gtk_widget_get_accessible (GTK_WIDGET (self)),
                              description != NULL ? description : "");
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

guint32
clew_plot_view_get_selected (ClewPlotView *self)
{
  return self->selected;
}

void
clew_plot_view_set_scene (ClewPlotView *self, ClewScene *scene)
{
  g_autoptr (ClewScene) old = self->scene;
  gboolean same_match = old != NULL && scene != NULL && old->match == scene->match;

  self->scene = scene != NULL ? clew_scene_ref (scene) : NULL;
  self->hovered = CLEW_NONE;
  clew_plot_view_select (self, same_match ? self->selected : CLEW_NONE);
}

static void
pick (ClewPlotView *self, guint32 point)
{
  clew_plot_view_select (self, CLEW_INDEX (get_series (self)->nodes, point));
  g_signal_emit (self, selection_changed_signal, 0);
}

static gboolean
clew_plot_view_draw (GtkWidget *widget, cairo_t *cr)
{
  ClewPlotView *self = CLEW_PLOT_VIEW (widget);
  ClewPlot plot;

  clew_set_colour (cr, self->pen->palette.background);
  cairo_paint (cr);
  if (gtk_widget_has_visible_focus (widget))
    gtk_render_focus (gtk_widget_get_style_context (widget), cr, 0, 0,
                      gtk_widget_get_allocated_width (widget),
                      gtk_widget_get_allocated_height (widget));
  if (get_series (self) == NULL)
    return GDK_EVENT_PROPAGATE;
  plot = lay_out (self);
  cairo_scale (cr, self->scale, self->scale);
  clew_plot_paint (&plot, self->pen, cr, get_selected_point (self), self->hovered);
  return GDK_EVENT_PROPAGATE;
}

static gboolean
clew_plot_view_button_press (GtkWidget *widget, GdkEventButton *event)
{
  ClewPlotView *self = CLEW_PLOT_VIEW (widget);
  guint32 point = hit (self, event->x, event->y);

  gtk_widget_grab_focus (widget);
  if (point == CLEW_NONE || event->type != GDK_BUTTON_PRESS || event->button != GDK_BUTTON_PRIMARY)
    return GDK_EVENT_PROPAGATE;
  pick (self, point);
  return GDK_EVENT_STOP;
}

static gboolean
set_hovered (ClewPlotView *self, guint32 point)
{
  if (point != self->hovered)
    gtk_widget_queue_draw (GTK_WIDGET (self));
  self->hovered = point;
  return GDK_EVENT_PROPAGATE;
}

static gboolean
clew_plot_view_motion (GtkWidget *widget, GdkEventMotion *event)
{
  return set_hovered (CLEW_PLOT_VIEW (widget), hit (CLEW_PLOT_VIEW (widget), event->x, event->y));
}

static gboolean
clew_plot_view_leave (GtkWidget *widget, GdkEventCrossing *event)
{
  return set_hovered (CLEW_PLOT_VIEW (widget), CLEW_NONE);
}

/* Moves @point, which is -1 at first. Returns: whether @key is one that does. */
static gboolean
follow_key (const ClewSeries *series, guint key, gint64 *point)
{
  gint64 n_points = series->nodes->len;

  if (key == GDK_KEY_Left || key == GDK_KEY_Right)
    *point += key == GDK_KEY_Right ? 1 : -1;
  else if (key == GDK_KEY_Page_Up || key == GDK_KEY_Page_Down)
    *point += MAX (n_points / PAGES, 1) * (key == GDK_KEY_Page_Down ? 1 : -1);
  else if (key == GDK_KEY_Home || key == GDK_KEY_End)
    *point = key == GDK_KEY_End ? n_points - 1 : 0;
  else if ((key == GDK_KEY_Up || key == GDK_KEY_Down) && !clew_span_is_empty (series->whole))
    *point = clew_series_find_extreme (series, 0, n_points, key == GDK_KEY_Up);
  else
    return FALSE;
  *point = CLAMP (*point, 0, n_points - 1);
  return TRUE;
}

static gboolean
clew_plot_view_key_press (GtkWidget *widget, GdkEventKey *event)
{
  ClewPlotView *self = CLEW_PLOT_VIEW (widget);
  const ClewSeries *series = get_series (self);
  gint64 point = get_selected_point (self) != CLEW_NONE ? (gint64) get_selected_point (self) : -1;

  if (series == NULL || series->nodes->len == 0
      || (event->state & gtk_accelerator_get_default_mod_mask ()) != 0
      || !follow_key (series, event->keyval, &point))
    return GTK_WIDGET_CLASS (clew_plot_view_parent_class)->key_press_event (widget, event);
  pick (self, point);
  return GDK_EVENT_STOP;
}

static gboolean
clew_plot_view_query_tooltip (GtkWidget *widget, int x, int y, gboolean by_keyboard,
                              GtkTooltip *tooltip)
{
  ClewPlotView *self = CLEW_PLOT_VIEW (widget);
  guint32 point = by_keyboard ? get_selected_point (self) : hit (self, x, y);
  g_autofree char *text = point != CLEW_NONE ? describe (self, point) : NULL;

  gtk_tooltip_set_text (tooltip, text);
  return text != NULL;
}

static void
clew_plot_view_style_updated (GtkWidget *widget)
{
  ClewPlotView *self = CLEW_PLOT_VIEW (widget);

  GTK_WIDGET_CLASS (clew_plot_view_parent_class)->style_updated (widget);
  clew_pen_free (self->pen);
  self->pen = clew_widget_create_pen (widget);
  self->scale = clew_widget_get_text_scale (widget);
  gtk_widget_queue_draw (widget);
}

static void
clew_plot_view_finalize (GObject *object)
{
  ClewPlotView *self = CLEW_PLOT_VIEW (object);

  g_clear_pointer (&self->scene, clew_scene_unref);
  clew_pen_free (self->pen);
  G_OBJECT_CLASS (clew_plot_view_parent_class)->finalize (object);
}

static void
clew_plot_view_class_init (ClewPlotViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = clew_plot_view_finalize;
  widget_class->draw = clew_plot_view_draw;
  widget_class->button_press_event = clew_plot_view_button_press;
  widget_class->motion_notify_event = clew_plot_view_motion;
  widget_class->leave_notify_event = clew_plot_view_leave;
  widget_class->key_press_event = clew_plot_view_key_press;
  widget_class->query_tooltip = clew_plot_view_query_tooltip;
  widget_class->style_updated = clew_plot_view_style_updated;
  gtk_widget_class_set_accessible_role (widget_class, ATK_ROLE_CHART);
  selection_changed_signal = g_signal_new ("selection-changed", CLEW_TYPE_PLOT_VIEW,
                                           G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
clew_plot_view_init (ClewPlotView *self)
{
  GtkWidget *widget = GTK_WIDGET (self);

  clew_set_accessible_name (widget, _ ("Plot"));
  self->pen = clew_pen_new (clew_palette_default (FALSE), NULL);
  self->scale = 1;
  self->selected = self->hovered = CLEW_NONE;
  gtk_widget_set_size_request (widget, MIN_WIDTH, MIN_HEIGHT);
  gtk_widget_set_can_focus (widget, TRUE);
  gtk_widget_set_has_tooltip (widget, TRUE);
  gtk_widget_add_events (widget,
                         GDK_BUTTON_PRESS_MASK | GDK_POINTER_MOTION_MASK | GDK_LEAVE_NOTIFY_MASK);
}

GtkWidget *
clew_plot_view_new (void)
{
  return g_object_new (CLEW_TYPE_PLOT_VIEW, NULL);
}
