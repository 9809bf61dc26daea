#include "clew-break-bar.h"
#include "clew-checks-page.h"
#include "clew-compare-page.h"
#include "clew-details.h"
#include "clew-job-bar.h"
#include "clew-messages-page.h"
#include "clew-monitor-page.h"
#include "clew-notices.h"
#include "clew-plot-page.h"
#include "clew-progress-pane.h"
#include "clew-source-pane.h"
#include "clew-table-page.h"
#include "clew-timeline-page.h"
#include "clew-tree-page.h"
#include "clew-verdict.h"
#include "clew-waits-page.h"
#include "clew-window-private.h"

G_DEFINE_FINAL_TYPE (ClewWindow, clew_window, GTK_TYPE_APPLICATION_WINDOW)

void
clew_window_show_workspace (ClewWindow *self)
{
  gtk_stack_set_visible_child_name (self->stack, "workspace");
}

static void
on_trace_changed (ClewWindow *self)
{
  const ClewTrace *trace = clew_document_get_trace (self->document);
  g_autofree char *name =
      g_filename_display_basename (clew_document_get_trace_path (self->document));
  g_autoptr (GString) size = g_string_new (NULL);

  g_string_printf (size, ngettext ("%u process", "%u processes", trace->n_ranks), trace->n_ranks);
  g_string_append_printf (size, ngettext (", %u event", ", %u events", trace->n_events),
                          trace->n_events);
  gtk_window_set_title (GTK_WINDOW (self), name);
  gtk_header_bar_set_subtitle (self->header, size->str);
  clew_window_show_workspace (self);
}

static void
show_page (ClewWindow *self, const char *name)
{
  if (name != NULL && gtk_stack_get_child_by_name (self->pages, name) != NULL)
    gtk_stack_set_visible_child_name (self->pages, name);
}

static void
on_recorded (ClewWindow *self, const char *path)
{
  clew_window_open (self, (const char *[]){ path, NULL });
}

static void
on_saving (ClewWindow *self, ClewState *state)
{
  state->page = g_strdup (gtk_stack_get_visible_child_name (self->pages));
}

static void
on_restored (ClewWindow *self, const ClewState *state)
{
  show_page (self, state->page);
}

/* Actions */

static void
page_activated (GSimpleAction *action, GVariant *id, gpointer data)
{
  ClewWindow *self = data;
  GtkWidget *page;

  clew_window_show_workspace (self);
  show_page (self, g_variant_get_string (id, NULL));
  page = gtk_stack_get_visible_child (self->pages);
  if (gtk_container_get_focus_child (GTK_CONTAINER (page)) == NULL)
    gtk_widget_child_focus (page, GTK_DIR_TAB_FORWARD);
}

static void
run_activated (GSimpleAction *action, GVariant *statements, gpointer self)
{
  clew_document_run (CLEW_WINDOW (self)->document, g_variant_get_string (statements, NULL));
}

static void
plot_activated (GSimpleAction *action, GVariant *statements, gpointer self)
{
  run_activated (action, statements, self);
  show_page (self, "plot");
}

static void
edit_activated (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  ClewWindow *self = data;

  clew_window_show_workspace (self);
  gtk_widget_show (GTK_WIDGET (self->editor));
  clew_editor_focus (self->editor);
}

static void
prompt_activated (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  ClewWindow *self = data;

  clew_window_show_workspace (self);
  clew_console_focus_prompt (self->console);
}

static void
menu_activated (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  gtk_button_clicked (GTK_BUTTON (CLEW_WINDOW (self)->menu_button));
}

static void
close_activated (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  gtk_window_close (self);
}

/* Life and death */

static gboolean
clew_window_delete_event (GtkWidget *widget, GdkEventAny *event)
{
  ClewWindow *self = CLEW_WINDOW (widget);

  if (!clew_editor_release (self->editor))
    return GDK_EVENT_STOP;
  clew_window_save_layout (self);
  return GDK_EVENT_PROPAGATE;
}

void
clew_window_abandon (ClewWindow *self)
{
  clew_editor_write_draft (self->editor);
  clew_window_save_layout (self);
}

