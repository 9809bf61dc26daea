#include "clew-editor.h"

#include "clew-completion.h"
#include "clew-dialogs.h"
#include "clew-files.h"
#include "clew-model-view.h"
#include "clew-text.h"

#define DRAFT_DELAY_MS 500

struct _ClewEditor
{
  ClewPane parent_instance;
  ClewModelView *view;
  GtkLabel *title;
  GtkWidget *hint;

  char *path;     /* nullable */
  char *on_disk;  /* nullable: the file's text when it was last shown or written */
  char *kept;     /* nullable: a text that is safe in another file, or that the user gave up */
  char *inferred; /* nullable: the text as it was inferred */
  guint draft_timer;
};

G_DEFINE_FINAL_TYPE (ClewEditor, clew_editor, CLEW_TYPE_PANE)

static char *
get_name (ClewEditor *self)
{
  if (self->path != NULL)
    return g_filename_display_basename (self->path);
  return g_strdup (self->inferred != NULL ? _ ("inferred") : _ ("untitled"));
}

static gboolean
differs_from_file (ClewEditor *self, const char *text)
{
  return !g_str_equal (text, self->on_disk != NULL ? self->on_disk : "");
}

static gboolean
is_at_risk (ClewEditor *self)
{
  g_autofree char *text = clew_model_view_get_text (self->view);

  return differs_from_file (self, text) && g_strcmp0 (text, self->kept) != 0;
}

void
clew_editor_write_draft (ClewEditor *self)
{
  g_autofree char *text = clew_model_view_get_text (self->view);

  g_clear_handle_id (&self->draft_timer, g_source_remove);
  /* A draft is a second line of defence, so failing to write one is not worth an interruption. */
  if (is_at_risk (self))
    clew_draft_save (text, NULL);
  else
    clew_draft_remove ();
}

static void
on_draft_timer (gpointer data)
{
  ClewEditor *self = data;

  self->draft_timer = 0;
  clew_editor_write_draft (self);
}

static void
refresh (ClewEditor *self)
{
  g_autofree char *text = clew_model_view_get_text (self->view);
  g_autofree char *name = get_name (self);
  g_autofree char *title =
      differs_from_file (self, text) ? g_strdup_printf (_ ("%s (unsaved)"), name) : g_strdup (name);

  gtk_label_set_text (self->title, title);
  gtk_widget_set_visible (self->hint, *text == '\0');
  if (self->draft_timer == 0)
    self->draft_timer = g_timeout_add_once (DRAFT_DELAY_MS, on_draft_timer, self);
}

void
clew_editor_mark_kept (ClewEditor *self)
{
  g_free (self->kept);
  self->kept = clew_model_view_get_text (self->view);
  clew_editor_write_draft (self);
}

static void
set_file (ClewEditor *self, const char *path)
{
  char *absolute = path != NULL ? g_canonicalize_filename (path, NULL) : NULL;

  g_free (self->path);
  self->path = absolute;
  g_clear_pointer (&self->on_disk, g_free);
  if (absolute != NULL && g_file_test (absolute, G_FILE_TEST_IS_REGULAR))
    self->on_disk = clew_text_load (absolute, NULL);
}

void
clew_editor_set_model (ClewEditor *self, const char *path, const char *text, gboolean kept)
{
  set_file (self, path);
  /* A saved window brings a text of its own, so the user has not seen what its file holds. */
  if (g_strcmp0 (text, self->on_disk) != 0)
    g_clear_pointer (&self->on_disk, g_free);
  g_free (self->kept);
  self->kept = kept ? g_strdup (text) : NULL;
  g_clear_pointer (&self->inferred, g_free);
  clew_model_view_set_text (self->view, text);
  refresh (self);
  clew_editor_write_draft (self);
}

const char *
clew_editor_get_path (ClewEditor *self)
{
  return self->path;
}

void
clew_editor_focus (ClewEditor *self)
{
  gtk_widget_grab_focus (GTK_WIDGET (self->view));
}

