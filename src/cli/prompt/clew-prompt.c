/* The prompt's loop. */
#include "clew-prompt.h"

#include "clew-cli.h"
#include "clew-text.h"

#include <errno.h>
#include <glib-unix.h>
#include <signal.h>

#define LONGEST_LINE (1 << 20)

static const int signal_numbers[] = { SIGHUP, SIGINT, SIGTERM };

/* Cancelling takes locks, so a signal handler leaves it to a thread. */
typedef struct
{
  ClewPrompt *prompt;
  gboolean is_interactive;
  int pipe[2];
  GThread *thread;
  struct sigaction old[G_N_ELEMENTS (signal_numbers)];
} Interrupter;

static volatile sig_atomic_t signal_pipe;

static void
note_signal (int number)
{
  int saved = errno;

  if (write (signal_pipe, &number, sizeof number) < 0)
    errno = saved;
}

static gpointer
pass_signals_on (gpointer data)
{
  Interrupter *interrupter = data;
  int number;

  while (read (interrupter->pipe[0], &number, sizeof number) == sizeof number)
    {
      if (number != SIGINT || !interrupter->is_interactive)
        g_atomic_int_set (&interrupter->prompt->signal, number);
      g_cancellable_cancel (interrupter->prompt->cancellable);
    }
  return NULL;
}

static void
start_interrupter (Interrupter *interrupter)
{
  const struct sigaction action = { .sa_handler = note_signal, .sa_flags = SA_RESTART };

  if (!g_unix_open_pipe (interrupter->pipe, FD_CLOEXEC, NULL))
    return;
  signal_pipe = interrupter->pipe[1];
  interrupter->thread = g_thread_new ("signals", pass_signals_on, interrupter);
  for (gsize i = 0; i < G_N_ELEMENTS (signal_numbers); i++)
    sigaction (signal_numbers[i], &action, &interrupter->old[i]);
}

static void
stop_interrupter (Interrupter *interrupter)
{
  if (interrupter->thread == NULL)
    return;
  for (gsize i = 0; i < G_N_ELEMENTS (signal_numbers); i++)
    sigaction (signal_numbers[i], &interrupter->old[i], NULL);
  close (interrupter->pipe[1]);
  g_thread_join (interrupter->thread);
  close (interrupter->pipe[0]);
}

typedef struct
{
  GString *line;
  gboolean is_fresh;    /* a script whose first two bytes are still to come */
  const char *encoding; /* if those were UTF-16 */
} Input;

static gboolean
is_whole_line (const Input *input)
{
  const GString *line = input->line;
  const char *end = line->str + line->len;
  gboolean is_little_endian = g_strcmp0 (input->encoding, "UTF-16LE") == 0;

  if (input->encoding == NULL)
    return line->len > 0 && (end[-1] == '\n' || end[-1] == '\r');
  return line->len > 0 && line->len % 2 == 0 && end[-2 + is_little_endian] == '\0'
         && (end[-1 - is_little_endian] == '\n' || end[-1 - is_little_endian] == '\r');
}

static void
add_byte (Input *input, char byte)
{
  g_string_append_c (input->line, byte);
  if (input->is_fresh && input->line->len == 2)
    {
      input->encoding = clew_text_wide_encoding (input->line->str, 2);
      input->is_fresh = FALSE;
    }
}

/* A byte at a time, so that `gdb` finds the rest of a script.
 * Returns: whether to read on; an interrupted line is empty. */
static gboolean
read_line (Input *input, GCancellable *cancellable)
{
  GPollFD waits[] = { { STDIN_FILENO, G_IO_IN }, { g_cancellable_get_fd (cancellable), G_IO_IN } };
  GString *line = g_string_truncate (input->line, 0);
  gssize size = -1;
  char byte;

  while (size != 0 && !is_whole_line (input) && line->len < LONGEST_LINE
         && !g_cancellable_is_cancelled (cancellable))
    if (g_poll (waits, G_N_ELEMENTS (waits), -1) > 0 && waits[0].revents != 0)
      {
        size = read (STDIN_FILENO, &byte, 1);
        if (size > 0)
          add_byte (input, byte);
        else if (size < 0 && errno != EINTR && errno != EAGAIN)
          size = 0;
      }
  g_cancellable_release_fd (cancellable);
  if (g_cancellable_is_cancelled (cancellable))
    g_string_truncate (line, 0);
  return (size != 0 || line->len > 0) && line->len < LONGEST_LINE;
}

