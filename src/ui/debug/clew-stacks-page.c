/* The merged stacks of a running job, or those at the end of the trace. The source shows the lines
 * at which the ranks stand. */
#include "clew-background-task.h"
#include "clew-job-list.h"
#include "clew-job-stacks.h"
#include "clew-pane.h"
#include "clew-stack-text.h"
#include "clew-user-site.h"

#define MAX_ROWS 28

G_DECLARE_FINAL_TYPE (ClewStacksPage, clew_stacks_page, CLEW, STACKS_PAGE, ClewPane)

struct _ClewStacksPage
{
  ClewPane parent_instance;
  GtkStack *views;
  GtkLabel *summary;
  GtkSpinner *spinner;
  GtkWidget *again_button;
  GtkTreeView *list;
  GtkTreeStore *store;
  GtkLabel *footer;

  char *job; /* nullable; the one that is shown in place of the trace */
  char *host;
  gboolean is_due; /* the trace's stacks are wanted once someone looks */
  GCancellable *task;

  /* All three are NULL, or none. */
  ClewStackSet *set;
  ClewStackTree *tree;
  GArray *rows; /* ClewStackRow */
};

G_DEFINE_FINAL_TYPE (ClewStacksPage, clew_stacks_page, CLEW_TYPE_PANE)

enum
{
  COLUMN_LABEL,
  COLUMN_PLACE,
  COLUMN_RANKS,
  COLUMN_STATE,
  COLUMN_WEIGHT,
  COLUMN_STYLE,
  COLUMN_INDEX,
};

static const ClewStackRow *
row_at (ClewStacksPage *self, GtkTreePath *path)
{
  GtkTreeIter iter;
  guint index;

  if (self->rows == NULL || path == NULL
      || !gtk_tree_model_get_iter (GTK_TREE_MODEL (self->store), &iter, path))
    return NULL;
  gtk_tree_model_get (GTK_TREE_MODEL (self->store), &iter, COLUMN_INDEX, &index, -1);
  return &g_array_index (self->rows, ClewStackRow, index);
}

/* The source */

/* Returns: the user's frame at or above @site, or 0. */
static guint32
find_line (const ClewStackSet *set, guint32 site)
{
  const char *entry;

  return clew_trace_choose_frame (set->sites, site, &entry, NULL);
}

/* A trace knows whether its sources have changed, so the lines are given as its own sites. */
static void
add_place (const ClewStackSet *set, GArray *places, guint32 site, guint32 group)
{
  guint index;

  if (site == 0)
    return;
  index =
      clew_sites_append (places, set->source != NULL ? CLEW_INDEX (set->source_sites, site) : site);
  clew_stack_group_list_ranks (clew_stack_set_group (set, group), CLEW_N_STACK_STATES,
                               g_array_index (places, ClewSiteRanks, index).ranks);
}

/* The ranks of @row come first, and are at its own line if it has one. */
static void
show_source (ClewStacksPage *self, const ClewStackRow *row)
{
  const ClewStackSet *set = self->set;
  g_autoptr (GArray) chosen = clew_stack_tree_list_groups (self->tree, row);
  g_autoptr (GArray) places = clew_sites_new ();
  guint32 own = row->kind == CLEW_STACK_ROW_FRAME ? find_line (set, row->site) : 0;
  guint n_passed = 0;

  CLEW_FOREACH_INDEX (group, chosen)
    {
      guint32 end = clew_stack_set_group (set, group)->threads->site;

      add_place (set, places, own != 0 ? own : find_line (set, end), group);
    }
  for (guint32 group = 0; group < set->groups->len; group++)
    if (n_passed < chosen->len && CLEW_INDEX (chosen, n_passed) == group)
      n_passed++;
    else
      add_place (set, places, find_line (set, clew_stack_set_group (set, group)->threads->site),
                 group);
  clew_document_pick_waiting (clew_pane_get_document (self),
                              set->source != NULL ? set->source : set->sites, places);
}

