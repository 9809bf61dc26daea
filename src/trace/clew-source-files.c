#include "clew-source-files.h"

#include <glib/gstdio.h>

#define MAX_SOURCE_BYTES (16 << 20)

GBytes *
clew_source_load (const char *path)
{
  GStatBuf status;
  char *contents;
  gsize size;

  /* The files of /proc say that they are empty, and some never end. */
  if (g_stat (path, &status) != 0 || !S_ISREG (status.st_mode) || status.st_size > MAX_SOURCE_BYTES)
    return NULL;
  if (status.st_size == 0)
    return g_bytes_new_static ("", 0);
  return g_file_get_contents (path, &contents, &size, NULL) ? g_bytes_new_take (contents, size)
                                                            : NULL;
}

const char *
clew_source_checksum (GBytes *contents)
{
  g_autofree char *checksum = g_compute_checksum_for_bytes (G_CHECKSUM_SHA256, contents);

  return clew_intern (checksum);
}

gboolean
clew_source_is_newer (const char *path, const char *module)
{
  GStatBuf source;
  GStatBuf binary;

  if (module == NULL || g_stat (path, &source) != 0 || g_stat (module, &binary) != 0)
    return FALSE;
  /* Archives and some file systems keep only whole seconds. */
  if (source.st_mtime != binary.st_mtime || binary.st_mtim.tv_nsec == 0)
    return source.st_mtime > binary.st_mtime;
  return source.st_mtim.tv_nsec > binary.st_mtim.tv_nsec;
}

const ClewSourceFile *
clew_source_files_find (const GArray *source_files, const char *file)
{
  for (guint i = 0; i < source_files->len; i++)
    if (g_array_index (source_files, ClewSourceFile, i).file == file)
      return &g_array_index (source_files, ClewSourceFile, i);
  return NULL;
}

ClewSourceFit
clew_source_file_compare (const ClewSourceFile *source, const char *path)
{
  g_autoptr (GBytes) contents = clew_source_load (path);

  if (contents != NULL && clew_source_checksum (contents) != source->checksum)
    return CLEW_SOURCE_CHANGED;
  return source->is_newer ? CLEW_SOURCE_NEWER : CLEW_SOURCE_FITS;
}

char *
clew_source_fit_describe (ClewSourceFit fit, const char *path)
{
  if (fit == CLEW_SOURCE_CHANGED)
    return g_strdup_printf (
        _ ("%s has changed since the run, so the recorded line numbers may not fit it."), path);
  return g_strdup_printf (_ ("%s was changed after the program was built or started, so the "
                             "recorded line numbers may not fit it."),
                          path);
}
