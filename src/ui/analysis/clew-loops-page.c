/* The run as nested loops, with their timing. Its action loops.open shows a summary file instead,
 * until the next trace is opened. */
#include "clew-bar-cell.h"
#include "clew-loops-file.h"
#include "clew-loops-text.h"
#include "clew-pane.h"

G_DECLARE_FINAL_TYPE (ClewLoopsPage, clew_loops_page, CLEW, LOOPS_PAGE, ClewPane)

struct _ClewLoopsPage
{
  ClewPane parent_instance;
  GtkTreeView *list;
  GtkLabel *footer;

  GtkTreeStore *rows; /* each holds a ClewLoopItem */
  ClewLoops *loops;   /* nullable */
  char *summary_name; /* NULL unless the loops are a file's, and so not the trace's */
  double longest;     /* the time of a full bar */
  gboolean is_due;    /* the trace has not been folded yet */
  gboolean is_linking;
};

G_DEFINE_FINAL_TYPE (ClewLoopsPage, clew_loops_page, CLEW_TYPE_PANE)

static const ClewLoopItem *
item_at (GtkTreeModel *rows, GtkTreeIter *row)
{
  const ClewLoopItem *item;

  gtk_tree_model_get (rows, row, 0, &item, -1);
  return item;
}

/* Cells */

static void
append_count (GString *out, const ClewLoopItem *item)
{
  g_string_append_printf (out, "%" G_GUINT64_FORMAT,
                          item->repeat > 0 ? clew_loop_items_count (item->items)
                                           : item->totals.count);
}

typedef struct
{
  const char *title;
  int width;
  PangoEllipsizeMode ellipsize; /* a place is told by its end */
  void (*append) (GString *out, const ClewLoopItem *item);
  gsize spread; /* with no .append, the offset in an item of the times for a bar */
} Column;

static const Column columns[] = {
  { N_ ("Call"), 154, PANGO_ELLIPSIZE_END, clew_loop_item_append_title },
  { N_ ("Ranks"), 58, PANGO_ELLIPSIZE_END, clew_loop_item_append_ranks },
  { N_ ("Count"), 74, PANGO_ELLIPSIZE_END, append_count },
  { N_ ("In the Call"), 134, PANGO_ELLIPSIZE_END, NULL, offsetof (ClewLoopItem, totals.duration) },
  { N_ ("Computing Before"), 134, PANGO_ELLIPSIZE_END, NULL, offsetof (ClewLoopItem, totals.gap) },
  { N_ ("Source"), 80, PANGO_ELLIPSIZE_START, clew_loop_item_append_place },
};

static void
fill_cell (GtkTreeViewColumn *view_column, GtkCellRenderer *cell, GtkTreeModel *rows,
           GtkTreeIter *row, gpointer data)
{
  const Column *column = g_object_get_data (G_OBJECT (view_column), "column");
  const ClewLoopItem *item = item_at (rows, row);
  double longest = CLEW_LOOPS_PAGE (data)->longest;
  g_autoptr (GString) text = g_string_new (NULL);

  if (column->append != NULL)
    column->append (text, item);
  else
    {
      const ClewSpread *times = G_STRUCT_MEMBER_P (item, column->spread);

      clew_loop_item_append_load (text, item, times);
      clew_bar_cell_set (CLEW_BAR_CELL (cell), times->least / longest,
                         times->sum / clew_strides_count (item->ranks) / longest,
                         times->most / longest);
    }
  g_object_set (cell, "text", text->str, "weight",
                item->repeat > 0 ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL, NULL);
}

static void
add_column (ClewLoopsPage *self, const Column *column)
{
  GtkCellRenderer *cell =
      g_object_new (column->append != NULL ? GTK_TYPE_CELL_RENDERER_TEXT : CLEW_TYPE_BAR_CELL,
                    "ellipsize", column->ellipsize, "single-paragraph-mode", TRUE, NULL);
  GtkTreeViewColumn *added = g_object_new (
      GTK_TYPE_TREE_VIEW_COLUMN, "title", _ (column->title), "sizing", GTK_TREE_VIEW_COLUMN_FIXED,
      "fixed-width", column->width, "resizable", TRUE, "expand", column == columns, NULL);

  g_object_set_data (G_OBJECT (added), "column", (gpointer) column);
  gtk_tree_view_column_pack_start (added, cell, TRUE);
  gtk_tree_view_column_set_cell_data_func (added, cell, fill_cell, self, NULL);
  gtk_tree_view_append_column (self->list, added);
}

/* The footer */

