#include "clew-window.h"

#include "clew-break-bar.h"
#include "clew-console.h"
#include "clew-data.h"
#include "clew-details.h"
#include "clew-dialogs.h"
#include "clew-editor.h"
#include "clew-file-drops.h"
#include "clew-files.h"
#include "clew-job-bar.h"
#include "clew-job-controller.h"
#include "clew-lexer.h"
#include "clew-loops-file.h"
#include "clew-notices.h"
#include "clew-pages.h"
#include "clew-progress-pane.h"
#include "clew-recent.h"
#include "clew-source-pane.h"
#include "clew-trace-io.h"
#include "clew-verdict.h"

#include <glib/gstdio.h>

struct _ClewWindow
{
  GtkApplicationWindow parent_instance;
  ClewDocument *document;
  ClewJobController *controller;
  GtkHeaderBar *header;
  GtkWidget *menu_button;
  GtkStack *stack;
  GtkStack *pages;
  ClewEditor *editor;
  ClewConsole *console;
  GtkWidget *details;
  GtkWidget *source;
  GtkWidget *lower_panes;
  GtkWindow *source_window; /* nullable */
  guint widened;            /* a bit for each pane that has given way to the page */

  GMenu *recent_menu;
  GtkContainer *recent_list;
  GtkWidget *recent_box;
  GtkWidget *draft_bar;
  char *draft_path; /* nullable: a draft that an earlier window left */
};

G_DEFINE_FINAL_TYPE (ClewWindow, clew_window, GTK_TYPE_APPLICATION_WINDOW)

static void
show_workspace (ClewWindow *self)
{
  gtk_stack_set_visible_child_name (self->stack, "workspace");
}

static void
show_page (ClewWindow *self, const char *name)
{
  if (name != NULL && gtk_stack_get_child_by_name (self->pages, name) != NULL)
    gtk_stack_set_visible_child_name (self->pages, name);
}

/* Recent files */

static void
list_recent (ClewWindow *self)
{
  gtk_widget_set_visible (self->recent_box,
                          clew_recent_list (self->recent_menu, self->recent_list));
}

static void
add_recent (ClewWindow *self, const char *path, const char *model_path)
{
  clew_recent_add (path, model_path);
  list_recent (self);
}

static void
remember_trace (ClewWindow *self)
{
  add_recent (self, clew_document_get_trace_path (self->document),
              clew_editor_get_path (self->editor));
}

/* Opening */

static void
open_state (ClewWindow *self, const char *path)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClewState) state = clew_state_load (path, &error);
  const char *text;

  if (clew_document_report (self->document, error) || !clew_editor_release (self->editor))
    return;
  text = state->draft != NULL ? state->draft : state->model;
  clew_editor_set_model (self->editor, state->model_path, text != NULL ? text : "", TRUE);
  show_workspace (self);
  add_recent (self, path, NULL);
  clew_document_restore (self->document, g_steal_pointer (&state));
}

static void
open_summary (ClewWindow *self, const char *path)
{
  g_action_group_activate_action (gtk_widget_get_action_group (GTK_WIDGET (self), "loops"), "open",
                                  g_variant_new_bytestring (path));
  show_workspace (self);
  show_page (self, "loops");
  add_recent (self, path, NULL);
}

/* Either path may be NULL. A trace alone is matched against the model that is there. */
static void
open_pair (ClewWindow *self, const char *given_trace, const char *model_path)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *trace_path = given_trace != NULL ? clew_trace_locate (given_trace) : NULL;
  g_autofree char *model = model_path != NULL ? clew_model_load (model_path, &error) : NULL;

  if (clew_document_report (self->document, error))
    {
      if (trace_path != NULL)
        clew_document_load (self->document, trace_path, NULL, NULL);
      return;
    }
  if (model != NULL)
    {
      if (!clew_editor_release (self->editor))
        return;
      clew_editor_set_model (self->editor, g_str_equal (model_path, "-") ? NULL : model_path, model,
                             TRUE);
      show_workspace (self);
    }
  if (trace_path != NULL || clew_document_get_trace (self->document) != NULL
      || clew_document_get_activity (self->document) != NULL)
    clew_editor_run (self->editor, trace_path);
}

