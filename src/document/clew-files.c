#include "clew-files.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <signal.h>

gboolean
clew_save_text (const char *path, const char *text, GError **error)
{
  g_autofree char *target = realpath (path, NULL);
  g_autoptr (GError) cause = NULL;
  GStatBuf old;
  gboolean exists = target != NULL && g_stat (target, &old) == 0;

  /* Renaming would replace both of these without a murmur. */
  if (exists && !S_ISREG (old.st_mode))
    g_set_error_literal (&cause, G_FILE_ERROR, G_FILE_ERROR_INVAL, _ ("it is not a regular file"));
  else if (exists && g_access (target, W_OK) != 0)
    g_set_error_literal (&cause, G_FILE_ERROR, G_FILE_ERROR_ACCES, g_strerror (errno));
  else if (g_file_set_contents_full (exists ? target : path, text, -1,
                                     G_FILE_SET_CONTENTS_CONSISTENT,
                                     exists ? (int) (old.st_mode & 0777) : 0666, &cause))
    return TRUE;
  g_set_error (error, cause->domain, cause->code, _ ("%s: cannot save: %s"), path, cause->message);
  return FALSE;
}

/* Hosts that share a home folder cannot see each other's processes, so each has its own drafts. */
static char *
drafts_folder (void)
{
  return g_build_filename (g_get_user_state_dir (), "clew", "drafts", g_get_host_name (), NULL);
}

char *
clew_draft_path (void)
{
  static gint64 first_use; /* sets it apart from an orphan with the same process ID */
  g_autofree char *folder = drafts_folder ();

  if (first_use == 0)
    first_use = g_get_real_time ();
  return g_strdup_printf ("%s/%d-%" G_GINT64_FORMAT ".clew", folder, getpid (), first_use);
}

gboolean
clew_draft_save (const char *text, GError **error)
{
  g_autofree char *folder = drafts_folder ();
  g_autofree char *path = clew_draft_path ();

  g_mkdir_with_parents (folder, 0700);
  return clew_save_text (path, text, error);
}

void
clew_draft_remove (void)
{
  g_autofree char *path = clew_draft_path ();

  g_unlink (path);
}

char *
clew_draft_find_orphan (void)
{
  g_autofree char *folder = drafts_folder ();
  g_autofree char *own = clew_draft_path ();
  g_autoptr (GDir) drafts = g_dir_open (folder, 0, NULL);
  const char *name;

  while (drafts != NULL && (name = g_dir_read_name (drafts)) != NULL)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);
      pid_t owner = (pid_t) g_ascii_strtoll (name, NULL, 10);

      if (owner > 0 && g_str_has_suffix (name, ".clew") && !g_str_equal (path, own)
          && (owner == getpid () || kill (owner, 0) != 0))
        return g_steal_pointer (&path);
    }
  return NULL;
}
