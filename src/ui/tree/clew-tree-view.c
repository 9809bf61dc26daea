#include "clew-tree-accessible.h"
#include "clew-tree-text.h"
#include "clew-tree-view-private.h"
#include "clew-widgets.h"

static guint selection_changed_signal;
static guint context_menu_signal;

G_DEFINE_FINAL_TYPE_WITH_CODE (ClewTreeView, clew_tree_view, GTK_TYPE_DRAWING_AREA,
                               G_IMPLEMENT_INTERFACE (GTK_TYPE_SCROLLABLE, NULL))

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
  return self->outline != NULL && clew_tree_view_get_selected_spot (self).part == CLEW_PART_BOX;
}

ClewDiagramPart
clew_tree_view_get_selected_spot (ClewTreeView *self)
{
  guint32 node = clew_outline_get_selected (self->outline);
  guint32 item;

  if (node == CLEW_NONE)
    return CLEW_NO_SPOT;
  item = clew_diagram_find (self->diagram, node);
  return (ClewDiagramPart){ item, self->box_selected && clew_tree_view_item (self, item)->boxed
                                      ? CLEW_PART_BOX
                                      : CLEW_PART_BODY };
}

ClewDiagramPart
clew_tree_view_get_focused_spot (ClewTreeView *self)
{
  ClewDiagramPart spot = { CLEW_NONE, CLEW_PART_BODY };

  if (self->focused_family != CLEW_NONE)
    spot.item = clew_diagram_find_run (self->diagram, self->focused_family, self->focused_position);
  if (spot.item == CLEW_NONE)
    spot = clew_tree_view_get_selected_spot (self);
  return spot.item != CLEW_NONE ? spot : (ClewDiagramPart){ 0, CLEW_PART_BODY };
}

static void
show_focus (ClewTreeView *self)
{
  clew_tree_view_bring_into_sight (self, clew_tree_view_get_focused_spot (self));
  clew_tree_accessible_update (self);
}

/* Nothing moves when the node is in sight already. */
static void
set_selection (ClewTreeView *self, guint32 node, gboolean box)
{
  clew_outline_select (self->outline, node);
  self->box_selected = box;
  self->focused_family = CLEW_NONE;
  if (node == CLEW_NONE)
    {
      gtk_widget_queue_draw (GTK_WIDGET (self));
      clew_tree_accessible_update (self);
      return;
    }
  if (!clew_diagram_shows (self->diagram, node))
    clew_tree_view_lay_out (self);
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

void
clew_tree_view_pick_node (ClewTreeView *self, guint32 node, gboolean box)
{
  gboolean changes = node != clew_tree_view_get_selected_shown (self) || box != self->box_selected;

  set_selection (self, node, box);
  if (changes)
    g_signal_emit (self, selection_changed_signal, 0);
}

void
clew_tree_view_pick (ClewTreeView *self, ClewDiagramPart spot)
{
  const ClewOutlineItem *item = clew_tree_view_item (self, spot.item);

  if (item->kind == CLEW_OUTLINE_ITEM_NODE)
    {
      clew_tree_view_pick_node (self, item->node, spot.part == CLEW_PART_BOX);
      return;
    }
  self->focused_family = clew_tree_view_item (self, item->parent)->node;
  self->focused_position = item->position;
  show_focus (self);
}

void
clew_tree_view_ask_for_menu (ClewTreeView *self)
{
  ClewDiagramPart spot = clew_tree_view_get_focused_spot (self);
  ClewRect rect = clew_tree_view_to_widget (self, clew_diagram_rect (self->diagram, spot));
  GdkRectangle where = { rect.x, rect.y, rect.width, rect.height };

  g_signal_emit (self, context_menu_signal, 0, &where);
}

char *
clew_tree_view_describe (ClewTreeView *self, ClewDiagramPart spot)
{
  const ClewOutlineItem *item = clew_tree_view_item (self, spot.item);
  const ClewScene *scene = self->diagram->scene;

  if (item->kind == CLEW_OUTLINE_ITEM_HIDDEN)
    return g_strdup_printf (
        ngettext ("%u hidden node. Scroll with the arrows, the slider, the wheel, or [ and ].",
                  "%u hidden nodes. Scroll with the arrows, the slider, the wheel, or [ and ].",
                  item->count),
        item->count);
  return g_strchomp (spot.part == CLEW_PART_BOX ? clew_describe_classes (scene->tree, item->node)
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
  self->focused_family = CLEW_NONE;
  clew_tree_view_lay_out (self);
  show_focus (self);
}

void
clew_tree_view_toggle (ClewTreeView *self, guint32 item)
{
  const ClewOutlineItem *toggled = clew_tree_view_item (self, item);
  ClewFold fold = CLEW_FOLD_CLOSED;

  if (toggled->n == 0)
    return;
  if (toggled->fold == CLEW_FOLD_CLOSED)
    fold = clew_usual_fold (self->diagram->scene->tree, toggled->node);
  if (toggled->node != clew_tree_view_get_selected_shown (self))
    clew_tree_view_pick_node (self, toggled->node, FALSE);
  clew_tree_view_fold (self, fold, 0);
}

static void
follow_scroll (ClewTreeView *self, guint32 node)
{
  self->focused_family = node;
  self->focused_position = clew_outline_get_position (self->outline, node);
  clew_tree_view_lay_out (self);
  show_focus (self);
}

void
clew_tree_view_step (ClewTreeView *self, guint32 run, int steps)
{
  if (clew_outline_step (self->outline, self->diagram->items, run, steps))
    follow_scroll (self, clew_tree_view_item (self, clew_tree_view_item (self, run)->parent)->node);
}

void
clew_tree_view_scroll (ClewTreeView *self, guint32 node, guint32 position)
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
  clew_tree_view_lay_out (self);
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
  self->focused_family = self->latch.node = CLEW_NONE;
  self->drag.kind = CLEW_DRAG_NONE;
  clew_tree_view_lay_out (self);
  if (scene != NULL)
    clew_tree_view_bring_subject_into_sight (self);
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
  clew_tree_view_class_add_viewport (widget_class);
  clew_tree_view_class_add_pointer (widget_class);
  clew_tree_view_class_add_keys (widget_class);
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
  self->focused_family = self->latch.node = CLEW_NONE;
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