/* Returns: (transfer full) (nullable) */
static char *
decode_line (const Input *input, GError **error)
{
  if (input->line->len < LONGEST_LINE)
    return clew_text_decode (_ ("prompt"), input->line->str, input->line->len, error);
  g_set_error_literal (error, CLEW_ERROR, CLEW_ERROR_USAGE, _ ("a command must be under 1 MiB"));
  return NULL;
}

static const ClewPromptCommand *
find_in (const ClewPromptCommand *commands, const char *name)
{
  for (; commands != NULL && commands->name != NULL; commands++)
    if (g_ascii_strcasecmp (commands->name, name) == 0)
      return commands;
  return NULL;
}

static const ClewPromptCommand *
find_command (const ClewPrompt *prompt, const char *name)
{
  const ClewPromptCommand *command = find_in (prompt->commands, name);

  return command != NULL ? command : find_in (clew_prompt_commands, name);
}

static void
print_help (const ClewPrompt *prompt, const ClewPromptCommand *commands)
{
  for (; commands != NULL && commands->name != NULL; commands++)
    if (find_command (prompt, commands->name) == commands)
      printf ("%s%s%s\n    %s\n", commands->name, commands->arguments != NULL ? " " : "",
              commands->arguments != NULL ? _ (commands->arguments) : "", _ (commands->summary));
}

static gboolean
run_line (ClewPrompt *prompt, char *line, GError **error)
{
  g_autofree char *name = g_strndup (line, strcspn (line, " \t"));
  const char *arguments = g_strchug (line + strlen (name));
  const ClewPromptCommand *command = find_command (prompt, name);

  if (name[0] == '\0' || name[0] == '#')
    return TRUE;
  if (g_ascii_strcasecmp (name, "help") == 0)
    {
      print_help (prompt, clew_prompt_commands);
      print_help (prompt, prompt->commands);
      return TRUE;
    }
  if (command == NULL)
    g_set_error (error, CLEW_ERROR, CLEW_ERROR_USAGE,
                 _ ("there is no command \"%s\"; \"help\" lists them"), name);
  else if (command->arguments == NULL && arguments[0] != '\0')
    g_set_error (error, CLEW_ERROR, CLEW_ERROR_USAGE, _ ("\"%s\" takes no arguments"), name);
  else
    return command->run (prompt, arguments, error);
  return FALSE;
}

void
clew_prompt_run (ClewPrompt *prompt)
{
  Interrupter interrupter = { prompt, isatty (STDIN_FILENO) };
  g_autoptr (GString) bytes = g_string_new (NULL);
  Input input = { bytes, .is_fresh = !interrupter.is_interactive };

  prompt->cancellable = g_cancellable_new ();
  start_interrupter (&interrupter);
  while (!prompt->is_done && g_atomic_int_get (&prompt->signal) == 0)
    {
      g_autoptr (GError) error = NULL;
      g_autofree char *line = NULL;

      fflush (stdout);
      if (interrupter.is_interactive)
        fputs ("(clew) ", stderr);
      prompt->is_done = !read_line (&input, prompt->cancellable);
      if (interrupter.is_interactive && bytes->len == 0)
        fputc ('\n', stderr);
      line = decode_line (&input, &error);
      if (line == NULL || !run_line (prompt, g_strstrip (line), &error))
        prompt->has_failed = TRUE;
      fflush (stdout);
      if (error != NULL)
        clew_cli_say ("%s", error->message);
      g_cancellable_reset (prompt->cancellable);
    }
  stop_interrupter (&interrupter);
  g_clear_object (&prompt->cancellable);
}
