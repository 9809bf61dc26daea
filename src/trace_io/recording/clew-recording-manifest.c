#include "clew-format.h"
#include "clew-job.h"
#include "clew-recording-keys.h"
#include "clew-recording.h"

#include <errno.h>
#include <glib/gstdio.h>

#define GROUP CLEW_MANIFEST_GROUP

static const char *const ended_by_names[] = {
  [CLEW_ENDED_BY_ITSELF] = "itself",     [CLEW_ENDED_BY_TIMEOUT] = "timeout",
  [CLEW_ENDED_BY_WATCHDOG] = "watchdog", [CLEW_ENDED_BY_SIGNAL] = "signal",
  [CLEW_ENDED_BY_USER] = "user",
};

static void
load_ending (ClewManifest *manifest, GKeyFile *keys)
{
  g_autofree char *name = g_key_file_get_string (keys, GROUP, "EndedBy", NULL);
  g_autoptr (GError) no_status = NULL;

  manifest->is_one_rank = g_key_file_get_boolean (keys, GROUP, "OneRank", NULL);
  manifest->seconds = g_key_file_get_double (keys, GROUP, "Seconds", NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (ended_by_names); i++)
    if (g_strcmp0 (name, ended_by_names[i]) == 0)
      manifest->ended_by = i;
  manifest->status = g_key_file_get_integer (keys, GROUP, "Status", &no_status);
  manifest->has_status = no_status == NULL;
  manifest->launcher_signal = g_key_file_get_integer (keys, GROUP, "LauncherSignal", NULL);
}

static void
save_ending (const ClewManifest *manifest, GKeyFile *keys)
{
  g_key_file_set_integer (keys, GROUP, "Version", CLEW_FORMAT_VERSION);
  g_key_file_set_boolean (keys, GROUP, "OneRank", manifest->is_one_rank);
  if (manifest->seconds > 0)
    g_key_file_set_double (keys, GROUP, "Seconds", manifest->seconds);
  if (manifest->has_status || manifest->ended_by != CLEW_ENDED_BY_ITSELF)
    g_key_file_set_string (keys, GROUP, "EndedBy", ended_by_names[manifest->ended_by]);
  if (manifest->has_status)
    g_key_file_set_integer (keys, GROUP, "Status", manifest->status);
  if (manifest->launcher_signal != 0)
    g_key_file_set_integer (keys, GROUP, "LauncherSignal", manifest->launcher_signal);
}

static gboolean
unescape (char **text)
{
  g_autofree char *escaped = *text;

  *text = escaped != NULL ? g_uri_unescape_string (escaped, NULL) : NULL;
  return *text != NULL;
}

static ClewManifest *
load_without_command (const char *path)
{
  g_autofree char *file = g_build_filename (path, CLEW_ENDING_FILE, NULL);
  g_autoptr (GKeyFile) keys = clew_recording_load_keys (file, GROUP);
  ClewManifest *manifest = g_new0 (ClewManifest, 1);

  if (keys != NULL)
    load_ending (manifest, keys);
  return manifest;
}

ClewManifest *
clew_manifest_load (const char *path)
{
  g_autofree char *file = g_build_filename (path, CLEW_MANIFEST_FILE, NULL);
  g_autoptr (GKeyFile) keys = clew_recording_load_keys (file, GROUP);
  g_autoptr (ClewManifest) manifest = g_new0 (ClewManifest, 1);
  g_autofree char *command = NULL;

  if (keys == NULL)
    return g_access (file, R_OK) != 0 && errno == EACCES ? load_without_command (path) : NULL;
  command = g_key_file_get_string (keys, GROUP, "Command", NULL);
  manifest->directory = g_key_file_get_string (keys, GROUP, "Directory", NULL);
  manifest->started = g_key_file_get_int64 (keys, GROUP, "Started", NULL);
  load_ending (manifest, keys);
  if (!unescape (&command) || !unescape (&manifest->directory)
      || !g_shell_parse_argv (command, NULL, &manifest->command, NULL))
    return NULL;
  return g_steal_pointer (&manifest);
}

char *
clew_manifest_locate (const ClewManifest *manifest, const char *file)
{
  if (g_path_is_absolute (file) || manifest == NULL || manifest->directory == NULL)
    return g_strdup (file);
  return g_build_filename (manifest->directory, file, NULL);
}

static gboolean
save_keys (GKeyFile *keys, const char *file, int mode, GError **error)
{
  g_autofree char *text = g_key_file_to_data (keys, NULL, NULL);

  return g_file_set_contents_full (
      file, text, -1, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, mode,
      error);
}

gboolean
clew_manifest_save_as (const ClewManifest *manifest, const char *file, GError **error)
{
  g_autofree char *text = clew_command_to_text ((const char *const *) manifest->command);
  g_autofree char *command = clew_recording_escape (text);
  g_autofree char *directory = clew_recording_escape (manifest->directory);
  g_autoptr (GKeyFile) keys = g_key_file_new ();

  save_ending (manifest, keys);
  g_key_file_set_string (keys, GROUP, "Command", command);
  g_key_file_set_string (keys, GROUP, "Directory", directory);
  g_key_file_set_int64 (keys, GROUP, "Started", manifest->started);
  return save_keys (keys, file, 0600, error);
}

gboolean
clew_manifest_save (const ClewManifest *manifest, const char *path, GError **error)
{
  g_autofree char *file = g_build_filename (path, CLEW_MANIFEST_FILE, NULL);
  g_autofree char *ending = g_build_filename (path, CLEW_ENDING_FILE, NULL);
  g_autoptr (GKeyFile) keys = g_key_file_new ();

  if (!clew_manifest_save_as (manifest, file, error))
    return FALSE;
  if (manifest->ended_by == CLEW_ENDED_BY_ITSELF
      && (!manifest->has_status || manifest->status == 0))
    return TRUE;
  /* Others must come to the same verdict as the owner. */
  save_ending (manifest, keys);
  return save_keys (keys, ending, 0666, error);
}

void
clew_manifest_free (ClewManifest *manifest)
{
  g_strfreev (manifest->command);
  g_free (manifest->directory);
  g_free (manifest);
}

char *
clew_command_to_text (const char *const *command)
{
  static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "%+,-./:=@_";
  GString *text = g_string_new (NULL);

  for (const char *const *word = command; *word != NULL; word++)
    {
      gboolean is_plain = **word != '\0' && (*word)[strspn (*word, plain)] == '\0';
      g_autofree char *quoted = is_plain ? g_strdup (*word) : g_shell_quote (*word);

      g_string_append_printf (text, "%s%s", word == command ? "" : " ", quoted);
    }
  return g_string_free (text, FALSE);
}
