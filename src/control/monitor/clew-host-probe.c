#include "clew-host-probe.h"

#include <stdlib.h>

/* Returns: (transfer full): the file's text, or "". */
static char *
read_file (const char *path)
{
  char *text;

  return g_file_get_contents (path, &text, NULL, NULL) ? text : g_strdup ("");
}

static guint64
find_kilobytes (const char *text, const char *key)
{
  const char *found = strstr (text, key);

  return found != NULL ? 1024 * g_ascii_strtoull (found + strlen (key), NULL, 10) : 0;
}

/* After an interface's name come eight counts of what it received, the first in bytes, and then
 * the same of what it sent. */
static void
add_interfaces (ClewHostReading *reading)
{
  g_autofree char *text = read_file ("/proc/net/dev");
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);

  for (char **line = lines; *line != NULL; line++)
    {
      char *rest = strrchr (g_strchug (*line), ':');
      guint64 counts[9];

      if (rest == NULL || g_str_has_prefix (*line, "lo:"))
        continue;
      rest++;
      for (gsize i = 0; i < G_N_ELEMENTS (counts); i++)
        counts[i] = g_ascii_strtoull (rest, &rest, 10);
      reading->received += counts[0];
      reading->sent += counts[8];
    }
}

ClewHostReading
clew_host_probe (void)
{
  g_autofree char *memory = read_file ("/proc/meminfo");
  ClewHostReading reading = {
    .time = 1000 * g_get_monotonic_time (),
    .n_cores = MAX (sysconf (_SC_NPROCESSORS_ONLN), 1),
    .memory = find_kilobytes (memory, "MemTotal:"),
    .available = find_kilobytes (memory, "MemAvailable:"),
  };
  double load;

  if (getloadavg (&load, 1) == 1)
    reading.load = (guint64) (1000 * load + 0.5);
  add_interfaces (&reading);
  return reading;
}