void
clew_window_open (ClewWindow *self, const char *const *paths)
{
  guint n_paths = g_strv_length ((char **) paths);
  gboolean model_first = n_paths > 0 && g_str_has_suffix (paths[0], ".clew");

  clew_document_dismiss_failure (self->document);
  if (n_paths > 2)
    g_signal_emit_by_name (self->document, "failed",
                           _ ("Clew opens one trace and one model at a time."));
  else if (n_paths == 1 && clew_state_sniff (paths[0]))
    open_state (self, paths[0]);
  else if (n_paths == 1 && clew_loops_sniff (paths[0]))
    open_summary (self, paths[0]);
  else if (n_paths > 0)
    open_pair (self, paths[model_first ? 1 : 0], paths[model_first ? 0 : 1]);
}

/* Drafts */

static void
offer_draft (ClewWindow *self)
{
  g_free (self->draft_path);
  self->draft_path = clew_draft_find_orphan ();
  gtk_widget_set_visible (self->draft_bar, self->draft_path != NULL);
}

static gboolean
recover_draft (ClewWindow *self)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *text = clew_model_load (self->draft_path, &error);

  if (clew_document_report (self->document, error) || !clew_editor_release (self->editor))
    return FALSE;
  clew_editor_set_model (self->editor, NULL, text, FALSE);
  g_action_group_activate_action (G_ACTION_GROUP (self), "edit", NULL);
  return TRUE;
}

static void
on_draft_response (ClewWindow *self, int response)
{
  /* Escape answers with a cancellation. */
  if (response == GTK_RESPONSE_CLOSE || response == GTK_RESPONSE_CANCEL)
    gtk_widget_hide (self->draft_bar);
  else if (response == GTK_RESPONSE_REJECT || recover_draft (self))
    {
      g_unlink (self->draft_path);
      offer_draft (self);
    }
}

/* Actions on files */

static void
open_chosen (ClewWindow *self, char *path)
{
  if (path != NULL)
    clew_window_open (self, (const char *[]){ path, NULL });
  g_free (path);
}

static void
open_activated (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  ClewWindow *self = data;

  open_chosen (self, clew_choose_trace (self, clew_document_get_trace_path (self->document)));
}

static void
open_state_activated (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  ClewWindow *self = data;

  open_chosen (self,
               clew_choose_file (self, _ ("Open Saved Window"), _ ("Saved windows"),
                                 CLEW_STATE_SUFFIX, clew_document_get_trace_path (self->document)));
}

static void
open_model_activated (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  ClewWindow *self = data;
  const char *near = clew_editor_get_path (self->editor);
  g_autofree char *path =
      clew_choose_file (self, _ ("Open Model"), _ ("Models"), ".clew",
                        near != NULL ? near : clew_document_get_trace_path (self->document));

  if (path == NULL)
    return;
  clew_document_dismiss_failure (self->document);
  open_pair (self, NULL, path);
}

static void
open_paths_activated (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  /* A copy: opening lists the recent files anew, and the parameter belongs to the old list. */
  g_auto (GStrv) paths = g_variant_dup_bytestring_array (parameter, NULL);

  clew_window_open (self, (const char *const *) paths);
}

static void
reload_activated (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  ClewWindow *self = data;

  open_chosen (self, g_strdup (clew_document_get_trace_path (self->document)));
}

static void
save_state_activated (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  ClewWindow *self = data;
  g_autofree char *path = clew_choose_new_file (self, _ ("Save Window"), CLEW_STATE_SUFFIX,
                                                clew_document_get_trace_path (self->document));
  g_autoptr (ClewState) state = clew_document_get_state (self->document);
  g_autoptr (GError) error = NULL;

  if (path != NULL && clew_state_save (state, path, &error))
    {
      clew_editor_mark_kept (self->editor);
      add_recent (self, path, NULL);
    }
  clew_document_report (self->document, error);
}

static void
enable_trace_actions (ClewWindow *self)
{
  static const char *const names[] = { "reload", "save-state" };

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    g_simple_action_set_enabled (
        G_SIMPLE_ACTION (g_action_map_lookup_action (G_ACTION_MAP (self), names[i])),
        clew_document_get_trace (self->document) != NULL);
}

/* Sizes */

