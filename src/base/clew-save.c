#include "clew-save.h"

#include <errno.h>
#include <glib/gstdio.h>

#define PERMISSIONS 0777

char *
clew_save_find_target (const char *path, GError **error)
{
  g_autofree char *target = realpath (path, NULL);

  if (target == NULL)
    return g_strdup (path);
  /* Renaming would replace both of these without a murmur. */
  if (!g_file_test (target, G_FILE_TEST_IS_REGULAR))
    g_set_error_literal (error, G_FILE_ERROR, G_FILE_ERROR_INVAL, _ ("it is not a regular file"));
  else if (g_access (target, W_OK) != 0)
    g_set_error_literal (error, G_FILE_ERROR, G_FILE_ERROR_ACCES, g_strerror (errno));
  else
    return g_steal_pointer (&target);
  return NULL;
}

void
clew_save_keep_mode (const char *draft, const char *target)
{
  GStatBuf old;

  if (g_stat (target, &old) == 0)
    g_chmod (draft, old.st_mode & PERMISSIONS);
}

static gboolean
write_through (const char *path, gconstpointer bytes, gsize size, GError **error)
{
  FILE *stream = g_fopen (path, "wbe");
  gboolean is_written = stream != NULL && fwrite (bytes, 1, size, stream) == size;

  if (stream != NULL && fclose (stream) == 0 && is_written)
    return TRUE;
  g_set_error_literal (error, G_FILE_ERROR, g_file_error_from_errno (errno), g_strerror (errno));
  return FALSE;
}

static gboolean
save (const char *path, gconstpointer bytes, gsize size, GError **error)
{
  GStatBuf old;
  gboolean exists = g_stat (path, &old) == 0;
  g_autofree char *target = NULL;

  if (exists && (S_ISCHR (old.st_mode) || S_ISFIFO (old.st_mode)))
    return write_through (path, bytes, size, error);
  target = clew_save_find_target (path, error);
  return target != NULL
         && g_file_set_contents_full (target, bytes, size, G_FILE_SET_CONTENTS_CONSISTENT,
                                      exists ? (int) (old.st_mode & PERMISSIONS) : 0666, error);
}

gboolean
clew_save_bytes (const char *path, gconstpointer bytes, gsize size, GError **error)
{
  if (save (path, bytes, size, error))
    return TRUE;
  g_prefix_error (error, _ ("%s: cannot save: "), path);
  return FALSE;
}
