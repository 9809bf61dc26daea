/* The user's running jobs, and then the live figures of one of them. */
#include "clew-dialogs.h"
#include "clew-files.h"
#include "clew-job-list.h"
#include "clew-live-view.h"
#include "clew-monitor-thread.h"
#include "clew-pane.h"
#include "clew-sample-view.h"

G_DECLARE_FINAL_TYPE (ClewMonitorPage, clew_monitor_page, CLEW, MONITOR_PAGE, ClewPane)

struct _ClewMonitorPage
{
  ClewPane parent_instance;
  GtkStack *stack;
  GtkStack *views;
  GtkLabel *summary;
  GtkWidget *lower_button;
  ClewSampleView *ranks;
  ClewSampleView *hosts;
  ClewLiveView *plots;
  ClewLiveView *lanes;

  ClewMonitorThread *monitor; /* NULL unless a job is being watched */
  ClewSample *sample;         /* nullable; it and the history stay after the job's end */
  ClewHistory *history;
  ClewSite shown_site; /* of the selected rank */
};

G_DEFINE_FINAL_TYPE (ClewMonitorPage, clew_monitor_page, CLEW_TYPE_PANE)

static gboolean
is_same_line (const ClewSite *a, const ClewSite *b)
{
  return a->file == b->file && a->line == b->line && a->function == b->function;
}

/* Shows the selected rank's line, with all the ranks that are there. */
static void
show_source (ClewMonitorPage *self, guint32 selected, gboolean always)
{
  const ClewSite *site = selected != CLEW_NONE ? &self->sample->ranks[selected].site : NULL;
  g_autoptr (GArray) ranks = clew_indices_new ();

  if (site == NULL || site->module == NULL || !gtk_widget_get_mapped (GTK_WIDGET (self))
      || (!always && is_same_line (site, &self->shown_site)))
    return;
  for (guint32 rank = 0; rank < self->sample->n_ranks; rank++)
    if (is_same_line (site, &self->sample->ranks[rank].site))
      clew_indices_add (ranks, rank);
  self->shown_site = *site;
  clew_document_pick_line (clew_pane_get_document (self), site, NULL, ranks);
}

static void
show_history (ClewMonitorPage *self)
{
  clew_live_view_show (self->plots, self->history, clew_sample_view_get_selected (self->ranks));
  clew_live_view_show (self->lanes, self->history, clew_sample_view_get_selected (self->ranks));
}

static void
update_actions (ClewMonitorPage *self)
{
  gboolean is_live = self->monitor != NULL && self->sample != NULL;

  clew_pane_enable (self, "log", is_live);
  clew_pane_enable (self, "lower",
                    is_live && clew_sample_view_get_selected (self->hosts) != CLEW_NONE);
}

static void
on_rank_picked (ClewMonitorPage *self)
{
  show_history (self);
  show_source (self, clew_sample_view_get_selected (self->ranks), TRUE);
}

static void
on_lane_picked (ClewMonitorPage *self, guint rank)
{
  clew_sample_view_select (self->ranks, rank);
  on_rank_picked (self);
}

static void
show_summary (ClewMonitorPage *self)
{
  g_autofree char *states = clew_sample_describe (self->sample);
  g_autofree char *cut =
      g_strdup_printf (_ ("%s; the table has the first %d"), states, CLEW_MOST_SAMPLE_ROWS);

  gtk_label_set_text (self->summary, self->sample->n_ranks > CLEW_MOST_SAMPLE_ROWS ? cut : states);
}

static void
take_sample (gpointer page, ClewSample *sample)
{
  ClewMonitorPage *self = page;

  g_clear_pointer (&self->sample, clew_sample_unref);
  self->sample = clew_sample_ref (sample);
  clew_sample_view_show (self->ranks, sample);
  clew_sample_view_show (self->hosts, sample);
  if (self->history == NULL)
    {
      self->history = clew_history_new (sample->n_ranks);
      clew_sample_view_select (self->hosts, 0);
    }
  clew_history_add (self->history, sample);
  show_history (self);
  show_source (self, clew_sample_view_get_selected (self->ranks), FALSE);
  show_summary (self);
  update_actions (self);
}

static void
report (gpointer page, const GError *error)
{
  clew_document_report (clew_pane_get_document (page), error);
}

static void
show_logging (ClewMonitorPage *self, gboolean is_logging)
{
  g_simple_action_set_state (clew_pane_get_action (self, "log"),
                             g_variant_new_boolean (is_logging));
}

static void
take_log_failure (gpointer page, const GError *error)
{
  show_logging (page, FALSE);
  report (page, error);
}

static void
stop_watching (ClewMonitorPage *self)
{
  g_clear_pointer (&self->monitor, clew_monitor_thread_stop);
  show_logging (self, FALSE);
  update_actions (self);
}

static void
forget_job (ClewMonitorPage *self)
{
  stop_watching (self);
  clew_sample_view_show (self->ranks, NULL);
  clew_sample_view_show (self->hosts, NULL);
  g_clear_pointer (&self->sample, clew_sample_unref);
  g_clear_pointer (&self->history, clew_history_free);
  show_history (self);
  gtk_stack_set_visible_child_name (self->stack, "jobs");
}

static void
take_end (gpointer page, const GError *error)
{
  ClewMonitorPage *self = page;
  g_autofree char *text = NULL;

  if (self->sample == NULL || !g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CLOSED))
    {
      report (self, error);
      forget_job (self);
      return;
    }
  text = g_strdup_printf (_ ("%s has ended. These are its last figures."), self->sample->job);
  gtk_label_set_text (self->summary, text);
  stop_watching (self);
}