static void
on_cursor_changed (ClewStacksPage *self)
{
  g_autoptr (GtkTreePath) path = NULL;

  if (self->rows == NULL || !gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;
  gtk_tree_view_get_cursor (self->list, &path, NULL);
  if (row_at (self, path) != NULL)
    show_source (self, row_at (self, path));
}

/* The tree */

/* A branch is a row that folds, with the rest of its frames and then its own branches below it. */
static void
fill_rows (ClewStacksPage *self, guint cursor)
{
  g_autoptr (GArray) branches = g_array_new (FALSE, FALSE, sizeof (GtkTreeIter));
  g_autoptr (GtkTreePath) path = NULL;

  g_clear_pointer (&self->rows, g_array_unref);
  gtk_tree_store_clear (self->store);
  self->rows = clew_stack_tree_list_rows (self->tree);
  for (guint i = 0; i < self->rows->len; i++)
    {
      const ClewStackRow *row = &g_array_index (self->rows, ClewStackRow, i);
      gboolean is_users = row->kind == CLEW_STACK_ROW_FRAME
                          && clew_site_is_users (clew_trace_site (self->set->sites, row->site));
      GtkTreeIter iter;

      g_array_set_size (branches, row->depth + !row->starts_branch);
      gtk_tree_store_insert_with_values (
          self->store, &iter,
          branches->len > 0 ? &g_array_index (branches, GtkTreeIter, branches->len - 1) : NULL, -1,
          COLUMN_LABEL, row->label, COLUMN_PLACE, row->place, COLUMN_RANKS, row->ranks,
          COLUMN_STATE, row->state, COLUMN_WEIGHT,
          is_users ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL, COLUMN_STYLE,
          row->kind == CLEW_STACK_ROW_FRAME ? PANGO_STYLE_NORMAL : PANGO_STYLE_ITALIC, COLUMN_INDEX,
          i, -1);
      if (row->starts_branch)
        g_array_append_val (branches, iter);
      if (i == cursor)
        path = gtk_tree_model_get_path (GTK_TREE_MODEL (self->store), &iter);
    }
  gtk_tree_view_expand_all (self->list);
  if (path != NULL)
    gtk_tree_view_set_cursor (self->list, path, NULL, FALSE);
}

static void
on_row_activated (ClewStacksPage *self, GtkTreePath *path)
{
  const ClewStackRow *row = row_at (self, path);

  if (row != NULL && row->kind != CLEW_STACK_ROW_FRAME)
    {
      clew_stack_tree_open (self->tree, row);
      fill_rows (self, row - &g_array_index (self->rows, ClewStackRow, 0));
    }
  else if (!gtk_tree_view_collapse_row (self->list, path))
    gtk_tree_view_expand_row (self->list, path, TRUE);
}

static void
forget_stacks (ClewStacksPage *self)
{
  clew_task_stop (&self->task);
  g_clear_pointer (&self->rows, g_array_unref);
  g_clear_pointer (&self->tree, clew_stack_tree_free);
  g_clear_pointer (&self->set, clew_stack_set_free);
}

static void
show_footer (ClewStacksPage *self, const char *text)
{
  g_autofree char *printable = clew_printable (text);

  gtk_label_set_text (self->footer, printable);
  gtk_widget_set_visible (GTK_WIDGET (self->footer), *text != '\0');
}

static void
show_view (ClewStacksPage *self, const char *name, const char *summary)
{
  forget_stacks (self);
  self->is_due = FALSE;
  gtk_tree_store_clear (self->store);
  gtk_spinner_stop (self->spinner);
  gtk_label_set_text (self->summary, summary);
  gtk_widget_set_has_tooltip (GTK_WIDGET (self->summary), FALSE);
  show_footer (self, "");
  gtk_stack_set_visible_child_name (self->views, name);
  gtk_widget_set_visible (self->again_button, self->job != NULL);
}

/* Getting the stacks */

typedef struct
{
  ClewTrace *trace; /* or else */
  char *job;
  char *hosts[2];
  ClewStackSet *set;
  ClewStackTree *tree;
  GError *error;
} Work;

static void
get_stacks (gpointer data, GCancellable *cancellable)
{
  Work *work = data;
  ClewStacksOptions options = { work->job, .hosts = (const char *const *) work->hosts,
                                .sampling = { CLEW_USUAL_SAMPLES, CLEW_USUAL_SAMPLE_INTERVAL } };

  work->set = work->trace != NULL ? clew_stack_set_new_at_end (work->trace)
                                  : clew_job_stacks_take (&options, cancellable, &work->error);
  if (work->set != NULL)
    work->tree = clew_stack_tree_new (work->set, MAX_ROWS);
}

static void
take_stacks (gpointer owner, gpointer data)
{
  ClewStacksPage *self = owner;
  Work *work = data;
  g_autofree char *summary = NULL;
  g_autofree char *missing = NULL;
  g_autoptr (GtkTreePath) top = gtk_tree_path_new_first ();

  gtk_spinner_stop (self->spinner);
  if (work->set == NULL)
    {
      gtk_label_set_text (self->summary, _ ("Cannot Take the Stacks"));
      show_footer (self, work->error->message);
      return;
    }
  self->set = g_steal_pointer (&work->set);
  self->tree = g_steal_pointer (&work->tree);
  summary = clew_stack_set_describe (self->set);
  missing = clew_stack_set_describe_missing (self->set);
  gtk_label_set_text (self->summary, summary);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->summary), summary);
  show_footer (self, missing);
  fill_rows (self, 0);
  if (self->rows->len == 0)
    return;
  gtk_tree_view_scroll_to_cell (self->list, top, NULL, TRUE, 0, 0);
  if (gtk_container_get_focus_child (GTK_CONTAINER (self)) != NULL)
    gtk_widget_grab_focus (GTK_WIDGET (self->list));
}

