#include "clew-commands.h"
#include "clew-job-stacks.h"
#include "clew-json.h"
#include "clew-sockets.h"
#include "clew-stack-text.h"

#include <sys/ioctl.h>
#include <unistd.h>

#define USUAL_ROWS 40

/* The lines of a terminal that go to the heading, to warnings and to the prompts. */
#define OTHER_LINES 4

static char *pid;
static char **hosts;
static ClewSampling sampling = { CLEW_USUAL_SAMPLES, CLEW_USUAL_SAMPLE_INTERVAL };
static gboolean is_full;
static gboolean as_json;

static void
print_frames (ClewJson *json, const ClewTrace *sites, guint32 innermost)
{
  gboolean is_cut = FALSE;

  clew_json_begin_array (json, "frames");
  for (guint32 each = innermost; each != 0; each = clew_trace_site (sites, each)->caller)
    {
      const ClewSite *site = clew_trace_site (sites, each);

      if ((is_cut = clew_site_is_cut (site)))
        break;
      clew_json_begin_object (json, NULL);
      clew_json_string (json, "function", site->function);
      clew_json_string (json, "file", site->file);
      if (site->line != 0)
        clew_json_unsigned (json, "line", site->line);
      else
        clew_json_null (json, "line");
      clew_json_string (json, "module", site->module);
      clew_json_end_object (json);
    }
  clew_json_end_array (json);
  clew_json_boolean (json, "cut", is_cut);
}

/* Prints nothing if no thread of @group is in @state. */
static void
print_ranks (ClewJson *json, const char *key, const ClewStackGroup *group, ClewStackState state)
{
  g_autoptr (GArray) ranks = clew_indices_new ();

  clew_stack_group_list_ranks (group, state, ranks);
  clew_indices_sort_unique (ranks);
  if (ranks->len > 0)
    clew_json_indices (json, key, CLEW_INDICES (ranks), ranks->len);
}

static void
print_group (ClewJson *json, const ClewStackSet *set, const ClewStackGroup *group)
{
  clew_json_begin_object (json, NULL);
  print_ranks (json, "ranks", group, CLEW_N_STACK_STATES);
  if (group->threads->thread != CLEW_NONE)
    clew_json_unsigned (json, "thread", group->threads->thread);
  else
    clew_json_null (json, "thread");
  print_frames (json, set->sites, group->threads->site);
  clew_json_begin_object (json, "states");
  for (ClewStackState state = 0; state < CLEW_N_STACK_STATES; state++)
    print_ranks (json, clew_stack_state_get_name (state), group, state);
  clew_json_end_object (json);
  clew_json_end_object (json);
}

static void
print_json (const ClewStackSet *set)
{
  ClewJson json = { stdout };

  clew_json_begin_object (&json, NULL);
  clew_json_string (&json, "job", set->job);
  clew_json_unsigned (&json, "ranks", set->n_ranks);
  clew_json_unsigned (&json, "samples", set->n_samples);
  clew_json_unsigned (&json, "folded_threads", set->n_folded);
  clew_json_begin_array (&json, "groups");
  for (guint i = 0; i < set->groups->len; i++)
    print_group (&json, set, clew_stack_set_group (set, i));
  clew_json_end_array (&json);
  clew_json_begin_array (&json, "missing");
  CLEW_FOREACH (const ClewUnseenRanks, missing, set->missing)
    {
      clew_json_begin_object (&json, NULL);
      clew_json_indices (&json, "ranks", CLEW_INDICES (missing->ranks), missing->ranks->len);
      clew_json_string (&json, "reason", missing->reason);
      clew_json_end_object (&json);
    }
  clew_json_end_array (&json);
  clew_json_end_object (&json);
}

static guint
choose_rows (void)
{
  struct winsize terminal;

  if (is_full)
    return CLEW_ALL_ROWS;
  if (ioctl (STDOUT_FILENO, TIOCGWINSZ, &terminal) != 0 || terminal.ws_row == 0)
    return USUAL_ROWS;
  return MAX (terminal.ws_row - OTHER_LINES, CLEW_MIN_STACK_ROWS);
}

static void
print_tree (const ClewStackSet *set)
{
  g_autofree char *heading = clew_stack_set_describe (set);
  g_autofree char *tree = clew_stack_set_to_text (set, choose_rows ());
  g_autofree char *text = g_strconcat (heading, "\n", tree, NULL);

  clew_cli_write (stdout, text);
  fflush (stdout);
}

