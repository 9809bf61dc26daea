/* Where each rank's time went, by which call paths, what the ranks waited for, and the lengths
 * of MPI's queues. */
#include "clew-amount.h"
#include "clew-background-task.h"
#include "clew-busy.h"
#include "clew-call-tree.h"
#include "clew-figure-view.h"
#include "clew-pane.h"
#include "clew-waits-text.h"

#define MAX_CAUSES 100

/* The columns of the tree's rows. */
enum
{
  COLUMN_CALL,
  COLUMN_IDLE,
  COLUMN_OVERHEAD,
  COLUMN_COUNT,
  COLUMN_NODE,
};

typedef struct
{
  ClewWaits *waits;      /* NULL if .error says why not */
  ClewCallNode *calls;   /* likewise */
  ClewQueuePlot *queues; /* nullable */
  GError *error;
} Timing;

G_DECLARE_FINAL_TYPE (ClewWaitsPage, clew_waits_page, CLEW, WAITS_PAGE, ClewPane)

struct _ClewWaitsPage
{
  ClewPane parent_instance;
  GtkStack *stack;
  GtkLabel *empty_title;
  GtkLabel *empty_text;
  ClewBusy *busy;
  ClewFigureView *bars_view;
  ClewFigureView *queues_view;
  GtkWidget *queues_hint;
  GtkTreeView *tree;
  GtkTreeStore *rows;
  GtkTreeView *causes;
  GtkListStore *cause_rows;

  GCancellable *task; /* NULL until the page is first looked at */
  Timing *timing;     /* nullable */
  gboolean is_following;
};

G_DEFINE_FINAL_TYPE (ClewWaitsPage, clew_waits_page, CLEW_TYPE_PANE)

static gpointer
time_trace (ClewTrace *trace, GCancellable *cancellable)
{
  Timing *timing = g_new0 (Timing, 1);

  timing->waits = clew_waits_new (trace, cancellable, &timing->error);
  if (timing->waits != NULL)
    timing->calls = clew_call_tree_new (timing->waits);
  timing->queues = clew_queue_plot_new (trace);
  return timing;
}

static void
free_timing (gpointer data)
{
  Timing *timing = data;

  g_clear_pointer (&timing->waits, clew_waits_free);
  g_clear_pointer (&timing->calls, clew_call_node_free);
  g_clear_error (&timing->error);
  g_free (timing->queues);
  g_free (timing);
}

static void
show_empty (ClewWaitsPage *self, const char *title, const char *text)
{
  gtk_label_set_text (self->empty_title, title);
  gtk_label_set_text (self->empty_text, text);
  gtk_stack_set_visible_child_name (self->stack, "empty");
}

static const ClewCallNode *
node_at (ClewWaitsPage *self, GtkTreeIter *row)
{
  const ClewCallNode *node;

  gtk_tree_model_get (GTK_TREE_MODEL (self->rows), row, COLUMN_NODE, &node, -1);
  return node;
}

/* @parent_row is NULL for the root. */
static void
add_children (ClewWaitsPage *self, GtkTreeIter *parent_row, const ClewCallNode *parent)
{
  /* Prepending takes a tree store no search. */
  for (guint i = parent->children->len; i-- > 0;)
    {
      const ClewCallNode *node = parent->children->pdata[i];
      g_autoptr (GString) call = g_string_new (node->callee != NULL ? node->callee : _ ("a call"));
      ClewAmount idle = clew_amount (CLEW_UNIT_NANOSECONDS, (double) node->times.idle);
      ClewAmount overhead = clew_amount (CLEW_UNIT_NANOSECONDS, (double) node->times.overhead);
      g_autofree char *count = g_strdup_printf ("%" G_GUINT64_FORMAT, node->n_calls);
      g_autoptr (GString) place = g_string_new (NULL);
      GtkTreeIter row;

      clew_call_node_append_site (place, self->timing->waits->trace, node);
      if (place->len > 0)
        g_string_append_printf (call, _ (" at %s"), place->str);
      gtk_tree_store_insert_with_values (self->rows, &row, parent_row, 0, COLUMN_CALL, call->str,
                                         COLUMN_IDLE, idle.text, COLUMN_OVERHEAD, overhead.text,
                                         COLUMN_COUNT, count, COLUMN_NODE, node, -1);
      add_children (self, &row, node);
    }
}

static gboolean
unfold_if_major (GtkTreeModel *rows, GtkTreePath *path, GtkTreeIter *row, gpointer page)
{
  ClewWaitsPage *self = page;

  if (clew_call_node_is_major (node_at (self, row), self->timing->calls))
    gtk_tree_view_expand_row (self->tree, path, FALSE);
  return FALSE;
}