/* Saving */

static const char *
get_neighbour (ClewEditor *self)
{
  return self->path != NULL ? self->path
                            : clew_document_get_trace_path (clew_pane_get_document (self));
}

static gboolean
write_file (ClewEditor *self, const char *path, const char *text)
{
  g_autoptr (GError) error = NULL;

  clew_save_text (path, text, &error);
  return !clew_document_report (clew_pane_get_document (self), error);
}

static gboolean
save_to (ClewEditor *self, const char *path)
{
  g_autofree char *text = clew_model_view_get_text (self->view);

  if (!write_file (self, path, text))
    return FALSE;
  set_file (self, path);
  refresh (self);
  clew_editor_write_draft (self);
  return TRUE;
}

static gboolean
save_as (ClewEditor *self)
{
  g_autofree char *path =
      clew_choose_new_file (self, _ ("Save Model"), ".clew", get_neighbour (self));

  return path != NULL && save_to (self, path);
}

static int
ask_to_overwrite (ClewEditor *self)
{
  g_autofree char *path = g_filename_display_name (self->path);
  g_autofree char *detail =
      g_strdup_printf (_ ("Overwriting “%s” will lose what it holds now."), path);

  return clew_ask (self,
                   self->on_disk != NULL ? _ ("Another program has changed the model’s file")
                                         : _ ("The model’s file does not hold this model"),
                   detail, _ ("_Overwrite"), _ ("Save _As…"));
}

static gboolean
save (ClewEditor *self)
{
  g_autofree char *now = NULL;

  if (self->path == NULL)
    return save_as (self);
  /* Nothing is lost here, but a path that only a saved window has named must be confirmed. */
  if (!g_file_test (self->path, G_FILE_TEST_IS_REGULAR))
    return self->on_disk != NULL ? save_to (self, self->path) : save_as (self);
  now = clew_text_load (self->path, NULL);
  if (now != NULL && g_strcmp0 (now, self->on_disk) == 0)
    return save_to (self, self->path);
  switch (ask_to_overwrite (self))
    {
    case GTK_RESPONSE_REJECT:
      return save_to (self, self->path);
    case GTK_RESPONSE_ACCEPT:
      return save_as (self);
    default:
      return FALSE;
    }
}

gboolean
clew_editor_release (ClewEditor *self)
{
  g_autofree char *name = get_name (self);
  g_autofree char *question = g_strdup_printf (_ ("Save the changes to “%s”?"), name);
  int response;

  if (!is_at_risk (self))
    return TRUE;
  response = clew_ask (self, question, _ ("Changes to the model that are not saved will be lost."),
                       _ ("_Discard"), _ ("_Save"));
  if (response != GTK_RESPONSE_REJECT)
    return response == GTK_RESPONSE_ACCEPT && save (self);
  clew_editor_mark_kept (self);
  return TRUE;
}

/* Actions */

/* Returns: whether the user has made nothing of the text, so that an inferred one may replace it.
 */
static gboolean
is_vacant (ClewEditor *self, const char *text)
{
  return self->path == NULL && (*text == '\0' || g_strcmp0 (text, self->inferred) == 0);
}

void
clew_editor_run (ClewEditor *self, const char *trace_path)
{
  ClewDocument *document = clew_pane_get_document (self);
  g_autofree char *text = clew_model_view_get_text (self->view);
  g_autofree char *name = get_name (self);

  if (trace_path != NULL && is_vacant (self, text))
    clew_document_load_and_infer (document, trace_path);
  else
    clew_document_load (document, trace_path, name,
                        trace_path == NULL || *text != '\0' ? text : NULL);
}

static void
run_activated (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  clew_document_dismiss_failure (clew_pane_get_document (self));
  clew_editor_run (self, NULL);
}

static void
new_activated (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  if (clew_editor_release (self))
    clew_editor_set_model (self, NULL, "", FALSE);
}

static void
save_activated (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  save (self);
}

