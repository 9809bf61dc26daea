/* Waits for a job or ends it, and then seals its recording. */
#include "clew-format.h"
#include "clew-job-survey.h"
#include "clew-job.h"
#include "clew-launch-private.h"
#include "clew-process-tree.h"
#include "clew-recording-file.h"
#include "clew-signal-queue.h"
#include "clew-sockets.h"
#include "clew-watchdog.h"

#include <glib/gstdio.h>

/* A launcher that has killed its ranks may exit before they are gone. */
#define DYING_TIME (2 * G_TIME_SPAN_SECOND)

/* Open MPI's launcher sometimes hangs as it ends its ranks. It may outlive them by this long. */
#define LINGERING_TIME (5 * G_TIME_SPAN_SECOND)

/* The variable that sets Hydra's own time limit, and the status with which it then exits. */
#define HYDRA_TIMEOUT "MPIEXEC_TIMEOUT"
#define HYDRA_FAILURE 255

/* The seconds between two looks at what no descriptor tells of. */
#define GLANCE 0.5

/* Returns: (transfer full) */
static char *
guess_why_empty (const ClewLaunch *launch)
{
  const char *program = clew_launch_find_static_program (launch);

  if (program != NULL)
    return g_strdup_printf (_ ("%s is linked statically, so the recorder cannot be loaded into it"),
                            program);
  return g_strdup (_ ("the program never called MPI_Init, or never came back from it (or its ranks "
                      "ran on hosts that do not share this folder)"));
}

/* Returns: (transfer full) (nullable): the explanation, unless a rank has given one. */
static char *
explain_emptiness (const ClewLaunch *launch)
{
  g_autofree char *notice = g_build_filename (launch->folder, CLEW_NOTICE_FILE, NULL);
  g_autofree char *cause = NULL;

  cause = guess_why_empty (launch);
  if (clew_output_folder_was_used (launch->output))
    {
      g_unlink (notice);
      return g_strdup_printf (_ ("nothing was recorded, so the old recording stays: %s"), cause);
    }
  if (g_file_test (notice, G_FILE_TEST_EXISTS))
    return NULL;
  g_file_set_contents (notice, cause, -1, NULL);
  return g_strdup_printf (_ ("the recording is empty: %s"), cause);
}

static int
get_status (const ClewLaunch *launch)
{
  if (g_subprocess_get_if_exited (launch->process))
    return g_subprocess_get_exit_status (launch->process);
  return 128 + g_subprocess_get_term_sig (launch->process);
}

static gboolean
is_running (const ClewLaunch *launch)
{
  return g_subprocess_get_identifier (launch->process) != NULL;
}

static gboolean
is_at_limit (const ClewLaunch *launch)
{
  return launch->ended_by == CLEW_ENDED_BY_TIMEOUT || launch->ended_by == CLEW_ENDED_BY_WATCHDOG;
}

static gboolean
was_over (const ClewLaunch *launch, guint32 job)
{
  for (guint i = 0; i < launch->earlier_jobs->len; i++)
    if (CLEW_INDEX (launch->earlier_jobs, i) == job)
      return TRUE;
  return FALSE;
}

/* Returns: the seconds after which the command, if it is Hydra itself, kills its ranks; or 0. */
static double
find_hydra_timeout (const ClewLaunch *launch)
{
  char **word = launch->command;
  const char *seconds = g_getenv (HYDRA_TIMEOUT);

  if (g_str_equal (*word, "env"))
    for (word++; *word != NULL && strchr (*word, '=') != NULL; word++)
      if (g_str_has_prefix (*word, HYDRA_TIMEOUT "="))
        seconds = strchr (*word, '=') + 1;
  return seconds != NULL && *word != NULL && clew_is_launcher (*word)
             ? g_ascii_strtod (seconds, NULL)
             : 0;
}

/* Hydra then sends SIGKILL, which the ranks cannot note. */
static gboolean
has_hydra_timed_out (const ClewLaunch *launch, const ClewManifest *manifest)
{
  double timeout = find_hydra_timeout (launch);

  return manifest->has_status && manifest->status == HYDRA_FAILURE && timeout > 0
         && manifest->seconds >= timeout;
}

