/* clew top */

#include "clew-commands.h"
#include "clew-grid.h"
#include "clew-jobs.h"
#include "clew-monitor-log.h"
#include "clew-monitor.h"
#include "clew-protocol.h"
#include "clew-sample-table.h"
#include "clew-top-json.h"

#include <sys/ioctl.h>

#define LEAST_INTERVAL 0.1
#define MOST_INTERVAL 86400.0
#define MOST_HOSTS_ON_SCREEN 8
#define LINES_BESIDE_ROWS 7

static gboolean as_json;
static char **hosts;
static double interval = CLEW_MONITOR_WINDOW;
static int count = -1;
static double time_limit;
static char *log_path;
static gboolean is_quiet;
static char *sort_key;
static char *host_to_lower;
static int niceness = CLEW_USUAL_NICE;

static const GOptionEntry options[] = {
  { "json", 0, 0, G_OPTION_ARG_NONE, &as_json, N_ ("Print one sample as a JSON object, and end") },
  { "host", 0, 0, G_OPTION_ARG_STRING_ARRAY, &hosts, N_ ("Look for the job on that host too"),
    N_ ("NAME") },
  { "wait", 0, 0, G_OPTION_ARG_DOUBLE, &time_limit, N_ ("Wait so long for the job to start"),
    N_ ("SECONDS") },
  { "interval", 0, 0, G_OPTION_ARG_DOUBLE, &interval, N_ ("The time between samples (default 0.4)"),
    N_ ("SECONDS") },
  { "count", 'n', 0, G_OPTION_ARG_INT, &count, N_ ("End after so many samples"), "N" },
  { "sort", 0, 0, G_OPTION_ARG_STRING, &sort_key,
    N_ ("What orders the ranks: rank (the default), state, cpu, memory, call, source, messages, "
        "bytes, host or nice"),
    N_ ("WORD") },
  { "csv", 0, 0, G_OPTION_ARG_FILENAME, &log_path, N_ ("Add each sample to this log"),
    N_ ("FILE") },
  { "quiet", 'q', 0, G_OPTION_ARG_NONE, &is_quiet, N_ ("Print no samples") },
  { "lower", 0, 0, G_OPTION_ARG_STRING, &host_to_lower,
    N_ ("Lower the priority of the ranks on that host, print one sample, and end"), N_ ("HOST") },
  { "nice", 0, 0, G_OPTION_ARG_INT, &niceness,
    N_ ("The niceness that --lower gives, from 1 to 19 (default 10)"), "N" },
  G_OPTION_ENTRY_NULL,
};

typedef struct
{
  const ClewSample *sample;
  const GArray *order;
  guint n_hosts; /* that are shown */
  guint n_ranks;
} Screen;

static void
fill_hosts (ClewGrid *grid, gconstpointer data)
{
  const Screen *screen = data;

  for (guint i = 0; i < screen->n_hosts; i++, clew_grid_end_row (grid))
    for (guint column = 0; column < CLEW_N_HOST_COLUMNS; column++)
      clew_host_columns[column].append (clew_grid_cell (grid),
                                        clew_sample_host (screen->sample, i));
}

static void
fill_ranks (ClewGrid *grid, gconstpointer data)
{
  const Screen *screen = data;

  for (guint i = 0; i < screen->n_ranks; i++, clew_grid_end_row (grid))
    {
      guint32 rank = CLEW_INDEX (screen->order, i);

      clew_grid_number (grid, rank);
      for (guint column = 0; column < CLEW_N_RANK_COLUMNS; column++)
        if (column == CLEW_RANK_COLUMN_HOST && screen->sample->hosts->len == 1)
          clew_grid_text (grid, NULL);
        else
          clew_rank_columns[column].append (clew_grid_cell (grid), &screen->sample->ranks[rank]);
    }
}

static void
copy_titles (ClewGridColumn *to, const ClewSampleColumn *from, guint n_columns)
{
  for (guint i = 0; i < n_columns; i++)
    to[i] = (ClewGridColumn){ from[i].title, from[i].is_number };
}

