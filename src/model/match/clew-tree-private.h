#pragma once

#include "clew-tree.h"

/* Returns: (transfer full): a tree that owns @nodes, with a copy of @types. */
ClewTree *clew_tree_new (ClewTrace *trace, GArray *types, ClewNode *nodes, guint32 n_nodes);

/* Returns: (transfer full): for each node, the nearest earlier sibling with the same name, or
 * CLEW_NONE. */
guint32 *clew_tree_find_namesakes (const ClewTree *tree);
