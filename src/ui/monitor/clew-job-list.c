#include "clew-job-list.h"

#include "clew-jobs.h"
#include "clew-widgets.h"

#define REFRESH_SECONDS 1

struct _ClewJobList
{
  GtkBox parent_instance;
  GtkEntry *host_entry;
  GtkSpinner *spinner;
  GtkWidget *watch_button;
  GtkStack *stack;
  GtkLabel *empty_title;
  GtkLabel *empty_text;
  GtkTreeView *list;
  GtkListStore *rows;

  gboolean is_for_stacks;
  char *host;            /* that is listed; NULL for this one */
  GArray *jobs;          /* nullable; ClewJob */
  GCancellable *listing; /* nullable */
  guint timer;
};

static guint chosen_signal;

G_DEFINE_FINAL_TYPE (ClewJobList, clew_job_list, GTK_TYPE_BOX)

static void
list_jobs (GTask *task, gpointer source, gpointer host, GCancellable *cancellable)
{
  GError *error = NULL;
  GArray *jobs = (CLEW_JOB_LIST (source)->is_for_stacks ? clew_jobs_list_all : clew_jobs_list) (
      host, cancellable, &error);

  if (jobs != NULL)
    g_task_return_pointer (task, jobs, (GDestroyNotify) g_array_unref);
  else
    g_task_return_error (task, error);
}

static gboolean
are_same (const GArray *a, const GArray *b)
{
  for (guint i = 0; a != NULL && i < a->len && i < b->len; i++)
    if (g_array_index (a, ClewJob, i).name != g_array_index (b, ClewJob, i).name
        || g_array_index (a, ClewJob, i).start != g_array_index (b, ClewJob, i).start)
      return FALSE;
  return a != NULL && a->len == b->len;
}

/* Returns: (transfer none) (nullable) */
static const ClewJob *
get_chosen (ClewJobList *self)
{
  g_autoptr (GtkTreePath) path = NULL;

  gtk_tree_view_get_cursor (self->list, &path, NULL);
  return path != NULL ? &g_array_index (self->jobs, ClewJob, gtk_tree_path_get_indices (path)[0])
                      : NULL;
}

/* Takes @jobs. The newest is chosen, unless the one that was is still there. */
static void
fill (ClewJobList *self, GArray *jobs)
{
  const char *chosen = get_chosen (self) != NULL ? get_chosen (self)->name : NULL;
  g_autoptr (GtkTreePath) path = NULL;
  int cursor = (int) jobs->len - 1;

  gtk_list_store_clear (self->rows);
  g_clear_pointer (&self->jobs, g_array_unref);
  self->jobs = jobs;
  for (guint i = 0; i < jobs->len; i++)
    {
      const ClewJob *job = &g_array_index (jobs, ClewJob, i);
      g_autoptr (GDateTime) start = g_date_time_new_from_unix_local (job->start);
      g_autofree char *time = start != NULL ? g_date_time_format (start, "%F %T") : NULL;
      g_autofree char *command = g_strdelimit (clew_printable (job->command), "\n", ' ');

      gtk_list_store_insert_with_values (self->rows, NULL, -1, 0, job->name, 1, job->n_ranks, 2,
                                         time, 3, command, -1);
      cursor = job->name == chosen ? (int) i : cursor;
    }
  if (cursor < 0)
    return;
  path = gtk_tree_path_new_from_indices (cursor, -1);
  gtk_tree_view_set_cursor (self->list, path, NULL, FALSE);
}

static void
show_empty (ClewJobList *self, const char *title, const char *text)
{
  gtk_label_set_text (self->empty_title, title);
  gtk_label_set_text (self->empty_text, text);
  gtk_stack_set_visible_child_name (self->stack, "empty");
  gtk_widget_set_sensitive (self->watch_button, FALSE);
}

static void
take_jobs (GObject *source, GAsyncResult *result, gpointer data)
{
  ClewJobList *self = data;
  g_autoptr (GError) error = NULL;
  g_autoptr (GArray) jobs = g_task_propagate_pointer (G_TASK (result), &error);

  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;
  g_clear_object (&self->listing);
  gtk_spinner_stop (self->spinner);
  if (jobs == NULL)
    show_empty (self, _ ("Cannot List the Jobs"), error->message);
  else if (jobs->len == 0 && self->is_for_stacks)
    show_empty (self, _ ("No Running Jobs"), _ ("No MPI job of yours has a rank on this host."));
  else if (jobs->len == 0)
    show_empty (self, _ ("No Running Jobs"),
                _ ("Start one under “clew record”. With --monitor-only, that writes no trace."));
  else
    {
      if (!are_same (self->jobs, jobs))
        fill (self, g_steal_pointer (&jobs));
      gtk_stack_set_visible_child_name (self->stack, "jobs");
      gtk_widget_set_sensitive (self->watch_button, TRUE);
    }
}

