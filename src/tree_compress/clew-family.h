/* A node's children, and their classes, indexed so that any is found quickly. */
#pragma once

#include "clew-outline.h"

typedef struct
{
  GArray *children;        /* guint32 */
  GPtrArray *classes;      /* as from clew_tree_classes */
  GArray *representatives; /* guint32: each class's first */
  GArray *by_size;         /* guint32: the classes' numbers, the smallest class first */
  GArray *totals;          /* guint32: how many children the classes before each one hold */
  guint32 largest;         /* the size of the largest class */
  GHashTable *repeated;    /* the names that several children have */
  guint32 n; /* the label; an instance keeps its own when a view puts groups below it */
  guint32 k;
} ClewFamily;

ClewFamily *clew_family_new (const ClewTree *tree, guint32 node);
void clew_family_free (ClewFamily *family);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewFamily, clew_family_free)

/* Returns: (transfer none) (element-type guint32): the children that @fold can show. A child's
 * index here is its position. */
static inline const GArray *
clew_family_candidates (const ClewFamily *family, ClewFold fold)
{
  return fold == CLEW_FOLD_CLASSES ? family->representatives : family->children;
}

/* Returns: the position of @child under @fold, or CLEW_NONE if that does not show it. */
guint32 clew_family_position (const ClewFamily *family, ClewFold fold, guint32 child);

/* Returns: how many children the positions from @first up to, but without, @end stand for. */
guint32 clew_family_count (const ClewFamily *family, ClewFold fold, guint32 first, guint32 end);
