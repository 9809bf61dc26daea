/* A scene's compressed tree, to be explored by mouse, keyboard or screen reader.
 *
 * It is a GtkScrollable, and draws the tree and its legend. Nodes are those of the match's tree
 * unless said otherwise.
 *
 * Signals:
 *   "selection-changed" (): the user picked a node or a box, or cleared the selection.
 *       clew_tree_view_select does not emit it.
 *   "context-menu" (GdkRectangle *where): the user asked for the selection's menu. @where is the
 *       node, in the widget's coordinates.
 *
 * Its accessible has a child for each thing in the picture, with its extents on the screen:
 *   role          name                      states
 *   tree item     "iter[0]"                 selected, expandable, expanded
 *   toggle button "iter[0] box 1,1"         checked, while it is shaded
 *   slider        "96 hidden in gauss"
 *   push button   "Previous in gauss", "Next in gauss": the ends of the slider before them
 * A child's description is its tooltip, which says what failed there. */
#pragma once

#include "clew-outline.h"

#include <gtk/gtk.h>

#define CLEW_TYPE_TREE_VIEW (clew_tree_view_get_type ())
G_DECLARE_FINAL_TYPE (ClewTreeView, clew_tree_view, CLEW, TREE_VIEW, GtkDrawingArea)

GtkWidget *clew_tree_view_new (void);

/* @scene is nullable. The selection stays if the match does, and the folds if the shown tree
 * does. */
void clew_tree_view_set_scene (ClewTreeView *self, ClewScene *scene);

/* Selects @node and brings it into sight. CLEW_NONE selects nothing. */
void clew_tree_view_select (ClewTreeView *self, guint32 node);

/* Returns: the selected node; CLEW_NONE if there is none, or if it is a view's group. */
guint32 clew_tree_view_get_selected (ClewTreeView *self);

/* Returns: the selected node of the shown tree, or CLEW_NONE. It suits clew_describe_node and
 * clew_describe_classes. */
guint32 clew_tree_view_get_selected_shown (ClewTreeView *self);

/* Returns: whether it was the node's box that was picked. The box is then shaded, and the window
 * shows clew_describe_classes. */
gboolean clew_tree_view_is_box_selected (ClewTreeView *self);

/* Folds or opens the selected node, or else the root. @levels is as in ClewFoldState. */
void clew_tree_view_fold (ClewTreeView *self, ClewFold fold, guint32 levels);

/* Returns: (transfer full) (element-type ClewFoldState): the folds and scroll positions. */
GArray *clew_tree_view_get_folds (ClewTreeView *self);
void clew_tree_view_set_folds (ClewTreeView *self, const GArray *folds);

/* 1 is the natural size. Zooming leaves the same nodes shown. */
double clew_tree_view_get_zoom (ClewTreeView *self);
void clew_tree_view_set_zoom (ClewTreeView *self, double zoom);
void clew_tree_view_zoom_to_fit (ClewTreeView *self);