static void
add_cause (ClewWaitsPage *self, const ClewWaits *waits, const ClewWaitCause *cause)
{
  ClewAmount idle = clew_amount (CLEW_UNIT_NANOSECONDS, (double) cause->idle);
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree char *tooltip = NULL;

  clew_waits_append_waiting (text, waits, cause);
  clew_waits_append_cause (g_string_append_c (text, '\n'), waits, cause);
  tooltip = g_markup_escape_text (text->str, -1);
  gtk_list_store_insert_with_values (self->cause_rows, NULL, -1, 0, text->str, 1, idle.text, 2,
                                     tooltip, -1);
}

/* Returns: whether a call in @subset was made at the line of @node, or by way of it. */
static gboolean
leads_to_subset (const ClewCallNode *node, const ClewSubset *subset)
{
  const ClewTrace *trace = subset->trace;

  for (guint i = 0; i < subset->sites->len; i++)
    for (guint32 site = g_array_index (subset->sites, ClewSiteRanks, i).site; site != 0;
         site = clew_trace_site (trace, site)->caller)
      if (clew_trace_line_of (trace, site) == clew_trace_line_of (trace, node->site))
        return TRUE;
  return FALSE;
}

/* Returns: (transfer full) (nullable): the deepest row in sight that leads to a call in @subset, of
 * those that take longest. */
static GtkTreePath *
find_row (ClewWaitsPage *self, const ClewSubset *subset)
{
  const ClewCallNode *node = self->timing->calls;
  GtkTreePath *path = gtk_tree_path_new ();

  while (gtk_tree_path_get_depth (path) == 0 || gtk_tree_view_row_expanded (self->tree, path))
    {
      guint i = 0;

      while (i < node->children->len && !leads_to_subset (node->children->pdata[i], subset))
        i++;
      if (i == node->children->len)
        break;
      gtk_tree_path_append_index (path, (int) i);
      node = node->children->pdata[i];
    }
  if (gtk_tree_path_get_depth (path) == 0)
    g_clear_pointer (&path, gtk_tree_path_free);
  return path;
}

/* Marks a row that has a selected call, unless the marked one has. */
static void
follow_selection (ClewPane *pane)
{
  ClewWaitsPage *self = CLEW_WAITS_PAGE (pane);
  const ClewSubset *subset = clew_document_get_subset (clew_pane_get_document (self));
  g_autoptr (GtkTreePath) path = NULL;
  GtkTreeIter row;

  if (self->timing == NULL || self->timing->waits == NULL || subset == NULL
      || (gtk_tree_selection_get_selected (gtk_tree_view_get_selection (self->tree), NULL, &row)
          && leads_to_subset (node_at (self, &row), subset)))
    return;
  path = find_row (self, subset);
  self->is_following = TRUE;
  clew_list_mark_row (self->tree, path);
  self->is_following = FALSE;
}

static void
take_timing (gpointer page, gpointer result)
{
  ClewWaitsPage *self = page;
  const Timing *timing = self->timing = result;
  const ClewWaits *waits = timing->waits;

  clew_busy_show (self->busy, NULL);
  if (waits == NULL)
    {
      show_empty (self, _ ("No Times"), timing->error->message);
      return;
    }
  clew_figure_view_show (self->bars_view, clew_time_bars_figure, waits,
                         clew_time_bars_describe (waits));
  if (timing->queues != NULL)
    clew_figure_view_show (self->queues_view, clew_queue_plot_figure, timing->queues,
                           clew_queue_plot_describe (timing->queues));
  gtk_widget_set_visible (self->queues_hint, timing->queues == NULL);
  add_children (self, NULL, timing->calls);
  gtk_tree_model_foreach (GTK_TREE_MODEL (self->rows), unfold_if_major, self);
  for (guint i = 0; i < MIN (waits->causes->len, MAX_CAUSES); i++)
    add_cause (self, waits, &g_array_index (waits->causes, ClewWaitCause, i));
  gtk_stack_set_visible_child_name (self->stack, "times");
  follow_selection (CLEW_PANE (self));
}

static void
on_cursor_changed (ClewWaitsPage *self)
{
  g_autoptr (GtkTreePath) path = NULL;
  GtkTreeIter row;

  gtk_tree_view_get_cursor (self->tree, &path, NULL);
  if (path != NULL && self->timing != NULL && !self->is_following
      && gtk_tree_model_get_iter (GTK_TREE_MODEL (self->rows), &row, path))
    clew_document_select_site (clew_pane_get_document (self), node_at (self, &row)->site);
}

