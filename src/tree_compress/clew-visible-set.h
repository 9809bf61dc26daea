/* A growing set of shown nodes that knows its width, and can take back its latest additions. */
#pragma once

#include "clew-outline-private.h"

typedef struct _ClewShown ClewShown;

struct _ClewShown
{
  ClewFoldState state; /* as the user asked; .node is the node */
  gboolean explored;   /* the user opened it or an ancestor */
  ClewShown *parent;
  guint32 position;
  guint32 depth;
  const ClewFamily *family; /* NULL for a leaf */
  guint32 n_positions;      /* 0 if it cannot be opened */
  GPtrArray *children;      /* ClewShown, by position */
};

typedef struct
{
  ClewOutline *outline;
  GPtrArray *shown; /* ClewShown, in the order of addition; the root is the first */
  guint columns;    /* nodes with no shown child, and runs of hidden siblings */
} ClewVisibleSet;

/* Starts with the root. */
ClewVisibleSet *clew_visible_set_new (ClewOutline *outline);
void clew_visible_set_free (ClewVisibleSet *visible);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewVisibleSet, clew_visible_set_free)

/* Returns: (transfer none): the child of @parent at @position, which may have been shown before. */
ClewShown *clew_visible_set_add (ClewVisibleSet *visible, ClewShown *parent, guint32 position);

/* Adds @node with its ancestors, as far as the user's folds allow.
 * Returns: (transfer none) (nullable): the node, if they do. */
ClewShown *clew_visible_set_reveal (ClewVisibleSet *visible, guint32 node);

/* Takes back all but the first @n_shown additions. */
void clew_visible_set_truncate (ClewVisibleSet *visible, guint n_shown);

/* Returns: (transfer full) (element-type ClewOutlineItem) */
GArray *clew_visible_set_to_items (const ClewVisibleSet *visible);

static inline ClewShown *
clew_shown_child (const ClewShown *parent, guint index)
{
  return g_ptr_array_index (parent->children, index);
}
