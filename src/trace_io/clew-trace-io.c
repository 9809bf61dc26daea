#include "clew-trace-io.h"

#include "clew-format.h"
#include "clew-job.h"
#include "clew-otf2.h"
#include "clew-readings-file.h"
#include "clew-recording.h"
#include "clew-xml.h"

#include <errno.h>
#include <glib/gstdio.h>

typedef struct
{
  /* Whether the readable file or folder at @path is meant to be of this format, sound or not. */
  gboolean (*sniff) (const char *path);
  ClewTrace *(*read) (const char *path, GCancellable *cancellable, GError **error);
} Reader;

static const Reader readers[] = {
  { clew_recording_sniff, clew_recording_read },
  { clew_otf2_sniff, clew_otf2_read },
  { clew_xml_sniff, clew_xml_read },
  { NULL },
};

static gboolean
is_empty_folder (const char *path)
{
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);

  return folder != NULL && g_dir_read_name (folder) == NULL;
}

char *
clew_trace_locate (const char *path)
{
  static const char *const parts[] = {
    CLEW_MANIFEST_FILE,
    CLEW_ENDING_FILE,
    CLEW_LINES_FILE,
    CLEW_NOTICE_FILE,
    CLEW_WARNING_FILE,
    (CLEW_RANK_FILE_PREFIX "*" CLEW_RANK_FILE_SUFFIX),
    (CLEW_RANK_FILE_PREFIX "*" CLEW_END_FILE_SUFFIX),
    (CLEW_RANK_FILE_PREFIX "*" CLEW_READINGS_FILE_SUFFIX),
  };
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *folder = g_path_get_dirname (path);

  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    if (g_pattern_match_simple (parts[i], name) && g_file_test (path, G_FILE_TEST_IS_REGULAR)
        && clew_recording_sniff (folder))
      return g_steal_pointer (&folder);
  return g_strdup (path);
}

/* Returns: (nullable): why no reader need look at @path. */
static const char *
find_obstacle (const char *path)
{
  GStatBuf status;

  if (g_stat (path, &status) != 0
      || g_access (path, S_ISDIR (status.st_mode) ? R_OK | X_OK : R_OK) != 0)
    return g_strerror (errno);
  if (S_ISDIR (status.st_mode))
    return is_empty_folder (path) ? _ ("the folder is empty") : NULL;
  /* Sniffing would use up the start of a pipe. */
  if (!S_ISREG (status.st_mode))
    return _ ("a trace must be a file or a folder, not a pipe or a device");
  return status.st_size == 0 ? _ ("the file is empty") : NULL;
}

ClewTrace *
clew_trace_open (const char *given, GCancellable *cancellable, GError **error)
{
  g_autofree char *path = clew_trace_locate (given);
  const char *cause = find_obstacle (path);

  if (cause == NULL)
    {
      for (const Reader *reader = readers; reader->sniff != NULL; reader++)
        if (reader->sniff (path))
          return reader->read (path, cancellable, error);
      cause = _ ("not a trace: expected a recording's folder, an XML trace or an OTF2 archive");
    }
  g_set_error (error, CLEW_ERROR, CLEW_ERROR_TRACE, "%s: %s", path, cause);
  return NULL;
}
