/* The order in which a timeline lists the ranks, a row for each. It never changes. */
#pragma once

#include "clew-tree.h"

typedef enum
{
  CLEW_ROWS_BY_RANK,
  CLEW_ROWS_BY_CLASS,
  CLEW_ROWS_BY_HOST,
} ClewRowOrder;

typedef struct
{
  guint32 n_rows;
  guint32 *ranks;   /* for each row */
  guint32 *rows;    /* for each rank */
  GArray *starts;   /* guint32: the first row of each group; empty by rank */
  GPtrArray *names; /* of the groups */
} ClewRows;

/* Reads "rank", "class" or "host". */
gboolean clew_row_order_parse (const char *name, ClewRowOrder *order);

/* Groups stand in the order of their lowest ranks. A class is the ranks whose behaviours under
 * @node of @tree are alike, or with no @tree those that make the same calls from the same lines.
 * Returns: (transfer full) */
ClewRows *clew_rows_new (const ClewTrace *trace, ClewRowOrder order, const ClewTree *tree,
                         guint32 node);
ClewRows *clew_rows_ref (ClewRows *rows);
void clew_rows_unref (ClewRows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewRows, clew_rows_unref)

/* Returns: (transfer full) (element-type guint32): the ranks of the rows from @first to before
 * @end, ascending. */
GArray *clew_rows_list (const ClewRows *rows, guint32 first, guint32 end);
