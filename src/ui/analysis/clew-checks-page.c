/* The faults that need no model, and a deadlock's wait-for graph. */
#include "clew-background-task.h"
#include "clew-busy.h"
#include "clew-figure-view.h"
#include "clew-pane.h"
#include "clew-wording.h"

/* A finding's first calls get rows of their own. */
#define MAX_PLACE_ROWS 64

enum
{
  COLUMN_ICON,
  COLUMN_KIND,
  COLUMN_TEXT,
};

G_DECLARE_FINAL_TYPE (ClewChecksPage, clew_checks_page, CLEW, CHECKS_PAGE, ClewPane)

struct _ClewChecksPage
{
  ClewPane parent_instance;
  GtkStack *stack;
  GtkLabel *empty_title;
  GtkLabel *empty_text;
  ClewBusy *busy;
  GtkTreeView *list;
  GtkTreeStore *rows;
  GtkLabel *text;
  GtkLabel *note;
  ClewFigureView *graph_view;

  GCancellable *task;
  ClewChecks *checks; /* nullable */
  ClewWaitGraph graph;
  gboolean is_filling;  /* the list's cursor moves, but not by the user's hand */
  gboolean is_due;      /* the checks of this trace have not started */
  gboolean is_restored; /* a saved window has chosen its page */
};

G_DEFINE_FINAL_TYPE (ClewChecksPage, clew_checks_page, CLEW_TYPE_PANE)

static void
show_finding (ClewChecksPage *self, const ClewFinding *finding)
{
  g_autofree char *text = clew_printable (finding->text->str);

  gtk_label_set_text (self->text, text);
  self->graph = (ClewWaitGraph){ self->checks->trace, finding->groups };
  if (finding->groups != NULL && finding->groups->len > 0)
    clew_figure_view_show (self->graph_view, clew_wait_graph_figure, &self->graph,
                           clew_wait_graph_describe (&self->graph));
  else
    clew_figure_view_clear (self->graph_view);
}

/* A crash or a stall is at a line that no call has, so selecting the calls does not show it. */
static void
show_lines (ClewChecksPage *self, const ClewFinding *finding, guint first, guint n_places)
{
  ClewTrace *trace = self->checks->trace;
  g_autoptr (GArray) sites = clew_sites_new ();
  gboolean are_calls = TRUE;

  for (guint i = first; i < first + n_places; i++)
    {
      ClewPlace place = g_array_index (finding->places, ClewPlace, i);
      guint32 site = CLEW_INDEX (finding->sites, i);

      clew_sites_add_rank (sites, clew_sites_append (sites, site), place.rank);
      are_calls &= site == clew_place_site (trace, place);
    }
  if (!are_calls)
    clew_document_pick_sites (clew_pane_get_document (self), trace, sites);
}

static void
on_cursor_changed (ClewChecksPage *self)
{
  g_autoptr (GtkTreePath) path = NULL;
  const ClewFinding *finding;
  const int *indices;
  guint first, n_places;
  int depth;

  gtk_tree_view_get_cursor (self->list, &path, NULL);
  if (path == NULL || self->checks == NULL)
    return;
  indices = gtk_tree_path_get_indices_with_depth (path, &depth);
  finding = g_ptr_array_index (self->checks->findings, indices[0]);
  show_finding (self, finding);
  if (self->is_filling || finding->places->len == 0)
    return;
  first = depth > 1 ? indices[1] : 0;
  n_places = depth > 1 ? 1 : finding->places->len;
  clew_document_select_places (clew_pane_get_document (self),
                               &g_array_index (finding->places, ClewPlace, first), n_places,
                               clew_finding_kind_name (finding->kind));
  show_lines (self, finding, first, n_places);
}

static void
add_place (ClewChecksPage *self, GtkTreeIter *parent, ClewPlace place, guint32 site)
{
  const ClewTrace *trace = self->checks->trace;
  const char *call = clew_trace_call (trace, place.rank, place.call).signature->name;
  g_autofree char *rank = g_strdup_printf (_ ("rank %u"), place.rank);
  g_autoptr (GString) text = g_string_new (NULL);

  if (site != clew_place_site (trace, place))
    clew_append_site (text, trace, site);
  else if (place.event != CLEW_NONE)
    clew_append_event (text, trace, place.event);
  else
    g_string_append (text, call != NULL ? call : _ ("a call"));
  if (site == clew_place_site (trace, place))
    clew_append_at_site (text, trace, site);
  gtk_tree_store_insert_with_values (self->rows, NULL, parent, -1, COLUMN_KIND, rank, COLUMN_TEXT,
                                     text->str, -1);
}

