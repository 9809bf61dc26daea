/* The nodes of one name with their attributes. It never changes, and any thread may read it. */
#pragma once

#include "clew-script.h"

/* The fields of a row: these two, and then one for each expression. */
enum
{
  CLEW_TABLE_PLACE,
  CLEW_TABLE_NAME,
  CLEW_TABLE_FIRST_VALUE,
};

typedef struct
{
  ClewMatch *match;
  const char *node_name; /* interned */
  GArray *nodes;         /* guint32, ascending: one for each row */
  GPtrArray *titles;     /* char *: one for each field */
  GPtrArray *columns;    /* ClewColumn: one for each field from CLEW_TABLE_FIRST_VALUE on */
} ClewNodeTable;

/* With no @expressions, the columns are those that suit the nodes and are not empty.
 * Returns: (transfer full) */
ClewNodeTable *clew_node_table_new (ClewScript *script, ClewMatch *match, const char *node_name,
                                    const char *const *expressions, GCancellable *cancellable,
                                    GError **error);
ClewNodeTable *clew_node_table_ref (ClewNodeTable *table);
void clew_node_table_unref (ClewNodeTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewNodeTable, clew_node_table_unref)

/* Appends a field as plain text. Items of a list past @max_items become an ellipsis. */
void clew_node_table_append_field (GString *out, const ClewNodeTable *table, guint32 row,
                                   guint field, guint max_items);

/* Rows that tie keep the tree's order, and empty values come last either way.
 * Returns: (transfer full) (element-type guint32): the rows, sorted by @field; NULL if it was
 * cancelled. */
GArray *clew_node_table_sort (const ClewNodeTable *table, guint field, gboolean descending,
                              GCancellable *cancellable);

/* Writes the rows, in @order, as RFC 4180 CSV. Text that a spreadsheet would run as a formula gets
 * an apostrophe in front. */
gboolean clew_node_table_export (const ClewNodeTable *table, const GArray *order, const char *path,
                                 GCancellable *cancellable, GError **error);
