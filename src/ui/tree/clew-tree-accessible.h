/* A tree view as screen readers see it. */
#pragma once

#include "clew-tree-view.h"

#define CLEW_TYPE_TREE_ACCESSIBLE (clew_tree_accessible_get_type ())
GType clew_tree_accessible_get_type (void);

/* Replaces the children, after @view has been laid out. */
void clew_tree_accessible_rebuild (ClewTreeView *view);

/* Announces a change of the selection or the focus. */
void clew_tree_accessible_update (ClewTreeView *view);
