/* The prompt's usual commands. */
#include "clew-cli.h"
#include "clew-prompt.h"
#include "clew-ranks.h"

#define RANKS "(\\{[^}]*\\}|\\S+)"

/* Returns: (transfer full) (nullable): @text, and then the groups of @pattern in it; those that
 * took no part are empty. */
static GStrv
parse (const char *name, const char *pattern, const char *text, GError **error)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_RAW | G_REGEX_ANCHORED, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  const ClewPromptCommand *command = clew_prompt_commands;

  if (g_regex_match (regex, text, 0, &match))
    {
      GStrv parts = g_new0 (char *, g_regex_get_capture_count (regex) + 2);

      for (int i = 0; i <= g_regex_get_capture_count (regex); i++)
        parts[i] = i < g_match_info_get_match_count (match) ? g_match_info_fetch (match, i)
                                                            : g_strdup ("");
      return parts;
    }
  while (!g_str_equal (command->name, name))
    command++;
  g_set_error (error, CLEW_ERROR, CLEW_ERROR_USAGE, _ ("usage: %s %s"), name,
               _ (command->arguments));
  return NULL;
}

/* @parts are parse's, with the ranks first. Returns: (transfer full) (nullable) */
static GArray *
parse_ranks (const ClewPrompt *prompt, GStrv parts, GError **error)
{
  if (parts == NULL || parts[1] == NULL)
    return NULL;
  return clew_ranks_parse (parts[1][0] != '\0' ? parts[1] : "all",
                           clew_client_count_ranks (clew_session_get_client (prompt->session)),
                           error);
}

/* Takes @groups. Returns: whether any rank had an answer. */
static gboolean
print_answers (GPtrArray *groups)
{
  gboolean has_answer = groups->len == 0;

  clew_prompt_print_groups (groups);
  for (guint i = 0; i < groups->len; i++)
    has_answer |= !((ClewValueGroup *) groups->pdata[i])->is_error;
  g_ptr_array_unref (groups);
  return has_answer;
}

static gboolean
run_where (ClewPrompt *prompt, const char *arguments, GError **error)
{
  g_autoptr (GArray) positions = clew_session_where (prompt->session, prompt->cancellable);

  clew_prompt_print_positions (positions);
  return TRUE;
}

static gboolean
run_read (ClewPrompt *prompt, const char *arguments, GError **error)
{
  g_auto (GStrv) parts = parse ("read", RANKS "\\s+(.+)$", arguments, error);
  g_autoptr (GArray) ranks = parse_ranks (prompt, parts, error);

  return ranks != NULL
         && print_answers (
             clew_session_read (prompt->session, ranks, parts[2], prompt->cancellable));
}

static gboolean
run_write (ClewPrompt *prompt, const char *arguments, GError **error)
{
  g_auto (GStrv) parts = parse ("write", RANKS "\\s+([^=]+?)\\s*=\\s*([^=].*)$", arguments, error);
  g_autoptr (GArray) ranks = parse_ranks (prompt, parts, error);

  return ranks != NULL
         && print_answers (
             clew_session_write (prompt->session, ranks, parts[2], parts[3], prompt->cancellable));
}

static gboolean
run_call (ClewPrompt *prompt, const char *arguments, GError **error)
{
  g_auto (GStrv) parts = parse ("call", RANKS "\\s+(.+\\))$", arguments, error);
  g_autoptr (GArray) ranks = parse_ranks (prompt, parts, error);

  return ranks != NULL
         && print_answers (
             clew_session_call (prompt->session, ranks, parts[2], prompt->cancellable));
}

static gboolean
run_locals (ClewPrompt *prompt, const char *arguments, GError **error)
{
  g_auto (GStrv) parts = parse ("locals", RANKS "?$", arguments, error);
  g_autoptr (GArray) ranks = parse_ranks (prompt, parts, error);

  return ranks != NULL
         && print_answers (clew_session_read_locals (prompt->session, ranks, prompt->cancellable));
}

static gboolean
run_backtrace (ClewPrompt *prompt, const char *arguments, GError **error)
{
  g_auto (GStrv) parts = parse ("backtrace", RANKS "?$", arguments, error);
  g_autoptr (GArray) ranks = parse_ranks (prompt, parts, error);

  return ranks != NULL
         && print_answers (clew_session_backtrace (prompt->session, ranks, prompt->cancellable));
}