static void
on_job_chosen (ClewMonitorPage *self, const char *job, const char *host)
{
  static const ClewMonitorThreadHandlers handlers = { take_sample, take_log_failure, report,
                                                      take_end };
  g_autofree char *text = g_strdup_printf (_ ("Reaching the ranks of %s…"), job);

  forget_job (self);
  clew_document_dismiss_failure (clew_pane_get_document (self));
  self->monitor = clew_monitor_thread_start (job, host, &handlers, self);
  gtk_label_set_text (self->summary, text);
  gtk_stack_set_visible_child_name (self->stack, "live");
  /* With no trace, the panes beside the page have nothing to show. */
  if (clew_document_get_trace (clew_pane_get_document (self)) == NULL)
    g_action_group_change_action_state (G_ACTION_GROUP (clew_window_of (self)), "widen",
                                        g_variant_new_boolean (TRUE));
  gtk_widget_child_focus (GTK_WIDGET (self->views), GTK_DIR_TAB_FORWARD);
}

/* Actions. The job may end while a dialog is open. */

static void
leave_activated (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  forget_job (self);
  gtk_widget_child_focus (self, GTK_DIR_TAB_FORWARD);
}

static void
log_changed (GSimpleAction *action, GVariant *is_wanted, gpointer page)
{
  ClewMonitorPage *self = page;
  g_autofree char *path = NULL;
  g_autoptr (GError) error = NULL;
  ClewMonitorLog *log = NULL;

  if (g_variant_get_boolean (is_wanted))
    path = clew_choose_new_file (self, _ ("Log the Figures"), ".csv", self->sample->job);
  if (self->monitor == NULL)
    return;
  /* The chooser has asked whether to replace it. */
  if (path != NULL && clew_save_text (path, "", &error))
    log = clew_monitor_log_open (path, &error);
  report (self, error);
  show_logging (self, log != NULL);
  clew_monitor_thread_set_log (self->monitor, log);
}

static void
lower_activated (GSimpleAction *action, GVariant *parameter, gpointer page)
{
  ClewMonitorPage *self = page;
  const char *host =
      clew_sample_host (self->sample, clew_sample_view_get_selected (self->hosts))->name;
  g_autofree char *question = g_strdup_printf (_ ("Lower the priority of the ranks on %s?"), host);

  if (clew_ask (self, question,
                _ ("Other programs there will come first. Only an administrator can undo this."),
                _ ("_Lower"), NULL)
          == GTK_RESPONSE_REJECT
      && self->monitor != NULL)
    clew_monitor_thread_lower (self->monitor, host);
}

static void
on_view_changed (ClewMonitorPage *self)
{
  gtk_widget_set_visible (self->lower_button,
                          g_strcmp0 (gtk_stack_get_visible_child_name (self->views), "hosts") == 0);
}

static void
clew_monitor_page_destroy (GtkWidget *widget)
{
  ClewMonitorPage *self = CLEW_MONITOR_PAGE (widget);

  if (self->monitor != NULL || self->sample != NULL)
    forget_job (self);
  GTK_WIDGET_CLASS (clew_monitor_page_parent_class)->destroy (widget);
}

static void
clew_monitor_page_init (ClewMonitorPage *self)
{
  static const GActionEntry actions[] = {
    { "leave", leave_activated },
    { "log", NULL, NULL, "false", log_changed },
    { "lower", lower_activated },
  };

  gtk_widget_init_template (GTK_WIDGET (self));
  clew_pane_add_actions (self, "monitor", actions, G_N_ELEMENTS (actions));
  clew_sample_view_set_up (self->ranks, FALSE);
  clew_sample_view_set_up (self->hosts, TRUE);
  clew_live_view_set_up (self->lanes, TRUE);
  clew_set_accessible_name (self->ranks, _ ("Ranks"));
  clew_set_accessible_name (self->hosts, _ ("Hosts"));
  clew_set_accessible_name (self->plots, _ ("Plots"));
  clew_set_accessible_name (self->lanes, _ ("Lanes"));
  g_signal_connect_object (self->views, "notify::visible-child", G_CALLBACK (on_view_changed), self,
                           G_CONNECT_SWAPPED);
}

static void
clew_monitor_page_class_init (ClewMonitorPageClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  widget_class->destroy = clew_monitor_page_destroy;

  g_type_ensure (CLEW_TYPE_JOB_LIST);
  g_type_ensure (CLEW_TYPE_LIVE_VIEW);
  g_type_ensure (CLEW_TYPE_SAMPLE_VIEW);
  gtk_widget_class_set_template_from_resource (widget_class, CLEW_RESOURCE ("ui/monitor-page.ui"));
  gtk_widget_class_bind_template_child (widget_class, ClewMonitorPage, stack);
  gtk_widget_class_bind_template_child (widget_class, ClewMonitorPage, views);
  gtk_widget_class_bind_template_child (widget_class, ClewMonitorPage, summary);
  gtk_widget_class_bind_template_child (widget_class, ClewMonitorPage, lower_button);
  gtk_widget_class_bind_template_child (widget_class, ClewMonitorPage, ranks);
  gtk_widget_class_bind_template_child (widget_class, ClewMonitorPage, hosts);
  gtk_widget_class_bind_template_child (widget_class, ClewMonitorPage, plots);
  gtk_widget_class_bind_template_child (widget_class, ClewMonitorPage, lanes);
  gtk_widget_class_bind_template_callback (widget_class, on_job_chosen);
  gtk_widget_class_bind_template_callback (widget_class, on_rank_picked);
  gtk_widget_class_bind_template_callback (widget_class, on_lane_picked);
  gtk_widget_class_bind_template_callback (widget_class, update_actions);
}
