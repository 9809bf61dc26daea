#include "clew-job-bar.h"

#include "clew-job-controller.h"
#include "clew-job-dialog.h"

struct _ClewJobBar
{
  ClewPane parent_instance;
  GtkWidget *controls;
};

G_DEFINE_FINAL_TYPE (ClewJobBar, clew_job_bar, CLEW_TYPE_PANE)

static ClewJobController *
controller_of (gpointer pane)
{
  return clew_job_controller_of (clew_pane_get_document (pane));
}

static void
record_activated (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  ClewJobRequest *request =
      clew_ask_to_record (self, clew_document_get_trace_path (clew_pane_get_document (self)));

  if (request != NULL)
    clew_job_controller_record (controller_of (self), request);
}

static void
replay_activated (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  ClewDocument *document = clew_pane_get_document (self);
  g_autoptr (ClewTrace) trace = clew_trace_ref (clew_document_get_trace (document));
  g_autofree char *path = g_strdup (clew_document_get_trace_path (document));
  g_autoptr (ClewJobRequest) request = NULL;
  g_autoptr (GError) error = NULL;

  if (clew_job_controller_get_state (controller_of (self)) == CLEW_JOB_THREAD_STOPPED)
    clew_job_controller_restart (controller_of (self));
  else if (clew_replay_is_possible (trace, path, &error))
    request = clew_ask_to_replay (self, path);
  /* Another trace may have finished opening behind the dialog. */
  if (request != NULL && trace == clew_document_get_trace (document))
    clew_job_controller_replay (controller_of (self), g_steal_pointer (&request));
  clew_document_report (document, error);
}

static void
continue_activated (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  clew_job_controller_continue (controller_of (self));
}

static void
step_activated (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  clew_job_controller_step (controller_of (self));
}

static void
terminate_activated (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  clew_job_controller_terminate (controller_of (self));
}

static void
show_state (ClewJobBar *self, ClewJobThreadState state, gboolean has_trace)
{
  gboolean is_idle = state == CLEW_JOB_THREAD_NONE || state == CLEW_JOB_THREAD_ENDED;

  clew_pane_enable (self, "record", is_idle);
  clew_pane_enable (self, "replay", has_trace && (is_idle || state == CLEW_JOB_THREAD_STOPPED));
  clew_pane_enable (self, "continue", state == CLEW_JOB_THREAD_STOPPED);
  clew_pane_enable (self, "step", state == CLEW_JOB_THREAD_STOPPED);
  clew_pane_enable (self, "terminate", !is_idle && state != CLEW_JOB_THREAD_ENDING);
  gtk_widget_set_visible (self->controls, !is_idle);
}

static void
clew_job_bar_changed (ClewPane *pane)
{
  show_state (CLEW_JOB_BAR (pane), clew_job_controller_get_state (controller_of (pane)),
              clew_document_get_trace (clew_pane_get_document (pane)) != NULL);
}

static void
clew_job_bar_init (ClewJobBar *self)
{
  static const GActionEntry actions[] = {
    { "record", record_activated },       { "replay", replay_activated },
    { "continue", continue_activated },   { "step", step_activated },
    { "terminate", terminate_activated },
  };

  gtk_widget_init_template (GTK_WIDGET (self));
  clew_pane_add_actions (self, "job", actions, G_N_ELEMENTS (actions));
  show_state (self, CLEW_JOB_THREAD_NONE, FALSE);
}

static void
clew_job_bar_class_init (ClewJobBarClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  CLEW_PANE_CLASS (class)->trace_changed = clew_job_bar_changed;
  CLEW_PANE_CLASS (class)->job_changed = clew_job_bar_changed;
  gtk_widget_class_set_template_from_resource (widget_class, CLEW_RESOURCE ("ui/job-bar.ui"));
  gtk_widget_class_bind_template_child (widget_class, ClewJobBar, controls);
}