static void
free_work (gpointer data)
{
  Work *work = data;

  g_clear_pointer (&work->tree, clew_stack_tree_free);
  g_clear_pointer (&work->set, clew_stack_set_free);
  g_clear_pointer (&work->trace, clew_trace_unref);
  g_clear_error (&work->error);
  g_free (work->job);
  g_free (work->hosts[0]);
  g_free (work);
}

static void
start_work (ClewStacksPage *self, Work work)
{
  static const ClewTaskType type = { get_stacks, take_stacks, free_work };

  show_view (self, "tree", _ ("Taking the stacks…"));
  gtk_spinner_start (self->spinner);
  clew_task_start (&self->task, &type, g_memdup2 (&work, sizeof work), self);
}

static void
set_job (ClewStacksPage *self, const char *job, const char *host)
{
  g_free (self->job);
  g_free (self->host);
  self->job = g_strdup (job);
  self->host = g_strdup (host);
}

static void
on_again (ClewStacksPage *self)
{
  start_work (self, (Work){ .job = g_strdup (self->job), .hosts = { g_strdup (self->host) } });
}

static void
on_job_chosen (ClewStacksPage *self, const char *job, const char *host)
{
  set_job (self, job, host);
  on_again (self);
}

static void
on_list_jobs (ClewStacksPage *self)
{
  set_job (self, NULL, NULL);
  show_view (self, "jobs", _ ("Choose a job, which need not have been started by Clew"));
}

static void
end_activated (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  set_job (self, NULL, NULL);
  start_work (self,
              (Work){ clew_trace_ref (clew_document_get_trace (clew_pane_get_document (self))) });
}

static void
on_map (ClewStacksPage *self)
{
  if (self->is_due)
    end_activated (NULL, NULL, self);
  else
    on_cursor_changed (self);
}

static void
clew_stacks_page_trace_changed (ClewPane *pane)
{
  ClewStacksPage *self = CLEW_STACKS_PAGE (pane);

  clew_pane_enable (self, "end", TRUE);
  show_view (self, "tree", "");
  self->is_due = TRUE;
  if (gtk_widget_get_mapped (GTK_WIDGET (self)))
    on_map (self);
}

static void
clew_stacks_page_init (ClewStacksPage *self)
{
  static const GActionEntry actions[] = { { "end", end_activated } };

  gtk_widget_init_template (GTK_WIDGET (self));
  clew_pane_add_actions (self, "stacks", actions, G_N_ELEMENTS (actions));
  clew_pane_enable (self, "end", FALSE);
  clew_set_accessible_name (self->list, _ ("Stacks"));
  g_signal_connect_after (self, "map", G_CALLBACK (on_map), NULL);
  on_list_jobs (self);
}

static void
clew_stacks_page_destroy (GtkWidget *widget)
{
  forget_stacks (CLEW_STACKS_PAGE (widget));
  set_job (CLEW_STACKS_PAGE (widget), NULL, NULL);
  GTK_WIDGET_CLASS (clew_stacks_page_parent_class)->destroy (widget);
}

static void
clew_stacks_page_class_init (ClewStacksPageClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  widget_class->destroy = clew_stacks_page_destroy;
  CLEW_PANE_CLASS (class)->trace_changed = clew_stacks_page_trace_changed;

  g_type_ensure (CLEW_TYPE_JOB_LIST);
  gtk_widget_class_set_template_from_resource (widget_class, CLEW_RESOURCE ("ui/stacks-page.ui"));
  gtk_widget_class_bind_template_child (widget_class, ClewStacksPage, views);
  gtk_widget_class_bind_template_child (widget_class, ClewStacksPage, summary);
  gtk_widget_class_bind_template_child (widget_class, ClewStacksPage, spinner);
  gtk_widget_class_bind_template_child (widget_class, ClewStacksPage, again_button);
  gtk_widget_class_bind_template_child (widget_class, ClewStacksPage, list);
  gtk_widget_class_bind_template_child (widget_class, ClewStacksPage, store);
  gtk_widget_class_bind_template_child (widget_class, ClewStacksPage, footer);
  gtk_widget_class_bind_template_callback (widget_class, on_again);
  gtk_widget_class_bind_template_callback (widget_class, on_cursor_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_job_chosen);
  gtk_widget_class_bind_template_callback (widget_class, on_list_jobs);
  gtk_widget_class_bind_template_callback (widget_class, on_row_activated);
}