static void
stop_listing (ClewJobList *self)
{
  g_cancellable_cancel (self->listing);
  g_clear_object (&self->listing);
}

static void
start_listing (ClewJobList *self)
{
  g_autoptr (GTask) task = NULL;

  stop_listing (self);
  self->listing = g_cancellable_new ();
  task = g_task_new (self, self->listing, take_jobs, self);
  g_task_set_task_data (task, g_strdup (self->host), g_free);
  g_task_run_in_thread (task, list_jobs);
}

/* Another host is asked only when the user says so: each time takes a login. */
static gboolean
refresh_if_here (gpointer data)
{
  ClewJobList *self = data;

  if (self->host == NULL && self->listing == NULL)
    start_listing (self);
  return G_SOURCE_CONTINUE;
}

static void
on_list (ClewJobList *self)
{
  g_free (self->host);
  self->host = g_strstrip (g_strdup (gtk_entry_get_text (self->host_entry)));
  if (*self->host == '\0')
    g_clear_pointer (&self->host, g_free);
  show_empty (self, _ ("Looking…"), self->host != NULL ? self->host : "");
  gtk_spinner_start (self->spinner);
  start_listing (self);
}

static void
on_watch (ClewJobList *self)
{
  if (get_chosen (self) != NULL)
    g_signal_emit (self, chosen_signal, 0, get_chosen (self)->name, self->host);
}

static void
clew_job_list_map (GtkWidget *widget)
{
  ClewJobList *self = CLEW_JOB_LIST (widget);

  GTK_WIDGET_CLASS (clew_job_list_parent_class)->map (widget);
  self->timer = g_timeout_add_seconds (REFRESH_SECONDS, refresh_if_here, self);
  refresh_if_here (self);
}

static void
clew_job_list_unmap (GtkWidget *widget)
{
  g_clear_handle_id (&CLEW_JOB_LIST (widget)->timer, g_source_remove);
  GTK_WIDGET_CLASS (clew_job_list_parent_class)->unmap (widget);
}

static void
clew_job_list_destroy (GtkWidget *widget)
{
  ClewJobList *self = CLEW_JOB_LIST (widget);

  stop_listing (self);
  g_clear_pointer (&self->host, g_free);
  g_clear_pointer (&self->jobs, g_array_unref);
  GTK_WIDGET_CLASS (clew_job_list_parent_class)->destroy (widget);
}

static void
clew_job_list_set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  ClewJobList *self = CLEW_JOB_LIST (object);

  self->is_for_stacks = g_value_get_boolean (value);
  if (self->is_for_stacks)
    gtk_button_set_label (GTK_BUTTON (self->watch_button), _ ("Show Stacks"));
}

static void
clew_job_list_init (ClewJobList *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  clew_set_accessible_name (self->list, _ ("Jobs"));
  clew_set_accessible_name (self->host_entry, _ ("Host"));
}

static void
clew_job_list_class_init (ClewJobListClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->set_property = clew_job_list_set_property;
  widget_class->map = clew_job_list_map;
  widget_class->unmap = clew_job_list_unmap;
  widget_class->destroy = clew_job_list_destroy;
  g_object_class_install_property (
      G_OBJECT_CLASS (class), 1,
      g_param_spec_boolean ("for-stacks", NULL, NULL, FALSE,
                            G_PARAM_WRITABLE | G_PARAM_STATIC_STRINGS));
  chosen_signal = g_signal_new ("chosen", CLEW_TYPE_JOB_LIST, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 2, G_TYPE_STRING, G_TYPE_STRING);

  gtk_widget_class_set_template_from_resource (widget_class, CLEW_RESOURCE ("ui/job-list.ui"));
  gtk_widget_class_bind_template_child (widget_class, ClewJobList, host_entry);
  gtk_widget_class_bind_template_child (widget_class, ClewJobList, spinner);
  gtk_widget_class_bind_template_child (widget_class, ClewJobList, watch_button);
  gtk_widget_class_bind_template_child (widget_class, ClewJobList, stack);
  gtk_widget_class_bind_template_child (widget_class, ClewJobList, empty_title);
  gtk_widget_class_bind_template_child (widget_class, ClewJobList, empty_text);
  gtk_widget_class_bind_template_child (widget_class, ClewJobList, list);
  gtk_widget_class_bind_template_child (widget_class, ClewJobList, rows);
  gtk_widget_class_bind_template_callback (widget_class, on_list);
  gtk_widget_class_bind_template_callback (widget_class, on_watch);
}
