#include "clew-recording-keys.h"

#include "clew-format.h"
#include "clew-text.h"

/* Returns: the version of the file at @path, which is now in @keys, or 0 if it has none. */
static guint32
load (GKeyFile *keys, const char *path, const char *group)
{
  g_autofree char *text =
      g_file_test (path, G_FILE_TEST_IS_REGULAR) ? clew_text_load (path, NULL) : NULL;

  if (text == NULL || !g_key_file_load_from_data (keys, text, -1, G_KEY_FILE_NONE, NULL))
    return 0;
  return MAX (0, g_key_file_get_integer (keys, group, "Version", NULL));
}

GKeyFile *
clew_recording_load_keys (const char *path, const char *group)
{
  g_autoptr (GKeyFile) keys = g_key_file_new ();
  guint32 version = load (keys, path, group);

  return version > 0 && version <= CLEW_FORMAT_VERSION ? g_steal_pointer (&keys) : NULL;
}

char *
clew_recording_escape (const char *bytes)
{
  return g_uri_escape_string (bytes, G_URI_RESERVED_CHARS_ALLOWED_IN_PATH " <>[]{}", FALSE);
}

gboolean
clew_recording_check_version (const char *path, guint32 version, GError **error)
{
  if (version > CLEW_FORMAT_VERSION)
    g_set_error (error, CLEW_ERROR, CLEW_ERROR_TRACE,
                 _ ("%s: the recording has format version %u, and this Clew reads only up to "
                    "version %u"),
                 path, version, CLEW_FORMAT_VERSION);
  return version <= CLEW_FORMAT_VERSION;
}

static gboolean
check_file (const char *folder, const char *name, const char *group, GError **error)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  g_autoptr (GKeyFile) keys = g_key_file_new ();

  return clew_recording_check_version (path, load (keys, path, group), error);
}

gboolean
clew_recording_check_keys (const char *folder, GError **error)
{
  return check_file (folder, CLEW_MANIFEST_FILE, CLEW_MANIFEST_GROUP, error)
         && check_file (folder, CLEW_LINES_FILE, CLEW_LINES_GROUP, error);
}
