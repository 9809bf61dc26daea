#include "clew-tree-accessible.h"

#include "clew-tree-view-private.h"

#include <gtk/gtk-a11y.h>

static const ClewOutlineItem *
item_at (ClewTreeView *view, guint32 item)
{
  return CLEW_OUTLINE_ITEM (clew_tree_view_get_diagram (view)->items, item);
}

/* One part of the diagram. It lasts until the next layout. */

#define CLEW_TYPE_PART_ACCESSIBLE (clew_part_accessible_get_type ())
G_DECLARE_FINAL_TYPE (ClewPartAccessible, clew_part_accessible, CLEW, PART_ACCESSIBLE, AtkObject)

struct _ClewPartAccessible
{
  AtkObject parent_instance;
  ClewTreeView *view; /* NULL once it is defunct */
  ClewDiagramPart target;
  int index;
  gboolean selected; /* as last announced */
  char *description;
};

static void component_init (AtkComponentIface *iface);
static void action_init (AtkActionIface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (ClewPartAccessible, clew_part_accessible, ATK_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (ATK_TYPE_COMPONENT, component_init)
                                   G_IMPLEMENT_INTERFACE (ATK_TYPE_ACTION, action_init))

static ClewRect
get_rect (ClewPartAccessible *self)
{
  return clew_tree_view_to_widget (
      self->view, clew_diagram_rect (clew_tree_view_get_diagram (self->view), self->target));
}

static gboolean
is_showing (ClewPartAccessible *self)
{
  ClewRect page = clew_tree_view_get_visible_rect (self->view);
  ClewRect rect = get_rect (self);

  return gtk_widget_get_mapped (GTK_WIDGET (self->view))
         && clew_rect_contains (page, clew_rect_centre_x (rect), clew_rect_centre_y (rect));
}

static gboolean
is_selected (ClewPartAccessible *self)
{
  ClewDiagramPart selected = clew_tree_view_get_selected_part (self->view);

  return selected.item == self->target.item
         && (self->target.part == CLEW_PART_BODY || self->target.part == selected.part);
}

static AtkStateType
selection_state (ClewPartAccessible *self)
{
  return self->target.part == CLEW_PART_BOX ? ATK_STATE_CHECKED : ATK_STATE_SELECTED;
}

static void
add_states (ClewPartAccessible *self, AtkStateSet *set)
{
  const ClewOutlineItem *item = item_at (self->view, self->target.item);
  gboolean is_node = item->kind == CLEW_OUTLINE_ITEM_NODE && self->target.part == CLEW_PART_BODY;
  const struct
  {
    AtkStateType state;
    gboolean holds;
  } states[] = {
    { ATK_STATE_ENABLED, TRUE },
    { ATK_STATE_SENSITIVE, TRUE },
    { ATK_STATE_VISIBLE, TRUE },
    { ATK_STATE_FOCUSABLE, TRUE },
    { ATK_STATE_SHOWING, is_showing (self) },
    { ATK_STATE_FOCUSED,
      gtk_widget_has_focus (GTK_WIDGET (self->view))
          && clew_diagram_part_equal (self->target, clew_tree_view_get_focused_part (self->view)) },
    { ATK_STATE_SELECTABLE, is_node },
    { ATK_STATE_EXPANDABLE, is_node && item->n > 0 },
    { ATK_STATE_EXPANDED, is_node && item->n > 0 && item->fold != CLEW_FOLD_CLOSED },
    { selection_state (self), is_selected (self) },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (states); i++)
    if (states[i].holds)
      atk_state_set_add_state (set, states[i].state);
}

static AtkStateSet *
part_ref_state_set (AtkObject *object)
{
  ClewPartAccessible *self = CLEW_PART_ACCESSIBLE (object);
  AtkStateSet *set = atk_state_set_new ();

  if (self->view != NULL)
    add_states (self, set);
  else
    atk_state_set_add_state (set, ATK_STATE_DEFUNCT);
  return set;
}

static const char *
part_get_description (AtkObject *object)
{
  ClewPartAccessible *self = CLEW_PART_ACCESSIBLE (object);

  if (self->description == NULL && self->view != NULL)
    self->description = clew_tree_view_describe (self->view, self->target);
  return self->description;
}

static AtkObject *
part_get_parent (AtkObject *object)
{
  ClewTreeView *view = CLEW_PART_ACCESSIBLE (object)->view;

  return view != NULL ? gtk_widget_get_accessible (GTK_WIDGET (view)) : NULL;
}

static int
part_get_index_in_parent (AtkObject *object)
{
  return CLEW_PART_ACCESSIBLE (object)->index;
}

static void
part_get_extents (AtkComponent *component, int *x, int *y, int *width, int *height,
                  AtkCoordType coordinates)
{
  ClewPartAccessible *self = CLEW_PART_ACCESSIBLE (component);
  ClewRect rect;

  *x = *y = *width = *height = -1;
  if (self->view == NULL || !gtk_widget_get_mapped (GTK_WIDGET (self->view)))
    return;
  *x = *y = 0;
  if (coordinates != ATK_XY_PARENT)
    atk_component_get_extents (ATK_COMPONENT (part_get_parent (ATK_OBJECT (self))), x, y, NULL,
                               NULL, coordinates);
  rect = get_rect (self);
  *x += rect.x;
  *y += rect.y;
  *width = rect.width;
  *height = rect.height;
}

static void
component_init (AtkComponentIface *iface)
{
  iface->get_extents = part_get_extents;
}

static const char *const action_names[] = { "click", "expand or contract" };

static int
part_get_n_actions (AtkAction *action)
{
  ClewPartAccessible *self = CLEW_PART_ACCESSIBLE (action);

  if (self->view == NULL)
    return 0;
  return item_at (self->view, self->target.item)->n > 0 ? 2 : 1;
}

static const char *
part_get_action_name (AtkAction *action, int index)
{
  return index >= 0 && index < part_get_n_actions (action) ? action_names[index] : NULL;
}

static gboolean
part_do_action (AtkAction *action, int index)
{
  ClewPartAccessible *self = CLEW_PART_ACCESSIBLE (action);
  ClewDiagramPart target = self->target;

  if (part_get_action_name (action, index) == NULL)
    return FALSE;
  if (index == 1)
    clew_tree_view_toggle (self->view, target.item);
  else if (target.part == CLEW_PART_BACK || target.part == CLEW_PART_FORWARD)
    clew_tree_view_step (self->view, target.item, target.part == CLEW_PART_FORWARD ? 1 : -1);
  else
    clew_tree_view_pick (self->view, target);
  return TRUE;
}

static void
action_init (AtkActionIface *iface)
{
  iface->get_n_actions = part_get_n_actions;
  iface->get_name = part_get_action_name;
  iface->do_action = part_do_action;
}

static void
part_finalize (GObject *object)
{
  g_free (CLEW_PART_ACCESSIBLE (object)->description);
  G_OBJECT_CLASS (clew_part_accessible_parent_class)->finalize (object);
}

static void
clew_part_accessible_class_init (ClewPartAccessibleClass *klass)
{
  AtkObjectClass *atk_class = ATK_OBJECT_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = part_finalize;
  atk_class->ref_state_set = part_ref_state_set;
  atk_class->get_description = part_get_description;
  atk_class->get_parent = part_get_parent;
  atk_class->get_index_in_parent = part_get_index_in_parent;
}

static void
clew_part_accessible_init (ClewPartAccessible *self)
{
}

/* The view. GTK's accessibles have no cleanup function, which G_DECLARE_FINAL_TYPE needs. */

typedef struct
{
  GtkWidgetAccessible parent_instance;
  GPtrArray *children; /* ClewPartAccessible */
} ClewTreeAccessible;

typedef GtkWidgetAccessibleClass ClewTreeAccessibleClass;

G_DEFINE_FINAL_TYPE (ClewTreeAccessible, clew_tree_accessible, GTK_TYPE_WIDGET_ACCESSIBLE)

static GPtrArray *
children_of (gpointer accessible)
{
  return ((ClewTreeAccessible *) accessible)->children;
}

static void
remove_children (gpointer accessible)
{
  GPtrArray *children = children_of (accessible);

  for (guint i = 0; i < children->len; i++)
    CLEW_PART_ACCESSIBLE (children->pdata[i])->view = NULL;
  while (children->len > 0)
    {
      g_autoptr (AtkObject) child = g_ptr_array_steal_index (children, children->len - 1);

      g_signal_emit_by_name (accessible, "children-changed::remove", children->len, child);
      atk_object_notify_state_change (child, ATK_STATE_DEFUNCT, TRUE);
    }
}

static void add_child (ClewTreeView *view, ClewDiagramPart target, AtkRole role, const char *format,
                       ...) G_GNUC_PRINTF (4, 5);

static void
add_child (ClewTreeView *view, ClewDiagramPart target, AtkRole role, const char *format, ...)
{
  AtkObject *accessible = gtk_widget_get_accessible (GTK_WIDGET (view));
  ClewPartAccessible *child = g_object_new (CLEW_TYPE_PART_ACCESSIBLE, NULL);
  g_autofree char *name = NULL;
  va_list arguments;

  va_start (arguments, format);
  name = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  child->view = view;
  child->target = target;
  child->index = children_of (accessible)->len;
  child->selected = is_selected (child);
  atk_object_set_role (ATK_OBJECT (child), role);
  atk_object_set_name (ATK_OBJECT (child), name);
  g_ptr_array_add (children_of (accessible), child);
  g_signal_emit_by_name (accessible, "children-changed::add", child->index, child);
}

static void
add_run (ClewTreeView *view, guint32 index)
{
  const ClewOutlineItem *item = item_at (view, index);
  const ClewLabel *parent = &clew_tree_view_get_diagram (view)->figures[item->parent].label;

  add_child (view, (ClewDiagramPart){ index, CLEW_PART_BODY }, ATK_ROLE_SLIDER,
             ngettext ("%u hidden in %s%s", "%u hidden in %s%s", item->count), item->count,
             parent->name, parent->ordinal);
  add_child (view, (ClewDiagramPart){ index, CLEW_PART_BACK }, ATK_ROLE_PUSH_BUTTON,
             _ ("Previous in %s%s"), parent->name, parent->ordinal);
  add_child (view, (ClewDiagramPart){ index, CLEW_PART_FORWARD }, ATK_ROLE_PUSH_BUTTON,
             _ ("Next in %s%s"), parent->name, parent->ordinal);
}

static void
add_node (ClewTreeView *view, guint32 index)
{
  const ClewLabel *label = &clew_tree_view_get_diagram (view)->figures[index].label;

  add_child (view, (ClewDiagramPart){ index, CLEW_PART_BODY }, ATK_ROLE_TREE_ITEM, "%s%s",
             label->name, label->ordinal);
  if (label->box != NULL)
    add_child (view, (ClewDiagramPart){ index, CLEW_PART_BOX }, ATK_ROLE_TOGGLE_BUTTON,
               _ ("%s%s box %s"), label->name, label->ordinal, label->box);
}

void
clew_tree_accessible_rebuild (ClewTreeView *view)
{
  remove_children (gtk_widget_get_accessible (GTK_WIDGET (view)));
  for (guint32 i = 0; clew_tree_view_get_diagram (view) != NULL
                      && i < clew_tree_view_get_diagram (view)->items->len;
       i++)
    if (item_at (view, i)->kind == CLEW_OUTLINE_ITEM_HIDDEN)
      add_run (view, i);
    else
      add_node (view, i);
}

void
clew_tree_accessible_update (ClewTreeView *view)
{
  AtkObject *accessible = gtk_widget_get_accessible (GTK_WIDGET (view));
  const GPtrArray *children = children_of (accessible);
  ClewDiagramPart focus = clew_tree_view_get_focused_part (view);

  CLEW_FOREACH_POINTER (ClewPartAccessible, child, children)
    {
      if (child->selected != is_selected (child))
        {
          child->selected = !child->selected;
          atk_object_notify_state_change (ATK_OBJECT (child), selection_state (child),
                                          child->selected);
        }
      if (clew_diagram_part_equal (child->target, focus)
          && gtk_widget_has_focus (GTK_WIDGET (view)))
        g_signal_emit_by_name (accessible, "active-descendant-changed", child);
    }
}

static int
tree_get_n_children (AtkObject *object)
{
  return children_of (object)->len;
}

static AtkObject *
tree_ref_child (AtkObject *object, int index)
{
  const GPtrArray *children = children_of (object);

  return index >= 0 && (guint) index < children->len ? g_object_ref (children->pdata[index]) : NULL;
}

static void
tree_initialize (AtkObject *object, gpointer widget)
{
  ATK_OBJECT_CLASS (clew_tree_accessible_parent_class)->initialize (object, widget);
  atk_object_set_role (object, ATK_ROLE_TREE);
  g_signal_connect_object (widget, "destroy", G_CALLBACK (remove_children), object,
                           G_CONNECT_SWAPPED);
}

static void
tree_finalize (GObject *object)
{
  g_ptr_array_unref (children_of (object));
  G_OBJECT_CLASS (clew_tree_accessible_parent_class)->finalize (object);
}

static void
clew_tree_accessible_class_init (ClewTreeAccessibleClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = tree_finalize;
  ATK_OBJECT_CLASS (klass)->initialize = tree_initialize;
  ATK_OBJECT_CLASS (klass)->get_n_children = tree_get_n_children;
  ATK_OBJECT_CLASS (klass)->ref_child = tree_ref_child;
}

static void
clew_tree_accessible_init (ClewTreeAccessible *self)
{
  self->children = g_ptr_array_new_with_free_func (g_object_unref);
}
