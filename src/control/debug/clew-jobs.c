#include "clew-jobs.h"

#include "clew-client-internal.h"
#include "clew-format.h"
#include "clew-job-hosts.h"
#include "clew-job-scan.h"
#include "clew-ranks.h"
#include "clew-recording.h"
#include "clew-relay-question.h"
#include "clew-sockets.h"

#include <fcntl.h>

/* Milliseconds between looks at the launcher and the clock. */
#define SCAN_INTERVAL 100

/* Ranks leave MPI_Init together, so a long pause means that the rest are out of reach. */
#define LATE_RANK_TIME (30 * G_TIME_SPAN_SECOND)

/* The least time to wait: a busy rank takes a moment to greet, and a remote shell to start. */
#define GREETING (2 * G_TIME_SPAN_SECOND)

gboolean
clew_status_check (clew_client_status status, GError **error)
{
  static const GIOErrorEnum codes[] = {
    [CLEW_CLIENT_TIMEOUT] = G_IO_ERROR_TIMED_OUT,
    [CLEW_CLIENT_CANCELLED] = G_IO_ERROR_CANCELLED,
    [CLEW_CLIENT_ENDED] = G_IO_ERROR_CLOSED,
  };
  char folder[PATH_MAX];

  if (status == CLEW_CLIENT_OK)
    return TRUE;
  g_set_error_literal (error, G_IO_ERROR,
                       status < G_N_ELEMENTS (codes) ? codes[status] : G_IO_ERROR_FAILED,
                       clew_client_explain (status));
  clew_sockets_get_folder (folder);
  if (status == CLEW_CLIENT_BAD_FOLDER)
    g_prefix_error (error, "%s: ", folder);
  return FALSE;
}

ClewCancelScope
clew_cancel_scope (clew_client *client, GCancellable *cancellable)
{
  clew_client_set_cancel_fd (client, g_cancellable_get_fd (cancellable));
  return (ClewCancelScope){ client, cancellable };
}

void
clew_cancel_scope_clear (ClewCancelScope *scope)
{
  clew_client_set_cancel_fd (scope->client, -1);
  g_cancellable_release_fd (scope->cancellable);
}

/* Other hosts have Clew in the same place, or they could not load the recorder. */
clew_client *
clew_jobs_new_client (const char *job)
{
  g_autofree char *folder = clew_program_folder ();
  g_autofree char *program = g_build_filename (folder, "clew", NULL);
  clew_client *client = clew_client_new (job);

  if (client == NULL)
    g_error ("out of memory");
  if (g_getenv ("CLEW_PROGRAM") == NULL)
    clew_client_set_program (client, program);
  return client;
}

void
clew_jobs_refuse_host (const char *host, GError **error)
{
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_HOST_UNREACHABLE,
               _ ("cannot start \"clew relay\" on %s; CLEW_REMOTE_SHELL names the remote shell, "
                  "and CLEW_PROGRAM the path of clew there"),
               host);
}

static void
add_job (const clew_rank_info *rank, void *jobs)
{
  ClewJob job = { clew_intern (rank->job),
                  clew_intern (rank->command),
                  clew_intern (rank->host),
                  rank->n_ranks,
                  rank->start,
                  rank->pid,
                  TRUE };

  g_array_append_val (jobs, job);
}

static int
compare_jobs (gconstpointer a, gconstpointer b)
{
  const ClewJob *first = a;
  const ClewJob *second = b;

  if (first->start != second->start)
    return first->start < second->start ? -1 : 1;
  return strcmp (first->name, second->name);
}

GArray *
clew_jobs_list (const char *host, GCancellable *cancellable, GError **error)
{
  g_autoptr (GArray) jobs = g_array_new (FALSE, FALSE, sizeof (ClewJob));
  g_autoptr (clew_client) client = clew_jobs_new_client (NULL);
  CLEW_CANCEL_SCOPE (client, cancellable);
  clew_client_status status = clew_client_list_jobs (client, host, add_job, jobs);

  g_array_sort (jobs, compare_jobs);
  if (status == CLEW_CLIENT_NO_RELAY)
    clew_jobs_refuse_host (host, error);
  else if (clew_status_check (status, error))
    return g_steal_pointer (&jobs);
  return NULL;
}