/* Writes all that is known by now into the manifest of @job. */
static void
note_ending (const ClewLaunch *launch, guint32 job)
{
  g_autofree char *path = clew_recording_job_path (launch->folder, job);
  ClewManifest manifest = { launch->command, launch->directory, launch->rank >= 0,
                            launch->real_start };

  /* Nothing else tells a replay how long the ranks went on after their last calls. */
  if (!is_running (launch))
    manifest.seconds = (double) (g_get_monotonic_time () - launch->start) / G_USEC_PER_SEC;
  if (!was_over (launch, job))
    manifest.ended_by = launch->ended_by;
  manifest.has_status =
      launch->rank < 0 && !is_running (launch) && launch->jobs->len <= 1 && !was_over (launch, job);
  if (manifest.has_status)
    manifest.status = get_status (launch);
  if (manifest.has_status && g_subprocess_get_if_signaled (launch->process))
    manifest.launcher_signal = g_subprocess_get_term_sig (launch->process);
  if (manifest.ended_by == CLEW_ENDED_BY_ITSELF && has_hydra_timed_out (launch, &manifest))
    manifest.ended_by = CLEW_ENDED_BY_TIMEOUT;
  /* A signal may be only the launcher's answer to what another rank has noted. */
  if (launch->rank >= 0 && !is_running (launch) && !is_at_limit (launch))
    {
      g_autoptr (ClewManifest) noted = clew_manifest_load (path);

      manifest.ended_by = noted != NULL ? noted->ended_by : CLEW_ENDED_BY_ITSELF;
    }
  clew_manifest_save (&manifest, path, NULL);
}

/* A job that this process's launcher has not started must have come from one in the command. */
static void
settle_role (ClewLaunch *launch)
{
  ClewRankStatus status;

  if (!launch->may_be_starter || launch->output == NULL
      || !clew_rank_status_read (&status, launch->folder, 0) || status.header.run != launch->run)
    return;
  launch->may_be_starter = FALSE;
  if (status.header.job == 0 || status.header.job == clew_job_identity ())
    return;
  launch->rank = -1;
  clew_death_order_free (launch->deaths);
  launch->deaths = clew_death_order_new (launch->folder, launch->run, launch->rank);
  note_ending (launch, 1);
}

/* Rank 0 speaks for all. Where it was not started through Clew, the first other rank to come back
 * from MPI_Init does. */
static gboolean
tells_of_missing_ranks (ClewLaunch *launch)
{
  if (launch->missing == NULL || launch->speaks_for_all)
    return launch->missing != NULL;
  if (clew_recording_rank_run (launch->folder, launch->rank) != launch->run)
    return FALSE;
  launch->speaks_for_all = clew_output_folder_set_flag (launch->output, FLAG_SPOKEN_FOR);
  if (!launch->speaks_for_all)
    g_clear_pointer (&launch->missing, clew_missing_ranks_free);
  return launch->speaks_for_all;
}

static void
finish_job (ClewLaunch *launch, guint32 job, gint64 deadline)
{
  g_autofree char *path = clew_recording_job_path (launch->folder, job);
  g_autoptr (GArray) ranks = launch->rank < 0 ? clew_recording_list_ranks (path) : NULL;
  g_autofree char *name = g_strdup_printf (CLEW_JOB_NAME, launch->job, job);
  gboolean is_last = job == CLEW_INDEX (launch->jobs, launch->jobs->len - 1);
  g_autoptr (GError) error = NULL;
  ClewJobSurvey survey;

  if (ranks == NULL)
    clew_indices_add (ranks = clew_indices_new (), launch->rank);
  survey = clew_job_survey (path, launch->run, ranks);
  if (survey.n_unfinished > 0
      || (!was_over (launch, job)
          && (launch->ended_by != CLEW_ENDED_BY_ITSELF || (is_last && get_status (launch) != 0))))
    g_array_append_vals (launch->failed_jobs,
                         &(ClewFailedJob){ job, clew_job_survey_is_large (&survey) }, 1);
  for (guint i = 0; i < ranks->len; i++)
    while (clew_recording_rank_run (path, CLEW_INDEX (ranks, i)) == launch->run
           && !clew_recording_seal_rank (path, CLEW_INDEX (ranks, i))
           && g_get_monotonic_time () < deadline)
      g_usleep (DYING_TIME / 100);
  if (!clew_launch_is_first (launch))
    return;
  if (job > 1)
    clew_sockets_sweep (name);
  note_ending (launch, job);
  if (!clew_recording_keep_lines (path, launch->copies_sources, NULL, &error)
      && launch->warn != NULL)
    launch->warn (error->message);
}

