/* What the mouse does in a tree view. */
#include "clew-tree-text.h"
#include "clew-tree-view-private.h"

#include <math.h>

#define REST_DISTANCE 4
#define REST_MILLISECONDS 2000

static guint32
parent_node (ClewTreeView *self, guint32 item)
{
  return clew_tree_view_item (self, clew_tree_view_item (self, item)->parent)->node;
}

static gboolean
is_run (ClewTreeView *self, ClewDiagramPart spot)
{
  return spot.item != CLEW_NONE
         && clew_tree_view_item (self, spot.item)->kind == CLEW_OUTLINE_ITEM_HIDDEN;
}

/* Returns: what is under the pointer, or the run that was there when it last scrolled. */
static ClewDiagramPart
hit_latched (ClewTreeView *self, double x, double y, guint32 time, gboolean by_wheel)
{
  const ClewLatch *latch = &self->latch;
  guint32 run = CLEW_NONE;

  if (latch->node != CLEW_NONE && by_wheel == (latch->part == CLEW_PART_BODY)
      && hypot (x - latch->x, y - latch->y) < REST_DISTANCE
      && time - latch->time < REST_MILLISECONDS)
    run = clew_diagram_find_run (self->diagram, latch->node,
                                 clew_outline_get_position (self->outline, latch->node));
  return run != CLEW_NONE ? (ClewDiagramPart){ run, latch->part } : clew_tree_view_hit (self, x, y);
}

static void
drag_slider (ClewTreeView *self, double x)
{
  const ClewDrag *drag = &self->drag;

  clew_tree_view_scroll (self, drag->node,
                         clew_slider_position (drag->slider, drag->n_siblings, x));
}

static void
press_part (ClewTreeView *self, ClewDiagramPart spot, const GdkEventButton *event)
{
  guint32 bar_node;

  switch (spot.part)
    {
    case CLEW_PART_BACK:
    case CLEW_PART_FORWARD:
      self->latch =
          (ClewLatch){ parent_node (self, spot.item), spot.part, event->x, event->y, event->time };
      clew_tree_view_step (self, spot.item, spot.part == CLEW_PART_FORWARD ? 1 : -1);
      break;
    case CLEW_PART_SLIDER:
      self->drag = (ClewDrag){
        .kind = CLEW_DRAG_SLIDER,
        .node = parent_node (self, spot.item),
        .n_siblings = clew_tree_view_item (self, spot.item)->n_siblings,
        .slider = clew_tree_view_to_widget (self, clew_diagram_rect (self->diagram, spot)),
      };
      drag_slider (self, event->x);
      break;
    case CLEW_PART_STRIP:
      bar_node = clew_tree_view_find_bar (self, spot.item, event->x);
      if (bar_node != CLEW_NONE)
        clew_tree_view_pick_node (self, bar_node, FALSE);
      break;
    default:
      clew_tree_view_pick (self, spot);
    }
}

static gboolean
on_button_press (GtkWidget *widget, GdkEventButton *event)
{
  ClewTreeView *self = CLEW_TREE_VIEW (widget);
  ClewDiagramPart spot;

  gtk_widget_grab_focus (widget);
  if (self->diagram == NULL)
    return GDK_EVENT_PROPAGATE;
  spot = hit_latched (self, event->x, event->y, event->time, FALSE);

  if (event->type != GDK_BUTTON_PRESS)
    {
      if (event->type == GDK_2BUTTON_PRESS && event->button == GDK_BUTTON_PRIMARY
          && spot.item != CLEW_NONE && spot.item == clew_tree_view_get_selected_spot (self).item)
        clew_tree_view_toggle (self, spot.item);
    }
  else if (gdk_event_triggers_context_menu ((GdkEvent *) event))
    {
      if (spot.item == CLEW_NONE || is_run (self, spot))
        return GDK_EVENT_PROPAGATE;
      clew_tree_view_pick (self, spot);
      clew_tree_view_ask_for_menu (self);
    }
  else if (event->button == GDK_BUTTON_MIDDLE)
    self->drag = (ClewDrag){ CLEW_DRAG_PAN, event->x, event->y };
  else if (event->button != GDK_BUTTON_PRIMARY)
    return GDK_EVENT_PROPAGATE;
  else if (spot.item == CLEW_NONE)
    self->drag = (ClewDrag){ CLEW_DRAG_BLANK, event->x, event->y };
  else
    press_part (self, spot, event);
  return GDK_EVENT_STOP;
}

