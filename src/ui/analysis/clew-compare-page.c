/* Where the open run first leaves the pattern of a good one. Its action is compare.choose. */
#include "clew-dialogs.h"
#include "clew-diff.h"
#include "clew-pane.h"
#include "clew-trace-io.h"

#define MAX_ROWS 1000

G_DECLARE_FINAL_TYPE (ClewComparePage, clew_compare_page, CLEW, COMPARE_PAGE, ClewPane)

struct _ClewComparePage
{
  ClewPane parent_instance;
  GtkLabel *verdict;
  GtkTreeView *list;
  GtkListStore *rows;

  ClewDiff *diff; /* nullable */
};

G_DEFINE_FINAL_TYPE (ClewComparePage, clew_compare_page, CLEW_TYPE_PANE)

/* A rank that has no further event is at its last call, if it made any. */
static void
add_place (GArray *places, const ClewTrace *trace, const ClewDifference *departure)
{
  ClewPlace place = { departure->rank, clew_trace_n_calls (trace, departure->rank) - 1,
                      departure->event };

  if (place.event != CLEW_NONE)
    {
      place.call = clew_trace_event (trace, place.event)->call;
      if (trace->n_events != trace->plain->n_events)
        place.event = CLEW_NONE;
    }
  if (place.call != CLEW_NONE)
    g_array_append_val (places, place);
}

/* Selects the row's departure, and after it the others at its line. */
static void
on_cursor_changed (ClewComparePage *self)
{
  g_autoptr (GArray) places = g_array_new (FALSE, FALSE, sizeof (ClewPlace));
  g_autoptr (GtkTreePath) path = NULL;
  const ClewDifference *all, *chosen;

  if (self->diff != NULL)
    gtk_tree_view_get_cursor (self->list, &path, NULL);
  if (path == NULL)
    return;
  all = (const void *) self->diff->departures->data;
  chosen = &all[gtk_tree_path_get_indices (path)[0]];
  add_place (places, self->diff->trace, chosen);
  for (const ClewDifference *other = all; other < all + self->diff->departures->len; other++)
    if (other != chosen
        && clew_trace_line_of (self->diff->trace, other->site)
               == clew_trace_line_of (self->diff->trace, chosen->site))
      add_place (places, self->diff->trace, other);
  clew_document_select_places (clew_pane_get_document (self), (const void *) places->data,
                               places->len, NULL);
}

static void
forget_diff (ClewComparePage *self)
{
  g_clear_pointer (&self->diff, clew_diff_free);
  gtk_list_store_clear (self->rows);
  gtk_widget_hide (GTK_WIDGET (self->list));
  gtk_label_set_text (self->verdict,
                      _ ("Choose a good run, to see where this one first leaves its pattern."));
}

/* Takes @diff. */
static void
show_diff (ClewComparePage *self, ClewDiff *diff, const char *good_path)
{
  g_autofree char *name = g_filename_display_basename (good_path);
  g_autoptr (GString) verdict = g_string_new (NULL);
  g_autoptr (GtkTreePath) first = gtk_tree_path_new_first ();

  forget_diff (self);
  self->diff = diff;
  g_string_printf (verdict, _ ("Compared with %s.\n"), name);
  clew_diff_append_verdict (verdict, diff);
  if (diff->departures->len > MAX_ROWS)
    g_string_append_printf (verdict, _ ("The list has the first %d of %u."), MAX_ROWS,
                            diff->departures->len);
  gtk_label_set_text (self->verdict, g_strchomp (verdict->str));
  for (guint i = 0; i < MIN (diff->departures->len, MAX_ROWS); i++)
    {
      const ClewDifference *departure = &g_array_index (diff->departures, ClewDifference, i);

      gtk_list_store_insert_with_values (self->rows, NULL, -1, 0, departure->rank, 1,
                                         departure->expected, 2, departure->found, -1);
    }
  gtk_widget_set_visible (GTK_WIDGET (self->list), diff->departures->len > 0);
  if (diff->departures->len > 0)
    gtk_tree_view_set_cursor (self->list, first, NULL, FALSE);
}

typedef struct
{
  ClewComparePage *page;
  char *good_path;
  ClewDiff *diff;
} Job;

static gboolean
compare (gpointer data, GCancellable *cancellable, GError **error)
{
  Job *job = data;
  ClewTrace *bad = clew_document_get_trace (clew_pane_get_document (job->page));
  g_autoptr (ClewTrace) good = clew_trace_open (job->good_path, cancellable, error);

  job->diff = good != NULL ? clew_diff_new (good, bad, cancellable, error) : NULL;
  return job->diff != NULL;
}

static void
take_diff (gpointer data, const GError *error)
{
  Job *job = data;

  if (!clew_document_report (clew_pane_get_document (job->page), error))
    show_diff (job->page, g_steal_pointer (&job->diff), job->good_path);
}

static void
free_job (gpointer data)
{
  Job *job = data;

  g_object_unref (job->page);
  g_free (job->good_path);
  g_clear_pointer (&job->diff, clew_diff_free);
  g_free (job);
}

static void
choose_activated (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  static const ClewJobType type = { compare, take_diff, free_job };
  ClewDocument *document = clew_pane_get_document (self);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  Job job = { .good_path = clew_choose_trace (self, clew_document_get_trace_path (document)) };

  if (job.good_path == NULL)
    return;
  job.page = g_object_ref (self);
  clew_document_dismiss_failure (document);
  clew_document_add_job (document, &type, g_memdup2 (&job, sizeof job), _ ("Comparing the runs…"),
                         cancellable);
  g_action_group_activate_action (G_ACTION_GROUP (clew_window_of (self)), "page",
                                  g_variant_new_string ("compare"));
}

static void
clew_compare_page_trace_changed (ClewPane *pane)
{
  forget_diff (CLEW_COMPARE_PAGE (pane));
  clew_pane_enable (pane, "choose", TRUE);
}

static void
clew_compare_page_init (ClewComparePage *self)
{
  static const GActionEntry actions[] = { { "choose", choose_activated } };

  gtk_widget_init_template (GTK_WIDGET (self));
  clew_pane_add_actions (self, "compare", actions, G_N_ELEMENTS (actions));
  clew_pane_enable (self, "choose", FALSE);
  clew_set_accessible_name (self->list, _ ("Differences"));
  forget_diff (self);
}

static void
clew_compare_page_destroy (GtkWidget *widget)
{
  g_clear_pointer (&CLEW_COMPARE_PAGE (widget)->diff, clew_diff_free);
  GTK_WIDGET_CLASS (clew_compare_page_parent_class)->destroy (widget);
}

static void
clew_compare_page_class_init (ClewComparePageClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  widget_class->destroy = clew_compare_page_destroy;
  CLEW_PANE_CLASS (class)->trace_changed = clew_compare_page_trace_changed;

  gtk_widget_class_set_template_from_resource (widget_class, CLEW_RESOURCE ("ui/compare-page.ui"));
  gtk_widget_class_bind_template_child (widget_class, ClewComparePage, verdict);
  gtk_widget_class_bind_template_child (widget_class, ClewComparePage, list);
  gtk_widget_class_bind_template_child (widget_class, ClewComparePage, rows);
  gtk_widget_class_bind_template_callback (widget_class, on_cursor_changed);
}
