#include "clew-console.h"

#include "clew-job-controller.h"
#include "clew-output-pane.h"
#include "clew-prompt-pane.h"
#include "clew-variables-pane.h"

struct _ClewConsole
{
  ClewPane parent_instance;
  GtkWidget *header;
  GtkLabel *status;
  GtkStack *pages;
  ClewPromptPane *prompt;
  GtkWidget *variables;
  GtkWidget *output;
  gboolean has_stopped; /* the present job has */
};

G_DEFINE_FINAL_TYPE (ClewConsole, clew_console, CLEW_TYPE_PANE)

static void
show_page (ClewConsole *self, gpointer page)
{
  gtk_widget_show (GTK_WIDGET (self));
  gtk_widget_show (page);
  gtk_stack_set_visible_child (self->pages, page);
  gtk_widget_set_visible (self->header, gtk_widget_get_visible (self->variables)
                                            || gtk_widget_get_visible (self->output));
}

void
clew_console_focus_prompt (ClewConsole *self)
{
  show_page (self, self->prompt);
  clew_prompt_pane_focus (self->prompt);
}

static void
variables_activated (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  ClewConsole *self = data;

  show_page (self, self->variables);
  gtk_widget_grab_focus (self->variables);
}

/* It turns to the output as a job starts or ends, and to the variables at its first stop. */
static void
clew_console_job_changed (ClewPane *pane)
{
  ClewConsole *self = CLEW_CONSOLE (pane);
  const ClewJobController *controller = clew_job_controller_of (clew_pane_get_document (pane));
  ClewJobThreadState state = clew_job_controller_get_state (controller);

  gtk_label_set_text (self->status, clew_job_controller_get_status (controller));
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->status),
                               clew_job_controller_get_status (controller));
  gtk_widget_set_visible (GTK_WIDGET (self->status), state != CLEW_JOB_THREAD_NONE);
  if (state == CLEW_JOB_THREAD_STOPPED && !self->has_stopped)
    show_page (self, self->variables);
  if (state == CLEW_JOB_THREAD_ENDED && self->has_stopped)
    show_page (self, self->output);
  self->has_stopped =
      state == CLEW_JOB_THREAD_STOPPED || (self->has_stopped && state != CLEW_JOB_THREAD_ENDED);
}

static void
clew_console_printed (ClewPane *pane, const char *text)
{
  if (text == NULL)
    show_page (CLEW_CONSOLE (pane), CLEW_CONSOLE (pane)->output);
}

static void
hand_on_document (ClewConsole *self)
{
  gpointer pages[] = { self->prompt, self->variables, self->output };

  for (gsize i = 0; i < G_N_ELEMENTS (pages); i++)
    g_object_set (pages[i], "document", clew_pane_get_document (self), NULL);
}

static void
clew_console_init (ClewConsole *self)
{
  static const GActionEntry actions[] = { { "variables", variables_activated } };

  gtk_widget_init_template (GTK_WIDGET (self));
  clew_pane_add_actions (self, "console", actions, G_N_ELEMENTS (actions));
  g_signal_connect (self, "notify::document", G_CALLBACK (hand_on_document), NULL);
}

static void
clew_console_class_init (ClewConsoleClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  CLEW_PANE_CLASS (class)->job_changed = clew_console_job_changed;
  CLEW_PANE_CLASS (class)->printed = clew_console_printed;
  g_type_ensure (CLEW_TYPE_OUTPUT_PANE);
  g_type_ensure (CLEW_TYPE_PROMPT_PANE);
  g_type_ensure (CLEW_TYPE_VARIABLES_PANE);
  gtk_widget_class_set_template_from_resource (widget_class, CLEW_RESOURCE ("ui/console.ui"));
  gtk_widget_class_bind_template_child (widget_class, ClewConsole, header);
  gtk_widget_class_bind_template_child (widget_class, ClewConsole, status);
  gtk_widget_class_bind_template_child (widget_class, ClewConsole, pages);
  gtk_widget_class_bind_template_child (widget_class, ClewConsole, prompt);
  gtk_widget_class_bind_template_child (widget_class, ClewConsole, variables);
  gtk_widget_class_bind_template_child (widget_class, ClewConsole, output);
}
