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

typedef struct
{
  gboolean is_interactive;
  GCancellable *cancellable;
  int cancellable_fd;
  EditLine *editor; /* NULL unless the user types at a terminal, and sees the prompt there */
  History *history;
} Input;

/* A byte at a time, so that `gdb` finds the rest of the input.
 * Returns: FALSE at the end of the input, or once cancelled. */
static gboolean
read_byte (const Input *input, char *byte)
{
  GPollFD waits[] = { { STDIN_FILENO, G_IO_IN }, { input->cancellable_fd, G_IO_IN } };
  gssize size = -1;

  while (size < 0 && !g_cancellable_is_cancelled (input->cancellable))
    if (g_poll (waits, G_N_ELEMENTS (waits), -1) > 0 && waits[0].revents != 0)
      {
        size = read (STDIN_FILENO, byte, 1);
        if (size < 0 && errno != EINTR && errno != EAGAIN)
          size = 0;
      }
  return size > 0;
}

static void
read_plain_line (const Input *input, GString *line)
{
  char byte = '\0';

  if (input->is_interactive)
    fputs (PROMPT, stderr);
  while (byte != '\n' && byte != '\r' && line->len < LONGEST_LINE && read_byte (input, &byte))
    g_string_append_c (line, byte);
}

/* libedit's own reader would miss a signal that another thread takes. */
static int
read_character (EditLine *editor, wchar_t *character)
{
  static const size_t incomplete = -2;
  mbstate_t state = { 0 };
  void *input;
  char byte;

  el_get (editor, EL_CLIENTDATA, &input);
  *character = 0xFFFD;
  while (read_byte (input, &byte))
    if (mbrtowc (character, &byte, 1, &state) != incomplete)
      return 1;
  return -1;
}

static const char *
get_prompt (EditLine *editor)
{
  return PROMPT;
}

static void
start_editor (Input *input)
{
  input->history = history_init ();
  history (input->history, &(HistEvent){ 0 }, H_SETSIZE, HISTORY_LINES);
  history (input->history, &(HistEvent){ 0 }, H_SETUNIQUE, 1);
  input->editor = el_init ("clew", stdin, stderr, stderr);
  el_set (input->editor, EL_CLIENTDATA, input);
  el_set (input->editor, EL_GETCFN, read_character);
  el_set (input->editor, EL_PROMPT, get_prompt);
  el_set (input->editor, EL_HIST, history, input->history);
  el_set (input->editor, EL_EDITOR, "emacs");
  el_set (input->editor, EL_BIND, "^R", "em-inc-search-prev", NULL);
  el_source (input->editor, NULL);
}

static void
read_edited_line (const Input *input, GString *line)
{
  const char *text;
  int length;

  /* Before the prompt shows, or else the terminal itself would act on a quick key. */
  el_set (input->editor, EL_PREP_TERM, 1);
  text = el_gets (input->editor, &length);
  if (text == NULL || length <= 0)
    return;
  g_string_assign (line, text);
  if (text[strspn (text, " \t\n")] != '\0')
    history (input->history, &(HistEvent){ 0 }, H_ENTER, text);
}

/* Returns: (transfer full) (nullable): the next line, which is empty if it was interrupted. */
static char *
read_line (const Input *input, gboolean *is_last, GError **error)
{
  g_autoptr (GString) bytes = g_string_new (NULL);
  char *line = NULL;

  if (input->editor != NULL)
    read_edited_line (input, bytes);
  else
    read_plain_line (input, bytes);
  if (g_cancellable_is_cancelled (input->cancellable))
    return g_strdup ("");

  if (bytes->len < LONGEST_LINE)
    line = clew_text_from_bytes (_ ("prompt"), bytes, error);
  else
    g_set_error_literal (error, CLEW_ERROR, CLEW_ERROR_USAGE, _ ("a command must be under 1 MiB"));
  /* What follows an unreadable line of a script is no command either. */
  *is_last = bytes->len == 0 || (line == NULL && !input->is_interactive);
  if (bytes->len == 0 && input->is_interactive)
    fputc ('\n', stderr);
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
  Input input = { interrupter.is_interactive, g_cancellable_new () };

  prompt->cancellable = input.cancellable;
  input.cancellable_fd = g_cancellable_get_fd (input.cancellable);
  start_interrupter (&interrupter);
  if (input.is_interactive && isatty (STDERR_FILENO))
    start_editor (&input);
  while (!prompt->is_done && g_atomic_int_get (&prompt->signal) == 0)
    {
      g_autoptr (GError) error = NULL;
      g_autofree char *line = NULL;

      fflush (stdout);
      line = read_line (&input, &prompt->is_done, &error);
      if (line == NULL || !run_line (prompt, g_strstrip (line), &error))
        prompt->has_failed = TRUE;
      fflush (stdout);
      if (input.is_interactive && g_cancellable_is_cancelled (prompt->cancellable))
        fputc ('\n', stderr);
      if (error != NULL)
        clew_cli_say ("%s", error->message);
      g_cancellable_reset (prompt->cancellable);
    }
  g_clear_pointer (&input.editor, el_end);
  g_clear_pointer (&input.history, history_end);
  stop_interrupter (&interrupter);
  g_cancellable_release_fd (prompt->cancellable);
  g_clear_object (&prompt->cancellable);
}
