/* Fits a tree view's diagram to the widget, zooms, pans and paints it. An adjustment's value is
 * the magnified diagram's coordinate at the widget's edge. */
#include "clew-legend.h"
#include "clew-tree-accessible.h"
#include "clew-tree-view-private.h"
#include "clew-widget-pen.h"

#include <math.h>

#define MARGIN 16
#define LEGEND_PADDING 5
#define MIN_ZOOM 0.1
#define MAX_ZOOM 4.0
#define MIN_READABLE_ZOOM 0.75
#define MAX_FITTED_ZOOM 1.5

enum
{
  PROP_HADJUSTMENT = 1,
  PROP_VADJUSTMENT,
  PROP_HSCROLL_POLICY,
  PROP_VSCROLL_POLICY,
};

static GtkWidgetClass *parent_class;

static double
get_scale (ClewTreeView *self)
{
  return self->zoom * self->text_scale;
}

static double
get_origin (ClewTreeView *self, GtkOrientation axis)
{
  return round (gtk_adjustment_get_value (self->adjustments[axis]));
}

static double
get_page (ClewTreeView *self, GtkOrientation axis)
{
  if (axis == GTK_ORIENTATION_HORIZONTAL)
    return gtk_widget_get_allocated_width (GTK_WIDGET (self));
  return MAX (gtk_widget_get_allocated_height (GTK_WIDGET (self)) - self->legend_height, 1);
}

static double
get_extent (ClewTreeView *self, GtkOrientation axis)
{
  if (self->diagram == NULL)
    return 0;
  return axis == GTK_ORIENTATION_HORIZONTAL ? self->diagram->width : self->diagram->height;
}

static void
configure_axis (ClewTreeView *self, GtkOrientation axis, double origin)
{
  double page = get_page (self, axis);
  double length = get_extent (self, axis) * get_scale (self) + 2 * MARGIN;
  double spare = MAX (page - length, 0);
  /* A tree is centred, but hangs from the top, so that opening a node leaves its row in place. */
  double lower = -MARGIN - (axis == GTK_ORIENTATION_HORIZONTAL ? spare / 2 : 0);

  gtk_adjustment_configure (self->adjustments[axis], origin, lower, lower + length + spare,
                            page / 10, page * 0.9, page);
}

