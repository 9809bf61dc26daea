/* The files of an OTF2 archive. This is all that a build without libotf2 knows of them. */
#include "clew-otf2.h"

#include <stdio.h>

#define SUFFIX ".otf2"

static gboolean
is_anchor (const char *path)
{
  char head[7] = "";
  FILE *file = g_file_test (path, G_FILE_TEST_IS_REGULAR) ? fopen (path, "re") : NULL;
  gsize size;

  if (file == NULL)
    return FALSE;
  size = fread (head, 1, sizeof head, file);
  fclose (file);
  /* A chunk's mark and the byte order come first. */
  return size == sizeof head && memcmp (head + 2, "OTF2", sizeof "OTF2") == 0;
}

char *
clew_otf2_stem (const char *anchor)
{
  return g_strndup (anchor,
                    strlen (anchor) - (g_str_has_suffix (anchor, SUFFIX) ? strlen (SUFFIX) : 0));
}

/* Returns: (transfer full) (element-type filename) */
static GPtrArray *
find_anchors (const char *path)
{
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  g_autofree char *whole = g_canonicalize_filename (path, NULL);
  g_autofree char *beside = g_strconcat (whole, SUFFIX, NULL);
  GPtrArray *anchors = g_ptr_array_new_with_free_func (g_free);

  if (is_anchor (path))
    g_ptr_array_add (anchors, g_strdup (path));
  for (const char *name; folder != NULL && (name = g_dir_read_name (folder)) != NULL;)
    {
      g_autofree char *child = g_build_filename (path, name, NULL);

      if (g_str_has_suffix (name, SUFFIX) && is_anchor (child))
        g_ptr_array_add (anchors, g_steal_pointer (&child));
    }
  /* The folder of events has its anchor beside it. */
  if (folder != NULL && anchors->len == 0 && is_anchor (beside))
    g_ptr_array_add (anchors, g_steal_pointer (&beside));
  return anchors;
}

gboolean
clew_otf2_sniff (const char *path)
{
  g_autoptr (GPtrArray) anchors = find_anchors (path);

  return anchors->len > 0;
}

char *
clew_otf2_find_anchor (const char *path, GError **error)
{
  g_autoptr (GPtrArray) anchors = find_anchors (path);

  if (anchors->len != 1)
    g_set_error (error, CLEW_ERROR, CLEW_ERROR_TRACE,
                 _ ("the folder holds several OTF2 archives: name one's .otf2 file"));
  else if (!g_str_has_suffix (anchors->pdata[0], SUFFIX))
    g_set_error (
        error, CLEW_ERROR, CLEW_ERROR_TRACE,
        _ ("an OTF2 anchor file must be named NAME.otf2, and stand beside NAME.def and the "
           "folder NAME"));
  else
    return g_ptr_array_steal_index (anchors, 0);
  return NULL;
}

static gboolean
holds_only_locations (const char *path)
{
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);

  for (const char *name; folder != NULL && (name = g_dir_read_name (folder)) != NULL;)
    if (!g_regex_match_simple ("^[0-9]+\\.(evt|def|snap)$", name, G_REGEX_RAW, 0))
      return FALSE;
  return folder != NULL;
}

gboolean
clew_otf2_check_room (const char *path, GError **error)
{
  g_autofree char *folder = clew_otf2_stem (path);
  g_autofree char *definitions = g_strconcat (folder, ".def", NULL);
  const char *obstacle = NULL;

  if (g_file_test (folder, G_FILE_TEST_EXISTS) && !holds_only_locations (folder))
    obstacle = folder;
  else if (g_file_test (definitions, G_FILE_TEST_EXISTS) && !is_anchor (path))
    obstacle = definitions;
  if (obstacle != NULL)
    g_set_error (error, CLEW_ERROR, CLEW_ERROR_USAGE,
                 _ ("%s: this archive would also replace \"%s\", which is no part of it: choose "
                    "another name"),
                 path, obstacle);
  return obstacle == NULL;
}

#ifndef HAVE_OTF2

static const char *
explain_absence (void)
{
  return _ ("this Clew was built without OTF2");
}

ClewTrace *
clew_otf2_read (const char *path, GCancellable *cancellable, GError **error)
{
  g_set_error (error, CLEW_ERROR, CLEW_ERROR_TRACE, "%s: %s", path, explain_absence ());
  return NULL;
}

gboolean
clew_otf2_write (const ClewTrace *trace, const char *path, GCancellable *cancellable,
                 GError **error)
{
  return clew_fail_with (error, CLEW_ERROR_USAGE, "%s", explain_absence ());
}

#endif
