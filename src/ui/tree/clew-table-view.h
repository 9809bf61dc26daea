/* One page of a ClewNodeTable's rows. GTK does work for each row of a list, and tells screen
 * readers of each, so that a million at once would stall the window for many seconds.
 *
 * Signals:
 *   "sort" (guint field): the user clicked a header.
 *   "picked" (guint node): the user chose a row. clew_table_view_select does not emit it. */
#pragma once

#include "clew-node-table.h"

#include <gtk/gtk.h>

#define CLEW_TYPE_TABLE_VIEW (clew_table_view_get_type ())
G_DECLARE_FINAL_TYPE (ClewTableView, clew_table_view, CLEW, TABLE_VIEW, GtkTreeView)

/* Returns: (transfer none): the page in view, from 1, and how many there are. */
GtkAdjustment *clew_table_view_get_pager (ClewTableView *self);

/* Shows the first rows of @table (nullable) in @order, which is that of @field. The view borrows
 * both until the next call. */
void clew_table_view_set (ClewTableView *self, const ClewNodeTable *table, const GArray *order,
                          guint field, gboolean descending);

/* Selects the row of @node, if it has one, and if @reveal goes there. */
void clew_table_view_select (ClewTableView *self, guint32 node, gboolean reveal);