/* Shows the late ranks at the lines between which they computed. */
static void
on_cause_chosen (ClewWaitsPage *self)
{
  g_autoptr (GArray) sites = clew_sites_new ();
  g_autoptr (GtkTreePath) path = NULL;
  const ClewWaitCause *cause;
  const ClewWaits *waits;

  gtk_tree_view_get_cursor (self->causes, &path, NULL);
  if (path == NULL || self->timing == NULL)
    return;
  waits = self->timing->waits;
  cause = &g_array_index (waits->causes, ClewWaitCause, gtk_tree_path_get_indices (path)[0]);
  for (int end = 0; end < 2; end++)
    {
      guint32 line = end == 0 ? cause->after : cause->before;

      if (line != CLEW_NONE)
        g_array_append_vals (sites,
                             (&(ClewSiteRanks){ clew_waits_line (waits, line)->site,
                                                g_array_ref (cause->late_ranks) }),
                             1);
    }
  clew_document_pick_sites (clew_pane_get_document (self), waits->trace, sites);
}

static void
start_if_seen (ClewWaitsPage *self)
{
  static const ClewTraceTaskType type = { time_trace, take_timing, free_timing };
  ClewTrace *trace = clew_document_get_trace (clew_pane_get_document (self));

  if (trace == NULL || self->task != NULL || !gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;
  show_empty (self, _ ("Measuring…"), _ ("Telling idle time from computing and overhead."));
  clew_trace_task_start (&self->task, &type, trace, self);
  clew_busy_show (self->busy, self->task);
}

static void
forget_timing (ClewWaitsPage *self)
{
  clew_task_stop (&self->task);
  if (self->timing == NULL)
    return;
  clew_figure_view_clear (self->bars_view);
  clew_figure_view_clear (self->queues_view);
  g_clear_pointer (&self->timing, free_timing);
  gtk_tree_store_clear (self->rows);
  gtk_list_store_clear (self->cause_rows);
}

static void
clew_waits_page_trace_changed (ClewPane *pane)
{
  forget_timing (CLEW_WAITS_PAGE (pane));
  start_if_seen (CLEW_WAITS_PAGE (pane));
}

static void
clew_waits_page_destroy (GtkWidget *widget)
{
  forget_timing (CLEW_WAITS_PAGE (widget));
  GTK_WIDGET_CLASS (clew_waits_page_parent_class)->destroy (widget);
}

static void
on_resume (ClewWaitsPage *self)
{
  clew_task_stop (&self->task);
  start_if_seen (self);
}

static void
clew_waits_page_init (ClewWaitsPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  g_signal_connect_after (self, "map", G_CALLBACK (start_if_seen), NULL);
  clew_set_accessible_name (self->tree, _ ("Time by call path"));
  clew_set_accessible_name (self->causes, _ ("What ranks waited for"));
  clew_set_accessible_name (self->bars_view, _ ("Time of each rank"));
  clew_set_accessible_name (self->queues_view, _ ("Queue lengths"));
  show_empty (self, _ ("No Times"), _ ("Open a trace to see where its ranks wait."));
}

static void
clew_waits_page_class_init (ClewWaitsPageClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  widget_class->destroy = clew_waits_page_destroy;
  CLEW_PANE_CLASS (class)->trace_changed = clew_waits_page_trace_changed;
  CLEW_PANE_CLASS (class)->subset_changed = follow_selection;

  g_type_ensure (CLEW_TYPE_FIGURE_VIEW);
  g_type_ensure (CLEW_TYPE_BUSY);
  gtk_widget_class_set_template_from_resource (widget_class, CLEW_RESOURCE ("ui/waits-page.ui"));
  gtk_widget_class_bind_template_child (widget_class, ClewWaitsPage, stack);
  gtk_widget_class_bind_template_child (widget_class, ClewWaitsPage, empty_title);
  gtk_widget_class_bind_template_child (widget_class, ClewWaitsPage, empty_text);
  gtk_widget_class_bind_template_child (widget_class, ClewWaitsPage, busy);
  gtk_widget_class_bind_template_callback (widget_class, on_resume);
  gtk_widget_class_bind_template_child (widget_class, ClewWaitsPage, bars_view);
  gtk_widget_class_bind_template_child (widget_class, ClewWaitsPage, queues_view);
  gtk_widget_class_bind_template_child (widget_class, ClewWaitsPage, queues_hint);
  gtk_widget_class_bind_template_child (widget_class, ClewWaitsPage, tree);
  gtk_widget_class_bind_template_child (widget_class, ClewWaitsPage, causes);
  gtk_widget_class_bind_template_child (widget_class, ClewWaitsPage, cause_rows);
  gtk_widget_class_bind_template_child (widget_class, ClewWaitsPage, rows);
  gtk_widget_class_bind_template_callback (widget_class, on_cursor_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_cause_chosen);
}
