#include "clew-application.h"

#include "clew-code-owner.h"
#include "clew-data.h"
#include "clew-pages.h"
#include "clew-window.h"

#include <glib-unix.h>

#define EXIT_BAD_INPUT 2

/* Keep data/ui/shortcuts.ui and docs/window.md in step. */
static const struct
{
  const char *action;
  const char *keys[4];
} shortcuts[] = {
  { "win.open", { "<Primary>o" } },
  { "win.open-model", { "<Primary><Shift>o" } },
  { "win.reload", { "<Primary>r" } },
  { "win.save-state", { "<Primary><Alt>s" } },
  { "win.close", { "<Primary>q", "<Primary>w" } },
  { "win.edit", { "<Primary>e" } },
  { "win.prompt", { "<Primary>l" } },
  { "win.widen", { "F11" } },
  { "win.show-editor", { "F9" } },
  { "win.show-details", { "<Shift>F9" } },
  { "app.shortcuts", { "<Primary>question" } },
  { "win.menu", { "F10" } },
  { "model.new", { "<Primary>n" } },
  { "model.run", { "<Primary>Return", "F5" } },
  { "model.save", { "<Primary>s" } },
  { "model.save-as", { "<Primary><Shift>s" } },
  { "work.cancel", { "Escape" } },
  { "failure.next", { "<Primary>g" } },
  { "failure.previous", { "<Primary><Shift>g" } },
  { "break.before", { "<Primary><Shift>b" } },
  { "break.after", { "<Primary>b" } },
  { "break.through", { "<Primary><Alt>b" } },
  { "job.record", { "<Primary><Shift>r" } },
  { "job.replay", { "F7" } },
  { "job.continue", { "<Primary>F7" } },
  { "job.step", { "<Shift>F7" } },
  { "job.terminate", { "<Primary>period" } },
  { "console.variables", { "<Primary>i" } },
  { "tree.zoom(1)", { "<Primary>plus", "<Primary>equal", "<Primary>KP_Add" } },
  { "tree.zoom(-1)", { "<Primary>minus", "<Primary>KP_Subtract" } },
  { "tree.zoom(0)", { "<Primary>0" } },
  { "tree.fit", { "<Primary>9" } },
  { "timeline.zoom(1)", { "<Primary>plus", "<Primary>equal", "<Primary>KP_Add" } },
  { "timeline.zoom(-1)", { "<Primary>minus", "<Primary>KP_Subtract" } },
  { "timeline.zoom(0)", { "<Primary>0" } },
  { "timeline.fit", { "<Primary>9" } },
  { "source.up", { "<Alt>Up" } },
  { "source.down", { "<Alt>Down" } },
};

static void
about_activated (GSimpleAction *action, GVariant *parameter, gpointer application)
{
  gtk_show_about_dialog (gtk_application_get_active_window (application), "version", CLEW_VERSION,
                         "logo-icon-name", CLEW_APPLICATION_ID, "license-type", GTK_LICENSE_MIT_X11,
                         "comments",
                         _ ("An event-based debugger and trace visualizer for MPI programs"),
                         "translator-credits", _ ("translator-credits"), NULL);
}

/* GTK indexes the shortcuts for searching as it builds their window, so the pages' go into its XML.
 */
static GtkBuilder *
build_shortcuts (void)
{
  g_autoptr (GBytes) file = g_resources_lookup_data (CLEW_RESOURCE ("ui/shortcuts.ui"), 0, NULL);
  g_autoptr (GString) xml = g_string_new (g_bytes_get_data (file, NULL));
  g_autoptr (GString) rows = g_string_new (NULL);

  for (const ClewPageInfo *page = clew_pages; page->name != NULL; page++)
    {
      g_autofree char *row = g_markup_printf_escaped ("<child><object class='GtkShortcutsShortcut'>"
                                                      "<property name='visible'>True</property>"
                                                      "<property name='title'>%s</property>"
                                                      "<property name='accelerator'>%s</property>"
                                                      "</object></child>",
                                                      _ (page->title), page->shortcut);

      g_string_append (rows, row);
    }
  g_string_replace (xml, "<!-- @PAGES@ -->", rows->str, 1);
  return gtk_builder_new_from_string (xml->str, -1);
}

/* The window is kept to the end: destroying it trips GTK 3's accessibility. */
static void
shortcuts_activated (GSimpleAction *action, GVariant *parameter, gpointer application)
{
  static GtkWindow *window;

  if (window == NULL)
    {
      g_autoptr (GtkBuilder) builder = build_shortcuts ();

      window = GTK_WINDOW (gtk_builder_get_object (builder, "shortcuts"));
      g_signal_connect (window, "delete-event", G_CALLBACK (gtk_widget_hide_on_delete), NULL);
    }
  gtk_window_set_transient_for (window, gtk_application_get_active_window (application));
  gtk_window_present (window);
}

