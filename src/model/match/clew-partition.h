/* Partitions, and the trees that show them. */
#pragma once

#include "clew-tree.h"

/* The children of some nodes, in groups of equal value. */
typedef struct
{
  const char *name;
  GArray *parents;     /* guint32, ascending */
  GArray *ends;        /* guint32: where each parent's groups end */
  ClewColumn *groups;  /* each group's value; its node is its parent */
  GArray *members;     /* guint32: the children, group after group */
  GArray *member_ends; /* guint32: where each group's members end */
} ClewPartition;

/* Returns: (transfer full): an empty partition, which never changes once it is filled. */
ClewPartition *clew_partition_new (const char *name);
ClewPartition *clew_partition_ref (ClewPartition *partition);
void clew_partition_unref (ClewPartition *partition);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewPartition, clew_partition_unref)

/* Groups the children of @parent, which must come after the parents before it. @values has a row
 * for each child. */
void clew_partition_add (ClewPartition *partition, guint32 parent, const ClewColumn *values);

/* Returns: where entry @index starts, given where each one @ends. */
static inline guint32
clew_start_of (const GArray *ends, guint32 index)
{
  return index > 0 ? CLEW_INDEX (ends, index - 1) : 0;
}

/* Returns: (transfer full): @tree with a node for each group between its parent and members. */
ClewTree *clew_partition_view (const ClewPartition *partition, ClewTree *tree);