static void
save_as_activated (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  save_as (self);
}

static void
save_script_activated (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  g_autofree char *script = clew_document_to_script (clew_pane_get_document (self));
  g_autofree char *path = clew_choose_new_file (self, _ ("Save Model and History as a Script"),
                                                "-session.clew", get_neighbour (self));

  if (path != NULL)
    write_file (self, path, script);
}

/* The document's signals */

static void
clew_editor_trace_changed (ClewPane *pane)
{
  gboolean has_trace = clew_document_get_trace (clew_pane_get_document (pane)) != NULL;

  clew_pane_enable (pane, "run", has_trace);
  clew_pane_enable (pane, "save-script", has_trace);
}

static void
clew_editor_ran (ClewPane *pane, const ClewRun *run)
{
  ClewEditor *self = CLEW_EDITOR (pane);
  g_autofree char *text = clew_model_view_get_text (self->view);

  if (run->is_inferred && is_vacant (self, text))
    {
      clew_editor_set_model (self, NULL, run->text, TRUE);
      self->inferred = g_strdup (run->text);
      refresh (self);
    }
  /* Places mean nothing in a text that has changed meanwhile. */
  if (run->is_model && g_str_equal (run->text, text))
    clew_model_view_mark (self->view, run->diagnostics);
}

static void
clew_editor_saving (ClewPane *pane, ClewState *state)
{
  ClewEditor *self = CLEW_EDITOR (pane);
  g_autofree char *text = clew_model_view_get_text (self->view);

  state->model_path = g_strdup (self->path);
  if (!g_str_equal (text, state->model != NULL ? state->model : ""))
    state->draft = g_steal_pointer (&text);
}

static void
clew_editor_init (ClewEditor *self)
{
  static const GActionEntry actions[] = {
    { "new", new_activated },
    { "run", run_activated },
    { "save", save_activated },
    { "save-as", save_as_activated },
    { "save-script", save_script_activated },
  };

  gtk_widget_init_template (GTK_WIDGET (self));
  clew_pane_add_actions (self, "model", actions, G_N_ELEMENTS (actions));
  clew_pane_enable (self, "run", FALSE);
  clew_pane_enable (self, "save-script", FALSE);
  clew_set_accessible_name (self->view, _ ("Model"));
  clew_completion_attach (GTK_SOURCE_VIEW (self->view), CLEW_PANE (self));
  g_signal_connect_object (gtk_text_view_get_buffer (GTK_TEXT_VIEW (self->view)), "changed",
                           G_CALLBACK (refresh), self, G_CONNECT_SWAPPED);
  refresh (self);
}

static void
clew_editor_destroy (GtkWidget *widget)
{
  ClewEditor *self = CLEW_EDITOR (widget);

  if (self->draft_timer != 0)
    clew_editor_write_draft (self);
  g_clear_pointer (&self->path, g_free);
  g_clear_pointer (&self->on_disk, g_free);
  g_clear_pointer (&self->kept, g_free);
  g_clear_pointer (&self->inferred, g_free);
  GTK_WIDGET_CLASS (clew_editor_parent_class)->destroy (widget);
}

static void
clew_editor_class_init (ClewEditorClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  widget_class->destroy = clew_editor_destroy;
  CLEW_PANE_CLASS (class)->trace_changed = clew_editor_trace_changed;
  CLEW_PANE_CLASS (class)->ran = clew_editor_ran;
  CLEW_PANE_CLASS (class)->saving = clew_editor_saving;

  g_type_ensure (CLEW_TYPE_MODEL_VIEW);
  gtk_widget_class_set_template_from_resource (widget_class, CLEW_RESOURCE ("ui/editor.ui"));
  gtk_widget_class_bind_template_child (widget_class, ClewEditor, view);
  gtk_widget_class_bind_template_child (widget_class, ClewEditor, title);
  gtk_widget_class_bind_template_child (widget_class, ClewEditor, hint);
}