/* A divider's position is saved as a share of the window, which suits any screen. */
typedef struct
{
  const char *key;
  GtkPaned *paned;
  gboolean vertical;
} Divider;

#define N_DIVIDERS 4

static Divider
divider (ClewWindow *self, guint index)
{
  const struct
  {
    const char *key;
    gpointer pane;
  } panes[N_DIVIDERS] = {
    { "lower-divider", self->lower_panes },
    { "editor-divider", self->editor },
    { "details-divider", self->details },
    { "prompt-divider", self->console },
  };

  return (Divider){ panes[index].key, GTK_PANED (gtk_widget_get_parent (panes[index].pane)),
                    panes[index].pane == self->lower_panes };
}

static void
save_layout (ClewWindow *self)
{
  GSettings *settings = clew_settings ();
  gboolean maximized = gtk_window_is_maximized (GTK_WINDOW (self));
  int width;
  int height;

  gtk_window_get_size (GTK_WINDOW (self), &width, &height);
  g_settings_set_boolean (settings, "maximized", maximized);
  if (!maximized)
    g_settings_set (settings, "size", "(ii)", width, height);
  for (guint i = 0; i < N_DIVIDERS; i++)
    {
      Divider each = divider (self, i);
      double share =
          gtk_paned_get_position (each.paned) / (double) (each.vertical ? height : width);

      if (gtk_widget_get_mapped (gtk_paned_get_child1 (each.paned))
          && gtk_paned_get_child2 (each.paned) != NULL
          && gtk_widget_get_mapped (gtk_paned_get_child2 (each.paned)))
        g_settings_set_double (settings, each.key, CLAMP (share, 0, 1));
    }
  /* Panes that were hidden only to widen the page are saved as shown. */
  g_action_group_change_action_state (G_ACTION_GROUP (self), "widen",
                                      g_variant_new_boolean (FALSE));
}

static void
restore_sizes (ClewWindow *self)
{
  GdkMonitor *monitor = gdk_display_get_monitor (gtk_widget_get_display (GTK_WIDGET (self)), 0);
  gboolean maximized = g_settings_get_boolean (clew_settings (), "maximized");
  GdkRectangle room = { 0, 0, 1280, 720 };
  int width;
  int height;

  if (monitor != NULL)
    gdk_monitor_get_workarea (monitor, &room);
  gtk_widget_get_preferred_height (GTK_WIDGET (self->header), NULL, &height);
  room.height -= height;
  g_settings_get (clew_settings (), "size", "(ii)", &width, &height);
  maximized |= width > room.width || height > room.height;
  if (maximized)
    {
      /* Growing to that size later would move the dividers a little further at every start. */
      width = room.width;
      height = room.height;
      gtk_window_maximize (GTK_WINDOW (self));
    }
  gtk_window_set_default_size (GTK_WINDOW (self), MAX (width, 1), MAX (height, 1));
  for (guint i = 0; i < N_DIVIDERS; i++)
    {
      Divider each = divider (self, i);
      double share = g_settings_get_double (clew_settings (), each.key);

      gtk_paned_set_position (each.paned, (int) (share * (each.vertical ? height : width) + 0.5));
    }
}

/* The source's own window */

static void
update_lower_panes (ClewWindow *self)
{
  gtk_widget_set_visible (self->lower_panes, gtk_widget_get_visible (GTK_WIDGET (self->console))
                                                 || (gtk_widget_get_visible (self->source)
                                                     && self->source_window == NULL));
}

static gboolean
on_source_window_closed (ClewWindow *self)
{
  g_action_group_activate_action (G_ACTION_GROUP (self), "detach-source", NULL);
  return GDK_EVENT_STOP;
}

static void
open_source_window (ClewWindow *self)
{
  static const char *const shared_actions[] = { "model", "break", "job", "failure", "work" };
  GtkWidget *window =
      g_object_new (GTK_TYPE_WINDOW, "application", gtk_window_get_application (GTK_WINDOW (self)),
                    "title", _ ("Source"), "default-width", 1000, "default-height", 640, NULL);

  self->source_window = GTK_WINDOW (window);
  gtk_widget_insert_action_group (window, "win", G_ACTION_GROUP (self));
  for (gsize i = 0; i < G_N_ELEMENTS (shared_actions); i++)
    gtk_widget_insert_action_group (
        window, shared_actions[i],
        gtk_widget_get_action_group (GTK_WIDGET (self), shared_actions[i]));
  g_signal_connect_swapped (window, "delete-event", G_CALLBACK (on_source_window_closed), self);
  gtk_container_add (GTK_CONTAINER (window), self->source);
  gtk_widget_show (self->source);
  g_object_bind_property (self->source, "visible", window, "visible", G_BINDING_SYNC_CREATE);
}

