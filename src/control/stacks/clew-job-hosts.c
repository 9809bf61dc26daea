#include "clew-job-hosts.h"

#include "clew-proc.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <unistd.h>

/* A bound for what a range in a list may expand to. */
#define MAX_HOSTS 100000

static void
add_host (GPtrArray *hosts, const char *name)
{
  if (*name != '\0')
    g_ptr_array_add (hosts, (gpointer) clew_intern (name));
}

/* Takes "a:2,b:2", and the lines of a host file: "a slots=2 # comment". */
static void
add_listed (GPtrArray *hosts, const char *list, const char *separator)
{
  g_auto (GStrv) items = g_strsplit (list, separator, -1);

  for (char **item = items; *item != NULL; item++)
    {
      g_strchug (*item)[strcspn (*item, ": \t\r#")] = '\0';
      add_host (hosts, *item);
    }
}

void
clew_hosts_from_command (const char *const *command, const char *folder, GPtrArray *hosts)
{
  static const char *const lists[] = { "-H", "-host", "--host", "-hosts", "--hosts", NULL };
  static const char *const files[] = { "-hostfile", "--hostfile", "-machinefile", "--machinefile",
                                       NULL };

  for (; command != NULL && command[0] != NULL && command[1] != NULL; command++)
    if (g_strv_contains (lists, command[0]))
      add_listed (hosts, command[1], ",");
    else if (g_strv_contains (files, command[0]))
      {
        g_autofree char *path = g_canonicalize_filename (command[1], folder);
        g_autofree char *text = NULL;

        if (g_file_test (path, G_FILE_TEST_IS_REGULAR)
            && g_file_get_contents (path, &text, NULL, NULL))
          add_listed (hosts, text, "\n");
      }
}

/* Adds each name that is @start followed by one that @pattern stands for, as in "rack[1-2]n[1,3]".
 */
static void
expand (const char *start, const char *pattern, GPtrArray *hosts)
{
  int n_plain = (int) strcspn (pattern, "[");
  const char *close = strchr (pattern + n_plain, ']');

  if (close == NULL)
    {
      g_autofree char *name = g_strconcat (start, pattern, NULL);

      add_host (hosts, name);
      return;
    }
  for (const char *range = pattern + n_plain + 1; range < close; range += strcspn (range, ",]") + 1)
    {
      char *end;
      guint64 first = g_ascii_strtoull (range, &end, 10);
      guint64 last = *end == '-' ? g_ascii_strtoull (end + 1, NULL, 10) : first;

      for (guint64 number = first; number <= last && hosts->len < MAX_HOSTS; number++)
        {
          g_autofree char *longer = g_strdup_printf ("%s%.*s%0*" G_GUINT64_FORMAT, start, n_plain,
                                                     pattern, (int) (end - range), number);

          expand (longer, close + 1, hosts);
        }
    }
}

void
clew_hosts_from_slurm (const char *list, GPtrArray *hosts)
{
  g_auto (GStrv) patterns = g_regex_split_simple (",(?![^[]*\\])", list, G_REGEX_RAW, 0);

  for (char **pattern = patterns; *pattern != NULL; pattern++)
    expand ("", *pattern, hosts);
}

/* A line of /proc/net/tcp or tcp6. */
typedef struct
{
  char own[33]; /* addresses, as words in hexadecimal */
  char peer[33];
  guint port;
  guint state;
  guint user;
  guint64 inode;
} Socket;

static GArray *
list_sockets (pid_t pid)
{
  static const char *const tables[] = { "net/tcp", "net/tcp6" };
  GArray *sockets = g_array_new (FALSE, FALSE, sizeof (Socket));
  Socket each;

  for (gsize i = 0; i < G_N_ELEMENTS (tables); i++)
    {
      g_autofree char *text = clew_proc_read (pid, tables[i]);
      g_auto (GStrv) lines = g_strsplit (text != NULL ? text : "", "\n", -1);

      for (char **line = lines; *line != NULL; line++)
        if (sscanf (*line,
                    "%*s %32[0-9A-F]:%x %32[0-9A-F]:%*x %x %*s %*s %*s %u %*s %" G_GUINT64_FORMAT,
                    each.own, &each.port, each.peer, &each.state, &each.user, &each.inode)
            == 6)
          g_array_append_val (sockets, each);
    }
  return sockets;
}

static void
add_address (GPtrArray *hosts, const char *digits)
{
  struct in6_addr address = { 0 };
  gsize n_words = strlen (digits) / 8;
  char text[INET6_ADDRSTRLEN] = "";

  for (gsize i = 0; i < n_words; i++)
    sscanf (digits + 8 * i, "%8x", &address.s6_addr32[i]);
  if (n_words == 1 || IN6_IS_ADDR_V4MAPPED (&address))
    inet_ntop (AF_INET, &address.s6_addr32[n_words - 1], text, sizeof text);
  else
    inet_ntop (AF_INET6, &address, text, sizeof text);
  add_host (hosts, text);
}

static gboolean
is_listening (const GArray *sockets, guint port)
{
  CLEW_FOREACH (const Socket, each, sockets)
    if (each->port == port && each->state == TCP_LISTEN && each->user == getuid ())
      return TRUE;
  return FALSE;
}

gboolean
clew_hosts_from_connections (const GArray *ports, GPtrArray *hosts)
{
  g_autoptr (GArray) sockets = list_sockets (getpid ());
  gboolean is_here = FALSE;

  for (guint i = 0; i < ports->len; i++)
    {
      if (!is_listening (sockets, CLEW_INDEX (ports, i)))
        continue;
      is_here = TRUE;
      CLEW_FOREACH (const Socket, each, sockets)
        if (each->port == CLEW_INDEX (ports, i) && each->state == TCP_ESTABLISHED
            && !g_str_equal (each->own, each->peer))
          add_address (hosts, each->peer);
    }
  return is_here;
}

void
clew_list_listening_ports (pid_t pid, GArray *ports)
{
  g_autoptr (GArray) sockets = list_sockets (pid);
  g_autofree char *path = g_strdup_printf ("/proc/%d/fd", pid);
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  const char *name;

  while (folder != NULL && (name = g_dir_read_name (folder)) != NULL)
    {
      g_autofree char *link = g_build_filename (path, name, NULL);
      g_autofree char *target = g_file_read_link (link, NULL);

      for (guint i = 0; target && g_str_has_prefix (target, "socket:[") && i < sockets->len; i++)
        {
          const Socket *each = &g_array_index (sockets, Socket, i);

          if (each->state == TCP_LISTEN
              && each->inode == g_ascii_strtoull (target + strlen ("socket:["), NULL, 10))
            clew_indices_add (ports, each->port);
        }
    }
}