/* On a terminal, each of a series of samples takes the place of the last, and is cut to fit. */
static void
print_sample (const ClewSample *sample, const ClewSampleColumn *sort_column)
{
  ClewGridColumn host_columns[CLEW_N_HOST_COLUMNS + 1] = { 0 };
  ClewGridColumn rank_columns[CLEW_N_RANK_COLUMNS + 2] = { { N_ ("rank"), TRUE } };
  g_autoptr (GArray) order = clew_sample_sort_ranks (sample, sort_column);
  g_autofree char *summary = clew_sample_describe (sample);
  Screen screen = { sample, order, sample->hosts->len, sample->n_ranks };
  struct winsize size;

  if (count != 1 && ioctl (STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 0
      && g_strcmp0 (g_getenv ("TERM"), "dumb") != 0)
    {
      screen.n_hosts = MIN (screen.n_hosts, MOST_HOSTS_ON_SCREEN);
      screen.n_ranks = MIN (
          screen.n_ranks, (guint) MAX (size.ws_row - LINES_BESIDE_ROWS - (int) screen.n_hosts, 1));
      fputs ("\033[H\033[J", stdout);
    }
  copy_titles (host_columns, clew_host_columns, CLEW_N_HOST_COLUMNS);
  copy_titles (rank_columns + 1, clew_rank_columns, CLEW_N_RANK_COLUMNS);
  clew_cli_write (stdout, summary);
  puts ("\n");
  clew_grid_print (host_columns, fill_hosts, &screen);
  putchar ('\n');
  clew_grid_print (rank_columns, fill_ranks, &screen);
  if (screen.n_ranks < sample->n_ranks || screen.n_hosts < sample->hosts->len)
    fputs (_ ("There is no room for the rest: try --sort, or -n 1."), stdout);
  if (count != 1)
    putchar ('\n');
}

/* @column is NULL for the order of the ranks themselves. */
static gboolean
parse_sort_key (const ClewSampleColumn **column)
{
  static const char *const keys[CLEW_N_RANK_COLUMNS] = {
    "state", "cpu", "memory", "call", "source", "messages", "bytes", "host", "nice",
  };

  *column = NULL;
  for (guint i = 0; i < CLEW_N_RANK_COLUMNS; i++)
    if (g_strcmp0 (sort_key, keys[i]) == 0)
      *column = &clew_rank_columns[i];
  return *column != NULL || sort_key == NULL || g_str_equal (sort_key, "rank");
}

static gboolean
watch (ClewMonitor *monitor, ClewMonitorLog *log, const ClewSampleColumn *sort_column,
       GError **error)
{
  for (gint64 n_taken = 0; n_taken != count && fflush (stdout) == 0; n_taken++)
    {
      g_autoptr (ClewSample) sample = clew_monitor_sample (monitor, interval, NULL, error);

      if (n_taken > 0 && g_error_matches (*error, G_IO_ERROR, G_IO_ERROR_CLOSED))
        {
          clew_cli_say ("%s", (*error)->message);
          return TRUE;
        }
      if (sample == NULL || (log != NULL && !clew_monitor_log_add (log, sample, error)))
        return FALSE;
      if (as_json)
        clew_sample_write_json (sample);
      else if (!is_quiet)
        print_sample (sample, sort_column);
    }
  return TRUE;
}

static int
run (char **operands)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClewMonitorLog) log = NULL;
  g_autoptr (ClewMonitor) monitor = NULL;
  const ClewSampleColumn *sort_column;
  const char *job;

  if (!(interval >= LEAST_INTERVAL && interval <= MOST_INTERVAL))
    return clew_cli_refuse (_ ("%s must be from %g to %g"), "--interval", LEAST_INTERVAL,
                            MOST_INTERVAL);
  if (niceness < 1 || niceness > CLEW_MAX_NICE)
    return clew_cli_refuse (_ ("%s must be from %g to %g"), "--nice", 1.0, (double) CLEW_MAX_NICE);
  if (!(time_limit >= 0) || count == 0 || count < -1)
    return clew_cli_refuse (_ ("--wait and --count take positive numbers"));
  if (as_json && count > 1)
    return clew_cli_refuse (_ ("--json prints one sample; --csv keeps a series"));
  if (!parse_sort_key (&sort_column))
    return clew_cli_refuse (_ ("--sort: there is no column \"%s\"; --help lists them"), sort_key);
  if (count < 0 && (as_json || host_to_lower != NULL))
    count = 1;
  job = clew_jobs_complete_name (operands[0], (const char *const *) hosts, time_limit);
  monitor = clew_monitor_new (job, (const char *const *) hosts, time_limit, NULL, &error);
  if (monitor == NULL
      || (log_path != NULL && (log = clew_monitor_log_open (log_path, &error)) == NULL)
      || (host_to_lower != NULL
          && !clew_monitor_lower (monitor, host_to_lower, niceness, NULL, &error))
      || !watch (monitor, log, sort_column, &error))
    return clew_cli_refuse ("%s", error->message);
  return CLEW_EXIT_OK;
}

const ClewCommand clew_top_command = {
  .name = "top",
  .arguments = N_ ("JOB"),
  .summary = N_ ("Watch a running job's ranks and hosts"),
  .example = "clew top melt-3fa2c1 --sort cpu --csv melt.csv",
  .options = options,
  .min_operands = 1,
  .max_operands = 1,
  .run = run,
};
