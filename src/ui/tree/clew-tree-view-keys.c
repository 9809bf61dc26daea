/* What the keyboard does in a tree view. */
#include "clew-tree-view-private.h"

#include <math.h>

#define PAN_STEP 48
/* Page Up and Page Down cross the siblings in so many steps. */
#define PAGES 10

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
  guint32 depth = clew_tree_view_item (self, focus.item)->depth;

  for (gint64 i = (gint64) focus.item + way; i >= 0 && i < self->diagram->items->len; i += way)
    if (clew_tree_view_item (self, i)->depth == depth)
      {
        clew_tree_view_pick (self, (ClewDiagramPart){ i, clew_tree_view_item (self, i)->boxed
                                                             ? focus.part
                                                             : CLEW_PART_BODY });
        return;
      }
}

static void
move_up (ClewTreeView *self, ClewDiagramPart focus, int unused)
{
  guint32 parent = clew_tree_view_item (self, focus.item)->parent;

  pick_body (self, focus.part == CLEW_PART_BOX || parent == CLEW_NONE ? focus.item : parent);
}

static void
move_down (ClewTreeView *self, ClewDiagramPart focus, int unused)
{
  const ClewOutlineItem *item = clew_tree_view_item (self, focus.item);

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
  guint32 parent = clew_tree_view_item (self, focus.item)->parent;
  guint32 last = 0;

  if (parent != CLEW_NONE)
    CLEW_FOREACH_ITEM (sibling, self->diagram->items, parent)
      last = sibling;
  pick_body (self, way < 0 && parent != CLEW_NONE ? parent + 1 : last);
}

static void
step (ClewTreeView *self, ClewDiagramPart focus, int steps)
{
  const ClewOutlineItem *item = clew_tree_view_item (self, focus.item);
  guint32 parent = clew_tree_view_item (self, item->parent != CLEW_NONE ? item->parent : 0)->node;
  guint32 run = clew_diagram_find_run (self->diagram, parent, item->position);

  if (run != CLEW_NONE)
    clew_tree_view_step (self, run, steps);
}

static void
step_page (ClewTreeView *self, ClewDiagramPart focus, int way)
{
  step (self, focus,
        way * (int) MAX (clew_tree_view_item (self, focus.item)->n_siblings / PAGES, 2));
}

static void
activate (ClewTreeView *self, ClewDiagramPart focus, int unused)
{
  if (clew_tree_view_item (self, focus.item)->kind == CLEW_OUTLINE_ITEM_HIDDEN)
    clew_tree_view_step (self, focus.item, 1);
  else
    clew_tree_view_toggle (self, focus.item);
}

static void
pick_box (ClewTreeView *self, ClewDiagramPart focus, int unused)
{
  if (clew_tree_view_item (self, focus.item)->boxed)
    focus.part = CLEW_PART_BOX;
  clew_tree_view_pick (self, focus);
}

static void
pick_nothing (ClewTreeView *self, ClewDiagramPart focus, int unused)
{
  clew_tree_view_pick_node (self, CLEW_NONE, FALSE);
}

static void
open_all (ClewTreeView *self, ClewDiagramPart focus, int unused)
{
  clew_tree_view_fold (self, CLEW_FOLD_OPEN, CLEW_ALL_LEVELS);
}

static void
zoom (ClewTreeView *self, ClewDiagramPart focus, int way)
{
  clew_tree_view_set_zoom (self, way != 0 ? self->zoom * pow (CLEW_ZOOM_STEP, way) : 1);
  clew_tree_view_bring_into_sight (self, focus);
}

static void
zoom_to_fit (ClewTreeView *self, ClewDiagramPart focus, int unused)
{
  clew_tree_view_zoom_to_fit (self);
}

static void
pan_across (ClewTreeView *self, ClewDiagramPart focus, int way)
{
  clew_tree_view_pan (self, way * PAN_STEP, 0);
}

static void
pan_down (ClewTreeView *self, ClewDiagramPart focus, int way)
{
  clew_tree_view_pan (self, 0, way * PAN_STEP);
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
    binding->act (self, clew_tree_view_get_focused_spot (self), binding->argument);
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
  focus = clew_tree_view_get_focused_spot (self);
  if (clew_tree_view_item (self, focus.item)->kind == CLEW_OUTLINE_ITEM_HIDDEN)
    return FALSE;
  clew_tree_view_pick (self, focus);
  clew_tree_view_ask_for_menu (self);
  return TRUE;
}

void
clew_tree_view_class_add_keys (GtkWidgetClass *widget_class)
{
  widget_class->key_press_event = on_key_press;
  widget_class->popup_menu = on_popup_menu;
}