static void
add_finding (ClewChecksPage *self, const ClewFinding *finding)
{
  g_autofree char *line = clew_printable (finding->text->str);
  GtkTreeIter row;

  line[strcspn (line, "\n")] = '\0';
  gtk_tree_store_insert_with_values (
      self->rows, &row, NULL, -1, COLUMN_ICON,
      finding->is_error ? "dialog-error-symbolic" : "dialog-warning-symbolic", COLUMN_KIND,
      clew_finding_kind_name (finding->kind), COLUMN_TEXT, line, -1);
  for (guint i = 0; i < MIN (finding->places->len, MAX_PLACE_ROWS); i++)
    add_place (self, &row, g_array_index (finding->places, ClewPlace, i),
               CLEW_INDEX (finding->sites, i));
}

static void
set_title (ClewChecksPage *self, guint n_findings)
{
  g_autofree char *title =
      n_findings > 0 ? g_strdup_printf (_ ("Checks (%u)"), n_findings) : g_strdup (_ ("Checks"));

  clew_pane_set_title (self, title);
}

static void
show_empty (ClewChecksPage *self, const char *title, const char *text)
{
  gtk_label_set_text (self->empty_title, title);
  gtk_label_set_text (self->empty_text, text);
  gtk_stack_set_visible_child_name (self->stack, "empty");
}

/* Whoever opens a run that hung or died wants to know why, unless they have turned elsewhere. */
static void
come_forward (ClewChecksPage *self)
{
  const ClewFinding *first = g_ptr_array_index (self->checks->findings, 0);

  if (first->ended_run && !self->is_restored && clew_pane_come_forward (self))
    show_lines (self, first, 0, first->places->len);
}

static gboolean
speaks_of (const ClewFinding *finding, const ClewSubset *subset)
{
  for (guint i = 0; subset != NULL && i < finding->places->len; i++)
    {
      ClewPlace place = g_array_index (finding->places, ClewPlace, i);

      if (clew_subset_has_call (subset, place.rank, place.call))
        return TRUE;
    }
  return FALSE;
}

/* Marks the first finding that speaks of a selected call, unless the marked one does. */
static void
follow_selection (ClewPane *pane)
{
  ClewChecksPage *self = CLEW_CHECKS_PAGE (pane);
  const ClewSubset *subset = clew_document_get_subset (clew_pane_get_document (self));
  g_autoptr (GtkTreePath) path = NULL;
  guint index = 0;

  if (self->checks == NULL || subset == NULL)
    return;
  gtk_tree_view_get_cursor (self->list, &path, NULL);
  if (path == NULL
      || !speaks_of (self->checks->findings->pdata[gtk_tree_path_get_indices (path)[0]], subset))
    {
      while (index < self->checks->findings->len
             && !speaks_of (self->checks->findings->pdata[index], subset))
        index++;
      g_clear_pointer (&path, gtk_tree_path_free);
      if (index < self->checks->findings->len)
        path = gtk_tree_path_new_from_indices ((int) index, -1);
    }
  self->is_filling = TRUE;
  clew_list_mark_row (self->list, path);
  self->is_filling = FALSE;
}

static void
take_checks (gpointer page, gpointer result)
{
  ClewChecksPage *self = page;
  const ClewChecks *checks = self->checks = result;
  g_autoptr (GtkTreePath) first = gtk_tree_path_new_first ();
  const char *note;

  clew_busy_show (self->busy, NULL);
  set_title (self, checks->findings->len);
  if (checks->findings->len == 0)
    {
      g_autofree char *text = clew_checks_to_text (checks);

      show_empty (self,
                  checks->verdict == CLEW_VERDICT_UNKNOWN ? _ ("Clew Cannot Tell")
                                                          : _ ("No Findings"),
                  g_strchomp (text));
      return;
    }
  for (guint i = 0; i < checks->findings->len; i++)
    add_finding (self, g_ptr_array_index (checks->findings, i));
  note = checks->note != NULL || checks->verdict == CLEW_VERDICT_CLEAN ? checks->note
                                                                       : checks->summary;
  gtk_label_set_text (self->note, note);
  gtk_widget_set_visible (GTK_WIDGET (self->note), note != NULL);
  self->is_filling = TRUE;
  gtk_tree_view_set_cursor (self->list, first, NULL, FALSE);
  self->is_filling = FALSE;
  gtk_stack_set_visible_child_name (self->stack, "findings");
  come_forward (self);
  follow_selection (CLEW_PANE (self));
  clew_document_set_fault (clew_pane_get_document (self), checks->findings->pdata[0]);
}