static void
detach_source_changed (GSimpleAction *action, GVariant *detach, gpointer data)
{
  ClewWindow *self = data;

  g_simple_action_set_state (action, detach);
  gtk_container_remove (GTK_CONTAINER (gtk_widget_get_parent (self->source)), self->source);
  if (self->source_window != NULL)
    gtk_widget_destroy (GTK_WIDGET (g_steal_pointer (&self->source_window)));
  if (g_variant_get_boolean (detach))
    open_source_window (self);
  else
    gtk_paned_pack2 (GTK_PANED (self->lower_panes), self->source, TRUE, FALSE);
  update_lower_panes (self);
}

/* Hides all panes but the page and the source, or brings back those that it hid. */
static void
widen_changed (GSimpleAction *action, GVariant *widen, gpointer data)
{
  ClewWindow *self = data;
  GtkWidget *panes[] = { GTK_WIDGET (self->editor), self->details, GTK_WIDGET (self->console) };
  gboolean hides = g_variant_get_boolean (widen);

  g_simple_action_set_state (action, widen);
  for (gsize i = 0; i < G_N_ELEMENTS (panes); i++)
    if (hides ? gtk_widget_get_visible (panes[i]) : (self->widened & 1u << i) != 0)
      {
        gtk_widget_set_visible (panes[i], !hides);
        self->widened |= 1u << i;
      }
  if (!hides)
    self->widened = 0;
}

static void
add_setting (ClewWindow *self, const char *key, gpointer object, const char *property,
             GSettingsBindFlags flags)
{
  g_autoptr (GPropertyAction) action = g_property_action_new (key, object, property);

  g_settings_bind (clew_settings (), key, object, property, flags);
  g_action_map_add_action (G_ACTION_MAP (self), G_ACTION (action));
}

static void
init_layout (ClewWindow *self)
{
  static const GActionEntry actions[] = {
    { "detach-source", NULL, NULL, "false", detach_source_changed },
    { "widen", NULL, NULL, "false", widen_changed },
  };
  /* Another window's choices take effect in the next one, not in this. */
  GSettingsBindFlags own = G_SETTINGS_BIND_SET | G_SETTINGS_BIND_GET
                           | G_SETTINGS_BIND_GET_NO_CHANGES | G_SETTINGS_BIND_NO_SENSITIVITY;

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  add_setting (self, "show-editor", self->editor, "visible", own);
  add_setting (self, "show-details", self->details, "visible", own);
  add_setting (self, "show-prompt", self->console, "visible", own);
  add_setting (self, "show-source", self->source, "visible", own);
  add_setting (self, "dark", gtk_settings_get_default (), "gtk-application-prefer-dark-theme",
               G_SETTINGS_BIND_DEFAULT);
  g_signal_connect_swapped (self->console, "notify::visible", G_CALLBACK (update_lower_panes),
                            self);
  g_signal_connect_swapped (self->source, "notify::visible", G_CALLBACK (update_lower_panes), self);
  update_lower_panes (self);
  restore_sizes (self);
}

/* The document's signals */

static void
on_ran (ClewWindow *self, const ClewRun *run)
{
  if (run->is_model)
    remember_trace (self);
}

