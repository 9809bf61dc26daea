#include "clew-table-view.h"

#define PAGE_ROWS 500
#define MAX_ITEMS_IN_CELL 8
#define CELL_PADDING 8

struct _ClewTableView
{
  GtkTreeView parent_instance;
  GtkAdjustment *pager;
  const ClewNodeTable *table;
  const GArray *order;
  guint32 first;    /* the page's first position in .order */
  guint32 selected; /* a node */
  gboolean changing;
};

G_DEFINE_FINAL_TYPE (ClewTableView, clew_table_view, GTK_TYPE_TREE_VIEW)

GtkAdjustment *
clew_table_view_get_pager (ClewTableView *self)
{
  return self->pager;
}

static guint32
node_at (ClewTableView *self, guint32 position)
{
  return CLEW_INDEX (self->table->nodes, CLEW_INDEX (self->order, position));
}

static guint32
find_selected (ClewTableView *self)
{
  for (guint32 i = 0; self->table != NULL && i < self->order->len; i++)
    if (node_at (self, i) == self->selected)
      return i;
  return CLEW_NONE;
}

static void
mark_selected (ClewTableView *self, gboolean reveal)
{
  GtkTreeView *view = GTK_TREE_VIEW (self);
  guint32 position = find_selected (self);
  g_autoptr (GtkTreePath) path = NULL;

  self->changing = TRUE;
  if (position != CLEW_NONE && position - self->first < PAGE_ROWS)
    path = gtk_tree_path_new_from_indices ((int) (position - self->first), -1);
  if (path == NULL)
    gtk_tree_selection_unselect_all (gtk_tree_view_get_selection (view));
  else if (reveal)
    gtk_tree_view_set_cursor (view, path, NULL, FALSE);
  else
    gtk_tree_selection_select_path (gtk_tree_view_get_selection (view), path);
  self->changing = FALSE;
}

static GtkListStore *
list_page (ClewTableView *self)
{
  guint n_fields = self->table->titles->len;
  g_autofree GType *types = g_new (GType, n_fields);
  g_autoptr (GString) text = g_string_new (NULL);
  GtkListStore *rows;
  GtkTreeIter row;

  for (guint field = 0; field < n_fields; field++)
    types[field] = G_TYPE_STRING;
  rows = gtk_list_store_newv ((int) n_fields, types);
  for (guint32 i = self->first; i < MIN (self->first + PAGE_ROWS, self->order->len); i++)
    {
      gtk_list_store_append (rows, &row);
      for (guint field = 0; field < n_fields; field++)
        {
          clew_node_table_append_field (g_string_truncate (text, 0), self->table,
                                        CLEW_INDEX (self->order, i), field, MAX_ITEMS_IN_CELL);
          gtk_list_store_set (rows, &row, field, text->str, -1);
        }
    }
  return rows;
}

static void
show_page (ClewTableView *self)
{
  g_autoptr (GtkListStore) rows = NULL;

  self->first = ((guint32) gtk_adjustment_get_value (self->pager) - 1) * PAGE_ROWS;
  if (self->table != NULL)
    rows = list_page (self);
  self->changing = TRUE;
  gtk_tree_view_set_model (GTK_TREE_VIEW (self), GTK_TREE_MODEL (rows));
  gtk_adjustment_set_value (gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (self)), 0);
  mark_selected (self, FALSE);
}

static void
on_header_clicked (GtkTreeViewColumn *column, gpointer field)
{
  g_signal_emit_by_name (gtk_tree_view_column_get_tree_view (column), "sort",
                         GPOINTER_TO_UINT (field));
}

static void
add_column (ClewTableView *self, int field)
{
  double align = field < CLEW_TABLE_FIRST_VALUE ? 0 : 1;
  GtkCellRenderer *cell = gtk_cell_renderer_text_new ();
  g_autoptr (GString) title = g_string_new (self->table->titles->pdata[field]);
  GtkTreeViewColumn *column;

  g_string_replace (title, "_", "__", 0);
  g_object_set (cell, "xalign", align, "xpad", CELL_PADDING, "single-paragraph-mode", TRUE, NULL);
  column = gtk_tree_view_column_new_with_attributes (title->str, cell, "text", field, NULL);
  g_object_set (column, "alignment", align, "expand", TRUE, "clickable", TRUE, NULL);
  g_signal_connect (column, "clicked", G_CALLBACK (on_header_clicked), GINT_TO_POINTER (field));
  gtk_tree_view_append_column (GTK_TREE_VIEW (self), column);
}

void
clew_table_view_set (ClewTableView *self, const ClewNodeTable *table, const GArray *order,
                     guint field, gboolean descending)
{
  GtkTreeView *view = GTK_TREE_VIEW (self);
  gboolean same_columns = table == self->table;
  int n_fields = table != NULL ? (int) table->titles->len : 0;
  guint n_pages = table != NULL ? (order->len + PAGE_ROWS - 1) / PAGE_ROWS : 0;

  self->table = NULL;
  gtk_adjustment_configure (self->pager, 1, 1, MAX (n_pages, 1), 1, 10, 0);
  show_page (self);

  self->table = table;
  self->order = order;
  while (!same_columns && gtk_tree_view_get_n_columns (view) > 0)
    gtk_tree_view_remove_column (view, gtk_tree_view_get_column (view, 0));
  for (int i = 0; i < n_fields; i++)
    {
      if (!same_columns)
        add_column (self, i);
      g_object_set (gtk_tree_view_get_column (view, i), "sort-indicator", i == (int) field,
                    "sort-order", descending ? GTK_SORT_DESCENDING : GTK_SORT_ASCENDING, NULL);
    }
  show_page (self);
}

void
clew_table_view_select (ClewTableView *self, guint32 node, gboolean reveal)
{
  guint32 position;

  self->selected = node;
  position = find_selected (self);
  if (reveal && position != CLEW_NONE)
    {
      guint32 page = position / PAGE_ROWS + 1;

      gtk_adjustment_set_value (self->pager, page);
    }
  mark_selected (self, reveal);
}

static void
on_selection_changed (ClewTableView *self, GtkTreeSelection *selection)
{
  g_autoptr (GtkTreePath) path = NULL;
  GtkTreeModel *model;
  GtkTreeIter iter;

  if (self->changing || !gtk_tree_selection_get_selected (selection, &model, &iter))
    return;
  path = gtk_tree_model_get_path (model, &iter);
  g_signal_emit_by_name (self, "picked",
                         node_at (self, self->first + gtk_tree_path_get_indices (path)[0]));
}

static void
clew_table_view_finalize (GObject *object)
{
  g_object_unref (CLEW_TABLE_VIEW (object)->pager);
  G_OBJECT_CLASS (clew_table_view_parent_class)->finalize (object);
}

static void
clew_table_view_init (ClewTableView *self)
{
  self->selected = CLEW_NONE;
  self->pager = g_object_ref_sink (gtk_adjustment_new (1, 1, 1, 1, 10, 0));
  g_signal_connect_object (self->pager, "value-changed", G_CALLBACK (show_page), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_swapped (gtk_tree_view_get_selection (GTK_TREE_VIEW (self)), "changed",
                            G_CALLBACK (on_selection_changed), self);
}

static void
clew_table_view_class_init (ClewTableViewClass *class)
{
  G_OBJECT_CLASS (class)->finalize = clew_table_view_finalize;
  g_signal_new ("sort", CLEW_TYPE_TABLE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                1, G_TYPE_UINT);
  g_signal_new ("picked", CLEW_TYPE_TABLE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                1, G_TYPE_UINT);
}
