/* The words on an item, which text trees, pictures and screen readers share. */
#pragma once

#include "clew-outline.h"

typedef struct
{
  char *name;    /* "iter", "odd = 1", "96 more" */
  char *ordinal; /* "[2]", or empty */
  char *caption; /* nullable; who did it: "rank 3", "7× 1..7", "0 → 1..7" */
  char *number;  /* nullable; its value in the scene's `print` */
  char *box;     /* nullable; "n,k" */
  char *note;    /* nullable; what is odd about it, or about what it hides */
} ClewLabel;

void clew_label_init (ClewLabel *label, const ClewScene *scene, const ClewOutlineItem *item,
                      gboolean unicode);
void clew_label_clear (ClewLabel *label);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ClewLabel, clew_label_clear)

/* Appends the name of @node, and for a group its value. */
void clew_append_node_name (GString *out, const ClewTree *tree, guint32 node);

/* Returns: (transfer full) (element-type guint32) (nullable): the ranks of @nodes, ascending, or
 * NULL if they are of a kind that has no rank. */
GArray *clew_ranks_of_nodes (const ClewTree *tree, const GArray *nodes);
