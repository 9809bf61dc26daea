/* What the tree view's accessible reads, and does for a screen reader. */
#pragma once

#include "clew-diagram.h"
#include "clew-tree-view.h"

/* Returns: (transfer none) (nullable): the layout of the scene. The rest need that there is one. */
const ClewDiagram *clew_tree_view_get_diagram (ClewTreeView *self);

/* Both return the widget's coordinates. The visible rectangle leaves out the legend. */
ClewRect clew_tree_view_get_visible_rect (ClewTreeView *self);
ClewRect clew_tree_view_to_widget (ClewTreeView *self, ClewRect rect);

ClewDiagramPart clew_tree_view_get_selected_part (ClewTreeView *self);

/* Returns: where the keyboard acts: a run of hidden siblings, or the selection, or the root. */
ClewDiagramPart clew_tree_view_get_focused_part (ClewTreeView *self);

/* Returns: (transfer full): the tooltip of @target. */
char *clew_tree_view_describe (ClewTreeView *self, ClewDiagramPart target);

void clew_tree_view_pick (ClewTreeView *self, ClewDiagramPart target);
void clew_tree_view_toggle (ClewTreeView *self, guint32 item);
void clew_tree_view_step (ClewTreeView *self, guint32 run, int steps);