/* Returns: (transfer full) (nullable): a message for the user. */
static char *
finish_recording (ClewLaunch *launch)
{
  gint64 deadline = g_get_monotonic_time () + DYING_TIME;

  if (launch->rank >= 0 && get_status (launch) != 0)
    clew_output_folder_set_flag (launch->output, FLAG_ENDING);
  clew_death_order_conclude (launch->deaths, launch->process);
  g_clear_pointer (&launch->source_keeper, clew_source_keeper_stop);
  /* When one rank fails early, its siblings may be just about to make their files. */
  if (tells_of_missing_ranks (launch) && (launch->rank < 0 || get_status (launch) == 0))
    clew_missing_ranks_conclude (launch->missing, get_status (launch) != 0);
  g_array_unref (launch->jobs);
  launch->jobs = clew_recording_list_jobs (launch->folder, launch->run);
  for (guint i = 0; i < launch->jobs->len; i++)
    finish_job (launch, CLEW_INDEX (launch->jobs, i), deadline);
  if (launch->jobs->len > 0 || !clew_launch_is_first (launch))
    return NULL;
  if (!clew_output_folder_was_used (launch->output))
    note_ending (launch, 1);
  return explain_emptiness (launch);
}

void
clew_launch_pass_signals_on (ClewLaunch *launch)
{
  launch->signals = clew_signal_queue_start ();
}

/* What the terminal sends has reached the job already, and mpirun takes a second SIGINT badly. */
static void
pass_on (const ClewLaunch *launch, const ClewSignal *received)
{
  if (!received->is_from_terminal)
    g_subprocess_send_signal (launch->process, received->number);
}

/* Returns: whether a job is known to have ended before Clew ends the command for @cause. */
static gboolean
is_over (const ClewJobSurvey *survey, gboolean has_successor, ClewEndedBy cause)
{
  /* The same signal may have killed its ranks a moment ago. */
  if (survey->n_in_use > 0 || (cause == CLEW_ENDED_BY_SIGNAL && survey->n_unfinished > 0))
    return FALSE;
  if (has_successor)
    return TRUE;
  /* The locks of another host may not show here. */
  return survey->n_cut_off == 0 && (survey->n_unfinished == 0 || survey->n_elsewhere == 0);
}

/* Returns: whether this process is the first to know why the job ends. */
static gboolean
tell_siblings (const ClewLaunch *launch)
{
  gboolean is_news = clew_output_folder_set_flag (launch->output, FLAG_ENDING);

  /* If a sibling exited first, the launcher would kill this process before it had spoken. */
  if (launch->rank == 0 && is_at_limit (launch))
    clew_output_folder_take_turn (launch->output);
  if (launch->ended_by == CLEW_ENDED_BY_WATCHDOG)
    clew_output_folder_set_flag (launch->output, FLAG_WATCHDOG);
  return is_news;
}

