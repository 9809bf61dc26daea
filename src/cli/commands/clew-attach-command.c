#include "clew-commands.h"
#include "clew-prompt.h"

static char **hosts;
static double time_limit;

static void
greet (ClewSession *session, const char *job)
{
  g_autoptr (GArray) ranks = clew_session_list_ranks (session);
  g_autoptr (GArray) stops = clew_session_list_stops (session);
  guint n_ranks = clew_client_count_ranks (clew_session_get_client (session));

  if (ranks->len < n_ranks)
    clew_cli_say (_ ("only %u of the %u ranks of %s can be reached; --host names another host to "
                     "look on, and CLEW_REMOTE_SHELL the way there"),
                  ranks->len, n_ranks, job);
  if (!isatty (STDIN_FILENO))
    return;
  clew_cli_say (_ ("attached to %s; \"help\" lists the commands"), job);
  clew_prompt_print_positions (stops);
}

static int
run (char **operands)
{
  ClewAttachOptions attach = { .hosts = (const char *const *) hosts,
                               .time_limit = time_limit,
                               .takes_part = TRUE };
  g_autoptr (GError) error = NULL;
  g_autoptr (ClewSession) session = NULL;
  ClewPrompt prompt = { 0 };

  if (!(time_limit >= 0))
    return clew_cli_refuse (_ ("--wait takes a number of seconds"));
  attach.job = clew_jobs_complete_name (operands[0], attach.hosts, time_limit);
  prompt.session = session = clew_session_attach (&attach, NULL, &error);
  if (session == NULL)
    return clew_cli_refuse ("%s", error->message);
  greet (session, attach.job);
  clew_prompt_run (&prompt);
  if (prompt.signal != 0)
    return 128 + prompt.signal;
  return prompt.has_failed && !isatty (STDIN_FILENO) ? CLEW_EXIT_BAD_INPUT : CLEW_EXIT_OK;
}

static const GOptionEntry options[] = {
  { "host", 0, 0, G_OPTION_ARG_STRING_ARRAY, &hosts, N_ ("Look for ranks on that host too"),
    N_ ("NAME") },
  { "wait", 0, 0, G_OPTION_ARG_DOUBLE, &time_limit, N_ ("Wait this long for the job to start"),
    N_ ("SECONDS") },
  G_OPTION_ENTRY_NULL,
};

const ClewCommand clew_attach_command = {
  .name = "attach",
  .arguments = N_ ("JOB"),
  .summary = N_ ("Stop a running job at events, and look inside its ranks"),
  .example = "echo where | clew attach gauss-3fa2c1",
  .options = options,
  .min_operands = 1,
  .max_operands = 1,
  .run = run,
};
