/* Where each rank's time went, the lines that wait most, and the lengths of MPI's queues. */
#include "clew-amount.h"
#include "clew-background-task.h"
#include "clew-busy.h"
#include "clew-figure-view.h"
#include "clew-pane.h"
#include "clew-wording.h"

#define MAX_LINES 100

typedef struct
{
  ClewWaits *waits;      /* NULL if .error says why not */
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
  GtkTreeView *list;
  GtkListStore *rows;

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
  timing->queues = clew_queue_plot_new (trace);
  return timing;
}

static void
free_timing (gpointer data)
{
  Timing *timing = data;

  g_clear_pointer (&timing->waits, clew_waits_free);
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

static void
add_line (ClewWaitsPage *self, const ClewTrace *trace, const ClewLineTimes *line)
{
  g_autoptr (GString) place = g_string_new (line->call != NULL ? line->call : _ ("a call"));
  ClewAmount idle = clew_amount (CLEW_UNIT_NANOSECONDS, (double) line->times.idle);
  ClewAmount overhead = clew_amount (CLEW_UNIT_NANOSECONDS, (double) line->times.overhead);
  g_autofree char *calls = g_strdup_printf ("%" G_GUINT64_FORMAT, line->n_calls);

  clew_append_at_site (place, trace, line->site);
  gtk_list_store_insert_with_values (self->rows, NULL, -1, 0, place->str, 1, idle.text, 2,
                                     overhead.text, 3, calls, -1);
}

static gboolean
has_site (const ClewSubset *subset, guint32 site)
{
  for (guint i = 0; i < subset->sites->len; i++)
    if (g_array_index (subset->sites, ClewSiteRanks, i).site == site)
      return TRUE;
  return FALSE;
}

/* Marks the idlest line that has a selected call, unless the marked one has. */
static void
follow_selection (ClewPane *pane)
{
  ClewWaitsPage *self = CLEW_WAITS_PAGE (pane);
  const ClewSubset *subset = clew_document_get_subset (clew_pane_get_document (self));
  const GArray *lines =
      self->timing != NULL && self->timing->waits != NULL ? self->timing->waits->lines : NULL;
  g_autoptr (GtkTreePath) path = NULL;

  if (lines == NULL || subset == NULL)
    return;
  gtk_tree_view_get_cursor (self->list, &path, NULL);
  if (path != NULL
      && !has_site (subset,
                    g_array_index (lines, ClewLineTimes, gtk_tree_path_get_indices (path)[0]).site))
    g_clear_pointer (&path, gtk_tree_path_free);
  for (guint i = 0; path == NULL && i < MIN (lines->len, MAX_LINES); i++)
    if (has_site (subset, g_array_index (lines, ClewLineTimes, i).site))
      path = gtk_tree_path_new_from_indices ((int) i, -1);
  self->is_following = TRUE;
  clew_list_mark_row (self->list, path);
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
  for (guint i = 0; i < MIN (waits->lines->len, MAX_LINES); i++)
    add_line (self, waits->trace, &g_array_index (waits->lines, ClewLineTimes, i));
  gtk_stack_set_visible_child_name (self->stack, "times");
  follow_selection (CLEW_PANE (self));
}

static void
on_cursor_changed (ClewWaitsPage *self)
{
  g_autoptr (GtkTreePath) path = NULL;

  gtk_tree_view_get_cursor (self->list, &path, NULL);
  if (path != NULL && self->timing != NULL && !self->is_following)
    clew_document_select_site (clew_pane_get_document (self),
                               g_array_index (self->timing->waits->lines, ClewLineTimes,
                                              gtk_tree_path_get_indices (path)[0])
                                   .site);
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
  gtk_list_store_clear (self->rows);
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
  clew_set_accessible_name (self->list, _ ("Lines that wait"));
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
  gtk_widget_class_bind_template_child (widget_class, ClewWaitsPage, list);
  gtk_widget_class_bind_template_child (widget_class, ClewWaitsPage, rows);
  gtk_widget_class_bind_template_callback (widget_class, on_cursor_changed);
}
