#include "clew-tree-view.h"

#include "clew-legend.h"
#include "clew-tree-accessible.h"
#include "clew-tree-text.h"
#include "clew-tree-view-private.h"
#include "clew-widget-pen.h"
#include "clew-widgets.h"

#include <math.h>

#define MARGIN 16
#define LEGEND_PADDING 5
#define MIN_ZOOM 0.1
#define MAX_ZOOM 4.0
#define MIN_READABLE_ZOOM 0.75
#define MAX_FITTED_ZOOM 1.5
#define REST_DISTANCE 4
#define REST_MILLISECONDS 2000
#define PAN_STEP 48
/* Page Up and Page Down cross the siblings in so many steps. */
#define PAGES 10
#define ZOOM_STEP 1.2

typedef enum
{
  DRAG_NONE,
  DRAG_BLANK, /* pressed on the background, and not yet moved */
  DRAG_PAN,
  DRAG_SLIDER,
} DragKind;

typedef struct
{
  DragKind kind;
  double x; /* where the pointer last was, in the widget */
  double y;
  guint32 node; /* whose children the slider scrolls */
  guint32 n_siblings;
  ClewRect slider; /* where it was when it was pressed, in the widget */
} Drag;

/* Scrolling moves a run of hidden siblings from under the pointer. While the pointer rests, more of
 * the same input goes on scrolling the same siblings. */
typedef struct
{
  guint32 node;      /* their parent, or CLEW_NONE */
  ClewPartKind part; /* a button, or the body for the wheel */
  double x;
  double y;
  guint32 time;
} ScrollLatch;

struct _ClewTreeView
{
  GtkDrawingArea parent_instance;

  ClewOutline *outline; /* nullable; the diagram is there when it is */
  ClewDiagram *diagram;
  ClewPen *pen;
  gboolean box_selected;
  guint32 focused_parent; /* the node on a run of whose children the focus is, or CLEW_NONE */
  guint32 focused_position;
  ClewDiagramPart hovered;

  GtkAdjustment *adjustments[2]; /* by GtkOrientation */
  GtkScrollablePolicy policies[2];
  int width; /* as last allocated */
  int height;
  double zoom;
  gboolean zoom_chosen; /* until then, it shrinks a little to fit */
  double text_scale;
  double legend_height;

  Drag drag;
  ScrollLatch latch;
  double wheel_remainder;
};

enum
{
  PROP_HADJUSTMENT = 1,
  PROP_VADJUSTMENT,
  PROP_HSCROLL_POLICY,
  PROP_VSCROLL_POLICY,
};

static guint selection_changed_signal;
static guint context_menu_signal;

G_DEFINE_FINAL_TYPE_WITH_CODE (ClewTreeView, clew_tree_view, GTK_TYPE_DRAWING_AREA,
                               G_IMPLEMENT_INTERFACE (GTK_TYPE_SCROLLABLE, NULL))

static const ClewOutlineItem *
item_at (ClewTreeView *self, guint32 item)
{
  return CLEW_OUTLINE_ITEM (self->diagram->items, item);
}

const ClewDiagram *
clew_tree_view_get_diagram (ClewTreeView *self)
{
  return self->diagram;
}

ClewRect
clew_tree_view_get_visible_rect (ClewTreeView *self)
{
  return (ClewRect){ 0, 0, self->width, self->height - self->legend_height };
}

/* The viewport. An adjustment's value is the magnified diagram's coordinate at the widget's edge.
 */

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

static void
pan (ClewTreeView *self, double dx, double dy)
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

static ClewDiagramPart
hit (ClewTreeView *self, double x, double y)
{
  if (y >= get_page (self, GTK_ORIENTATION_VERTICAL))
    return CLEW_NO_SPOT;
  return clew_diagram_hit (self->diagram, to_diagram (self, GTK_ORIENTATION_HORIZONTAL, x),
                           to_diagram (self, GTK_ORIENTATION_VERTICAL, y));
}

/* Returns: the node of the bar at @x in the strip of @item, or CLEW_NONE. */
static guint32
find_bar (ClewTreeView *self, guint32 item, double x)
{
  return clew_diagram_find_bar (self->diagram, item,
                                to_diagram (self, GTK_ORIENTATION_HORIZONTAL, x));
}

