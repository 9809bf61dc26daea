#include "clew-files.h"

#include "clew-save.h"

#include <glib/gstdio.h>
#include <signal.h>

gboolean
clew_save_text (const char *path, const char *text, GError **error)
{
  /* A pipe that nobody reads would hold up the window. */
  g_autofree char *target = clew_save_find_target (path, error);

  if (target != NULL)
    return clew_save_bytes (path, text, strlen (text), error);
  g_prefix_error (error, _ ("%s: cannot save: "), path);
  return FALSE;
}

/* Hosts that share a home folder cannot see each other's processes, so each has its own drafts. */
static char *
drafts_folder (void)
{
  return g_build_filename (g_get_user_state_dir (), "clew", "drafts", g_get_host_name (), NULL);
}

/* Returns: (transfer full): the path of this process's draft. */
static char *
own_draft_path (void)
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
  g_autofree char *path = own_draft_path ();

  g_mkdir_with_parents (folder, 0700);
  return clew_save_text (path, text, error);
}

void
clew_draft_remove (void)
{
  g_autofree char *path = own_draft_path ();

  g_unlink (path);
}

char *
clew_draft_find_orphan (void)
{
  g_autofree char *folder = drafts_folder ();
  g_autofree char *own = own_draft_path ();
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
