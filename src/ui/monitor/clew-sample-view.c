#include "clew-sample-view.h"

#include "clew-sample-table.h"

/* The store has a row's rank or host, and then the text of each column. */
#define STORE_ITEM 0
#define STORE_TEXTS 1

#define MOST_CHARACTERS 40

struct _ClewSampleView
{
  GtkTreeView parent_instance;
  gboolean lists_hosts;
  const ClewSampleColumn *columns;
  guint n_columns;
  const ClewSampleColumn *sort_column; /* nullable */
  ClewSample *sample;                  /* nullable */
  guint32 selected;
  gboolean is_filling;
};

static guint picked_signal;

G_DEFINE_FINAL_TYPE (ClewSampleView, clew_sample_view, GTK_TYPE_TREE_VIEW)

static GtkTreeModel *
get_model (ClewSampleView *self)
{
  return gtk_tree_view_get_model (GTK_TREE_VIEW (self));
}

static guint32
item_at (ClewSampleView *self, GtkTreeIter *row)
{
  guint item;

  gtk_tree_model_get (get_model (self), row, STORE_ITEM, &item, -1);
  return item;
}

/* Returns: (transfer full): @text on one line. Of a long name, such as a C++ function's, the end
 * says most. */
static char *
make_cell (const char *text)
{
  g_autofree char *line = g_strdelimit (clew_printable (text), "\n", ' ');
  glong excess = g_utf8_strlen (line, -1) - MOST_CHARACTERS;

  return excess > 0 ? g_strconcat ("…", g_utf8_offset_to_pointer (line, excess + 1), NULL)
                    : g_steal_pointer (&line);
}

/* The whole row at once, since each change makes GTK measure it again. */
static void
fill_row (ClewSampleView *self, GtkTreeIter *row, guint32 item)
{
  gconstpointer subject = self->lists_hosts ? (gconstpointer) clew_sample_host (self->sample, item)
                                            : &self->sample->ranks[item];
  GValue values[STORE_TEXTS + CLEW_N_RANK_COLUMNS] = { G_VALUE_INIT };
  int places[G_N_ELEMENTS (values)] = { STORE_ITEM };
  g_autoptr (GString) text = g_string_new (NULL);

  g_value_set_uint (g_value_init (&values[STORE_ITEM], G_TYPE_UINT), item);
  for (guint i = 0; i < self->n_columns; i++)
    {
      self->columns[i].append (g_string_truncate (text, 0), subject);
      places[STORE_TEXTS + i] = STORE_TEXTS + (int) i;
      g_value_take_string (g_value_init (&values[STORE_TEXTS + i], G_TYPE_STRING),
                           make_cell (text->str));
    }
  gtk_list_store_set_valuesv (GTK_LIST_STORE (get_model (self)), row, places, values,
                              STORE_TEXTS + (int) self->n_columns);
  for (guint i = 0; i < self->n_columns; i++)
    g_value_unset (&values[STORE_TEXTS + i]);
}

static void
fill (ClewSampleView *self)
{
  GtkTreeSelection *selection = gtk_tree_view_get_selection (GTK_TREE_VIEW (self));
  g_autoptr (GArray) order =
      self->lists_hosts ? NULL : clew_sample_sort_ranks (self->sample, self->sort_column);
  guint n_rows = MIN (order != NULL ? order->len : self->sample->hosts->len, CLEW_MOST_SAMPLE_ROWS);
  GtkTreeIter row;

  self->is_filling = TRUE;
  for (guint i = 0; i < n_rows; i++)
    {
      guint32 item = order != NULL ? CLEW_INDEX (order, i) : i;

      if (!gtk_tree_model_iter_nth_child (get_model (self), &row, NULL, (int) i))
        gtk_list_store_append (GTK_LIST_STORE (get_model (self)), &row);
      fill_row (self, &row, item);
      (item == self->selected ? gtk_tree_selection_select_iter
                              : gtk_tree_selection_unselect_iter) (selection, &row);
    }
  self->is_filling = FALSE;
}

static void
fill_if_seen (ClewSampleView *self)
{
  if (self->sample != NULL && gtk_widget_get_mapped (GTK_WIDGET (self)))
    fill (self);
}

void
clew_sample_view_show (ClewSampleView *self, ClewSample *sample)
{
  g_clear_pointer (&self->sample, clew_sample_unref);
  if (sample != NULL)
    {
      self->sample = clew_sample_ref (sample);
      fill_if_seen (self);
      return;
    }
  self->is_filling = TRUE;
  gtk_list_store_clear (GTK_LIST_STORE (get_model (self)));
  self->is_filling = FALSE;
  self->selected = CLEW_NONE;
}

guint32
clew_sample_view_get_selected (ClewSampleView *self)
{
  return self->selected;
}

void
clew_sample_view_select (ClewSampleView *self, guint32 selected)
{
  self->selected = selected;
  fill_if_seen (self);
}