static double
overshoot (double start, double length, double page)
{
  return start < 0 ? start : MAX (start + length - page, 0);
}

static void
scroll_into_view (ClewTreeView *self, ClewDiagramPart target)
{
  ClewRect rect = clew_tree_view_to_widget (self, clew_diagram_rect (self->diagram, target));

  rect = clew_rect_grow (rect, MARGIN);
  pan (self, overshoot (rect.x, rect.width, get_page (self, GTK_ORIENTATION_HORIZONTAL)),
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

static void
zoom_at (ClewTreeView *self, double zoom, double x, double y)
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
  zoom_at (self, zoom, get_page (self, GTK_ORIENTATION_HORIZONTAL) / 2, 0);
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
  pan (self, 0, 0);
}

/* Chooses and places the items anew, so that earlier ClewDiagramParts mean nothing. */
static void
lay_out (ClewTreeView *self)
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
static void
scroll_to_focus_or_failure (ClewTreeView *self)
{
  const GArray *failures = self->diagram->scene->shown_failures;
  ClewDiagramPart target = clew_tree_view_get_focused_part (self);

  if (target.item == 0 && failures->len > 0
      && clew_tree_view_get_selected_shown (self) == CLEW_NONE)
    target.item = clew_diagram_find (self->diagram, CLEW_INDEX (failures, 0));
  scroll_into_view (self, target);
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
  highlights.selected = clew_tree_view_get_selected_part (self);
  if (gtk_widget_has_visible_focus (widget))
    highlights.focused = clew_tree_view_get_focused_part (self);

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

  GTK_WIDGET_CLASS (clew_tree_view_parent_class)->size_allocate (widget, allocation);
  if (!new_width && !new_height)
    return;
  self->width = allocation->width;
  self->height = allocation->height;
  if (new_width)
    lay_out (self);
  else
    fit_viewport (self);
  if (self->diagram != NULL)
    scroll_to_focus_or_failure (self);
}

static void
clew_tree_view_style_updated (GtkWidget *widget)
{
  ClewTreeView *self = CLEW_TREE_VIEW (widget);
  g_autoptr (ClewPen) old_pen = self->pen;
  double old_scale = self->text_scale;

  GTK_WIDGET_CLASS (clew_tree_view_parent_class)->style_updated (widget);
  self->pen = clew_widget_create_pen (widget);
  self->text_scale = clew_widget_get_text_scale (widget);
  /* The style also changes with the window's focus, which must move nothing. */
  if (self->text_scale != old_scale || !g_str_equal (self->pen->family, old_pen->family))
    lay_out (self);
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

/* Selection and focus */

guint32
clew_tree_view_get_selected_shown (ClewTreeView *self)
{
  return self->outline != NULL ? clew_outline_get_selected (self->outline) : CLEW_NONE;
}

guint32
clew_tree_view_get_selected (ClewTreeView *self)
{
  if (self->outline == NULL)
    return CLEW_NONE;
  return clew_scene_to_match (self->diagram->scene, clew_outline_get_selected (self->outline));
}

gboolean
clew_tree_view_is_box_selected (ClewTreeView *self)
{
  return self->outline != NULL && clew_tree_view_get_selected_part (self).part == CLEW_PART_BOX;
}

ClewDiagramPart
clew_tree_view_get_selected_part (ClewTreeView *self)
{
  guint32 node = clew_outline_get_selected (self->outline);
  guint32 item;

  if (node == CLEW_NONE)
    return CLEW_NO_SPOT;
  item = clew_diagram_find (self->diagram, node);
  return (ClewDiagramPart){ item, self->box_selected && item_at (self, item)->boxed
                                      ? CLEW_PART_BOX
                                      : CLEW_PART_BODY };
}

ClewDiagramPart
clew_tree_view_get_focused_part (ClewTreeView *self)
{
  ClewDiagramPart target = { CLEW_NONE, CLEW_PART_BODY };

  if (self->focused_parent != CLEW_NONE)
    target.item =
        clew_diagram_find_run (self->diagram, self->focused_parent, self->focused_position);
  if (target.item == CLEW_NONE)
    target = clew_tree_view_get_selected_part (self);
  return target.item != CLEW_NONE ? target : (ClewDiagramPart){ 0, CLEW_PART_BODY };
}

static void
show_focus (ClewTreeView *self)
{
  scroll_into_view (self, clew_tree_view_get_focused_part (self));
  clew_tree_accessible_update (self);
}

/* Nothing moves when the node is in sight already. */
static void
set_selection (ClewTreeView *self, guint32 node, gboolean box)
{
  clew_outline_select (self->outline, node);
  self->box_selected = box;
  self->focused_parent = CLEW_NONE;
  if (node == CLEW_NONE)
    {
      gtk_widget_queue_draw (GTK_WIDGET (self));
      clew_tree_accessible_update (self);
      return;
    }
  if (!clew_diagram_shows (self->diagram, node))
    lay_out (self);
  show_focus (self);
}

void
clew_tree_view_select (ClewTreeView *self, guint32 node)
{
  guint32 shown;

  if (self->outline == NULL)
    return;
  g_return_if_fail (node == CLEW_NONE || node < self->diagram->scene->match->tree->n_nodes);

  shown = clew_scene_to_shown (self->diagram->scene, node);
  set_selection (self, shown,
                 self->box_selected && shown == clew_tree_view_get_selected_shown (self));
}

static void
pick_node (ClewTreeView *self, guint32 node, gboolean box)
{
  gboolean changes = node != clew_tree_view_get_selected_shown (self) || box != self->box_selected;

  set_selection (self, node, box);
  if (changes)
    g_signal_emit (self, selection_changed_signal, 0);
}

void
clew_tree_view_pick (ClewTreeView *self, ClewDiagramPart target)
{
  const ClewOutlineItem *item = item_at (self, target.item);

  if (item->kind == CLEW_OUTLINE_ITEM_NODE)
    {
      pick_node (self, item->node, target.part == CLEW_PART_BOX);
      return;
    }
  self->focused_parent = item_at (self, item->parent)->node;
  self->focused_position = item->position;
  show_focus (self);
}

static void
ask_for_menu (ClewTreeView *self)
{
  ClewDiagramPart target = clew_tree_view_get_focused_part (self);
  ClewRect rect = clew_tree_view_to_widget (self, clew_diagram_rect (self->diagram, target));
  GdkRectangle where = { rect.x, rect.y, rect.width, rect.height };

  g_signal_emit (self, context_menu_signal, 0, &where);
}

char *
clew_tree_view_describe (ClewTreeView *self, ClewDiagramPart target)
{
  const ClewOutlineItem *item = item_at (self, target.item);
  const ClewScene *scene = self->diagram->scene;

  if (item->kind == CLEW_OUTLINE_ITEM_HIDDEN)
    return g_strdup_printf (
        ngettext ("%u hidden node. Scroll with the arrows, the slider, the wheel, or [ and ].",
                  "%u hidden nodes. Scroll with the arrows, the slider, the wheel, or [ and ].",
                  item->count),
        item->count);
  return g_strchomp (target.part == CLEW_PART_BOX ? clew_describe_classes (scene->tree, item->node)
                                                  : clew_describe_node (scene, item->node));
}

/* Folds */

void
clew_tree_view_fold (ClewTreeView *self, ClewFold fold, guint32 levels)
{
  guint32 node = clew_tree_view_get_selected_shown (self);

  if (self->outline == NULL)
    return;
  clew_outline_fold (self->outline, node != CLEW_NONE ? node : 0, fold, levels);
  self->focused_parent = CLEW_NONE;
  lay_out (self);
  show_focus (self);
}

void
clew_tree_view_toggle (ClewTreeView *self, guint32 item)
{
  const ClewOutlineItem *toggled = item_at (self, item);
  ClewFold fold = CLEW_FOLD_CLOSED;

  if (toggled->n == 0)
    return;
  if (toggled->fold == CLEW_FOLD_CLOSED)
    fold = clew_usual_fold (self->diagram->scene->tree, toggled->node);
  if (toggled->node != clew_tree_view_get_selected_shown (self))
    pick_node (self, toggled->node, FALSE);
  clew_tree_view_fold (self, fold, 0);
}

static void
follow_scroll (ClewTreeView *self, guint32 node)
{
  self->focused_parent = node;
  self->focused_position = clew_outline_get_position (self->outline, node);
  lay_out (self);
  show_focus (self);
}

void
clew_tree_view_step (ClewTreeView *self, guint32 run, int steps)
{
  if (clew_outline_step (self->outline, self->diagram->items, run, steps))
    follow_scroll (self, item_at (self, item_at (self, run)->parent)->node);
}

static void
scroll_children (ClewTreeView *self, guint32 node, guint32 position)
{
  if (position == clew_outline_get_position (self->outline, node))
    return;
  clew_outline_scroll (self->outline, node, position);
  follow_scroll (self, node);
}

GArray *
clew_tree_view_get_folds (ClewTreeView *self)
{
  if (self->outline == NULL)
    return g_array_new (FALSE, FALSE, sizeof (ClewFoldState));
  return clew_outline_get_folds (self->outline);
}

void
clew_tree_view_set_folds (ClewTreeView *self, const GArray *folds)
{
  if (self->outline == NULL)
    return;
  clew_outline_set_folds (self->outline, folds);
  clew_outline_select (self->outline, clew_outline_get_selected (self->outline));
  lay_out (self);
}

/* The mouse */

static guint32
parent_node (ClewTreeView *self, guint32 item)
{
  return item_at (self, item_at (self, item)->parent)->node;
}

static gboolean
is_run (ClewTreeView *self, ClewDiagramPart target)
{
  return target.item != CLEW_NONE && item_at (self, target.item)->kind == CLEW_OUTLINE_ITEM_HIDDEN;
}

/* Returns: what is under the pointer, or the run that was there when it last scrolled. */
static ClewDiagramPart
hit_latched (ClewTreeView *self, double x, double y, guint32 time, gboolean by_wheel)
{
  const ScrollLatch *latch = &self->latch;
  guint32 run = CLEW_NONE;

  if (latch->node != CLEW_NONE && by_wheel == (latch->part == CLEW_PART_BODY)
      && hypot (x - latch->x, y - latch->y) < REST_DISTANCE
      && time - latch->time < REST_MILLISECONDS)
    run = clew_diagram_find_run (self->diagram, latch->node,
                                 clew_outline_get_position (self->outline, latch->node));
  return run != CLEW_NONE ? (ClewDiagramPart){ run, latch->part } : hit (self, x, y);
}

static void
drag_slider (ClewTreeView *self, double x)
{
  const Drag *drag = &self->drag;

  scroll_children (self, drag->node, clew_slider_position (drag->slider, drag->n_siblings, x));
}

static void
press_part (ClewTreeView *self, ClewDiagramPart target, const GdkEventButton *event)
{
  guint32 bar_node;

  switch (target.part)
    {
    case CLEW_PART_BACK:
    case CLEW_PART_FORWARD:
      self->latch = (ScrollLatch){ parent_node (self, target.item), target.part, event->x, event->y,
                                   event->time };
      clew_tree_view_step (self, target.item, target.part == CLEW_PART_FORWARD ? 1 : -1);
      break;
    case CLEW_PART_SLIDER:
      self->drag = (Drag){
        .kind = DRAG_SLIDER,
        .node = parent_node (self, target.item),
        .n_siblings = item_at (self, target.item)->n_siblings,
        .slider = clew_tree_view_to_widget (self, clew_diagram_rect (self->diagram, target)),
      };
      drag_slider (self, event->x);
      break;
    case CLEW_PART_STRIP:
      bar_node = find_bar (self, target.item, event->x);
      if (bar_node != CLEW_NONE)
        pick_node (self, bar_node, FALSE);
      break;
    default:
      clew_tree_view_pick (self, target);
    }
}

static gboolean
on_button_press (GtkWidget *widget, GdkEventButton *event)
{
  ClewTreeView *self = CLEW_TREE_VIEW (widget);
  ClewDiagramPart target;

  gtk_widget_grab_focus (widget);
  if (self->diagram == NULL)
    return GDK_EVENT_PROPAGATE;
  target = hit_latched (self, event->x, event->y, event->time, FALSE);

  if (event->type != GDK_BUTTON_PRESS)
    {
      if (event->type == GDK_2BUTTON_PRESS && event->button == GDK_BUTTON_PRIMARY
          && target.item != CLEW_NONE
          && target.item == clew_tree_view_get_selected_part (self).item)
        clew_tree_view_toggle (self, target.item);
    }
  else if (gdk_event_triggers_context_menu ((GdkEvent *) event))
    {
      if (target.item == CLEW_NONE || is_run (self, target))
        return GDK_EVENT_PROPAGATE;
      clew_tree_view_pick (self, target);
      ask_for_menu (self);
    }
  else if (event->button == GDK_BUTTON_MIDDLE)
    self->drag = (Drag){ DRAG_PAN, event->x, event->y };
  else if (event->button != GDK_BUTTON_PRIMARY)
    return GDK_EVENT_PROPAGATE;
  else if (target.item == CLEW_NONE)
    self->drag = (Drag){ DRAG_BLANK, event->x, event->y };
  else
    press_part (self, target, event);
  return GDK_EVENT_STOP;
}

static gboolean
on_button_release (GtkWidget *widget, GdkEventButton *event)
{
  ClewTreeView *self = CLEW_TREE_VIEW (widget);
  DragKind kind = self->drag.kind;

  self->drag.kind = DRAG_NONE;
  if (kind == DRAG_BLANK)
    pick_node (self, CLEW_NONE, FALSE);
  return kind != DRAG_NONE;
}

static void
set_hovered (ClewTreeView *self, ClewDiagramPart target)
{
  if (!clew_diagram_part_equal (target, self->hovered))
    gtk_widget_queue_draw (GTK_WIDGET (self));
  self->hovered = target;
}

static gboolean
on_motion (GtkWidget *widget, GdkEventMotion *event)
{
  ClewTreeView *self = CLEW_TREE_VIEW (widget);
  Drag *drag = &self->drag;

  if (self->diagram == NULL)
    return GDK_EVENT_PROPAGATE;
  if (drag->kind == DRAG_BLANK
      && gtk_drag_check_threshold (widget, drag->x, drag->y, event->x, event->y))
    drag->kind = DRAG_PAN;

  if (drag->kind == DRAG_PAN)
    {
      pan (self, drag->x - event->x, drag->y - event->y);
      drag->x = event->x;
      drag->y = event->y;
    }
  else if (drag->kind == DRAG_SLIDER)
    drag_slider (self, event->x);
  else
    set_hovered (self, hit (self, event->x, event->y));
  return GDK_EVENT_PROPAGATE;
}

static gboolean
on_leave (GtkWidget *widget, GdkEventCrossing *event)
{
  set_hovered (CLEW_TREE_VIEW (widget), CLEW_NO_SPOT);
  return GDK_EVENT_PROPAGATE;
}

/* Returns: notches of the wheel, counting down and right as positive. */
static double
count_notches (const GdkEventScroll *event)
{
  if (event->direction == GDK_SCROLL_SMOOTH)
    return event->delta_x + event->delta_y;
  return event->direction == GDK_SCROLL_DOWN || event->direction == GDK_SCROLL_RIGHT ? 1 : -1;
}

static gboolean
on_scroll (GtkWidget *widget, GdkEventScroll *event)
{
  ClewTreeView *self = CLEW_TREE_VIEW (widget);
  double steps;
  ClewDiagramPart target;

  if (self->diagram == NULL)
    return GDK_EVENT_PROPAGATE;
  if (event->state & GDK_CONTROL_MASK)
    {
      zoom_at (self, self->zoom * pow (ZOOM_STEP, -count_notches (event)), event->x, event->y);
      return GDK_EVENT_STOP;
    }

  target = hit_latched (self, event->x, event->y, event->time, TRUE);
  if (!is_run (self, target))
    return GDK_EVENT_PROPAGATE;
  self->latch = (ScrollLatch){ parent_node (self, target.item), CLEW_PART_BODY, event->x, event->y,
                               event->time };
  self->wheel_remainder = modf (self->wheel_remainder + count_notches (event), &steps);
  if (steps != 0)
    clew_tree_view_step (self, target.item, steps);
  return GDK_EVENT_STOP;
}

static gboolean
on_query_tooltip (GtkWidget *widget, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
  ClewTreeView *self = CLEW_TREE_VIEW (widget);
  g_autofree char *text = NULL;
  guint32 bar_node;
  ClewDiagramPart target;
  ClewRect rect;

  if (self->diagram == NULL)
    return FALSE;
  target = by_keyboard ? clew_tree_view_get_focused_part (self) : hit (self, x, y);
  if (target.item == CLEW_NONE)
    return FALSE;
  bar_node = target.part == CLEW_PART_STRIP ? find_bar (self, target.item, x) : CLEW_NONE;
  text = bar_node != CLEW_NONE ? g_strchomp (clew_describe_node (self->diagram->scene, bar_node))
                               : clew_tree_view_describe (self, target);
  rect = clew_tree_view_to_widget (self, clew_diagram_rect (self->diagram, target));
  gtk_tooltip_set_text (tooltip, text);
  gtk_tooltip_set_tip_area (tooltip, &(GdkRectangle){ rect.x, rect.y, rect.width, rect.height });
  return TRUE;
}

/* The keyboard */

typedef struct
{
  guint key;
  void (*act) (ClewTreeView *self, ClewDiagramPart focus, int argument);
  int argument;
} Binding;

static void
pick_body (ClewTreeView *self, guint32 item)
{
  clew_tree_view_pick (self, (ClewDiagramPart){ item, CLEW_PART_BODY });
}

static void
move_along_row (ClewTreeView *self, ClewDiagramPart focus, int way)
{
  guint32 depth = item_at (self, focus.item)->depth;

  for (gint64 i = (gint64) focus.item + way; i >= 0 && i < self->diagram->items->len; i += way)
    if (item_at (self, i)->depth == depth)
      {
        clew_tree_view_pick (
            self, (ClewDiagramPart){ i, item_at (self, i)->boxed ? focus.part : CLEW_PART_BODY });
        return;
      }
}

static void
move_up (ClewTreeView *self, ClewDiagramPart focus, int unused)
{
  guint32 parent = item_at (self, focus.item)->parent;

  pick_body (self, focus.part == CLEW_PART_BOX || parent == CLEW_NONE ? focus.item : parent);
}

static void
move_down (ClewTreeView *self, ClewDiagramPart focus, int unused)
{
  const ClewOutlineItem *item = item_at (self, focus.item);

  if (item->boxed && focus.part != CLEW_PART_BOX)
    clew_tree_view_pick (self, (ClewDiagramPart){ focus.item, CLEW_PART_BOX });
  else if (item->end > focus.item + 1)
    pick_body (self, focus.item + 1);
  else
    clew_tree_view_toggle (self, focus.item);
}

static void
move_to_end (ClewTreeView *self, ClewDiagramPart focus, int way)
{
  guint32 parent = item_at (self, focus.item)->parent;
  guint32 last = 0;

  if (parent != CLEW_NONE)
    CLEW_FOREACH_ITEM (sibling, self->diagram->items, parent)
      last = sibling;
  pick_body (self, way < 0 && parent != CLEW_NONE ? parent + 1 : last);
}

static void
step (ClewTreeView *self, ClewDiagramPart focus, int steps)
{
  const ClewOutlineItem *item = item_at (self, focus.item);
  guint32 parent = item_at (self, item->parent != CLEW_NONE ? item->parent : 0)->node;
  guint32 run = clew_diagram_find_run (self->diagram, parent, item->position);

  if (run != CLEW_NONE)
    clew_tree_view_step (self, run, steps);
}

static void
step_page (ClewTreeView *self, ClewDiagramPart focus, int way)
{
  step (self, focus, way * (int) MAX (item_at (self, focus.item)->n_siblings / PAGES, 2));
}

static void
activate (ClewTreeView *self, ClewDiagramPart focus, int unused)
{
  if (item_at (self, focus.item)->kind == CLEW_OUTLINE_ITEM_HIDDEN)
    clew_tree_view_step (self, focus.item, 1);
  else
    clew_tree_view_toggle (self, focus.item);
}

static void
pick_box (ClewTreeView *self, ClewDiagramPart focus, int unused)
{
  if (item_at (self, focus.item)->boxed)
    focus.part = CLEW_PART_BOX;
  clew_tree_view_pick (self, focus);
}

static void
pick_nothing (ClewTreeView *self, ClewDiagramPart focus, int unused)
{
  pick_node (self, CLEW_NONE, FALSE);
}

static void
open_all (ClewTreeView *self, ClewDiagramPart focus, int unused)
{
  clew_tree_view_fold (self, CLEW_FOLD_OPEN, CLEW_ALL_LEVELS);
}

static void
zoom (ClewTreeView *self, ClewDiagramPart focus, int way)
{
  clew_tree_view_set_zoom (self, way != 0 ? self->zoom * pow (ZOOM_STEP, way) : 1);
  scroll_into_view (self, focus);
}

static void
zoom_to_fit (ClewTreeView *self, ClewDiagramPart focus, int unused)
{
  clew_tree_view_zoom_to_fit (self);
}

static void
pan_across (ClewTreeView *self, ClewDiagramPart focus, int way)
{
  pan (self, way * PAN_STEP, 0);
}

static void
pan_down (ClewTreeView *self, ClewDiagramPart focus, int way)
{
  pan (self, 0, way * PAN_STEP);
}

static const Binding shifted_bindings[] = {
  { GDK_KEY_Left, pan_across, -1 },
  { GDK_KEY_Right, pan_across, 1 },
  { GDK_KEY_Up, pan_down, -1 },
  { GDK_KEY_Down, pan_down, 1 },
  { 0 },
};

static const Binding bindings[] = {
  { GDK_KEY_Left, move_along_row, -1 },
  { GDK_KEY_Right, move_along_row, 1 },
  { GDK_KEY_Up, move_up },
  { GDK_KEY_Down, move_down },
  { GDK_KEY_Home, move_to_end, -1 },
  { GDK_KEY_End, move_to_end, 1 },
  { GDK_KEY_bracketleft, step, -1 },
  { GDK_KEY_bracketright, step, 1 },
  { GDK_KEY_Page_Up, step_page, -1 },
  { GDK_KEY_Page_Down, step_page, 1 },
  { GDK_KEY_Return, activate },
  { GDK_KEY_KP_Enter, activate },
  { GDK_KEY_space, pick_box },
  { GDK_KEY_Escape, pick_nothing },
  { GDK_KEY_asterisk, open_all },
  { GDK_KEY_KP_Multiply, open_all },
  { GDK_KEY_plus, zoom, 1 },
  { GDK_KEY_equal, zoom, 1 },
  { GDK_KEY_KP_Add, zoom, 1 },
  { GDK_KEY_minus, zoom, -1 },
  { GDK_KEY_KP_Subtract, zoom, -1 },
  { GDK_KEY_0, zoom, 0 },
  { GDK_KEY_f, zoom_to_fit },
  { 0 },
};

static gboolean
run_binding (ClewTreeView *self, const Binding *binding, guint key)
{
  while (binding->key != 0 && binding->key != key)
    binding++;
  if (binding->key != 0)
    binding->act (self, clew_tree_view_get_focused_part (self), binding->argument);
  return binding->key != 0;
}

static gboolean
handle_key (ClewTreeView *self, const GdkEventKey *event)
{
  if (self->diagram == NULL || (event->state & (GDK_CONTROL_MASK | GDK_MOD1_MASK)) != 0)
    return FALSE;
  if (event->keyval >= GDK_KEY_1 && event->keyval <= GDK_KEY_9)
    {
      clew_tree_view_fold (self, CLEW_FOLD_OPEN, event->keyval - GDK_KEY_0);
      return TRUE;
    }
  return ((event->state & GDK_SHIFT_MASK) && run_binding (self, shifted_bindings, event->keyval))
         || run_binding (self, bindings, event->keyval);
}

/* GTK's own bindings ask for the menu and the tooltip. */
static gboolean
on_key_press (GtkWidget *widget, GdkEventKey *event)
{
  return handle_key (CLEW_TREE_VIEW (widget), event)
         || gtk_bindings_activate_event (G_OBJECT (widget), event);
}

static gboolean
on_popup_menu (GtkWidget *widget)
{
  ClewTreeView *self = CLEW_TREE_VIEW (widget);
  ClewDiagramPart focus;

  if (self->diagram == NULL)
    return FALSE;
  focus = clew_tree_view_get_focused_part (self);
  if (item_at (self, focus.item)->kind == CLEW_OUTLINE_ITEM_HIDDEN)
    return FALSE;
  clew_tree_view_pick (self, focus);
  ask_for_menu (self);
  return TRUE;
}

/* The object */

/* Returns: (transfer none) (nullable) */
static ClewScene *
get_scene (ClewTreeView *self)
{
  return self->outline != NULL ? clew_outline_get_scene (self->outline) : NULL;
}

void
clew_tree_view_set_scene (ClewTreeView *self, ClewScene *scene)
{
  const ClewScene *old = get_scene (self);
  gboolean same_match = old != NULL && scene != NULL && old->match == scene->match;
  guint32 selected = clew_tree_view_get_selected (self);
  g_autoptr (ClewOutline) old_outline = self->outline;

  self->outline = scene != NULL ? clew_outline_new (scene) : NULL;
  if (same_match && old->tree == scene->tree)
    {
      g_autoptr (GArray) folds = clew_outline_get_folds (old_outline);

      clew_outline_set_folds (self->outline, folds);
      clew_outline_select (self->outline, clew_outline_get_selected (old_outline));
    }
  else if (same_match)
    clew_outline_select (self->outline, clew_scene_to_shown (scene, selected));
  else
    self->zoom_chosen = self->box_selected = FALSE;
  self->focused_parent = self->latch.node = CLEW_NONE;
  self->drag.kind = DRAG_NONE;
  lay_out (self);
  if (scene != NULL)
    scroll_to_focus_or_failure (self);
}

static void
clew_tree_view_finalize (GObject *object)
{
  ClewTreeView *self = CLEW_TREE_VIEW (object);

  g_clear_object (&self->adjustments[GTK_ORIENTATION_HORIZONTAL]);
  g_clear_object (&self->adjustments[GTK_ORIENTATION_VERTICAL]);
  g_clear_pointer (&self->diagram, clew_diagram_free);
  g_clear_pointer (&self->outline, clew_outline_free);
  clew_pen_free (self->pen);
  G_OBJECT_CLASS (clew_tree_view_parent_class)->finalize (object);
}

static void
clew_tree_view_class_init (ClewTreeViewClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->finalize = clew_tree_view_finalize;
  object_class->set_property = clew_tree_view_set_property;
  object_class->get_property = clew_tree_view_get_property;
  widget_class->draw = clew_tree_view_draw;
  widget_class->size_allocate = clew_tree_view_size_allocate;
  widget_class->style_updated = clew_tree_view_style_updated;
  g_object_class_override_property (object_class, PROP_HADJUSTMENT, "hadjustment");
  g_object_class_override_property (object_class, PROP_VADJUSTMENT, "vadjustment");
  g_object_class_override_property (object_class, PROP_HSCROLL_POLICY, "hscroll-policy");
  g_object_class_override_property (object_class, PROP_VSCROLL_POLICY, "vscroll-policy");
  widget_class->button_press_event = on_button_press;
  widget_class->button_release_event = on_button_release;
  widget_class->motion_notify_event = on_motion;
  widget_class->leave_notify_event = on_leave;
  widget_class->scroll_event = on_scroll;
  widget_class->query_tooltip = on_query_tooltip;
  widget_class->key_press_event = on_key_press;
  widget_class->popup_menu = on_popup_menu;
  gtk_widget_class_set_accessible_type (widget_class, CLEW_TYPE_TREE_ACCESSIBLE);

  selection_changed_signal = g_signal_new ("selection-changed", CLEW_TYPE_TREE_VIEW,
                                           G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  context_menu_signal = g_signal_new ("context-menu", CLEW_TYPE_TREE_VIEW, G_SIGNAL_RUN_LAST, 0,
                                      NULL, NULL, NULL, G_TYPE_NONE, 1, GDK_TYPE_RECTANGLE);
}

static void
clew_tree_view_init (ClewTreeView *self)
{
  GtkWidget *widget = GTK_WIDGET (self);

  clew_set_accessible_name (widget, _ ("Match tree"));
  self->pen = clew_pen_new (clew_palette_default (FALSE), NULL);
  self->zoom = self->text_scale = 1;
  self->focused_parent = self->latch.node = CLEW_NONE;
  self->hovered = CLEW_NO_SPOT;
  gtk_widget_set_can_focus (widget, TRUE);
  gtk_widget_set_has_tooltip (widget, TRUE);
  gtk_widget_add_events (widget, GDK_BUTTON_PRESS_MASK | GDK_BUTTON_RELEASE_MASK
                                     | GDK_POINTER_MOTION_MASK | GDK_LEAVE_NOTIFY_MASK
                                     | GDK_SCROLL_MASK | GDK_SMOOTH_SCROLL_MASK);
}

GtkWidget *
clew_tree_view_new (void)
{
  return g_object_new (CLEW_TYPE_TREE_VIEW, NULL);
}
