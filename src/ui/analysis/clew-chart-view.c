#include "clew-chart-view.h"

#include "clew-widget-pen.h"

#define MIN_WIDTH 260
#define MIN_HEIGHT 150
/* Page Up and Page Down cross the targets in so many steps. */
#define PAGES 10

struct _ClewChartView
{
  GtkDrawingArea parent_instance;

  ClewChartKind kind;
  ClewChartSubject subject;
  ClewPen *pen;
  double scale;
  ClewChart *chart; /* NULL with no traffic */
  ClewChartTarget selected;
  guint32 cursor; /* these are targets, or CLEW_NONE */
  guint32 anchor; /* where a range of time that ends at the cursor began */
  guint32 hovered;
};

static guint picked_signal;

G_DEFINE_FINAL_TYPE (ClewChartView, clew_chart_view, GTK_TYPE_DRAWING_AREA)

static gboolean
has_targets (ClewChartView *self)
{
  return self->chart != NULL && self->chart->n_items > 0;
}

static void
announce (ClewChartView *self)
{
  g_autofree char *target = NULL;
  g_autofree char *text = NULL;

  if (self->chart != NULL)
    {
      target = self->cursor != CLEW_NONE ? clew_chart_describe (self->chart, self->cursor)
                                         : g_strdup (self->chart->placeholder);
      text = g_strjoin ("\n", self->chart->heading, target, NULL);
    }
  atk_object_set_description (gtk_widget_get_accessible (GTK_WIDGET (self)),
                              text != NULL ? text : "");
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
follow_selection (ClewChartView *self)
{
  self->anchor = self->cursor =
      self->chart != NULL ? clew_chart_find (self->chart, &self->selected) : CLEW_NONE;
  announce (self);
}

static void
lay_out (ClewChartView *self)
{
  GtkWidget *widget = GTK_WIDGET (self);

  g_clear_pointer (&self->chart, clew_chart_free);
  if (self->subject.traffic != NULL)
    self->chart =
        clew_chart_new (self->kind, &self->subject, self->pen,
                        MAX (gtk_widget_get_allocated_width (widget), MIN_WIDTH) / self->scale,
                        MAX (gtk_widget_get_allocated_height (widget), MIN_HEIGHT) / self->scale);
  self->hovered = CLEW_NONE;
  follow_selection (self);
  gtk_widget_trigger_tooltip_query (widget);
}

void
clew_chart_view_show (ClewChartView *self, ClewChartKind kind, const ClewChartSubject *subject)
{
  ClewSquare square = subject->traffic != NULL ? self->subject.square : (ClewSquare){ 0 };
  gboolean keeps_targets =
      has_targets (self) && kind == self->kind && kind == CLEW_CHART_UTILIZATION;
  guint32 cursor = self->cursor;
  guint32 anchor = self->anchor;

  self->kind = kind;
  self->subject = *subject;
  self->subject.square = square;
  lay_out (self);
  /* Dragging over a range of time brings new traffic at each step. */
  if (keeps_targets && has_targets (self))
    {
      self->cursor = cursor;
      self->anchor = anchor;
      announce (self);
    }
}

void
clew_chart_view_select (ClewChartView *self, const ClewChartTarget *mark)
{
  gboolean is_own = self->kind == CLEW_CHART_UTILIZATION
                    && mark->period.begin == self->selected.period.begin
                    && mark->period.end == self->selected.period.end;

  self->selected = *mark;
  if (!is_own)
    follow_selection (self);
}

static void
pick (ClewChartView *self, guint32 target, gboolean extends)
{
  if (!extends || self->kind != CLEW_CHART_UTILIZATION || self->anchor == CLEW_NONE)
    self->anchor = target;
  self->cursor = target;
  self->selected = clew_chart_get_target (self->chart, MIN (self->anchor, target));
  self->selected.period.end =
      clew_chart_get_target (self->chart, MAX (self->anchor, target)).period.end;
  announce (self);
  g_signal_emit (self, picked_signal, 0, &self->selected);
}

static gboolean
withdraw (ClewChartView *self)
{
  clew_chart_view_select (self, &(ClewChartTarget){ 0 });
  g_signal_emit (self, picked_signal, 0, &self->selected);
  return GDK_EVENT_STOP;
}

static gboolean
zoom_at (ClewChartView *self, guint32 target, gboolean in)
{
  if (self->kind != CLEW_CHART_MATRIX || !has_targets (self))
    return GDK_EVENT_PROPAGATE;
  self->subject.square = clew_chart_zoom (self->chart, target != CLEW_NONE ? target : 0, in);
  lay_out (self);
  return GDK_EVENT_STOP;
}

static guint32
hit (ClewChartView *self, double x, double y)
{
  return self->chart != NULL ? clew_chart_hit (self->chart, x / self->scale, y / self->scale)
                             : CLEW_NONE;
}

static gboolean
clew_chart_view_draw (GtkWidget *widget, cairo_t *cr)
{
  ClewChartView *self = CLEW_CHART_VIEW (widget);

  cairo_save (cr);
  cairo_scale (cr, self->scale, self->scale);
  if (self->chart != NULL)
    clew_chart_paint (self->chart, cr, &self->selected, self->hovered);
  cairo_restore (cr);
  if (gtk_widget_has_visible_focus (widget))
    gtk_render_focus (gtk_widget_get_style_context (widget), cr, 0, 0,
                      gtk_widget_get_allocated_width (widget),
                      gtk_widget_get_allocated_height (widget));
  return GDK_EVENT_PROPAGATE;
}

static gboolean
clew_chart_view_button_press (GtkWidget *widget, GdkEventButton *event)
{
  ClewChartView *self = CLEW_CHART_VIEW (widget);
  guint32 target = hit (self, event->x, event->y);

  gtk_widget_grab_focus (widget);
  if (event->button != GDK_BUTTON_PRIMARY)
    return GDK_EVENT_PROPAGATE;
  if (event->type != GDK_BUTTON_PRESS)
    return event->type == GDK_2BUTTON_PRESS && zoom_at (self, target, target != CLEW_NONE);
  if (target == CLEW_NONE)
    return withdraw (self);
  pick (self, target, (event->state & GDK_SHIFT_MASK) != 0);
  return GDK_EVENT_STOP;
}

static gboolean
set_hovered (ClewChartView *self, guint32 target)
{
  if (target != self->hovered)
    gtk_widget_queue_draw (GTK_WIDGET (self));
  self->hovered = target;
  return GDK_EVENT_PROPAGATE;
}

static gboolean
clew_chart_view_motion (GtkWidget *widget, GdkEventMotion *event)
{
  ClewChartView *self = CLEW_CHART_VIEW (widget);
  guint32 target = hit (self, event->x, event->y);

  if (event->state & GDK_BUTTON1_MASK && self->kind == CLEW_CHART_UTILIZATION && target != CLEW_NONE
      && target != self->cursor)
    pick (self, target, TRUE);
  return set_hovered (self, target);
}

static gboolean
clew_chart_view_leave (GtkWidget *widget, GdkEventCrossing *event)
{
  return set_hovered (CLEW_CHART_VIEW (widget), CLEW_NONE);
}

static gboolean
clew_chart_view_scroll (GtkWidget *widget, GdkEventScroll *event)
{
  ClewChartView *self = CLEW_CHART_VIEW (widget);

  return (event->direction == GDK_SCROLL_UP || event->direction == GDK_SCROLL_DOWN)
         && zoom_at (self, hit (self, event->x, event->y), event->direction == GDK_SCROLL_UP);
}

/* Returns: the target to which @key moves the cursor, or CLEW_NONE for other keys. */
static guint32
follow_key (const ClewChart *chart, guint32 cursor, guint key)
{
  gint64 row = chart->n_columns;
  gint64 page = MAX (chart->n_items / row / PAGES, 1) * row;
  const struct
  {
    guint key;
    gint64 target;
  } moves[] = {
    { GDK_KEY_Left, (gint64) cursor - 1 },
    { GDK_KEY_Right, (gint64) cursor + 1 },
    { GDK_KEY_Up, cursor - row },
    { GDK_KEY_Down, cursor + row },
    { GDK_KEY_Page_Up, cursor - page },
    { GDK_KEY_Page_Down, cursor + page },
    { GDK_KEY_Home, 0 },
    { GDK_KEY_End, chart->n_items - 1 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (moves); i++)
    if (moves[i].key == key)
      {
        if (moves[i].target >= 0 && moves[i].target < chart->n_items)
          return (guint32) moves[i].target;
        return cursor != CLEW_NONE ? cursor : 0;
      }
  return CLEW_NONE;
}

static gboolean
clew_chart_view_key_press (GtkWidget *widget, GdkEventKey *event)
{
  ClewChartView *self = CLEW_CHART_VIEW (widget);
  guint modifiers = event->state & gtk_accelerator_get_default_mod_mask ();
  guint key = event->keyval;
  guint32 target;

  if (!has_targets (self) || (modifiers & ~GDK_SHIFT_MASK) != 0)
    return GTK_WIDGET_CLASS (clew_chart_view_parent_class)->key_press_event (widget, event);
  if (key == GDK_KEY_plus || key == GDK_KEY_Return || key == GDK_KEY_minus)
    return zoom_at (self, self->cursor, key != GDK_KEY_minus);
  if (key == GDK_KEY_BackSpace)
    return withdraw (self);
  if ((target = follow_key (self->chart, self->cursor, key)) == CLEW_NONE)
    return GTK_WIDGET_CLASS (clew_chart_view_parent_class)->key_press_event (widget, event);
  pick (self, target, modifiers != 0);
  return GDK_EVENT_STOP;
}

static gboolean
clew_chart_view_query_tooltip (GtkWidget *widget, int x, int y, gboolean by_keyboard,
                               GtkTooltip *tooltip)
{
  ClewChartView *self = CLEW_CHART_VIEW (widget);
  guint32 target = by_keyboard ? self->cursor : hit (self, x, y);
  g_autofree char *text = target != CLEW_NONE ? clew_chart_describe (self->chart, target) : NULL;

  gtk_tooltip_set_text (tooltip, text);
  return text != NULL;
}

static void
clew_chart_view_size_allocate (GtkWidget *widget, GtkAllocation *allocation)
{
  gboolean is_resized = allocation->width != gtk_widget_get_allocated_width (widget)
                        || allocation->height != gtk_widget_get_allocated_height (widget);

  GTK_WIDGET_CLASS (clew_chart_view_parent_class)->size_allocate (widget, allocation);
  if (is_resized)
    lay_out (CLEW_CHART_VIEW (widget));
}

static void
clew_chart_view_style_updated (GtkWidget *widget)
{
  ClewChartView *self = CLEW_CHART_VIEW (widget);
  ClewPen *old = self->pen;

  GTK_WIDGET_CLASS (clew_chart_view_parent_class)->style_updated (widget);
  self->pen = clew_widget_create_pen (widget);
  self->scale = clew_widget_get_text_scale (widget);
  clew_chart_view_show (self, self->kind, &self->subject);
  clew_pen_free (old);
}

static void
clew_chart_view_finalize (GObject *object)
{
  ClewChartView *self = CLEW_CHART_VIEW (object);

  g_clear_pointer (&self->chart, clew_chart_free);
  clew_pen_free (self->pen);
  G_OBJECT_CLASS (clew_chart_view_parent_class)->finalize (object);
}

static void
clew_chart_view_class_init (ClewChartViewClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->finalize = clew_chart_view_finalize;
  widget_class->draw = clew_chart_view_draw;
  widget_class->button_press_event = clew_chart_view_button_press;
  widget_class->motion_notify_event = clew_chart_view_motion;
  widget_class->leave_notify_event = clew_chart_view_leave;
  widget_class->scroll_event = clew_chart_view_scroll;
  widget_class->key_press_event = clew_chart_view_key_press;
  widget_class->query_tooltip = clew_chart_view_query_tooltip;
  widget_class->size_allocate = clew_chart_view_size_allocate;
  widget_class->style_updated = clew_chart_view_style_updated;
  gtk_widget_class_set_accessible_role (widget_class, ATK_ROLE_CHART);
  picked_signal = g_signal_new ("picked", CLEW_TYPE_CHART_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
}

static void
clew_chart_view_init (ClewChartView *self)
{
  GtkWidget *widget = GTK_WIDGET (self);

  self->pen = clew_pen_new (clew_palette_default (FALSE), NULL);
  self->scale = 1;
  self->cursor = self->anchor = self->hovered = CLEW_NONE;
  gtk_widget_set_size_request (widget, MIN_WIDTH, MIN_HEIGHT);
  gtk_widget_set_can_focus (widget, TRUE);
  gtk_widget_set_has_tooltip (widget, TRUE);
  gtk_widget_add_events (widget, GDK_BUTTON_PRESS_MASK | GDK_POINTER_MOTION_MASK
                                     | GDK_LEAVE_NOTIFY_MASK | GDK_SCROLL_MASK);
}