static void
on_trace_changed (ClewWindow *self)
{
  const ClewTrace *trace = clew_document_get_trace (self->document);
  g_autofree char *name =
      g_filename_display_basename (clew_document_get_trace_path (self->document));
  g_autoptr (GString) size = g_string_new (NULL);

  g_string_printf (size, ngettext ("%u rank", "%u ranks", trace->n_ranks), trace->n_ranks);
  g_string_append_printf (size, ngettext (", %u event", ", %u events", trace->n_events),
                          trace->n_events);
  gtk_window_set_title (GTK_WINDOW (self), name);
  gtk_header_bar_set_subtitle (self->header, size->str);
  show_workspace (self);
  enable_trace_actions (self);
  remember_trace (self);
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

/* Other actions */

static void
page_activated (GSimpleAction *action, GVariant *id, gpointer data)
{
  ClewWindow *self = data;
  GtkWidget *page;

  show_workspace (self);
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

  show_workspace (self);
  gtk_widget_show (GTK_WIDGET (self->editor));
  clew_editor_focus (self->editor);
}

static void
prompt_activated (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  ClewWindow *self = data;

  show_workspace (self);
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

/* The widget */

static gboolean
clew_window_delete_event (GtkWidget *widget, GdkEventAny *event)
{
  ClewWindow *self = CLEW_WINDOW (widget);

  if (!clew_editor_release (self->editor))
    return GDK_EVENT_STOP;
  save_layout (self);
  return GDK_EVENT_PROPAGATE;
}

void
clew_window_abandon (ClewWindow *self)
{
  clew_editor_write_draft (self->editor);
  save_layout (self);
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
  g_clear_pointer (&self->controller, clew_job_controller_free);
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
    { "run", run_activated, "s" },
    { "plot", plot_activated, "s" },
    { "page", page_activated, "s" },
    { "edit", edit_activated },
    { "prompt", prompt_activated },
    { "menu", menu_activated },
    { "close", close_activated },
    { "open", open_activated },
    { "open-model", open_model_activated },
    { "open-state", open_state_activated },
    { "open-paths", open_paths_activated, "aay" },
    { "reload", reload_activated },
    { "save-state", save_state_activated },
  };
  static const struct
  {
    const char *name;
    GCallback handler;
  } signals[] = {
    { "trace-changed", G_CALLBACK (on_trace_changed) },
    { "ran", G_CALLBACK (on_ran) },
    { "recorded", G_CALLBACK (on_recorded) },
    { "printed", G_CALLBACK (show_workspace) },
    { "saving", G_CALLBACK (on_saving) },
    { "restored", G_CALLBACK (on_restored) },
  };

  gtk_widget_init_template (GTK_WIDGET (self));
  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  self->controller = clew_job_controller_new (self->document);
  clew_pages_create (self->pages, self->document);

  /* After the panes' handlers, so that a pane is up to date when the window shows it. */
  for (gsize i = 0; i < G_N_ELEMENTS (signals); i++)
    g_signal_connect_swapped (self->document, signals[i].name, signals[i].handler, self);
  g_signal_connect_swapped (self->draft_bar, "response", G_CALLBACK (on_draft_response), self);

  enable_trace_actions (self);
  offer_draft (self);
  list_recent (self);
  clew_accept_file_drops (GTK_APPLICATION_WINDOW (self));
  init_layout (self);
  clew_name_icon_buttons (GTK_WIDGET (self));
}

static void
clew_window_class_init (ClewWindowClass *class)
{
  const GType types[] = {
    CLEW_TYPE_DOCUMENT,    CLEW_TYPE_BREAK_BAR, CLEW_TYPE_DETAILS, CLEW_TYPE_EDITOR,
    CLEW_TYPE_NOTICES,     CLEW_TYPE_PROGRESS,  CLEW_TYPE_CONSOLE, CLEW_TYPE_JOB_BAR,
    CLEW_TYPE_SOURCE_PANE, CLEW_TYPE_VERDICT,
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
  gtk_widget_class_bind_template_child (widget_class, ClewWindow, editor);
  gtk_widget_class_bind_template_child (widget_class, ClewWindow, console);
  gtk_widget_class_bind_template_child (widget_class, ClewWindow, details);
  gtk_widget_class_bind_template_child (widget_class, ClewWindow, source);
  gtk_widget_class_bind_template_child (widget_class, ClewWindow, lower_panes);
  gtk_widget_class_bind_template_child (widget_class, ClewWindow, recent_menu);
  gtk_widget_class_bind_template_child (widget_class, ClewWindow, recent_list);
  gtk_widget_class_bind_template_child (widget_class, ClewWindow, recent_box);
  gtk_widget_class_bind_template_child (widget_class, ClewWindow, draft_bar);
}
