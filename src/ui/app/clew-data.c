#include "clew-data.h"

#include "clew-widgets.h"

#define G_SETTINGS_ENABLE_BACKEND
#include <gio/gsettingsbackend.h>

static GSettings *settings;

static GSettingsSchema *
find_schema (const char *folder)
{
  g_autoptr (GSettingsSchemaSource) source =
      g_settings_schema_source_new_from_directory (folder, NULL, FALSE, NULL);

  return source != NULL ? g_settings_schema_source_lookup (source, CLEW_APPLICATION_ID, TRUE)
                        : NULL;
}

static void
add_highlighting (const char *folder)
{
  GtkSourceLanguageManager *languages = gtk_source_language_manager_get_default ();
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) path = NULL;

  g_strv_builder_add (builder, folder);
  g_strv_builder_addv (builder,
                       (const char **) gtk_source_language_manager_get_search_path (languages));
  path = g_strv_builder_end (builder);
  gtk_source_language_manager_set_search_path (languages, path);
  gtk_source_style_scheme_manager_prepend_search_path (
      gtk_source_style_scheme_manager_get_default (), folder);
}

gboolean
clew_data_init (GError **error)
{
  g_autofree char *folder = clew_find_folder (CLEW_FOLDER_DATA);
  g_autofree char *file = g_build_filename (g_get_user_config_dir (), "clew", "window.ini", NULL);
  g_autoptr (GSettingsSchema) schema = find_schema (folder);
  g_autoptr (GSettingsBackend) backend = NULL;

  if (schema == NULL)
    return clew_fail_with (error, CLEW_ERROR_USAGE,
                           _ ("%s: Clew's settings schema is missing; install Clew again"), folder);
  /* A login node has no dconf service, and dconf is unsafe in a home folder that hosts share. */
  backend = g_keyfile_settings_backend_new (file, "/org/clew/Clew/", "window");
  settings = g_settings_new_full (schema, backend, NULL);
  add_highlighting (folder);
  return TRUE;
}

GSettings *
clew_settings (void)
{
  return settings;
}