static void
describe_call (GString *out, const ClewLoopItem *item)
{
  g_autoptr (GString) duration = g_string_new (NULL);
  g_autoptr (GString) gap = g_string_new (NULL);
  g_autoptr (GString) sizes = g_string_new (NULL);

  clew_spread_append_times (duration, &item->totals.duration);
  clew_spread_append_times (gap, &item->totals.gap);
  clew_loop_item_append_sizes (sizes, item);
  clew_loop_item_append_title (out, item);
  if (sizes->len > 0)
    g_string_append_printf (out, _ ("; %s bytes"), sizes->str);
  if (duration->len > 0)
    g_string_append_printf (out, _ ("\nOne call, min / mean / max: %s"), duration->str);
  if (duration->len > 0 && gap->len > 0)
    g_string_append_printf (out, _ (", after computing for %s"), gap->str);
}

static void
show_footer (ClewLoopsPage *self, const ClewLoopItem *item)
{
  g_autoptr (GString) text = g_string_new (NULL);

  if (self->loops == NULL)
    g_string_append (text, _ ("Open a trace or a summary file to see its loops."));
  else if (item != NULL && item->repeat == 0)
    describe_call (text, item);
  else
    {
      if (self->summary_name != NULL)
        g_string_printf (text, _ ("From the summary %s. "), self->summary_name);
      g_string_append (text, _ ("Times are a rank’s total. A bar is solid up to the quickest rank, "
                                "pale up to the slowest, and ticked at the mean."));
    }
  gtk_label_set_text (self->footer, text->str);
}

/* The selection */

static void
on_cursor_changed (ClewLoopsPage *self)
{
  ClewDocument *document = clew_pane_get_document (self);
  g_autoptr (GtkTreePath) path = NULL;
  g_autoptr (GArray) ranks = NULL;
  const ClewLoopItem *item;
  GtkTreeIter row;

  if (self->loops != NULL)
    gtk_tree_view_get_cursor (self->list, &path, NULL);
  if (path == NULL || !gtk_tree_model_get_iter (GTK_TREE_MODEL (self->rows), &row, path))
    return;
  item = item_at (GTK_TREE_MODEL (self->rows), &row);
  show_footer (self, item);
  if (self->is_linking)
    return;
  if (self->summary_name == NULL)
    {
      clew_document_select_loop (document, self->loops, gtk_tree_path_get_indices (path),
                                 gtk_tree_path_get_depth (path));
      return;
    }
  ranks = clew_strides_expand (item->ranks);
  while (item->repeat > 0 && item->items->len > 0)
    item = item->items->pdata[0];
  clew_document_pick_line (document, &item->site,
                           clew_source_files_find (self->loops->source_files, item->site.file),
                           ranks);
}

static void
follow_selection (ClewPane *pane)
{
  ClewLoopsPage *self = CLEW_LOOPS_PAGE (pane);
  g_autoptr (GArray) indices = NULL;
  g_autoptr (GtkTreePath) path = NULL;
  ClewDocument *document = clew_pane_get_document (self);
  const ClewSubset *subset = clew_document_get_subset (document);

  if (self->loops == NULL || self->summary_name != NULL || subset == NULL || subset->n_calls == 0
      || clew_document_get_selection (document)->kind == CLEW_SELECTED_LOOP)
    return;
  indices = clew_loops_find_path (self->loops, subset->first.rank, subset->first.call);
  path = gtk_tree_path_new_from_indicesv (&g_array_index (indices, int, 0), indices->len);
  self->is_linking = TRUE;
  gtk_tree_view_expand_to_path (self->list, path);
  clew_list_mark_row (self->list, path);
  self->is_linking = FALSE;
}

/* Filling the page */

/* A summary file has only the names of its calls. */
static gboolean
starts_or_ends_mpi (const char *name)
{
  for (const ClewMpiCallInfo *info = clew_mpi_calls; info < clew_mpi_calls + CLEW_N_MPI_CALLS;
       info++)
    if (g_strcmp0 (info->name, name) == 0)
      return info->family == CLEW_FAMILY_INIT || info->family == CLEW_FAMILY_FINALIZE;
  return FALSE;
}

/* Starting and ending MPI would dwarf all that the program does, so they set no scale. Rows are
 * added last first, since a tree store appends in linear time. */
static void
add_rows (ClewLoopsPage *self, GtkTreeIter *parent, const GPtrArray *items)
{
  for (guint i = items->len; i-- > 0;)
    {
      const ClewLoopItem *item = items->pdata[i];
      double most = MAX (item->totals.duration.most, item->totals.gap.most);
      GtkTreeIter row;

      gtk_tree_store_insert_with_values (self->rows, &row, parent, 0, 0, item, -1);
      if (item->repeat > 0)
        add_rows (self, &row, item->items);
      else if (most > self->longest && !starts_or_ends_mpi (item->call))
        self->longest = most;
    }
}

