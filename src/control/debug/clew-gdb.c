#include "clew-gdb.h"

#include "clew-client-internal.h"
#include "clew-process-tree.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>

/* Seconds for gdb to detach and go. */
#define GRACE 2

struct _ClewGdb
{
  char *host;
  GSubprocess *process; /* nullable, with the two below */
  GSocketConnection *connection;
  GDataInputStream *lines;
};

ClewGdb *
clew_gdb_new (const char *host)
{
  ClewGdb *gdb = g_new0 (ClewGdb, 1);

  gdb->host = g_strdup (host);
  return gdb;
}

static void
stop (ClewGdb *gdb)
{
  g_clear_object (&gdb->lines);
  g_clear_object (&gdb->connection);
  if (gdb->process != NULL && !clew_process_wait (gdb->process, GRACE, NULL))
    clew_process_tree_end (gdb->process);
  g_clear_object (&gdb->process);
}

void
clew_gdb_free (ClewGdb *gdb)
{
  stop (gdb);
  g_free (gdb->host);
  g_free (gdb);
}

static void
refuse (const ClewGdb *gdb, GError **error)
{
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
               _ ("that takes gdb, which does not run on %s; without it, only global variables "
                  "can be read"),
               gdb->host != NULL ? gdb->host : g_get_host_name ());
}

static GSubprocess *
spawn (const ClewGdb *gdb, GSubprocessLauncher *launcher, const char *const *arguments,
       GError **error)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) words = NULL;
  GSubprocess *process = NULL;
  char **command;

  g_strv_builder_add (builder, g_getenv ("CLEW_GDB") != NULL ? g_getenv ("CLEW_GDB") : "gdb");
  g_strv_builder_addv (builder, (const char **) arguments);
  words = g_strv_builder_end (builder);
  command = clew_remote_command (gdb->host, (const char *const *) words);
  if (command != NULL)
    process = g_subprocess_launcher_spawnv (launcher, (const char *const *) command, NULL);
  free (command);
  if (process == NULL)
    refuse (gdb, error);
  return process;
}

/* The terminal's interrupt is for Clew. */
static void
leave_terminal (gpointer unused)
{
  setsid ();
}

/* Over a socket, since writing to a pipe whose reader has died would be fatal. */
static gboolean
start (ClewGdb *gdb, GError **error)
{
  static const char *const arguments[] = {
    "--nx",
    "--quiet",
    "--interpreter=mi",
    "--init-eval-command=set debuginfod enabled off",
    "--init-eval-command=set may-call-functions off",
    NULL,
  };
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDERR_SILENCE);
  g_autoptr (GSocket) socket = NULL;
  int ends[2];

  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0
      || (socket = g_socket_new_from_fd (ends[0], NULL)) == NULL)
    {
      refuse (gdb, error);
      return FALSE;
    }
  g_subprocess_launcher_take_stdin_fd (launcher, ends[1]);
  g_subprocess_launcher_take_stdout_fd (launcher, dup (ends[1]));
  if (gdb->host == NULL)
    g_subprocess_launcher_set_child_setup (launcher, leave_terminal, NULL, NULL);
  gdb->process = spawn (gdb, launcher, arguments, error);
  if (gdb->process == NULL)
    return FALSE;
  gdb->connection = g_socket_connection_factory_create_connection (socket);
  gdb->lines =
      g_data_input_stream_new (g_io_stream_get_input_stream (G_IO_STREAM (gdb->connection)));
  return TRUE;
}

/* Returns: (transfer full) (nullable): the line of the command's result. */
static char *
converse (const ClewGdb *gdb, const char *command, GCancellable *cancellable)
{
  char *line;

  if (!g_output_stream_printf (g_io_stream_get_output_stream (G_IO_STREAM (gdb->connection)), NULL,
                               cancellable, NULL, "%s\n", command))
    return NULL;
  while ((line = g_data_input_stream_read_line (gdb->lines, NULL, cancellable, NULL)) != NULL
         && line[0] != '^')
    g_free (line);
  return line;
}

ClewMi *
clew_gdb_ask (ClewGdb *gdb, GCancellable *cancellable, GError **error, const char *format, ...)
{
  g_autofree char *command = NULL;
  g_autofree char *line = NULL;
  g_autoptr (ClewMi) results = NULL;
  va_list arguments;

  if (gdb->process == NULL && !start (gdb, error))
    return NULL;
  va_start (arguments, format);
  command = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  line = converse (gdb, command, cancellable);
  if (line == NULL)
    {
      stop (gdb);
      if (!g_cancellable_set_error_if_cancelled (cancellable, error))
        refuse (gdb, error);
      return NULL;
    }
  results = clew_mi_parse (strchr (line, ',') != NULL ? strchr (line, ',') + 1 : "");
  if (!g_str_has_prefix (line, "^error"))
    return g_steal_pointer (&results);
  g_set_error_literal (error, CLEW_ERROR, CLEW_ERROR_USAGE,
                       clew_mi_get_text (results, "msg") != NULL ? clew_mi_get_text (results, "msg")
                                                                 : line);
  return NULL;
}

void
clew_gdb_detach (ClewGdb *gdb)
{
  if (gdb->process != NULL)
    g_free (converse (gdb, "-target-detach", NULL));
}

gboolean
clew_gdb_run_for_user (const ClewGdb *gdb, const char *const *arguments, GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDIN_INHERIT);
  g_autoptr (GSubprocess) process = spawn (gdb, launcher, arguments, error);

  return process != NULL && g_subprocess_wait (process, NULL, error);
}