static void
clew_window_destroy (GtkWidget *widget)
{
  ClewWindow *self = CLEW_WINDOW (widget);

  /* Ending a job may take seconds, and the window is not to be seen waiting for that. */
  gtk_widget_hide (widget);
  gdk_display_flush (gtk_widget_get_display (widget));
  if (self->document != NULL)
    clew_document_close (self->document);
  if (self->source_window != NULL)
    gtk_widget_destroy (GTK_WIDGET (g_steal_pointer (&self->source_window)));
  g_clear_pointer (&self->draft_path, g_free);
  self->document = NULL;
  GTK_WIDGET_CLASS (clew_window_parent_class)->destroy (widget);
}

static void
clew_window_init (ClewWindow *self)
{
  static const GActionEntry actions[] = {
    { "run", run_activated, "s" }, { "plot", plot_activated, "s" }, { "page", page_activated, "s" },
    { "edit", edit_activated },    { "prompt", prompt_activated },  { "menu", menu_activated },
    { "close", close_activated },
  };

  gtk_widget_init_template (GTK_WIDGET (self));
  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  clew_window_init_files (self);
  clew_window_init_recent (self);
  clew_window_init_drops (self);
  clew_window_init_layout (self);
  clew_name_icon_buttons (GTK_WIDGET (self));
}

static void
clew_window_class_init (ClewWindowClass *class)
{
  const GType types[] = {
    CLEW_TYPE_DOCUMENT,      CLEW_TYPE_BREAK_BAR,    CLEW_TYPE_DETAILS,
    CLEW_TYPE_EDITOR,        CLEW_TYPE_NOTICES,      CLEW_TYPE_PLOT_PAGE,
    CLEW_TYPE_PROGRESS,      CLEW_TYPE_CONSOLE,      CLEW_TYPE_JOB_BAR,
    CLEW_TYPE_SOURCE_PANE,   CLEW_TYPE_TABLE_PAGE,   CLEW_TYPE_TREE_PAGE,
    CLEW_TYPE_VERDICT,       CLEW_TYPE_CHECKS_PAGE,  CLEW_TYPE_WAITS_PAGE,
    CLEW_TYPE_LOOPS_PAGE,    CLEW_TYPE_COMPARE_PAGE, CLEW_TYPE_MESSAGES_PAGE,
    CLEW_TYPE_TIMELINE_PAGE, CLEW_TYPE_MONITOR_PAGE,
  };
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  widget_class->delete_event = clew_window_delete_event;
  widget_class->destroy = clew_window_destroy;

  for (gsize i = 0; i < G_N_ELEMENTS (types); i++)
    g_type_ensure (types[i]);
  gtk_widget_class_set_template_from_resource (widget_class, CLEW_RESOURCE ("ui/window.ui"));
  gtk_widget_class_bind_template_child (widget_class, ClewWindow, document);
  gtk_widget_class_bind_template_child (widget_class, ClewWindow, header);
  gtk_widget_class_bind_template_child (widget_class, ClewWindow, menu_button);
  gtk_widget_class_bind_template_child (widget_class, ClewWindow, stack);
  gtk_widget_class_bind_template_child (widget_class, ClewWindow, pages);
  gtk_widget_class_bind_template_child (widget_class, ClewWindow, loops);
  gtk_widget_class_bind_template_child (widget_class, ClewWindow, editor);
  gtk_widget_class_bind_template_child (widget_class, ClewWindow, console);
  gtk_widget_class_bind_template_child (widget_class, ClewWindow, details);
  gtk_widget_class_bind_template_child (widget_class, ClewWindow, source);
  gtk_widget_class_bind_template_child (widget_class, ClewWindow, lower_panes);
  gtk_widget_class_bind_template_child (widget_class, ClewWindow, recent_menu);
  gtk_widget_class_bind_template_child (widget_class, ClewWindow, recent_list);
  gtk_widget_class_bind_template_child (widget_class, ClewWindow, recent_box);
  gtk_widget_class_bind_template_child (widget_class, ClewWindow, draft_bar);
  gtk_widget_class_bind_template_callback (widget_class, on_trace_changed);
  gtk_widget_class_bind_template_callback (widget_class, clew_window_show_workspace);
  gtk_widget_class_bind_template_callback (widget_class, on_recorded);
  gtk_widget_class_bind_template_callback (widget_class, on_saving);
  gtk_widget_class_bind_template_callback (widget_class, on_restored);
}
