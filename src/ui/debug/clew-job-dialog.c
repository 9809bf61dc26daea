#include "clew-job-dialog.h"

#include "clew-dialogs.h"
#include "clew-recording.h"

typedef struct
{
  GtkBuilder *builder;
  GtkDialog *dialog;
  GtkTextBuffer *command;
  GtkEntry *directory;
  GtkEntry *recording;
  GtkLabel *problem;
} Form;

/* A command from someone else's recording must hide nothing, as by turning text around.
 * Returns: (transfer full) */
static char *
reveal (const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  GString *shown = g_string_new (NULL);

  for (const char *next = valid; *next != '\0'; next = g_utf8_next_char (next))
    g_string_append_unichar (
        shown, g_unichar_isprint (g_utf8_get_char (next)) ? g_utf8_get_char (next) : 0xfffd);
  return g_string_free (shown, FALSE);
}

static void
offer_command (const Form *form, const char *path)
{
  g_autoptr (ClewManifest) manifest = path != NULL ? clew_manifest_load (path) : NULL;
  g_autofree char *here = g_get_current_dir ();
  gboolean is_known = manifest != NULL && manifest->command != NULL;
  g_autofree char *directory = reveal (is_known ? manifest->directory : here);
  g_autofree char *text = NULL;
  g_autofree char *command = NULL;

  gtk_entry_set_text (form->directory, directory);
  if (!is_known)
    return;
  text = clew_command_to_text ((const char *const *) manifest->command);
  command = reveal (text);
  gtk_text_buffer_set_text (form->command, command, -1);
  if (!manifest->is_one_rank)
    return;
  gtk_label_set_text (form->problem, _ ("The recording does not say which launcher started this "
                                        "program. Put it in front, as in mpirun -n 4."));
  gtk_widget_show (GTK_WIDGET (form->problem));
}

static gboolean
on_command_key (GtkWidget *view, GdkEventKey *event, GtkWindow *dialog)
{
  return (event->keyval == GDK_KEY_Return || event->keyval == GDK_KEY_KP_Enter)
         && gtk_window_activate_default (dialog);
}

static Form
open_form (gpointer parent, const char *title, const char *verb, const char *path)
{
  GtkBuilder *builder = gtk_builder_new_from_resource (CLEW_RESOURCE ("ui/job-dialog.ui"));
  GObject *view = gtk_builder_get_object (builder, "command");
  Form form = {
    builder,
    GTK_DIALOG (gtk_builder_get_object (builder, "dialog")),
    gtk_text_view_get_buffer (GTK_TEXT_VIEW (view)),
    GTK_ENTRY (gtk_builder_get_object (builder, "directory")),
    GTK_ENTRY (gtk_builder_get_object (builder, "recording")),
    GTK_LABEL (gtk_builder_get_object (builder, "problem")),
  };

  gtk_window_set_transient_for (GTK_WINDOW (form.dialog), clew_window_of (parent));
  gtk_window_set_title (GTK_WINDOW (form.dialog), title);
  gtk_dialog_add_buttons (form.dialog, _ ("_Cancel"), GTK_RESPONSE_CANCEL, verb,
                          GTK_RESPONSE_ACCEPT, NULL);
  gtk_dialog_set_default_response (form.dialog, GTK_RESPONSE_ACCEPT);
  clew_set_accessible_name (view, _ ("Command"));
  clew_set_accessible_name (form.directory, _ ("Folder"));
  clew_set_accessible_name (form.recording, _ ("Recording"));
  g_signal_connect (view, "key-press-event", G_CALLBACK (on_command_key), form.dialog);
  offer_command (&form, path);
  return form;
}

static void
close_form (Form *form)
{
  gtk_widget_destroy (GTK_WIDGET (form->dialog));
  g_object_unref (form->builder);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Form, close_form)

/* Returns: (transfer none) (nullable): what is wrong with it. */
static const char *
fill_request (const Form *form, ClewJobRequest *request)
{
  g_autofree char *command = NULL;

  g_object_get (form->command, "text", &command, NULL);
  request->directory = g_canonicalize_filename (gtk_entry_get_text (form->directory), NULL);
  request->recording =
      g_canonicalize_filename (gtk_entry_get_text (form->recording), request->directory);
  if (!g_shell_parse_argv (command, NULL, &request->command, NULL))
    return _ ("Give a whole command, such as mpirun -n 4 ./app.");
  if (!g_file_test (request->directory, G_FILE_TEST_IS_DIR))
    return _ ("There is no such folder.");
  return gtk_entry_get_text_length (form->recording) == 0 ? _ ("Give the recording a name.") : NULL;
}

static ClewJobRequest *
run_form (const Form *form)
{
  while (gtk_dialog_run (form->dialog) == GTK_RESPONSE_ACCEPT)
    {
      g_autoptr (ClewJobRequest) request = g_new0 (ClewJobRequest, 1);
      const char *problem = fill_request (form, request);

      if (problem == NULL)
        return g_steal_pointer (&request);
      gtk_label_set_text (form->problem, problem);
      gtk_widget_show (GTK_WIDGET (form->problem));
    }
  return NULL;
}

static gboolean
may_write (const Form *form, ClewJobRequest *request)
{
  g_autoptr (GArray) ranks = clew_recording_list_ranks (request->recording);
  g_autofree char *name = g_filename_display_basename (request->recording);
  g_autofree char *question = g_strdup_printf (_ ("Replace the recording %s?"), name);

  request->force = ranks->len > 0;
  return !request->force
         || clew_ask (form->dialog, question, _ ("The run that it holds will be lost."),
                      _ ("_Replace"), NULL)
                == GTK_RESPONSE_REJECT;
}

ClewJobRequest *
clew_ask_to_record (gpointer parent, const char *path)
{
  g_auto (Form) form = open_form (parent, _ ("Record a Run"), _ ("_Record"), path);
  ClewJobRequest *request;

  gtk_widget_show (GTK_WIDGET (form.recording));
  while ((request = run_form (&form)) != NULL && !may_write (&form, request))
    clew_job_request_free (request);
  return request;
}

ClewJobRequest *
clew_ask_to_replay (gpointer parent, const char *path)
{
  g_auto (Form) form = open_form (parent, _ ("Replay the Run"), _ ("_Replay"), path);
  ClewJobRequest *request;

  gtk_widget_show (GTK_WIDGET (gtk_builder_get_object (form.builder, "caution")));
  /* An accidental Enter must not run someone else's command. */
  gtk_widget_grab_focus (gtk_dialog_get_widget_for_response (form.dialog, GTK_RESPONSE_CANCEL));
  request = run_form (&form);
  if (request != NULL)
    {
      g_free (request->recording);
      request->recording = g_strdup (path);
    }
  return request;
}
