#include "clew-recording-name.h"

#include "clew-format.h"
#include "clew-job.h"
#include "clew-recording.h"

#include <errno.h>
#include <glib/gstdio.h>

#define MAX_STEM 100

static gboolean
runs_other_programs (const char *name)
{
  static const char *const patterns[] = {
    "mpirun*", "mpiexec*", "orterun", "prterun", "srun",     "env",     "sh",      "bash",
    "dash",    "zsh",      "ssh",     "python*", "nice",     "nohup",   "gdb",     "time",
    "perf",    "timeout",  "stdbuf",  "numactl", "valgrind", "taskset", "unshare",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (patterns); i++)
    if (g_pattern_match_simple (patterns[i], name))
      return TRUE;
  return FALSE;
}

/* A launcher also looks in the current folder. */
static gboolean
is_program (const char *word)
{
  g_autofree char *name = g_path_get_basename (word);
  g_autofree char *in_path = g_find_program_in_path (word);

  if (runs_other_programs (name))
    return FALSE;
  return in_path != NULL
         || (g_file_test (word, G_FILE_TEST_IS_REGULAR)
             && (g_file_test (word, G_FILE_TEST_IS_EXECUTABLE) || g_str_has_suffix (word, ".py")
                 || g_str_has_suffix (word, ".sh")));
}

/* A word after an option may be its value, as "node" is in "--map-by node". */
static const char *
find_program (char **words)
{
  const char *doubtful = NULL;

  for (guint i = 0; words[i] != NULL; i++)
    {
      if (!is_program (words[i]))
        continue;
      if (i == 0 || words[i - 1][0] != '-' || g_file_test (words[i], G_FILE_TEST_IS_REGULAR))
        return words[i];
      if (doubtful == NULL)
        doubtful = words[i];
    }
  return doubtful != NULL ? doubtful : "run";
}

/* Returns: (transfer full) */
static char *
choose_stem (char **command)
{
  static const char *const suffixes[] = { ".py", ".sh", ".exe", ".x", ".out" };
  /* The program may also be in the script of `sh -c`. */
  g_autofree char *line = g_strjoinv (" ", command);
  g_auto (GStrv) pieces = g_strsplit_set (line, " \n;&", -1);
  gboolean has_script = g_strv_contains ((const char *const *) command, "-c");
  char *stem = g_path_get_basename (find_program (has_script ? pieces : command));

  for (gsize i = 0; i < G_N_ELEMENTS (suffixes); i++)
    if (g_str_has_suffix (stem, suffixes[i]))
      *strrchr (stem, '.') = '\0';
  if (g_ascii_ispunct (stem[0]) || stem[0] == '\0' || strlen (stem) > MAX_STEM)
    {
      g_free (stem);
      return g_strdup ("run");
    }
  return stem;
}

char *
clew_make_recording_folder (char **command)
{
  g_autofree char *stem = choose_stem (command);
  char *name = g_strconcat (stem, ".trace", NULL);

  for (guint number = 2; g_mkdir (name, 0777) != 0 && errno == EEXIST; number++)
    {
      g_free (name);
      name = g_strdup_printf ("%s-%u.trace", stem, number);
    }
  return name;
}

/* No rank comes back from MPI_Init before all have chosen, so a folder with ranks is an older
 * job's.
 */
char *
clew_name_shared_recording_folder (void)
{
  guint mark = clew_hash (clew_job_identity (), 24);
  char *name = g_strdup_printf ("run-%06x.trace", mark);

  for (guint number = 2; clew_recording_get_run (name) != 0; number++)
    {
      g_free (name);
      name = g_strdup_printf ("run-%06x-%u.trace", mark, number);
    }
  return name;
}