static void
on_selection_changed (ClewSampleView *self, GtkTreeSelection *selection)
{
  GtkTreeIter row;

  if (self->is_filling || gtk_widget_in_destruction (GTK_WIDGET (self)))
    return;
  self->selected =
      gtk_tree_selection_get_selected (selection, NULL, &row) ? item_at (self, &row) : CLEW_NONE;
  g_signal_emit (self, picked_signal, 0);
}

static void
on_header_clicked (ClewSampleView *self, GtkTreeViewColumn *clicked)
{
  for (guint i = 0; i <= self->n_columns; i++)
    {
      GtkTreeViewColumn *column = gtk_tree_view_get_column (GTK_TREE_VIEW (self), (int) i);

      gtk_tree_view_column_set_sort_indicator (column, column == clicked && i > 0);
      if (column == clicked)
        self->sort_column = i > 0 ? &self->columns[i - 1] : NULL;
    }
  fill_if_seen (self);
}

static void
add_column (ClewSampleView *self, const char *title, gboolean is_number, int place)
{
  GtkCellRenderer *cell =
      g_object_new (GTK_TYPE_CELL_RENDERER_TEXT, "xalign", is_number ? 1.0 : 0.0, "xpad", 5, NULL);
  GtkTreeViewColumn *column =
      gtk_tree_view_column_new_with_attributes (title, cell, "text", place, NULL);

  gtk_tree_view_column_set_alignment (column, is_number ? 1 : 0);
  gtk_tree_view_column_set_clickable (column, !self->lists_hosts);
  g_signal_connect_swapped (column, "clicked", G_CALLBACK (on_header_clicked), self);
  gtk_tree_view_append_column (GTK_TREE_VIEW (self), column);
}

void
clew_sample_view_set_up (ClewSampleView *self, gboolean lists_hosts)
{
  GType types[STORE_TEXTS + CLEW_N_RANK_COLUMNS] = { G_TYPE_UINT };
  g_autoptr (GtkListStore) store = NULL;

  G_STATIC_ASSERT (CLEW_N_HOST_COLUMNS <= CLEW_N_RANK_COLUMNS);
  self->lists_hosts = lists_hosts;
  self->columns = lists_hosts ? clew_host_columns : clew_rank_columns;
  self->n_columns = lists_hosts ? CLEW_N_HOST_COLUMNS : CLEW_N_RANK_COLUMNS;
  if (!lists_hosts)
    add_column (self, _ ("rank"), TRUE, STORE_ITEM);
  for (guint i = 0; i < self->n_columns; i++)
    {
      types[STORE_TEXTS + i] = G_TYPE_STRING;
      add_column (self, _ (self->columns[i].title), self->columns[i].is_number,
                  STORE_TEXTS + (int) i);
    }
  /* It takes the spare width, which would part the last numbers from the others. */
  gtk_tree_view_append_column (GTK_TREE_VIEW (self), gtk_tree_view_column_new ());
  store = gtk_list_store_newv (STORE_TEXTS + (int) self->n_columns, types);
  gtk_tree_view_set_model (GTK_TREE_VIEW (self), GTK_TREE_MODEL (store));
  gtk_tree_view_set_enable_search (GTK_TREE_VIEW (self), FALSE);
  gtk_widget_set_has_tooltip (GTK_WIDGET (self), !lists_hosts);
}

static gboolean
clew_sample_view_query_tooltip (GtkWidget *widget, int x, int y, gboolean by_keyboard,
                                GtkTooltip *tooltip)
{
  ClewSampleView *self = CLEW_SAMPLE_VIEW (widget);
  g_autofree char *text = NULL;
  GtkTreeIter row;

  if (gtk_tree_view_get_tooltip_context (GTK_TREE_VIEW (self), &x, &y, by_keyboard, NULL, NULL,
                                         &row))
    text = clew_sample_describe_rank (self->sample, item_at (self, &row));
  gtk_tooltip_set_text (tooltip, text);
  return text != NULL;
}

static void
clew_sample_view_finalize (GObject *object)
{
  g_clear_pointer (&CLEW_SAMPLE_VIEW (object)->sample, clew_sample_unref);
  G_OBJECT_CLASS (clew_sample_view_parent_class)->finalize (object);
}

static void
clew_sample_view_class_init (ClewSampleViewClass *class)
{
  G_OBJECT_CLASS (class)->finalize = clew_sample_view_finalize;
  GTK_WIDGET_CLASS (class)->query_tooltip = clew_sample_view_query_tooltip;
  picked_signal = g_signal_new ("picked", CLEW_TYPE_SAMPLE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 0);
}

static void
clew_sample_view_init (ClewSampleView *self)
{
  self->selected = CLEW_NONE;
  g_signal_connect_after (self, "map", G_CALLBACK (fill_if_seen), NULL);
  g_signal_connect_swapped (gtk_tree_view_get_selection (GTK_TREE_VIEW (self)), "changed",
                            G_CALLBACK (on_selection_changed), self);
}
