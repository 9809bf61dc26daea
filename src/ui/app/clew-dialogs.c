#include "clew-dialogs.h"

#include "clew-recording.h"

/* With any of GTK's own responses, choosing a folder only enters it. */
#define RESPONSE_FILE_OR_FOLDER 1
#define RESPONSE_CURRENT_FOLDER 2

static char *
starting_folder (const char *near)
{
  return near != NULL ? g_path_get_dirname (near) : g_get_current_dir ();
}

static GtkFileChooser *
new_chooser (gpointer parent, const char *title, GtkFileChooserAction action, int response,
             const char *near)
{
  const char *verb = action == GTK_FILE_CHOOSER_ACTION_SAVE ? _ ("_Save") : _ ("_Open");
  GtkWidget *dialog =
      gtk_file_chooser_dialog_new (title, clew_window_of (parent), action, _ ("_Cancel"),
                                   GTK_RESPONSE_CANCEL, verb, response, NULL);
  g_autofree char *folder = starting_folder (near);

  gtk_dialog_set_default_response (GTK_DIALOG (dialog), response);
  gtk_file_chooser_set_do_overwrite_confirmation (GTK_FILE_CHOOSER (dialog), TRUE);
  gtk_file_chooser_set_current_folder (GTK_FILE_CHOOSER (dialog), folder);
  return GTK_FILE_CHOOSER (dialog);
}

static char *
run_chooser (GtkFileChooser *chooser)
{
  int response = gtk_dialog_run (GTK_DIALOG (chooser));
  char *path = NULL;

  if (response == GTK_RESPONSE_ACCEPT || response == RESPONSE_FILE_OR_FOLDER)
    path = gtk_file_chooser_get_filename (chooser);
  /* Inside a recording, with nothing picked, Open means the recording. */
  if (response == RESPONSE_CURRENT_FOLDER || (response == RESPONSE_FILE_OR_FOLDER && path == NULL))
    path = gtk_file_chooser_get_current_folder (chooser);
  gtk_widget_destroy (GTK_WIDGET (chooser));
  return path;
}

static void
add_filter (GtkFileChooser *chooser, const char *name, const char *suffix)
{
  GtkFileFilter *filter = gtk_file_filter_new ();
  g_autofree char *pattern = g_strconcat ("*", suffix, NULL);

  gtk_file_filter_set_name (filter, name);
  gtk_file_filter_add_pattern (filter, pattern);
  gtk_file_chooser_add_filter (chooser, filter);
}

/* A double click on a recording should open it, as on any other document. */
static void
accept_recording (GtkFileChooser *chooser)
{
  g_autofree char *folder = gtk_file_chooser_get_current_folder (chooser);

  if (folder != NULL && clew_recording_sniff (folder))
    gtk_dialog_response (GTK_DIALOG (chooser), RESPONSE_CURRENT_FOLDER);
}

char *
clew_choose_trace (gpointer parent, const char *near)
{
  GtkFileChooser *chooser = new_chooser (parent, _ ("Open Trace"), GTK_FILE_CHOOSER_ACTION_OPEN,
                                         RESPONSE_FILE_OR_FOLDER, near);
  g_autofree char *start = starting_folder (near);

  if (!clew_recording_sniff (start))
    g_signal_connect (chooser, "current-folder-changed", G_CALLBACK (accept_recording), NULL);
  return run_chooser (chooser);
}

char *
clew_choose_file (gpointer parent, const char *title, const char *kind, const char *suffix,
                  const char *near)
{
  GtkFileChooser *chooser =
      new_chooser (parent, title, GTK_FILE_CHOOSER_ACTION_OPEN, GTK_RESPONSE_ACCEPT, near);

  add_filter (chooser, kind, suffix);
  add_filter (chooser, _ ("All files"), "");
  return run_chooser (chooser);
}

char *
clew_choose_folder (gpointer parent, const char *title, const char *near)
{
  return run_chooser (new_chooser (parent, title, GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER,
                                   GTK_RESPONSE_ACCEPT, near));
}

char *
clew_choose_new_file (gpointer parent, const char *title, const char *suffix, const char *near)
{
  GtkFileChooser *chooser =
      new_chooser (parent, title, GTK_FILE_CHOOSER_ACTION_SAVE, GTK_RESPONSE_ACCEPT, near);
  g_autofree char *stem = g_filename_display_basename (near != NULL ? near : _ ("untitled"));
  g_autofree char *name = NULL;
  char *dot = strrchr (stem, '.');

  if (dot != NULL)
    *dot = '\0';
  name = g_strconcat (stem, suffix, NULL);
  gtk_file_chooser_set_current_name (chooser, name);
  return run_chooser (chooser);
}

int
clew_ask (gpointer parent, const char *question, const char *detail, const char *destructive,
          const char *safe)
{
  GtkDialog *dialog =
      GTK_DIALOG (gtk_message_dialog_new (clew_window_of (parent), GTK_DIALOG_MODAL,
                                          GTK_MESSAGE_QUESTION, GTK_BUTTONS_NONE, "%s", question));
  int response;

  gtk_message_dialog_format_secondary_text (GTK_MESSAGE_DIALOG (dialog), "%s", detail);
  gtk_dialog_add_button (dialog, _ ("_Cancel"), GTK_RESPONSE_CANCEL);
  clew_set_style_class (gtk_dialog_add_button (dialog, destructive, GTK_RESPONSE_REJECT),
                        GTK_STYLE_CLASS_DESTRUCTIVE_ACTION, TRUE);
  if (safe != NULL)
    gtk_dialog_add_button (dialog, safe, GTK_RESPONSE_ACCEPT);
  gtk_dialog_set_default_response (dialog,
                                   safe != NULL ? GTK_RESPONSE_ACCEPT : GTK_RESPONSE_CANCEL);
  response = gtk_dialog_run (dialog);
  gtk_widget_destroy (GTK_WIDGET (dialog));
  return response;
}
