#include "clew-proc.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* Fields of /proc/PID/stat, counted from the one after the command's name. */
enum
{
  STAT_STATE = 0,
  STAT_PARENT = 1,
  STAT_THREADS = 17,
  STAT_START = 19,
};

/* g_file_get_contents would lose errno. */
static GString *
read_bytes (pid_t pid, const char *name)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/%s", pid, name);
  int fd = open (path, O_RDONLY | O_CLOEXEC);
  GString *bytes;
  char block[16384];
  gssize size;
  int code;

  if (fd < 0)
    return NULL;
  bytes = g_string_new (NULL);
  while ((size = read (fd, block, sizeof block)) > 0)
    g_string_append_len (bytes, block, size);
  code = errno;
  close (fd);
  if (size == 0)
    return bytes;
  g_string_free (bytes, TRUE);
  errno = code;
  return NULL;
}

char *
clew_proc_read (pid_t pid, const char *name)
{
  GString *bytes = read_bytes (pid, name);

  return bytes != NULL ? g_string_free (bytes, FALSE) : NULL;
}

char **
clew_proc_read_words (pid_t pid, const char *name)
{
  g_autoptr (GString) bytes = read_bytes (pid, name);
  g_autoptr (GStrvBuilder) words = NULL;

  if (bytes == NULL)
    return NULL;
  words = g_strv_builder_new ();
  for (const char *word = bytes->str; word < bytes->str + bytes->len; word += strlen (word) + 1)
    g_strv_builder_add (words, word);
  return g_strv_builder_end (words);
}

gboolean
clew_proc_read_stat (pid_t pid, ClewProcStat *process)
{
  g_autofree char *text = pid > 0 ? clew_proc_read (pid, "stat") : NULL;
  char *name_end = text != NULL ? strrchr (text, ')') : NULL;
  g_auto (GStrv) fields = NULL;

  if (name_end == NULL)
    return FALSE;
  *name_end = '\0';
  fields = g_strsplit (g_strchug (name_end + 1), " ", STAT_START + 2);
  if (g_strv_length (fields) <= STAT_START)
    return FALSE;
  *process = (ClewProcStat){ pid, atoi (fields[STAT_PARENT]), .state = fields[STAT_STATE][0],
                             .n_threads = atoi (fields[STAT_THREADS]),
                             .start = strtoull (fields[STAT_START], NULL, 10) };
  g_strlcpy (process->name, text + strcspn (text, "(") + 1, sizeof process->name);
  /* A zombie's other threads may still hold its files. */
  return process->state != 'Z' || process->n_threads > 1;
}

static GArray *
list_numbers (const char *path)
{
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  GArray *numbers = clew_indices_new ();
  const char *name;

  while (folder != NULL && (name = g_dir_read_name (folder)) != NULL)
    if (g_ascii_isdigit (name[0]))
      clew_indices_add (numbers, atoi (name));
  return numbers;
}

GArray *
clew_proc_list (void)
{
  g_autoptr (GArray) pids = list_numbers ("/proc");
  GArray *processes = g_array_new (FALSE, FALSE, sizeof (ClewProcStat));
  ClewProcStat process;

  for (guint i = 0; i < pids->len; i++)
    if (clew_proc_read_stat (CLEW_INDEX (pids, i), &process))
      g_array_append_val (processes, process);
  return processes;
}

GArray *
clew_proc_list_threads (pid_t pid)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/task", pid);

  return list_numbers (path);
}

gint64
clew_proc_status_get (const char *status, const char *key)
{
  g_autofree char *start = g_strconcat ("\n", key, ":", NULL);
  const char *line = status != NULL ? strstr (status, start) : NULL;

  return line != NULL ? g_ascii_strtoll (line + strlen (start), NULL, 10) : -1;
}

gint64
clew_proc_get_start_time (const ClewProcStat *process)
{
  g_autofree char *text = NULL;
  const char *boot =
      g_file_get_contents ("/proc/stat", &text, NULL, NULL) ? strstr (text, "\nbtime ") : NULL;

  if (boot == NULL)
    return 0;
  return g_ascii_strtoll (boot + strlen ("\nbtime "), NULL, 10)
         + (gint64) (process->start / sysconf (_SC_CLK_TCK));
}
