/* A writer fills a scratch folder beside its target, and only a finished trace is moved out. */
#include "clew-export.h"
#include "clew-otf2.h"
#include "clew-save.h"
#include "clew-trace-io.h"
#include "clew-xml.h"

#include <errno.h>
#include <glib/gstdio.h>

typedef struct
{
  const char *suffix;
  gboolean (*write) (const ClewTrace *trace, const char *path, GCancellable *cancellable,
                     GError **error);
  /* Nullable. Fails if the files that stand beside @path would replace something else's. */
  gboolean (*check_room) (const char *path, GError **error);
} Writer;

static const Writer writers[] = {
  { ".xml", clew_xml_write },
  { ".otf2", clew_otf2_write, clew_otf2_check_room },
};

static const Writer *
find_writer (const char *path, GError **error)
{
  for (const Writer *writer = writers; writer < writers + G_N_ELEMENTS (writers); writer++)
    if (g_str_has_suffix (path, writer->suffix))
      return writer->check_room == NULL || writer->check_room (path, error) ? writer : NULL;
  g_set_error (error, CLEW_ERROR, CLEW_ERROR_USAGE,
               _ ("%s: the name must end in .xml or .otf2, which gives the format"), path);
  return NULL;
}

gboolean
clew_trace_can_save (const char *path, GError **error)
{
  return find_writer (path, error) != NULL;
}

/* Returns: (transfer full) (element-type filename): the names in @path; none if it is no folder. */
static GPtrArray *
list_folder (const char *path)
{
  g_autoptr (GDir) folder = NULL;
  GPtrArray *names = g_ptr_array_new_with_free_func (g_free);

  if (!g_file_test (path, G_FILE_TEST_IS_SYMLINK))
    folder = g_dir_open (path, 0, NULL);
  for (const char *name; folder != NULL && (name = g_dir_read_name (folder)) != NULL;)
    g_ptr_array_add (names, g_strdup (name));
  return names;
}

static void
remove_tree (const char *path)
{
  g_autoptr (GPtrArray) names = list_folder (path);

  for (guint i = 0; i < names->len; i++)
    {
      g_autofree char *child = g_build_filename (path, names->pdata[i], NULL);

      remove_tree (child);
    }
  g_remove (path);
}

static gboolean
move_entry (const char *scratch, const char *folder, const char *name, GError **error)
{
  g_autofree char *from = g_build_filename (scratch, name, NULL);
  g_autofree char *to = g_build_filename (folder, name, NULL);
  g_autofree char *old = g_strconcat (from, ".old", NULL);

  /* A folder cannot be renamed over another, so the old one goes where it will be swept up. */
  if (g_file_test (from, G_FILE_TEST_IS_DIR))
    g_rename (to, old);
  else
    clew_save_keep_mode (from, to);
  return g_rename (from, to) == 0 || clew_fail_with_errno (errno, error);
}

/* After a failure, the old folders must not be swept up with the scratch. */
static void
restore_folders (const char *scratch, const char *folder, const GPtrArray *names)
{
  for (guint i = 0; i < names->len; i++)
    {
      g_autofree char *from = g_build_filename (scratch, names->pdata[i], NULL);
      g_autofree char *to = g_build_filename (folder, names->pdata[i], NULL);
      g_autofree char *old = g_strconcat (from, ".old", NULL);

      if (!g_file_test (old, G_FILE_TEST_IS_DIR))
        continue;
      g_rename (to, from);
      g_rename (old, to);
    }
}

/* Moves @main_name last, since it is what readers open. */
static gboolean
move_out (const char *scratch, const char *folder, const char *main_name, GError **error)
{
  g_autoptr (GPtrArray) names = list_folder (scratch);
  gboolean ok = TRUE;

  for (guint i = 0; ok && i < names->len; i++)
    ok = g_str_equal (names->pdata[i], main_name)
         || move_entry (scratch, folder, names->pdata[i], error);
  ok = ok && move_entry (scratch, folder, main_name, error);
  if (!ok)
    restore_folders (scratch, folder, names);
  return ok;
}

static gboolean
save (const ClewTrace *trace, const Writer *writer, const char *path, GCancellable *cancellable,
      GError **error)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *scratch = g_build_filename (folder, ".clew-XXXXXX", NULL);
  g_autofree char *draft = NULL;
  gboolean ok;

  if (g_mkdtemp (scratch) == NULL)
    return clew_fail_with_errno (errno, error);
  draft = g_build_filename (scratch, name, NULL);
  ok = writer->write (trace, draft, cancellable, error) && move_out (scratch, folder, name, error);
  remove_tree (scratch);
  return ok;
}

gboolean
clew_trace_save (const ClewTrace *trace, const char *path, GCancellable *cancellable,
                 GError **error)
{
  const Writer *writer = find_writer (path, error);
  g_autofree char *target = writer != NULL ? clew_save_find_target (path, error) : NULL;

  if (writer == NULL)
    return FALSE;
  /* Files that stand beside the main one go by its name, so a link to it is not followed. */
  if (target != NULL
      && save (trace, writer, writer->check_room != NULL ? path : target, cancellable, error))
    return TRUE;
  g_prefix_error (error, _ ("%s: cannot write it: "), path);
  return FALSE;
}