static ClewStackSet *
take_stacks (const char *job, guint32 process, GError **error)
{
  return clew_job_stacks_take (
      &(ClewStacksOptions){ job, process, (const char *const *) hosts, sampling }, NULL, error);
}

/* A job is named after its program, so the start of its name may well be a file that is no trace.
 */
static ClewStackSet *
find_stacks (const char *word, GError **error)
{
  gboolean may_be_job = clew_job_name_is_valid (word);
  g_autoptr (GError) not_trace = NULL;
  g_autoptr (ClewTrace) trace = NULL;
  ClewStackSet *set;

  if (!may_be_job || (hosts == NULL && g_file_test (word, G_FILE_TEST_EXISTS)))
    trace = clew_cli_open_trace (word, may_be_job ? &not_trace : error);
  if (trace != NULL)
    return clew_stack_set_new_at_end (trace);
  set = may_be_job ? take_stacks (word, 0, error) : NULL;
  if (not_trace != NULL && g_error_matches (*error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND))
    g_prefix_error (error, "%s\n", not_trace->message);
  return set;
}

static int
run (char **operands)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClewStackSet) set = NULL;
  g_autofree char *missing = NULL;
  g_auto (GStrv) lines = NULL;
  guint64 process = 0;

  if ((pid != NULL) == (operands[0] != NULL))
    return clew_cli_refuse (_ ("name one job or trace, or one process with --pid"));
  if (pid != NULL && !g_ascii_string_to_unsigned (pid, 10, 1, G_MAXINT, &process, NULL))
    return clew_cli_refuse (_ ("--pid takes the number of a process"));
  if (sampling.n_samples < 1 || sampling.n_samples > CLEW_MAX_SAMPLES)
    return clew_cli_refuse (_ ("--samples takes a number from 1 to %d"), CLEW_MAX_SAMPLES);
  if (!(sampling.interval >= 0 && sampling.interval <= CLEW_MAX_SAMPLE_INTERVAL))
    return clew_cli_refuse (_ ("--interval takes from 0 to %d seconds"), CLEW_MAX_SAMPLE_INTERVAL);

  set = pid != NULL ? take_stacks (NULL, process, &error) : find_stacks (operands[0], &error);
  if (set == NULL)
    return error->domain == CLEW_ERROR ? clew_cli_fail (error)
                                       : clew_cli_refuse ("%s", error->message);
  if (as_json)
    print_json (set);
  else if (set->groups->len > 0)
    print_tree (set);
  missing = clew_stack_set_describe_missing (set);
  lines = g_strsplit (missing, "\n", -1);
  for (char **line = lines; *line != NULL; line++)
    clew_cli_say ("%s", *line);
  return set->groups->len > 0 ? CLEW_EXIT_OK : CLEW_EXIT_BAD_INPUT;
}

static const GOptionEntry options[] = {
  { "pid", 0, 0, G_OPTION_ARG_STRING, &pid, N_ ("The job of that launcher or rank, on this host"),
    N_ ("PID") },
  { "host", 0, 0, G_OPTION_ARG_STRING_ARRAY, &hosts, N_ ("Look for ranks on that host too"),
    N_ ("NAME") },
  { "samples", 0, 0, G_OPTION_ARG_INT, &sampling.n_samples, N_ ("How often to look (5)"),
    N_ ("N") },
  { "interval", 0, 0, G_OPTION_ARG_DOUBLE, &sampling.interval,
    N_ ("The time between samples (0.1)"), N_ ("SECONDS") },
  { "full", 0, 0, G_OPTION_ARG_NONE, &is_full, N_ ("Show every branch and frame") },
  { "json", 0, 0, G_OPTION_ARG_NONE, &as_json, N_ ("Print JSON") },
  G_OPTION_ENTRY_NULL,
};

const ClewCommand clew_stacks_command = {
  .name = "stacks",
  .arguments = N_ ("JOB | TRACE | --pid PID"),
  .summary = N_ ("Merge the stacks of a running job, or those at the end of a trace"),
  .example = "clew stacks --pid \"$(pgrep -n mpirun)\"",
  .options = options,
  .max_operands = 1,
  .run = run,
};
