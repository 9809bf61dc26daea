#include "clew-replay-prompt.h"

#include "clew-cli.h"
#include "clew-prompt.h"

#include <signal.h>

typedef struct
{
  ClewReplayController *controller;
  ClewScript *script;
  guint n_listed;    /* of the script's results: those of the model */
  guint next_result; /* the first of them that has not been passed */
  ClewResult *aim;   /* nullable; the break that the job is at, or is going to */
  ClewReplayControllerState state;
  gboolean is_terminated;
} Playback;

static volatile sig_atomic_t interruption;

static void
note_interruption (int number)
{
  interruption = number;
}

/* Clew stays to end the job and to clear up. */
static void
catch_signals (void)
{
  static const int numbers[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM };
  const struct sigaction action = { .sa_handler = note_interruption, .sa_flags = SA_RESTART };

  for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++)
    sigaction (numbers[i], &action, NULL);
}

gboolean
clew_replay_check_breaks (ClewScript *script, GError **error)
{
  const GPtrArray *results = clew_script_get_results (script);
  const ClewResult *previous = NULL;

  CLEW_FOREACH_POINTER (const ClewResult, result, results)
    {
      if (result->kind != CLEW_RESULT_BREAK)
        continue;
      if (clew_replay_controller_check_segment (previous != NULL ? previous->stop : NULL,
                                                result->stop, error))
        {
          previous = result;
          continue;
        }
      if (previous != NULL)
        g_prefix_error (error, _ ("\"%s\" and then \"%s\": "), previous->statement,
                        result->statement);
      else
        g_prefix_error (error, "\"%s\": ", result->statement);
      return FALSE;
    }
  return TRUE;
}

/* Returns: (transfer none) (nullable): the model's next break, which stays the next. */
static ClewResult *
find_next_break (Playback *playback)
{
  for (; playback->next_result < playback->n_listed; playback->next_result++)
    {
      ClewResult *result = clew_script_get_results (playback->script)->pdata[playback->next_result];

      if (result->kind == CLEW_RESULT_BREAK)
        return result;
    }
  return NULL;
}

static void
report_stop (const Playback *playback)
{
  g_autoptr (ClewStopReport) stop = clew_replay_controller_describe_stop (playback->controller);
  ClewResult shown = *playback->aim;
  g_autofree char *report = NULL;

  shown.stop = stop;
  report = clew_result_report (&shown);
  clew_cli_write (stdout, report);
  fflush (stdout);
}

static gboolean
is_at_end (const Playback *playback)
{
  return playback->state == CLEW_REPLAY_CONTROLLER_AT_END
         || playback->state == CLEW_REPLAY_CONTROLLER_AT_DEATH;
}

static void
report_end (const Playback *playback)
{
  g_autoptr (GArray) positions =
      clew_session_where (clew_replay_controller_get_session (playback->controller), NULL);

  if (playback->state == CLEW_REPLAY_CONTROLLER_AT_END)
    clew_cli_say (_ ("the ranks have stopped where the run hung or was killed"));
  else
    clew_cli_say (_ ("a rank is about to die, so all have stopped; \"continue\" lets it"));
  clew_prompt_print_positions (positions);
  fflush (stdout);
}

/* Returns when something stops, or the job is over. @cancellable is nullable. */
static gboolean
travel (Playback *playback, ClewResult *aim, ClewReplayControllerRestart restart,
        GCancellable *cancellable, GError **error)
{
  guint n_starts = clew_replay_controller_count_starts (playback->controller);

  if (!clew_replay_controller_go (playback->controller, aim != NULL ? aim->stop : NULL, restart,
                                  error))
    return FALSE;
  playback->aim = aim;
  playback->next_result += aim != NULL && aim == find_next_break (playback);
  if (n_starts == 0 && clew_replay_controller_get_warning (playback->controller) != NULL)
    clew_cli_say ("%s", clew_replay_controller_get_warning (playback->controller));
  if (n_starts > 0 && clew_replay_controller_count_starts (playback->controller) > n_starts)
    clew_cli_say (_ ("the ranks cannot get there from here, so the run starts again"));
  if (clew_replay_controller_get_notice (playback->controller) != NULL
      && playback->state != CLEW_REPLAY_CONTROLLER_AT_EVENT)
    clew_cli_say ("%s", clew_replay_controller_get_notice (playback->controller));
  do
    playback->state = clew_replay_controller_follow (playback->controller);
  while (playback->state == CLEW_REPLAY_CONTROLLER_RUNNING && interruption == 0
         && !g_cancellable_is_cancelled (cancellable));
  if (playback->state == CLEW_REPLAY_CONTROLLER_RUNNING && cancellable != NULL)
    clew_cli_say (_ ("the replay was interrupted between two stops, so it ends"));
  if (playback->state == CLEW_REPLAY_CONTROLLER_AT_BREAKPOINT && aim != NULL)
    report_stop (playback);
  if (is_at_end (playback))
    report_end (playback);
  if (playback->state == CLEW_REPLAY_CONTROLLER_AT_EVENT)
    {
      g_autoptr (GArray) stops =
          clew_session_list_stops (clew_replay_controller_get_session (playback->controller));

      clew_prompt_print_positions (stops);
    }
  return TRUE;
}

static gboolean
is_stopped (const Playback *playback)
{
  return playback->state == CLEW_REPLAY_CONTROLLER_AT_BREAKPOINT
         || playback->state == CLEW_REPLAY_CONTROLLER_AT_EVENT || is_at_end (playback);
}

