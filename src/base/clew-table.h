/* Numbers distinct byte strings from 0, in order of first appearance. */
#pragma once

#include "clew-base.h"

typedef struct _ClewTable ClewTable;

ClewTable *clew_table_new (void);
void clew_table_free (ClewTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewTable, clew_table_free)

/* Returns: the number of these bytes, which is the table's old size if they are new. */
guint32 clew_table_add (ClewTable *table, const void *bytes, gsize size);

/* Returns: the index of @item in @items, an array that grows in step with @table. */
guint32 clew_table_add_item (ClewTable *table, GArray *items, const void *item);

guint32 clew_table_size (const ClewTable *table);
