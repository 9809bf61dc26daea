#include "clew-figure-view.h"

#include "clew-widget-pen.h"

#include <math.h>

struct _ClewFigureView
{
  GtkDrawingArea parent_instance;
  ClewFigureFunc figure; /* nullable */
  gconstpointer subject;
};

G_DEFINE_FINAL_TYPE (ClewFigureView, clew_figure_view, GTK_TYPE_DRAWING_AREA)

static void
measure (ClewFigureView *self)
{
  GtkWidget *widget = GTK_WIDGET (self);
  g_autoptr (ClewPen) pen = clew_widget_create_pen (widget);
  double scale = clew_widget_get_text_scale (widget);
  ClewRect room = self->figure (self->subject, pen, NULL, 0);

  gtk_widget_set_size_request (widget, (int) ceil (room.width * scale),
                               (int) ceil (room.height * scale));
  gtk_widget_queue_draw (widget);
}

void
clew_figure_view_show (ClewFigureView *self, ClewFigureFunc figure, gconstpointer subject,
                       char *description)
{
  self->figure = figure;
  self->subject = subject;
  atk_object_set_description (gtk_widget_get_accessible (GTK_WIDGET (self)), description);
  g_free (description);
  measure (self);
  gtk_widget_show (GTK_WIDGET (self));
}

void
clew_figure_view_clear (ClewFigureView *self)
{
  self->figure = NULL;
  gtk_widget_hide (GTK_WIDGET (self));
}

static gboolean
clew_figure_view_draw (GtkWidget *widget, cairo_t *cr)
{
  ClewFigureView *self = CLEW_FIGURE_VIEW (widget);
  g_autoptr (ClewPen) pen = clew_widget_create_pen (widget);
  double scale = clew_widget_get_text_scale (widget);

  cairo_scale (cr, scale, scale);
  if (self->figure != NULL)
    self->figure (self->subject, pen, cr, gtk_widget_get_allocated_width (widget) / scale);
  return GDK_EVENT_PROPAGATE;
}

static void
clew_figure_view_style_updated (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (clew_figure_view_parent_class)->style_updated (widget);
  if (CLEW_FIGURE_VIEW (widget)->figure != NULL)
    measure (CLEW_FIGURE_VIEW (widget));
}

static void
clew_figure_view_init (ClewFigureView *self)
{
  gtk_widget_set_has_window (GTK_WIDGET (self), FALSE);
}

static void
clew_figure_view_class_init (ClewFigureViewClass *class)
{
  GTK_WIDGET_CLASS (class)->draw = clew_figure_view_draw;
  GTK_WIDGET_CLASS (class)->style_updated = clew_figure_view_style_updated;
  gtk_widget_class_set_accessible_role (GTK_WIDGET_CLASS (class), ATK_ROLE_IMAGE);
}
