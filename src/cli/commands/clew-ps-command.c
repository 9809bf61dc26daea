#include "clew-commands.h"
#include "clew-grid.h"
#include "clew-jobs.h"
#include "clew-json.h"

static char *host;
static gboolean lists_all;
static gboolean as_json;

static void
print_json (const GArray *jobs)
{
  ClewJson json = { stdout };

  clew_json_begin_object (&json, NULL);
  clew_json_begin_array (&json, "jobs");
  CLEW_FOREACH (const ClewJob, job, jobs)
    {
      clew_json_begin_object (&json, NULL);
      clew_json_string (&json, "job", job->name);
      clew_json_string (&json, "command", job->command);
      clew_json_unsigned (&json, "ranks", job->n_ranks);
      clew_json_string (&json, "host", job->host);
      clew_json_integer (&json, "start", job->start);
      clew_json_unsigned (&json, "pid", job->pid);
      clew_json_boolean (&json, "agent", job->has_agent);
      clew_json_end_object (&json);
    }
  clew_json_end_array (&json);
  clew_json_end_object (&json);
}

static void
fill_rows (ClewGrid *grid, gconstpointer data)
{
  const GArray *jobs = data;

  CLEW_FOREACH (const ClewJob, job, jobs)
    {
      g_autoptr (GDateTime) start = g_date_time_new_from_unix_local (job->start);
      g_autofree char *time = start != NULL ? g_date_time_format (start, "%F %T") : NULL;

      clew_grid_text (grid, job->name);
      clew_grid_number (grid, job->n_ranks);
      clew_grid_text (grid, time);
      clew_grid_text (grid, job->command);
      clew_grid_end_row (grid);
    }
}

static int
run (char **operands)
{
  static const ClewGridColumn columns[] = {
    { N_ ("job") }, { N_ ("ranks"), TRUE }, { N_ ("started") }, { N_ ("command") }, { NULL },
  };
  g_autoptr (GError) error = NULL;
  g_autoptr (GArray) jobs = (lists_all ? clew_jobs_list_all : clew_jobs_list) (host, NULL, &error);

  if (jobs == NULL)
    return clew_cli_refuse ("%s", error->message);
  if (as_json)
    print_json (jobs);
  else if (jobs->len == 0 && lists_all)
    clew_cli_say (_ ("no MPI job of yours has a rank on %s"),
                  host != NULL ? host : g_get_host_name ());
  else if (jobs->len == 0)
    clew_cli_say (_ ("no job of yours runs under \"clew record\" or \"clew replay\" on %s"),
                  host != NULL ? host : g_get_host_name ());
  else
    clew_grid_print (columns, fill_rows, jobs);
  return CLEW_EXIT_OK;
}

static const GOptionEntry options[] = {
  { "all", 0, 0, G_OPTION_ARG_NONE, &lists_all,
    N_ ("Also list MPI jobs that were started without Clew") },
  { "host", 0, 0, G_OPTION_ARG_STRING, &host, N_ ("List the jobs on that host"), N_ ("NAME") },
  { "json", 0, 0, G_OPTION_ARG_NONE, &as_json, N_ ("Print JSON") },
  G_OPTION_ENTRY_NULL,
};

const ClewCommand clew_ps_command = {
  .name = "ps",
  .arguments = N_ ("[--all] [--host NAME]"),
  .summary = N_ ("List your running jobs"),
  .example = "clew ps --host node7",
  .options = options,
  .shows_no_source = TRUE,
  .run = run,
};