/* It is written before the job ends, since this process may be killed together with that. */
static void
note_cause (ClewLaunch *launch, ClewEndedBy cause)
{
  g_autoptr (GArray) jobs = NULL;

  launch->ended_by = cause;
  if (launch->output == NULL || (launch->rank >= 0 && !tell_siblings (launch)))
    return;
  jobs = clew_recording_list_jobs (launch->folder, launch->run);
  for (guint i = 0; i < jobs->len; i++)
    {
      g_autofree char *path = clew_recording_job_path (launch->folder, CLEW_INDEX (jobs, i));
      ClewJobSurvey survey = clew_job_survey (path, launch->run, NULL);

      if (is_over (&survey, i + 1 < jobs->len, cause))
        clew_indices_add (launch->earlier_jobs, CLEW_INDEX (jobs, i));
      else if (!was_over (launch, CLEW_INDEX (jobs, i)))
        note_ending (launch, CLEW_INDEX (jobs, i));
    }
}

/* Every way in which Clew ends a job comes through here. A signal that Clew has @received
 * (nullable) is only passed on: the program may catch it, and take its time. */
static void
end_job (ClewLaunch *launch, ClewEndedBy cause, const ClewSignal *received)
{
  settle_role (launch);
  if (launch->deaths != NULL)
    clew_death_order_prepare_end (launch->deaths);
  if (launch->ended_by == CLEW_ENDED_BY_ITSELF
      || (launch->ended_by == CLEW_ENDED_BY_SIGNAL && received == NULL))
    note_cause (launch, cause);
  if (received == NULL)
    {
      clew_process_tree_end (launch->process);
      return;
    }
  if (launch->signalled == NULL)
    launch->signalled = clew_process_tree_list (launch->process);
  launch->was_terminal_signal = received->is_from_terminal;
  pass_on (launch, received);
}

void
clew_launch_end (ClewLaunch *launch, ClewEndedBy cause)
{
  end_job (launch, cause, NULL);
}

static void
take_signals (ClewLaunch *launch)
{
  ClewSignal received;

  while (launch->signals >= 0 && clew_signal_queue_pop (&received))
    if (received.number == SIGUSR1 || received.number == SIGUSR2)
      pass_on (launch, &received);
    else
      end_job (launch, CLEW_ENDED_BY_SIGNAL, &received);
}

/* Under a launcher, the first process watches for all. Returns: whether time is up. */
static gboolean
ask_watchdog (ClewLaunch *launch, ClewWatchdog *watchdog)
{
  ClewWatchdogState state;

  if (!clew_launch_is_first (launch))
    return clew_output_folder_has_flag (launch->output, FLAG_WATCHDOG);
  state = clew_watchdog_look (watchdog);
  if (state == CLEW_WATCHDOG_BLIND && launch->warn != NULL
      && clew_output_folder_set_flag (launch->output, FLAG_BLIND))
    launch->warn (_ ("the watchdog sees no progress, but leaves the job running: some of its ranks "
                     "or calls are not being recorded"));
  return state == CLEW_WATCHDOG_EXPIRED;
}

/* Returns: whether the command is a launcher that was told to end the processes below it. */
static gboolean
is_ending_ranks (const ClewLaunch *launch)
{
  return launch->signalled != NULL && launch->signalled->len > 1
         && clew_is_launcher (launch->command[0]);
}

static gboolean
has_lingered (ClewLaunch *launch)
{
  g_autoptr (GArray) tree = clew_process_tree_list (launch->process);
  gint64 now = g_get_monotonic_time ();

  if (tree->len > 1)
    launch->alone_since = 0;
  else if (launch->alone_since == 0)
    launch->alone_since = now;
  return tree->len == 1 && now - launch->alone_since >= LINGERING_TIME;
}