/* Takes @loops and @summary_name, which are both nullable. */
static void
set_loops (ClewLoopsPage *self, ClewLoops *loops, char *summary_name)
{
  ClewLoops *old = g_steal_pointer (&self->loops);

  gtk_tree_view_set_model (self->list, NULL);
  g_clear_object (&self->rows);
  g_clear_pointer (&old, clew_loops_free);
  g_free (self->summary_name);
  self->summary_name = summary_name;
  self->loops = loops;
  self->longest = 1;
  self->rows = gtk_tree_store_new (1, G_TYPE_POINTER);
  if (loops != NULL)
    add_rows (self, NULL, loops->items);
  gtk_tree_view_set_model (self->list, GTK_TREE_MODEL (self->rows));
  gtk_tree_view_expand_all (self->list);
  show_footer (self, NULL);
  follow_selection (CLEW_PANE (self));
}

typedef struct
{
  ClewLoopsPage *page;
  ClewTrace *trace; /* or else */
  char *path;
  ClewLoops *loops;
} Job;

static gboolean
get_loops (gpointer data, GCancellable *cancellable, GError **error)
{
  Job *job = data;

  job->loops = job->trace != NULL ? clew_loops_new (job->trace, cancellable, error)
                                  : clew_loops_load (job->path, error);
  return job->loops != NULL;
}

static void
take_loops (gpointer data, const GError *error)
{
  Job *job = data;
  ClewDocument *document = clew_pane_get_document (job->page);

  if (job->trace != NULL && job->trace != clew_document_get_trace (document))
    return;
  job->page->is_due =
      error != NULL && job->page->loops == NULL && clew_document_get_trace (document) != NULL;
  if (!clew_document_report (document, error))
    set_loops (job->page, g_steal_pointer (&job->loops),
               job->path != NULL ? g_filename_display_basename (job->path) : NULL);
}

static void
free_job (gpointer data)
{
  Job *job = data;

  g_object_unref (job->page);
  g_clear_pointer (&job->trace, clew_trace_unref);
  g_clear_pointer (&job->loops, clew_loops_free);
  g_free (job->path);
  g_free (job);
}

static void
queue_job (ClewLoopsPage *self, Job job, const char *label)
{
  static const ClewJobType type = { get_loops, take_loops, free_job };
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();

  job.page = g_object_ref (self);
  self->is_due = FALSE;
  clew_document_add_job (clew_pane_get_document (self), &type, g_memdup2 (&job, sizeof job), label,
                         cancellable);
}

static void
open_activated (GSimpleAction *action, GVariant *path, gpointer self)
{
  queue_job (self, (Job){ .path = g_variant_dup_bytestring (path, NULL) },
             _ ("Reading the summary…"));
}

/* A trace is folded only when someone looks. */
static void
fold_if_due (ClewLoopsPage *self)
{
  if (self->is_due && gtk_widget_get_mapped (GTK_WIDGET (self)))
    queue_job (
        self,
        (Job){ .trace = clew_trace_ref (clew_document_get_trace (clew_pane_get_document (self))) },
        _ ("Folding the loops…"));
}

static void
clew_loops_page_trace_changed (ClewPane *pane)
{
  ClewLoopsPage *self = CLEW_LOOPS_PAGE (pane);

  set_loops (self, NULL, NULL);
  self->is_due = TRUE;
  fold_if_due (self);
}

static void
clew_loops_page_init (ClewLoopsPage *self)
{
  static const GActionEntry actions[] = { { "open", open_activated, "ay" } };

  gtk_widget_init_template (GTK_WIDGET (self));
  clew_pane_add_actions (self, "loops", actions, G_N_ELEMENTS (actions));
  for (gsize i = 0; i < G_N_ELEMENTS (columns); i++)
    add_column (self, &columns[i]);
  clew_set_accessible_name (self->list, _ ("Loops"));
  g_signal_connect_after (self, "map", G_CALLBACK (fold_if_due), NULL);
  show_footer (self, NULL);
}

static void
clew_loops_page_destroy (GtkWidget *widget)
{
  ClewLoopsPage *self = CLEW_LOOPS_PAGE (widget);
  ClewLoops *loops = g_steal_pointer (&self->loops);

  GTK_WIDGET_CLASS (clew_loops_page_parent_class)->destroy (widget);
  g_clear_object (&self->rows);
  g_clear_pointer (&loops, clew_loops_free);
  g_clear_pointer (&self->summary_name, g_free);
}

static void
clew_loops_page_class_init (ClewLoopsPageClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  widget_class->destroy = clew_loops_page_destroy;
  CLEW_PANE_CLASS (class)->trace_changed = clew_loops_page_trace_changed;
  CLEW_PANE_CLASS (class)->subset_changed = follow_selection;

  gtk_widget_class_set_template_from_resource (widget_class, CLEW_RESOURCE ("ui/loops-page.ui"));
  gtk_widget_class_bind_template_child (widget_class, ClewLoopsPage, list);
  gtk_widget_class_bind_template_child (widget_class, ClewLoopsPage, footer);
  gtk_widget_class_bind_template_callback (widget_class, on_cursor_changed);
}