static void
on_startup (GtkApplication *application)
{
  static const GActionEntry actions[] = {
    { "about", about_activated },
    { "shortcuts", shortcuts_activated },
  };
  g_autoptr (GtkCssProvider) style = gtk_css_provider_new ();

  gtk_css_provider_load_from_resource (style, CLEW_RESOURCE ("ui/style.css"));
  gtk_style_context_add_provider_for_screen (gdk_screen_get_default (), GTK_STYLE_PROVIDER (style),
                                             GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
  gtk_window_set_default_icon_name (CLEW_APPLICATION_ID);
  g_action_map_add_action_entries (G_ACTION_MAP (application), actions, G_N_ELEMENTS (actions),
                                   application);
  for (gsize i = 0; i < G_N_ELEMENTS (shortcuts); i++)
    gtk_application_set_accels_for_action (application, shortcuts[i].action, shortcuts[i].keys);
  for (const ClewPageInfo *page = clew_pages; page->name != NULL; page++)
    {
      g_autofree char *action = g_strconcat ("win.page::", page->name, NULL);

      gtk_application_set_accels_for_action (application, action,
                                             (const char *[]){ page->shortcut, NULL });
    }
}

/* A dialog may be open, with its own main loop, so this does not wait for the application's. */
static gboolean
on_fatal_signal (gpointer window)
{
  clew_window_abandon (window);
  _exit (EXIT_FAILURE);
}

static void
on_activate (GtkApplication *application, const char *const *paths)
{
  static const int fatal_signals[] = { SIGINT, SIGTERM, SIGHUP };
  ClewWindow *window = g_object_new (CLEW_TYPE_WINDOW, "application", application, NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (fatal_signals); i++)
    {
      g_autoptr (GSource) source = g_unix_signal_source_new (fatal_signals[i]);

      g_source_set_closure (
          source, g_cclosure_new_object_swap (G_CALLBACK (on_fatal_signal), G_OBJECT (window)));
      g_source_attach (source, NULL);
    }
  clew_window_open (window, paths);
  gtk_window_present (GTK_WINDOW (window));
}

/* Returns: (transfer full): the files to open. */
static GStrv
parse_arguments (char **argv, GError **error)
{
  g_autoptr (GOptionContext) context = g_option_context_new (_ ("[TRACE [MODEL]]"));
  g_auto (GStrv) arguments = g_strdupv (argv);
  g_auto (GStrv) paths = NULL;
  const GOptionEntry options[] = {
    { G_OPTION_REMAINING, .arg = G_OPTION_ARG_FILENAME_ARRAY, .arg_data = &paths },
    { NULL },
  };

  g_option_context_set_summary (context, _ ("Opens Clew's window on a trace and a model, or as it "
                                            "was saved in a .clew-state file."));
  g_option_context_set_description (context, _ ("Example:\n  clew-gui gauss.trace gauss.clew\n"));
  g_option_context_add_main_entries (context, options, GETTEXT_PACKAGE);
  g_option_context_add_main_entries (context, clew_library_options, GETTEXT_PACKAGE);
  g_option_context_add_group (context, gtk_get_option_group (FALSE));
  if (!g_option_context_parse_strv (context, &arguments, error))
    return NULL;
  return paths != NULL ? g_steal_pointer (&paths) : g_new0 (char *, 1);
}

static gboolean
open_display (GError **error)
{
  if (gtk_init_check (NULL, NULL))
    return TRUE;
  return clew_fail_with (error, CLEW_ERROR_USAGE, "%s",
                         _ ("cannot open a display; without one, use \"clew match\" and "
                            "\"clew render\""));
}

int
clew_application_run (int argc, char **argv)
{
  g_autoptr (GtkApplication) application = NULL;
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) paths = NULL;
  gboolean may_use_gl;

  clew_init_locale ();
  gtk_disable_setlocale ();
  g_set_application_name ("Clew");
  /* GDK would load a GL driver only to ask about it, which costs 50 MB and a fifth of the start. It
   * reads this with the arguments, and programs that the window starts must not inherit it. */
  may_use_gl = g_getenv ("GDK_GL") != NULL;
  g_setenv ("GDK_GL", "disable", FALSE);
  paths = parse_arguments (argv, &error);
  if (!may_use_gl)
    g_unsetenv ("GDK_GL");
  if (paths == NULL || !open_display (&error) || !clew_data_init (&error))
    {
      g_printerr ("clew-gui: %s\n", error->message);
      return EXIT_BAD_INPUT;
    }
  gtk_source_init ();

  /* Each window is a process of its own, as a debugger's is: it has its terminal and its host. */
  application = gtk_application_new (CLEW_APPLICATION_ID, G_APPLICATION_NON_UNIQUE);
  g_signal_connect (application, "startup", G_CALLBACK (on_startup), NULL);
  g_signal_connect (application, "activate", G_CALLBACK (on_activate), paths);
  return g_application_run (G_APPLICATION (application), 1, argv);
}