static gboolean
run_install (ClewPrompt *prompt, const char *arguments, GError **error)
{
  g_auto (GStrv) parts = parse ("install",
                                RANKS "\\s+(\\S+)(?:\\s+at\\s+(.+?:[1-9]\\d*)|\\s+thread\\s+"
                                      "(\\d{1,9})|\\s+(ignore-nested))*$",
                                arguments, error);
  g_autoptr (GArray) ranks = parse_ranks (prompt, parts, error);
  ClewHandlerOptions options;
  guint handler;

  if (ranks == NULL)
    return FALSE;
  options = (ClewHandlerOptions){
    .event = parts[2],
    .line = parts[3][0] != '\0' ? parts[3] : NULL,
    .has_thread = parts[4][0] != '\0',
    .thread = g_ascii_strtoull (parts[4], NULL, 10),
    .ignores_nested = parts[5][0] != '\0',
  };
  handler = clew_session_install (prompt->session, ranks, &options, prompt->cancellable, error);
  if (handler != 0)
    printf (_ ("handler %u\n"), handler);
  return handler != 0;
}

static gboolean
run_uninstall (ClewPrompt *prompt, const char *arguments, GError **error)
{
  g_auto (GStrv) parts = parse ("uninstall", "\\d{1,9}$", arguments, error);

  return parts != NULL
         && clew_session_uninstall (prompt->session, g_ascii_strtoull (parts[0], NULL, 10),
                                    prompt->cancellable, error);
}

static gboolean
run_gdb (ClewPrompt *prompt, const char *arguments, GError **error)
{
  g_auto (GStrv) parts = parse ("gdb", "(\\d+)$", arguments, error);
  g_autoptr (GArray) ranks = parse_ranks (prompt, parts, error);

  return ranks != NULL && clew_session_run_gdb (prompt->session, CLEW_INDEX (ranks, 0), error);
}

static gboolean
run_continue (ClewPrompt *prompt, const char *arguments, GError **error)
{
  g_autoptr (GArray) stops = NULL;

  if (!clew_session_continue (prompt->session, prompt->cancellable, error))
    return FALSE;
  prompt->is_done =
      clew_session_wait (prompt->session, -1, prompt->cancellable) == CLEW_SESSION_ENDED;
  stops = clew_session_list_stops (prompt->session);
  clew_prompt_print_positions (stops);
  if (prompt->is_done)
    puts (_ ("the job has ended"));
  return TRUE;
}

static gboolean
run_terminate (ClewPrompt *prompt, const char *arguments, GError **error)
{
  prompt->is_done = clew_session_terminate (prompt->session, prompt->cancellable, error);
  return prompt->is_done;
}

static gboolean
run_quit (ClewPrompt *prompt, const char *arguments, GError **error)
{
  prompt->is_done = TRUE;
  return TRUE;
}

const ClewPromptCommand clew_prompt_commands[] = {
  { "where", NULL, N_ ("Say where each rank is"), run_where },
  { "read", N_ ("RANKS EXPRESSION"), N_ ("Print a value; RANKS is like 3, 0,2..5 or all"),
    run_read },
  { "write", N_ ("RANKS VARIABLE = VALUE"), N_ ("Change a variable"), run_write },
  { "call", N_ ("RANKS FUNCTION(ARGUMENTS)"), N_ ("Call a function in stopped ranks"), run_call },
  { "locals", N_ ("[RANKS]"), N_ ("Print the arguments and local variables"), run_locals },
  { "backtrace", N_ ("[RANKS]"), N_ ("Print the stacks"), run_backtrace },
  { "install", N_ ("RANKS EVENT [at FILE:LINE] [thread N] [ignore-nested]"),
    N_ ("Stop at an event, such as BEGIN_BARRIER, END_RECV, BEGIN_ANY, USER or USER:NAME"),
    run_install },
  { "uninstall", N_ ("ID"), N_ ("Remove the handler with that number"), run_uninstall },
  { "gdb", N_ ("RANK"), N_ ("Hand a rank to gdb, until that quits"), run_gdb },
  { "continue", NULL, N_ ("Go on, until something stops or the job ends"), run_continue },
  { "terminate", NULL, N_ ("Kill the job"), run_terminate },
  { "quit", NULL, N_ ("Leave, as the end of input does"), run_quit },
  { NULL },
};