static void
set_origin (ClewTreeView *self, double x, double y)
{
  configure_axis (self, GTK_ORIENTATION_HORIZONTAL, x);
  configure_axis (self, GTK_ORIENTATION_VERTICAL, y);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

void
clew_tree_view_pan (ClewTreeView *self, double dx, double dy)
{
  set_origin (self, gtk_adjustment_get_value (self->adjustments[GTK_ORIENTATION_HORIZONTAL]) + dx,
              gtk_adjustment_get_value (self->adjustments[GTK_ORIENTATION_VERTICAL]) + dy);
}

ClewRect
clew_tree_view_to_widget (ClewTreeView *self, ClewRect rect)
{
  double scale = get_scale (self);

  return (ClewRect){ rect.x * scale - get_origin (self, GTK_ORIENTATION_HORIZONTAL),
                     rect.y * scale - get_origin (self, GTK_ORIENTATION_VERTICAL),
                     rect.width * scale, rect.height * scale };
}

static double
to_diagram (ClewTreeView *self, GtkOrientation axis, double place)
{
  return (place + get_origin (self, axis)) / get_scale (self);
}

ClewDiagramPart
clew_tree_view_hit (ClewTreeView *self, double x, double y)
{
  if (y >= get_page (self, GTK_ORIENTATION_VERTICAL))
    return CLEW_NO_SPOT;
  return clew_diagram_hit (self->diagram, to_diagram (self, GTK_ORIENTATION_HORIZONTAL, x),
                           to_diagram (self, GTK_ORIENTATION_VERTICAL, y));
}

guint32
clew_tree_view_find_bar (ClewTreeView *self, guint32 item, double x)
{
  return clew_diagram_find_bar (self->diagram, item,
                                to_diagram (self, GTK_ORIENTATION_HORIZONTAL, x));
}

static double
overshoot (double start, double length, double page)
{
  return start < 0 ? start : MAX (start + length - page, 0);
}

void
clew_tree_view_bring_into_sight (ClewTreeView *self, ClewDiagramPart spot)
{
  ClewRect rect = clew_tree_view_to_widget (self, clew_diagram_rect (self->diagram, spot));

  rect = clew_rect_grow (rect, MARGIN);
  clew_tree_view_pan (self,
                      overshoot (rect.x, rect.width, get_page (self, GTK_ORIENTATION_HORIZONTAL)),
                      overshoot (rect.y, rect.height, get_page (self, GTK_ORIENTATION_VERTICAL)));
}

static double
get_fitting_zoom (ClewTreeView *self)
{
  double scale = INFINITY;

  for (GtkOrientation axis = 0; axis < G_N_ELEMENTS (self->adjustments); axis++)
    scale = MIN (scale, (get_page (self, axis) - 2 * MARGIN) / get_extent (self, axis));
  return scale / self->text_scale;
}

void
clew_tree_view_zoom_at (ClewTreeView *self, double zoom, double x, double y)
{
  double fixed_x = to_diagram (self, GTK_ORIENTATION_HORIZONTAL, x);
  double fixed_y = to_diagram (self, GTK_ORIENTATION_VERTICAL, y);

  self->zoom = CLAMP (zoom, MIN_ZOOM, MAX_ZOOM);
  self->zoom_chosen = TRUE;
  set_origin (self, fixed_x * get_scale (self) - x, fixed_y * get_scale (self) - y);
}

double
clew_tree_view_get_zoom (ClewTreeView *self)
{
  return self->zoom;
}

void
clew_tree_view_set_zoom (ClewTreeView *self, double zoom)
{
  clew_tree_view_zoom_at (self, zoom, get_page (self, GTK_ORIENTATION_HORIZONTAL) / 2, 0);
}

void
clew_tree_view_zoom_to_fit (ClewTreeView *self)
{
  if (self->diagram != NULL)
    clew_tree_view_set_zoom (self, MIN (get_fitting_zoom (self), MAX_FITTED_ZOOM));
}

/* Layout and painting */

static double
paint_legend (ClewTreeView *self, cairo_t *cr)
{
  double width = get_page (self, GTK_ORIENTATION_HORIZONTAL) / self->text_scale - 2 * MARGIN;
  double height =
      clew_legend_paint (self->diagram->scene, self->pen, cr, MARGIN, LEGEND_PADDING, width);

  return height > 0 ? ceil ((height + 2 * LEGEND_PADDING) * self->text_scale) : 0;
}

static void
fit_viewport (ClewTreeView *self)
{
  self->legend_height = self->diagram != NULL ? paint_legend (self, NULL) : 0;
  if (!self->zoom_chosen && self->diagram != NULL)
    self->zoom = CLAMP (get_fitting_zoom (self), MIN_READABLE_ZOOM, 1);
  clew_tree_view_pan (self, 0, 0);
}

void
clew_tree_view_lay_out (ClewTreeView *self)
{
  double width = (get_page (self, GTK_ORIENTATION_HORIZONTAL) - 2 * MARGIN) / self->text_scale;

  g_clear_pointer (&self->diagram, clew_diagram_free);
  if (self->outline != NULL)
    self->diagram = clew_diagram_new (self->outline, self->pen, width);
  self->hovered = CLEW_NO_SPOT;
  fit_viewport (self);
  clew_tree_accessible_rebuild (self);
}

/* With nothing selected, the first failure matters most. */
void
clew_tree_view_bring_subject_into_sight (ClewTreeView *self)
{
  const GArray *failures = self->diagram->scene->shown_failures;
  ClewDiagramPart spot = clew_tree_view_get_focused_spot (self);

  if (spot.item == 0 && failures->len > 0 && clew_tree_view_get_selected_shown (self) == CLEW_NONE)
    spot.item = clew_diagram_find (self->diagram, CLEW_INDEX (failures, 0));
  clew_tree_view_bring_into_sight (self, spot);
}

static gboolean
clew_tree_view_draw (GtkWidget *widget, cairo_t *cr)
{
  ClewTreeView *self = CLEW_TREE_VIEW (widget);
  double page = get_page (self, GTK_ORIENTATION_VERTICAL);
  ClewHighlights highlights = { .focused = CLEW_NO_SPOT, .hovered = self->hovered };

  clew_set_colour (cr, self->pen->palette.background);
  cairo_paint (cr);
  if (self->diagram == NULL)
    return GDK_EVENT_PROPAGATE;
  highlights.selected = clew_tree_view_get_selected_spot (self);
  if (gtk_widget_has_visible_focus (widget))
    highlights.focused = clew_tree_view_get_focused_spot (self);

  cairo_save (cr);
  cairo_rectangle (cr, 0, 0, get_page (self, GTK_ORIENTATION_HORIZONTAL), page);
  cairo_clip (cr);
  cairo_translate (cr, -get_origin (self, GTK_ORIENTATION_HORIZONTAL),
                   -get_origin (self, GTK_ORIENTATION_VERTICAL));
  cairo_scale (cr, get_scale (self), get_scale (self));
  clew_diagram_paint (self->diagram, self->pen, cr, highlights);
  cairo_restore (cr);

  cairo_translate (cr, 0, page);
  cairo_scale (cr, self->text_scale, self->text_scale);
  paint_legend (self, cr);
  return GDK_EVENT_PROPAGATE;
}

static void
clew_tree_view_size_allocate (GtkWidget *widget, GtkAllocation *allocation)
{
  ClewTreeView *self = CLEW_TREE_VIEW (widget);
  gboolean new_width = allocation->width != self->width;
  gboolean new_height = allocation->height != self->height;

  parent_class->size_allocate (widget, allocation);
  if (!new_width && !new_height)
    return;
  self->width = allocation->width;
  self->height = allocation->height;
  if (new_width)
    clew_tree_view_lay_out (self);
  else
    fit_viewport (self);
  if (self->diagram != NULL)
    clew_tree_view_bring_subject_into_sight (self);
}

static void
clew_tree_view_style_updated (GtkWidget *widget)
{
  ClewTreeView *self = CLEW_TREE_VIEW (widget);
  g_autoptr (ClewPen) old_pen = self->pen;
  double old_scale = self->text_scale;

  parent_class->style_updated (widget);
  self->pen = clew_widget_create_pen (widget);
  self->text_scale = clew_widget_get_text_scale (widget);
  /* The style also changes with the window's focus, which must move nothing. */
  if (self->text_scale != old_scale || !g_str_equal (self->pen->family, old_pen->family))
    clew_tree_view_lay_out (self);
  gtk_widget_queue_draw (widget);
}

/* GtkScrollable */

static void
set_adjustment (ClewTreeView *self, GtkOrientation axis, GtkAdjustment *adjustment)
{
  adjustment = g_object_ref_sink (adjustment ? adjustment : gtk_adjustment_new (0, 0, 0, 0, 0, 0));
  if (self->adjustments[axis] != NULL)
    g_signal_handlers_disconnect_by_data (self->adjustments[axis], self);
  g_clear_object (&self->adjustments[axis]);
  self->adjustments[axis] = adjustment;
  g_signal_connect_object (adjustment, "value-changed", G_CALLBACK (gtk_widget_queue_draw), self,
                           G_CONNECT_SWAPPED);
  configure_axis (self, axis, -MARGIN);
}

static void
clew_tree_view_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  ClewTreeView *self = CLEW_TREE_VIEW (object);

  if (id <= PROP_VADJUSTMENT)
    set_adjustment (self, id - PROP_HADJUSTMENT, g_value_get_object (value));
  else
    self->policies[id - PROP_HSCROLL_POLICY] = g_value_get_enum (value);
}

static void
clew_tree_view_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  ClewTreeView *self = CLEW_TREE_VIEW (object);

  if (id <= PROP_VADJUSTMENT)
    g_value_set_object (value, self->adjustments[id - PROP_HADJUSTMENT]);
  else
    g_value_set_enum (value, self->policies[id - PROP_HSCROLL_POLICY]);
}

void
clew_tree_view_class_add_viewport (GtkWidgetClass *widget_class)
{
  GObjectClass *object_class = G_OBJECT_CLASS (widget_class);

  parent_class = g_type_class_peek_parent (widget_class);
  object_class->set_property = clew_tree_view_set_property;
  object_class->get_property = clew_tree_view_get_property;
  widget_class->draw = clew_tree_view_draw;
  widget_class->size_allocate = clew_tree_view_size_allocate;
  widget_class->style_updated = clew_tree_view_style_updated;
  g_object_class_override_property (object_class, PROP_HADJUSTMENT, "hadjustment");
  g_object_class_override_property (object_class, PROP_VADJUSTMENT, "vadjustment");
  g_object_class_override_property (object_class, PROP_HSCROLL_POLICY, "hscroll-policy");
  g_object_class_override_property (object_class, PROP_VSCROLL_POLICY, "vscroll-policy");
}
