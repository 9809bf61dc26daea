#include "clew-commands.h"
#include "clew-job.h"
#include "clew-launch-role.h"
#include "clew-launch.h"
#include "clew-output-folder.h"
#include "clew-record-report.h"
#include "clew-recording-name.h"
#include "clew-sockets.h"

#include <math.h>

static char *output;
static gboolean force;
static char *stack;
static gboolean sources;
static gboolean queues;
static gboolean hold;
static gboolean monitor_only;
static char *name;
static char *timeout;
static char *watchdog;
static char *max_size;

static gboolean
parse_seconds (const char *text, double *seconds)
{
  char *end;

  *seconds = g_ascii_strtod (text, &end);
  return *end == '\0' && isfinite (*seconds) && *seconds > 0;
}

static gboolean
parse_stack (const char *text, guint *max_frames)
{
  guint64 n_callers;

  if (!g_ascii_string_to_unsigned (text, 10, 0, CLEW_MAX_CALLERS, &n_callers, NULL))
    return FALSE;
  *max_frames = n_callers + 1;
  return TRUE;
}

/* Reads "500000", "64k", "1.5G" or "200MB". */
static gboolean
parse_size (const char *text, guint64 *size)
{
  static const char units[] = "KMGT";
  char *end;
  double bytes = g_ascii_strtod (text, &end);
  const char *unit = *end != '\0' ? strchr (units, g_ascii_toupper (*end)) : NULL;

  if (unit != NULL)
    {
      bytes = ldexp (bytes, 10 * (unit - units + 1));
      end += end[1] == 'i' ? 2 : 1;
    }
  end += g_ascii_toupper (*end) == 'B';
  if (*end != '\0' || !(bytes >= 1 && bytes < 0x1p63))
    return FALSE;
  *size = bytes;
  return TRUE;
}

static void
say (const char *message)
{
  if (message != NULL)
    clew_cli_say ("%s", message);
}

/* Fills in the numbers of @options. */
static int
check_options (ClewLaunchOptions *options, gboolean is_rank)
{
  if (monitor_only && (output != NULL || max_size != NULL || stack != NULL || queues))
    return clew_cli_refuse (
        _ ("--monitor-only writes no trace, so it takes no -o, --stack, --queues or --max-size"));
  if (monitor_only && sources)
    return clew_cli_refuse (_ ("--sources needs a recording, and --monitor-only writes none"));
  if (monitor_only && watchdog != NULL)
    return clew_cli_refuse (_ ("--watchdog needs a recording, and --monitor-only writes none"));
  if (g_strcmp0 (output, "") == 0)
    return clew_cli_refuse (_ ("say where to record: -o NAME.trace"));
  if (!monitor_only && output == NULL && is_rank && clew_job_identity () == 0)
    return clew_cli_refuse (
        _ ("under this launcher, all ranks must be told the same folder: -o NAME.trace"));
  if (stack != NULL && !parse_stack (stack, &options->max_frames))
    return clew_cli_refuse (_ ("--stack takes a number from 0 to %d"), CLEW_MAX_CALLERS);
  if (timeout != NULL && !parse_seconds (timeout, &options->timeout))
    return clew_cli_refuse (_ ("--timeout takes a number of seconds, not \"%s\""), timeout);
  if (watchdog != NULL && !parse_seconds (watchdog, &options->watchdog))
    return clew_cli_refuse (_ ("--watchdog takes a number of seconds, not \"%s\""), watchdog);
  if (max_size != NULL && !parse_size (max_size, &options->max_size))
    return clew_cli_refuse (_ ("--max-size takes a size such as 500M, not \"%s\""), max_size);
  if (name != NULL && !clew_job_name_is_valid (name))
    return clew_cli_refuse (_ ("--name takes up to %d letters, digits, \"-\" and \"_\""),
                            CLEW_MAX_JOB_NAME);
  if (name != NULL && !is_rank && clew_sockets_sweep (name))
    return clew_cli_refuse (_ ("a job called \"%s\" is running already"), name);
  return CLEW_EXIT_OK;
}

static void
say_where (const char *folder, const GArray *jobs)
{
  guint n_jobs = jobs->len;
  g_autofree char *second =
      n_jobs > 1 ? clew_recording_job_path (folder, CLEW_INDEX (jobs, 1)) : NULL;
  g_autofree char *last =
      n_jobs > 1 ? clew_recording_job_path (folder, CLEW_INDEX (jobs, n_jobs - 1)) : NULL;

  if (n_jobs == 1 && output == NULL)
    clew_cli_say (_ ("recorded in %s"), folder);
  else if (n_jobs == 2)
    clew_cli_say (_ ("recorded 2 MPI jobs: the first in %s, and the second in %s"), folder, second);
  else if (n_jobs > 2)
    clew_cli_say (_ ("recorded %u MPI jobs: the first in %s, and the others in %s to %s"), n_jobs,
                  folder, second, last);
}