static gboolean
on_button_release (GtkWidget *widget, GdkEventButton *event)
{
  ClewTreeView *self = CLEW_TREE_VIEW (widget);
  ClewDragKind kind = self->drag.kind;

  self->drag.kind = CLEW_DRAG_NONE;
  if (kind == CLEW_DRAG_BLANK)
    clew_tree_view_pick_node (self, CLEW_NONE, FALSE);
  return kind != CLEW_DRAG_NONE;
}

static void
set_hovered (ClewTreeView *self, ClewDiagramPart spot)
{
  if (!clew_diagram_part_equal (spot, self->hovered))
    gtk_widget_queue_draw (GTK_WIDGET (self));
  self->hovered = spot;
}

static gboolean
on_motion (GtkWidget *widget, GdkEventMotion *event)
{
  ClewTreeView *self = CLEW_TREE_VIEW (widget);
  ClewDrag *drag = &self->drag;

  if (self->diagram == NULL)
    return GDK_EVENT_PROPAGATE;
  if (drag->kind == CLEW_DRAG_BLANK
      && gtk_drag_check_threshold (widget, drag->x, drag->y, event->x, event->y))
    drag->kind = CLEW_DRAG_PAN;

  if (drag->kind == CLEW_DRAG_PAN)
    {
      clew_tree_view_pan (self, drag->x - event->x, drag->y - event->y);
      drag->x = event->x;
      drag->y = event->y;
    }
  else if (drag->kind == CLEW_DRAG_SLIDER)
    drag_slider (self, event->x);
  else
    set_hovered (self, clew_tree_view_hit (self, event->x, event->y));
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
  ClewDiagramPart spot;

  if (self->diagram == NULL)
    return GDK_EVENT_PROPAGATE;
  if (event->state & GDK_CONTROL_MASK)
    {
      clew_tree_view_zoom_at (self, self->zoom * pow (CLEW_ZOOM_STEP, -count_notches (event)),
                              event->x, event->y);
      return GDK_EVENT_STOP;
    }

  spot = hit_latched (self, event->x, event->y, event->time, TRUE);
  if (!is_run (self, spot))
    return GDK_EVENT_PROPAGATE;
  self->latch =
      (ClewLatch){ parent_node (self, spot.item), CLEW_PART_BODY, event->x, event->y, event->time };
  self->wheel_remainder = modf (self->wheel_remainder + count_notches (event), &steps);
  if (steps != 0)
    clew_tree_view_step (self, spot.item, steps);
  return GDK_EVENT_STOP;
}

static gboolean
on_query_tooltip (GtkWidget *widget, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
  ClewTreeView *self = CLEW_TREE_VIEW (widget);
  g_autofree char *text = NULL;
  guint32 bar_node;
  ClewDiagramPart spot;
  ClewRect rect;

  if (self->diagram == NULL)
    return FALSE;
  spot = by_keyboard ? clew_tree_view_get_focused_spot (self) : clew_tree_view_hit (self, x, y);
  if (spot.item == CLEW_NONE)
    return FALSE;
  bar_node =
      spot.part == CLEW_PART_STRIP ? clew_tree_view_find_bar (self, spot.item, x) : CLEW_NONE;
  text = bar_node != CLEW_NONE ? g_strchomp (clew_describe_node (self->diagram->scene, bar_node))
                               : clew_tree_view_describe (self, spot);
  rect = clew_tree_view_to_widget (self, clew_diagram_rect (self->diagram, spot));
  gtk_tooltip_set_text (tooltip, text);
  gtk_tooltip_set_tip_area (tooltip, &(GdkRectangle){ rect.x, rect.y, rect.width, rect.height });
  return TRUE;
}

void
clew_tree_view_class_add_pointer (GtkWidgetClass *widget_class)
{
  widget_class->button_press_event = on_button_press;
  widget_class->button_release_event = on_button_release;
  widget_class->motion_notify_event = on_motion;
  widget_class->leave_notify_event = on_leave;
  widget_class->scroll_event = on_scroll;
  widget_class->query_tooltip = on_query_tooltip;
}