static ClewJobScan
scan_host (const char *host, GCancellable *cancellable, GError **error)
{
  g_autoptr (clew_client) client = clew_jobs_new_client (NULL);
  CLEW_CANCEL_SCOPE (client, cancellable);
  const ClewJobQuery all = { 0 };
  g_autoptr (GBytes) answer = NULL;

  if (host == NULL || clew_is_this_host (host))
    return clew_job_scan (&all);
  answer = clew_relay_question_await (
      clew_relay_ask (client, host, CLEW_KIND_JOBS, clew_job_scan_request (&all)), -1, error);
  return answer != NULL ? clew_job_scan_from_answer (answer) : (ClewJobScan){ 0 };
}

static gboolean
is_listed (const GArray *jobs, const ClewFoundJob *found)
{
  for (guint i = 0; i < jobs->len; i++)
    for (guint j = 0; j < found->ranks->len; j++)
      if (g_array_index (jobs, ClewJob, i).pid
          == g_array_index (found->ranks, ClewRankProcess, j).pid)
        return TRUE;
  return FALSE;
}

GArray *
clew_jobs_list_all (const char *host, GCancellable *cancellable, GError **error)
{
  g_autoptr (GArray) jobs = clew_jobs_list (host, cancellable, error);
  g_auto (ClewJobScan) scan = { 0 };

  if (jobs != NULL)
    scan = scan_host (host, cancellable, error);
  if (scan.jobs == NULL)
    return NULL;
  CLEW_FOREACH_POINTER (const ClewFoundJob, found, scan.jobs)
    {
      ClewJob job = { found->name, found->command,
                      clew_intern (host != NULL ? host : g_get_host_name ()),
                      MAX (found->n_ranks, found->ranks->len), found->start };

      if (found->ranks->len == 0 || is_listed (jobs, found))
        continue;
      job.pid = g_array_index (found->ranks, ClewRankProcess, 0).pid;
      g_array_append_val (jobs, job);
    }
  g_array_sort (jobs, compare_jobs);
  return g_steal_pointer (&jobs);
}

const char *
clew_jobs_complete_name (const char *word, const char *const *hosts, double time_limit)
{
  g_autoptr (GArray) jobs = clew_job_name_is_valid (word) && time_limit == 0 && hosts == NULL
                                ? clew_jobs_list (NULL, NULL, NULL)
                                : NULL;
  const char *found = word;
  guint n_found = 0;

  for (guint i = 0; jobs != NULL && i < jobs->len; i++)
    if (g_str_has_prefix (g_array_index (jobs, ClewJob, i).name, word))
      {
        found = g_array_index (jobs, ClewJob, i).name;
        n_found++;
      }
  return n_found == 1 ? found : word;
}

/* The host that runs the launcher may have no rank to tell of the others. */
static void
add_launcher_hosts (clew_client *client, const char *const *command)
{
  g_autoptr (GPtrArray) hosts = g_ptr_array_new ();

  clew_hosts_from_command (command, NULL, hosts);
  for (guint i = 0; i < hosts->len; i++)
    clew_client_add_host (client, hosts->pdata[i]);
}

/* For launchers that do not tell their ranks of the hosts. */
static void
add_recorded_host (clew_client *client, const char *folder, guint32 rank)
{
  g_autofree char *path = clew_recording_rank_path (folder, rank);
  int fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  ClewFileHeader header;

  if (fd < 0)
    return;
  if (read (fd, &header, sizeof header) == sizeof header
      && header.checksum == clew_header_checksum (&header)
      && memchr (header.host, '\0', sizeof header.host) != NULL)
    clew_client_add_host (client, header.host);
  close (fd);
}