/* Returns: the exit status. */
static int
record (const ClewLaunchOptions *options)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClewLaunch) launch = clew_launch_start (options, &error);
  ClewRecordReport *report;
  ClewJobOutcome outcome;

  if (launch == NULL)
    return clew_cli_refuse ("%s", error->message);
  clew_launch_pass_signals_on (launch);
  say (clew_launch_get_warning (launch));
  if (hold && clew_launch_is_first (launch))
    clew_cli_say (_ ("the ranks will wait at the end of MPI_Init for \"clew attach %s\""),
                  clew_launch_get_job (launch));
  report = clew_record_report_start (launch, options->folder);
  outcome = clew_launch_wait (launch, NULL);
  say (outcome.message);
  g_free (outcome.message);
  if (clew_launch_is_first (launch))
    say_where (options->folder, clew_launch_get_jobs (launch));
  clew_record_report_finish (report);
  return outcome.status;
}

static int
run (char **operands)
{
  ClewLaunchOptions launch_options = {
    .command = (const char *const *) operands,
    .force = force,
    .copies_sources = sources,
    .queues = queues,
    .warn = say,
    .job = name,
    .hold = hold,
    /* Launchers talk to their ranks through inherited descriptors. */
    .flags = G_SUBPROCESS_FLAGS_STDIN_INHERIT | G_SUBPROCESS_FLAGS_INHERIT_FDS,
  };
  gboolean is_rank = clew_launch_role_find (operands[0]) != CLEW_LAUNCH_ROLE_STARTER;
  g_autofree char *chosen = NULL;
  int status;

  if (check_options (&launch_options, is_rank) != CLEW_EXIT_OK)
    return CLEW_EXIT_BAD_INPUT;
  if (output == NULL && !monitor_only)
    chosen = is_rank ? clew_name_shared_recording_folder () : clew_make_recording_folder (operands);
  launch_options.folder = chosen != NULL ? chosen : output;
  status = record (&launch_options);
  if (chosen != NULL)
    clew_output_folder_remove_empty (chosen);
  return status;
}

static const GOptionEntry options[] = {
  { "output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
    N_ ("The folder to record into, in place of a new PROGRAM.trace"), N_ ("DIR") },
  { "force", 'f', 0, G_OPTION_ARG_NONE, &force, N_ ("Replace a recording that is already there") },
  { "stack", 0, 0, G_OPTION_ARG_STRING, &stack,
    N_ ("Keep only N callers above each call, in place of its whole stack"), "N" },
  { "sources", 0, 0, G_OPTION_ARG_NONE, &sources,
    N_ ("Copy the source files that the stacks name into the recording") },
  { "queues", 0, 0, G_OPTION_ARG_NONE, &queues,
    N_ ("Keep the lengths of MPI's message queues, where the MPI tells them") },
  { "monitor-only", 0, 0, G_OPTION_ARG_NONE, &monitor_only,
    N_ ("Write no trace: only let \"clew top\" and \"clew attach\" reach the job") },
  { "hold", 0, 0, G_OPTION_ARG_NONE, &hold,
    N_ ("Hold the ranks at the end of MPI_Init until a client has attached and continued them") },
  { "name", 0, 0, G_OPTION_ARG_STRING, &name, N_ ("Give the job this name to attach by"),
    N_ ("JOB") },
  { "timeout", 0, 0, G_OPTION_ARG_STRING, &timeout,
    N_ ("End the job after this long, with exit status 124"), N_ ("SECONDS") },
  { "watchdog", 0, 0, G_OPTION_ARG_STRING, &watchdog,
    N_ ("End the job once no rank has completed an MPI call for this long, with exit status 124"),
    N_ ("SECONDS") },
  { "max-size", 0, 0, G_OPTION_ARG_STRING, &max_size,
    N_ ("Stop recording at this size for all ranks together, such as 500M"), N_ ("SIZE") },
  G_OPTION_ENTRY_NULL,
};

const ClewCommand clew_record_command = {
  .name = "record",
  .arguments = N_ ("-- COMMAND..."),
  .summary = N_ ("Run an MPI program and record its communication"),
  .example = "clew record -o gauss.trace -- mpirun -n 8 ./gauss",
  .options = options,
  .min_operands = 1,
  .max_operands = -1,
  .run = run,
};