static void
wait_for_job (ClewLaunch *launch, GCancellable *cancellable)
{
  g_autoptr (GTimer) timer = g_timer_new ();
  g_autoptr (ClewWatchdog) watchdog = NULL;
  double timeout = launch->timeout > 0 ? launch->timeout : G_MAXDOUBLE;
  double period = 3600;

  if (launch->watchdog > 0 && launch->output != NULL)
    {
      watchdog = clew_watchdog_new (launch->folder, launch->run, launch->watchdog);
      period = clew_watchdog_get_period (launch->watchdog) / 1000.0;
    }
  while (is_running (launch))
    {
      double left = timeout - g_timer_elapsed (timer, NULL);
      double pause = MIN (left, period);
      const int fds[] = { launch->signals,
                          launch->deaths != NULL ? clew_death_order_get_fd (launch->deaths) : -1 };

      if (is_ending_ranks (launch) || launch->missing != NULL || launch->may_be_starter)
        pause = MIN (pause, GLANCE);
      if (g_cancellable_is_cancelled (cancellable))
        clew_launch_end (launch, CLEW_ENDED_BY_USER);
      else if (is_ending_ranks (launch) && has_lingered (launch))
        clew_process_tree_end (launch->process);
      else if (left <= 0)
        clew_launch_end (launch, CLEW_ENDED_BY_TIMEOUT);
      else if (watchdog != NULL && ask_watchdog (launch, watchdog))
        clew_launch_end (launch, CLEW_ENDED_BY_WATCHDOG);
      else
        clew_process_wait_or_poll (launch->process, pause, fds, G_N_ELEMENTS (fds), cancellable);
      settle_role (launch);
      take_signals (launch);
      if (is_running (launch) && tells_of_missing_ranks (launch))
        clew_missing_ranks_look (launch->missing);
      if (launch->deaths != NULL)
        clew_death_order_read_events (launch->deaths);
    }
  /* A script that dies of a signal leaves its launcher running. */
  if (launch->signalled != NULL)
    clew_process_tree_end_listed (launch->signalled, launch->was_terminal_signal);
}

/* Returns: (transfer full) */
static char *
describe_limit (const ClewLaunch *launch)
{
  if (launch->ended_by == CLEW_ENDED_BY_TIMEOUT)
    return g_strdup_printf (_ ("the job was ended at its timeout of %g s"), launch->timeout);
  return g_strdup_printf (
      _ ("the watchdog ended the job: no rank had completed an MPI call for %g s"),
      launch->watchdog);
}

ClewJobOutcome
clew_launch_wait (ClewLaunch *launch, GCancellable *cancellable)
{
  ClewJobOutcome outcome = { 0 };

  wait_for_job (launch, cancellable);
  settle_role (launch);
  outcome.status = is_at_limit (launch) ? CLEW_STATUS_TIMEOUT : get_status (launch);
  if (launch->rank < 0)
    clew_sockets_sweep (launch->job);
  if (launch->output != NULL)
    outcome.message = finish_recording (launch);
  if (outcome.message == NULL && is_at_limit (launch) && clew_launch_is_first (launch))
    outcome.message = describe_limit (launch);
  if (launch->rank >= 0)
    return outcome;
  g_clear_pointer (&launch->output, clew_output_folder_close);
  if (launch->signals >= 0)
    clew_signal_queue_stop ();
  return outcome;
}

const GArray *
clew_launch_get_jobs (const ClewLaunch *launch)
{
  return launch->jobs;
}

/* A rank's process has so far seen only its own file. */
static void
survey_siblings (const ClewLaunch *launch, ClewFailedJob *job)
{
  g_autofree char *path = clew_recording_job_path (launch->folder, job->number);
  gint64 deadline = g_get_monotonic_time () + DYING_TIME;
  ClewJobSurvey survey;

  /* Ranks that are ended together do not all go at once. */
  while ((survey = clew_job_survey (path, launch->run, NULL)).n_in_use > 0 && is_at_limit (launch)
         && g_get_monotonic_time () < deadline)
    g_usleep (DYING_TIME / 100);
  job->is_large = clew_job_survey_is_large (&survey);
}

GArray *
clew_launch_take_failed_jobs (ClewLaunch *launch)
{
  if (launch->rank >= 0 && launch->failed_jobs->len > 0)
    {
      clew_output_folder_take_turn (launch->output);
      if (!clew_output_folder_set_flag (launch->output, FLAG_EXPLAINED))
        g_array_set_size (launch->failed_jobs, 0);
      for (guint i = 0; i < launch->failed_jobs->len; i++)
        survey_siblings (launch, &g_array_index (launch->failed_jobs, ClewFailedJob, i));
    }
  return g_array_ref (launch->failed_jobs);
}
