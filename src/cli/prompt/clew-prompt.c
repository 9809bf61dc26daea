/* The prompt's loop. */
#include "clew-prompt.h"

#include "clew-cli.h"
#include "clew-text.h"

#include <errno.h>
#include <glib-unix.h>
#include <histedit.h>
#include <signal.h>
#include <wchar.h>

#define PROMPT "(clew) "
#define LONGEST_LINE (1 << 20)
#define HISTORY_LINES 1000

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

/* A byte at a time, so that `gdb` finds the rest of the input.
 * Returns: FALSE at the end of the input, or once cancelled. */
static gboolean
read_byte (char *byte, GCancellable *cancellable)
{
  GPollFD waits[] = { { STDIN_FILENO, G_IO_IN }, { g_cancellable_get_fd (cancellable), G_IO_IN } };
  gssize size = -1;

  while (size < 0 && !g_cancellable_is_cancelled (cancellable))
    if (g_poll (waits, G_N_ELEMENTS (waits), -1) > 0 && waits[0].revents != 0)
      {
        size = read (STDIN_FILENO, byte, 1);
        if (size < 0 && errno != EINTR && errno != EAGAIN)
          size = 0;
      }
  g_cancellable_release_fd (cancellable);
  return size > 0;
}

static void
read_plain_line (GString *line, GCancellable *cancellable)
{
  char byte = '\0';

  while (byte != '\n' && byte != '\r' && line->len < LONGEST_LINE && read_byte (&byte, cancellable))
    g_string_append_c (line, byte);
}

typedef struct
{
  EditLine *line; /* NULL unless the user types at a terminal, and sees the prompt there */
  History *history;
} Editor;

/* libedit's own reader would miss a signal that another thread takes. */
static int
read_character (EditLine *line, wchar_t *character)
{
  static const size_t incomplete = -2;
  mbstate_t state = { 0 };
  void *cancellable;
  char byte;

  el_get (line, EL_CLIENTDATA, &cancellable);
  *character = 0xFFFD;
  while (read_byte (&byte, cancellable))
    if (mbrtowc (character, &byte, 1, &state) != incomplete)
      return 1;
  return -1;
}

static const char *
get_prompt (EditLine *line)
{
  return PROMPT;
}

static void
start_editor (Editor *editor, GCancellable *cancellable)
{
  editor->history = history_init ();
  history (editor->history, &(HistEvent){ 0 }, H_SETSIZE, HISTORY_LINES);
  history (editor->history, &(HistEvent){ 0 }, H_SETUNIQUE, 1);
  editor->line = el_init ("clew", stdin, stderr, stderr);
  el_set (editor->line, EL_CLIENTDATA, cancellable);
  el_set (editor->line, EL_GETCFN, read_character);
  el_set (editor->line, EL_PROMPT, get_prompt);
  el_set (editor->line, EL_HIST, history, editor->history);
  el_set (editor->line, EL_EDITOR, "emacs");
  el_set (editor->line, EL_BIND, "^R", "em-inc-search-prev", NULL);
  el_source (editor->line, NULL);
}

static void
read_edited_line (Editor *editor, GString *line)
{
  const char *text;
  int length;

  /* Before the prompt shows, or else the terminal itself would act on a quick key. */
  el_set (editor->line, EL_PREP_TERM, 1);
  text = el_gets (editor->line, &length);
  if (text == NULL || length <= 0)
    return;
  g_string_assign (line, text);
  if (text[strspn (text, " \t\n")] != '\0')
    history (editor->history, &(HistEvent){ 0 }, H_ENTER, text);
}

/* Returns: (transfer full) (nullable): the next line, which is empty if it was interrupted. */
static char *
read_line (ClewPrompt *prompt, Editor *editor, gboolean is_interactive, GError **error)
{
  g_autoptr (GString) bytes = g_string_new (NULL);
  char *line = NULL;

  if (is_interactive && editor->line == NULL)
    fputs (PROMPT, stderr);
  if (editor->line != NULL)
    read_edited_line (editor, bytes);
  else
    read_plain_line (bytes, prompt->cancellable);
  if (g_cancellable_is_cancelled (prompt->cancellable))
    g_string_truncate (bytes, 0);
  else
    prompt->is_done = bytes->len == 0;
  if (is_interactive && bytes->len == 0)
    fputc ('\n', stderr);

  if (bytes->len < LONGEST_LINE)
    line = clew_text_from_bytes (_ ("prompt"), bytes, error);
  else
    g_set_error_literal (error, CLEW_ERROR, CLEW_ERROR_USAGE, _ ("a command must be under 1 MiB"));
  /* The rest of such a script cannot be told apart into commands. */
  prompt->is_done |= line == NULL && !is_interactive;
  return line;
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
  if (!g_utf8_validate (line, -1, NULL))
    g_set_error (error, CLEW_ERROR, CLEW_ERROR_USAGE,
                 _ ("\"%s\" is not in UTF-8; save the script as UTF-8"), line);
  else if (command == NULL)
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
  Editor editor = { 0 };

  prompt->cancellable = g_cancellable_new ();
  start_interrupter (&interrupter);
  if (interrupter.is_interactive && isatty (STDERR_FILENO))
    start_editor (&editor, prompt->cancellable);
  while (!prompt->is_done && g_atomic_int_get (&prompt->signal) == 0)
    {
      g_autoptr (GError) error = NULL;
      g_autofree char *line = NULL;

      fflush (stdout);
      line = read_line (prompt, &editor, interrupter.is_interactive, &error);
      if (line == NULL || !run_line (prompt, g_strstrip (line), &error))
        prompt->has_failed = TRUE;
      fflush (stdout);
      if (error != NULL)
        clew_cli_say ("%s", error->message);
      g_cancellable_reset (prompt->cancellable);
    }
  g_clear_pointer (&editor.line, el_end);
  g_clear_pointer (&editor.history, history_end);
  stop_interrupter (&interrupter);
  g_clear_object (&prompt->cancellable);
}
