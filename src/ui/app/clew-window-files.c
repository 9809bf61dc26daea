#include "clew-dialogs.h"
#include "clew-files.h"
#include "clew-lexer.h"
#include "clew-loops-file.h"
#include "clew-trace-io.h"
#include "clew-window-private.h"

#include <glib/gstdio.h>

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
  clew_window_show_workspace (self);
  clew_window_add_recent (self, path, NULL);
  clew_document_restore (self->document, g_steal_pointer (&state));
}

static void
open_summary (ClewWindow *self, const char *path)
{
  clew_loops_page_open (self->loops, path);
  clew_window_show_workspace (self);
  gtk_stack_set_visible_child (self->pages, GTK_WIDGET (self->loops));
  clew_window_add_recent (self, path, NULL);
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
      clew_window_show_workspace (self);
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

/* Actions */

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
      clew_window_add_recent (self, path, NULL);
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

void
clew_window_init_files (ClewWindow *self)
{
  static const GActionEntry actions[] = {
    { "open", open_activated },
    { "open-model", open_model_activated },
    { "open-state", open_state_activated },
    { "open-paths", open_paths_activated, "aay" },
    { "reload", reload_activated },
    { "save-state", save_state_activated },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  enable_trace_actions (self);
  g_signal_connect_swapped (self->document, "trace-changed", G_CALLBACK (enable_trace_actions),
                            self);
  g_signal_connect_swapped (self->draft_bar, "response", G_CALLBACK (on_draft_response), self);
  offer_draft (self);
}