/* Returns: (transfer full): the ranks that have yet to be reached, whose hosts it looks for. */
static GArray *
look_for_missing (clew_client *client)
{
  GArray *missing = clew_indices_new ();
  const char *folder = NULL;

  for (int rank = 0; rank < clew_client_count_ranks (client); rank++)
    if (clew_client_get_rank (client, rank) == NULL)
      clew_indices_add (missing, rank);
    else
      folder = clew_client_get_rank (client, rank)->folder;
  for (guint i = 0; i < missing->len; i++)
    add_recorded_host (client, folder, CLEW_INDEX (missing, i));
  return missing;
}

static gboolean
has_ended (GSubprocess *launcher)
{
  return launcher != NULL && g_subprocess_get_identifier (launcher) == NULL;
}

/* Returns: how long to wait for the next rank, now that some have been reached. */
static GTimeSpan
choose_patience (clew_client *client, const ClewAttachOptions *options)
{
  gboolean is_alive = FALSE;
  gboolean is_young = FALSE;

  for (int rank = 0; rank < clew_client_count_ranks (client); rank++)
    if (clew_client_is_alive (client, rank))
      {
        is_alive = TRUE;
        is_young |= clew_client_get_rank (client, rank)->start
                    > (g_get_real_time () - LATE_RANK_TIME) / G_USEC_PER_SEC;
      }
  if (!is_alive)
    return 0;
  return !options->takes_part || is_young || clew_client_is_looking (client) ? LATE_RANK_TIME
                                                                             : GREETING;
}

static clew_client_status
await_ranks (clew_client *client, const ClewAttachOptions *options)
{
  double first = options->time_limit >= 0 ? options->time_limit * G_USEC_PER_SEC : G_MAXDOUBLE;
  gint64 latest = g_get_monotonic_time ();
  guint n_missing = 0;
  clew_client_status status;

  while ((status = clew_client_attach (client, SCAN_INTERVAL)) == CLEW_CLIENT_TIMEOUT
         && !has_ended (options->launcher))
    {
      g_autoptr (GArray) missing = look_for_missing (client);

      /* The remote shell may be asking for a password. */
      if (missing->len != n_missing || (n_missing == 0 && clew_client_is_connecting (client)))
        latest = g_get_monotonic_time ();
      n_missing = missing->len;
      if (g_get_monotonic_time () - latest
          > (n_missing > 0 ? choose_patience (client, options) : MAX (first, GREETING)))
        break;
    }
  return status;
}

static void
explain_failure (clew_client *client, const ClewAttachOptions *options, GError **error)
{
  g_autoptr (GArray) missing = look_for_missing (client);
  g_autofree char *ranks = clew_ranks_to_text (missing, 8);

  if (clew_client_get_failed_host (client) != NULL && !has_ended (options->launcher))
    clew_jobs_refuse_host (clew_client_get_failed_host (client), error);
  else if (missing->len == 0 || has_ended (options->launcher))
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                 _ ("there is no running job \"%s\"; \"clew ps\" lists them"), options->job);
  else
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_HOST_UNREACHABLE,
                 ngettext ("rank %s of the job cannot be reached",
                           "ranks %s of the job cannot be reached", missing->len),
                 ranks);
}

clew_client *
clew_jobs_attach (const ClewAttachOptions *options, GCancellable *cancellable, GError **error)
{
  g_autoptr (clew_client) client = clew_jobs_new_client (options->job);
  CLEW_CANCEL_SCOPE (client, cancellable);
  clew_client_status status;

  for (const char *const *host = options->hosts; host != NULL && *host != NULL; host++)
    clew_client_add_host (client, *host);
  add_launcher_hosts (client, options->command);
  status = await_ranks (client, options);
  if (status == CLEW_CLIENT_CANCELLED || status == CLEW_CLIENT_BAD_FOLDER)
    clew_status_check (status, error);
  else if (status == CLEW_CLIENT_OK
           || (options->takes_part && clew_client_count_ranks (client) > 0))
    return g_steal_pointer (&client);
  else
    explain_failure (client, options, error);
  return NULL;
}