static gpointer
run_checks (ClewTrace *trace, GCancellable *cancellable)
{
  return clew_checks_new (trace, cancellable);
}

static void
forget_checks (ClewChecksPage *self)
{
  clew_task_stop (&self->task);
  if (self->checks != NULL)
    clew_figure_view_clear (self->graph_view);
  g_clear_pointer (&self->checks, clew_checks_free);
}

/* While this page is hidden, the checks wait for the document's work, so the tree comes first. */
static void
start_if_due (ClewPane *pane)
{
  static const ClewTraceTaskType type = { run_checks, take_checks,
                                          (GDestroyNotify) clew_checks_free };
  ClewChecksPage *self = CLEW_CHECKS_PAGE (pane);
  ClewDocument *document = clew_pane_get_document (self);

  if (self->is_due
      && (clew_document_get_activity (document) == NULL
          || gtk_widget_get_mapped (GTK_WIDGET (self))))
    {
      self->is_due = FALSE;
      clew_trace_task_start (&self->task, &type, clew_document_get_trace (document), self);
      clew_busy_show (self->busy, self->task);
    }
}

static void
clew_checks_page_trace_changed (ClewPane *pane)
{
  ClewChecksPage *self = CLEW_CHECKS_PAGE (pane);

  forget_checks (self);
  clew_busy_show (self->busy, NULL);
  gtk_tree_store_clear (self->rows);
  self->is_restored = FALSE;
  self->is_due = TRUE;
  set_title (self, 0);
  show_empty (self, _ ("Checking…"), _ ("Looking for crashes, hangs, lost messages and races."));
  start_if_due (pane);
}

static void
clew_checks_page_restored (ClewPane *pane, const ClewState *state)
{
  CLEW_CHECKS_PAGE (pane)->is_restored = TRUE;
}

static void
clew_checks_page_destroy (GtkWidget *widget)
{
  forget_checks (CLEW_CHECKS_PAGE (widget));
  GTK_WIDGET_CLASS (clew_checks_page_parent_class)->destroy (widget);
}

static void
on_resume (ClewChecksPage *self)
{
  self->is_due = TRUE;
  start_if_due (CLEW_PANE (self));
}

static void
clew_checks_page_init (ClewChecksPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  g_signal_connect_after (self, "map", G_CALLBACK (start_if_due), NULL);
  clew_set_accessible_name (self->list, _ ("Findings"));
  clew_set_accessible_name (self->graph_view, _ ("Wait-for graph"));
  show_empty (self, _ ("Nothing to Check"),
              _ ("Open a trace to look for crashes, hangs, lost messages and races."));
}

static void
clew_checks_page_class_init (ClewChecksPageClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  widget_class->destroy = clew_checks_page_destroy;
  CLEW_PANE_CLASS (class)->trace_changed = clew_checks_page_trace_changed;
  CLEW_PANE_CLASS (class)->activity_changed = start_if_due;
  CLEW_PANE_CLASS (class)->subset_changed = follow_selection;
  CLEW_PANE_CLASS (class)->restored = clew_checks_page_restored;

  g_type_ensure (CLEW_TYPE_FIGURE_VIEW);
  g_type_ensure (CLEW_TYPE_BUSY);
  gtk_widget_class_set_template_from_resource (widget_class, CLEW_RESOURCE ("ui/checks-page.ui"));
  gtk_widget_class_bind_template_child (widget_class, ClewChecksPage, stack);
  gtk_widget_class_bind_template_child (widget_class, ClewChecksPage, empty_title);
  gtk_widget_class_bind_template_child (widget_class, ClewChecksPage, empty_text);
  gtk_widget_class_bind_template_child (widget_class, ClewChecksPage, busy);
  gtk_widget_class_bind_template_callback (widget_class, on_resume);
  gtk_widget_class_bind_template_child (widget_class, ClewChecksPage, list);
  gtk_widget_class_bind_template_child (widget_class, ClewChecksPage, rows);
  gtk_widget_class_bind_template_child (widget_class, ClewChecksPage, text);
  gtk_widget_class_bind_template_child (widget_class, ClewChecksPage, note);
  gtk_widget_class_bind_template_child (widget_class, ClewChecksPage, graph_view);
  gtk_widget_class_bind_template_callback (widget_class, on_cursor_changed);
}
