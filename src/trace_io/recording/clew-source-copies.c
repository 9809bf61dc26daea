#include "clew-source-copies.h"

#include "clew-source-files.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <unistd.h>

#define FOLDER "sources"

/* A copy is named by the start of its checksum, and then by its file, which tells its language. */
#define N_DIGITS 16
#define NAME_PATTERN "^[0-9a-f]{" G_STRINGIFY (N_DIGITS) "}-"

static char *
name_copy (const ClewSourceFile *source)
{
  g_autofree char *name = g_path_get_basename (source->file);

  return g_strdup_printf ("%.*s-%s", N_DIGITS, source->checksum, name);
}

char *
clew_source_copies_find (const char *path, const ClewSourceFile *source)
{
  g_autofree char *name = name_copy (source);
  g_autofree char *copy = g_build_filename (path, FOLDER, name, NULL);

  if (!g_file_test (copy, G_FILE_TEST_IS_REGULAR) || g_access (copy, R_OK) != 0)
    return NULL;
  return g_steal_pointer (&copy);
}

/* Who may read the original depends on all the folders above it, so nobody else may read this. */
static gboolean
make_copy (const char *folder, const char *original, const ClewSourceFile *source, GError **error)
{
  g_autoptr (GBytes) contents = clew_source_load (original);
  g_autofree char *name = name_copy (source);
  g_autofree char *copy = g_build_filename (folder, name, NULL);

  if (contents == NULL || clew_source_checksum (contents) != source->checksum)
    return clew_fail_with (error, CLEW_ERROR_USAGE, "%s",
                           _ ("it was changed or removed while the job ran"));
  if (g_mkdir (folder, 0700) != 0 && errno != EEXIST)
    return clew_fail_with_errno (errno, error);
  return g_file_set_contents_full (
      copy, g_bytes_get_data (contents, NULL), (gssize) g_bytes_get_size (contents),
      G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0600, error);
}

gboolean
clew_source_copies_make (const char *path, const ClewTrace *outline, GError **error)
{
  g_autoptr (ClewManifest) manifest = clew_manifest_load (path);
  g_autofree char *folder = g_build_filename (path, FOLDER, NULL);
  gboolean is_whole = TRUE;

  if (outline->source_files->len == 0)
    return clew_fail_with (error, CLEW_ERROR_USAGE, "%s",
                           _ ("--sources found no file to copy: the program was not compiled with "
                              "-g, or its sources have moved"));
  CLEW_FOREACH (const ClewSourceFile, source, outline->source_files)
    {
      g_autofree char *original = clew_manifest_locate (manifest, source->file);
      g_autofree char *copy = clew_source_copies_find (path, source);
      g_autoptr (GError) cause = NULL;

      if (copy != NULL || make_copy (folder, original, source, &cause) || !is_whole)
        continue;
      g_propagate_prefixed_error (error, g_steal_pointer (&cause),
                                  _ ("the recording has no copy of %s: "), source->file);
      is_whole = FALSE;
    }
  return is_whole;
}

/* The folder may be the user's, with files of their own. */
void
clew_source_copies_prune (const char *path, const ClewTrace *outline)
{
  g_autofree char *folder = g_build_filename (path, FOLDER, NULL);
  g_autoptr (GHashTable) wanted = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GDir) listing = g_dir_open (folder, 0, NULL);
  gboolean has_removed = FALSE;
  const char *name;

  for (guint i = 0; outline != NULL && i < outline->source_files->len; i++)
    g_hash_table_add (wanted,
                      name_copy (&g_array_index (outline->source_files, ClewSourceFile, i)));
  while (listing != NULL && (name = g_dir_read_name (listing)) != NULL)
    if (g_regex_match_simple (NAME_PATTERN, name, G_REGEX_RAW, 0)
        && !g_hash_table_contains (wanted, name))
      {
        g_autofree char *copy = g_build_filename (folder, name, NULL);

        has_removed |= g_unlink (copy) == 0;
      }
  if (has_removed)
    g_rmdir (folder);
}