static gboolean
go (ClewPrompt *prompt, ClewResult *aim, ClewReplayControllerRestart restart, GError **error)
{
  Playback *playback = prompt->data;
  gboolean has_gone = !clew_replay_controller_is_live (playback->controller)
                      || travel (playback, aim, restart, prompt->cancellable, error);

  prompt->session = clew_replay_controller_get_session (playback->controller);
  prompt->is_done =
      !is_stopped (playback) || !clew_replay_controller_is_live (playback->controller);
  return has_gone;
}

static gboolean
run_continue (ClewPrompt *prompt, const char *arguments, GError **error)
{
  Playback *playback = prompt->data;

  if (is_at_end (playback))
    return go (prompt, NULL, CLEW_RESTART_IF_NEEDED, error);
  /* After steps, the model's next breakpoint may lie anywhere. */
  return go (prompt,
             playback->state == CLEW_REPLAY_CONTROLLER_AT_EVENT ? playback->aim
                                                                : find_next_break (playback),
             CLEW_RESTART_IF_NEEDED, error);
}

/* @statements end with a break. */
static gboolean
go_by_statements (ClewPrompt *prompt, const char *statements, ClewReplayControllerRestart restart,
                  GError **error)
{
  ClewScript *script = ((Playback *) prompt->data)->script;
  const GPtrArray *results = clew_script_get_results (script);
  guint index = results->len;

  if (!clew_script_run (script, _ ("prompt"), statements, prompt->cancellable, error))
    return FALSE;
  while (((ClewResult *) results->pdata[index])->kind != CLEW_RESULT_BREAK)
    index++;
  return go (prompt, results->pdata[index], restart, error);
}

static gboolean
run_break (ClewPrompt *prompt, const char *arguments, GError **error)
{
  const Playback *playback = prompt->data;
  g_autofree char *statement = g_strconcat ("break ", arguments, NULL);

  if (!g_regex_match_simple ("^end *;?$", arguments, G_REGEX_CASELESS, 0))
    return go_by_statements (prompt, statement, CLEW_RESTART_IF_EARLIER, error);
  clew_replay_controller_set_stops_at_end (playback->controller, TRUE);
  if (!is_at_end (playback))
    return go (prompt, NULL, CLEW_RESTART_IF_NEEDED, error);
  report_end (playback);
  return TRUE;
}

static gboolean
run_step (ClewPrompt *prompt, const char *arguments, GError **error)
{
  const Playback *playback = prompt->data;
  g_autofree char *statements =
      playback->aim != NULL ? clew_result_write_step (playback->aim) : NULL;

  if (playback->state == CLEW_REPLAY_CONTROLLER_AT_EVENT || is_at_end (playback))
    return run_continue (prompt, arguments, error);
  if (statements != NULL)
    return go_by_statements (prompt, statements, CLEW_RESTART_IF_NEEDED, error);
  return clew_fail_with (error, CLEW_ERROR_USAGE, _ ("there is no node after this one"));
}

static gboolean
run_terminate (ClewPrompt *prompt, const char *arguments, GError **error)
{
  prompt->is_done = ((Playback *) prompt->data)->is_terminated = TRUE;
  return TRUE;
}

static const ClewPromptCommand commands[] = {
  { "continue", NULL, N_ ("Go on to the model's next breakpoint, or to the end"), run_continue },
  { "step", NULL, N_ ("Go on to the next node"), run_step },
  { "break", N_ ("before|after|through PLACE, or end"),
    N_ ("Go there, starting again if it is earlier"), run_break },
  { "terminate", NULL, N_ ("End the job"), run_terminate },
  { NULL },
};

int
clew_replay_run (const ClewReplayOptions *options, ClewScript *script, gboolean stops_at_end,
                 gboolean *has_run)
{
  g_autoptr (ClewReplayController) controller = clew_replay_controller_new (options, NULL);
  Playback playback = { controller, script,
                        script != NULL ? clew_script_get_results (script)->len : 0 };
  ClewPrompt prompt = { .commands = commands, .data = &playback };
  g_autoptr (GError) error = NULL;
  ClewJobOutcome outcome;

  *has_run = FALSE;
  clew_replay_controller_set_stops_at_end (controller, stops_at_end);
  catch_signals ();
  if (!travel (&playback, find_next_break (&playback), CLEW_RESTART_ALWAYS, NULL, &error))
    return clew_cli_refuse ("%s", error->message);
  prompt.session = clew_replay_controller_get_session (controller);
  if (is_stopped (&playback) && interruption == 0)
    clew_prompt_run (&prompt);
  interruption = interruption != 0 ? interruption : prompt.signal;
  /* A script that has run out of commands must not make a crash look like success. */
  if (playback.state == CLEW_REPLAY_CONTROLLER_AT_DEATH && !playback.is_terminated
      && interruption == 0 && clew_replay_controller_is_live (controller))
    travel (&playback, NULL, CLEW_RESTART_IF_NEEDED, NULL, NULL);
  outcome = clew_replay_controller_finish (controller);
  if (outcome.message != NULL && interruption == 0)
    clew_cli_say ("%s", outcome.message);
  g_free (outcome.message);
  if (interruption != 0)
    return 128 + interruption;
  *has_run = outcome.status >= 0;
  return outcome.status < 0 || (outcome.status == 0 && prompt.has_failed && !isatty (STDIN_FILENO))
             ? CLEW_EXIT_BAD_INPUT
             : outcome.status;
}
