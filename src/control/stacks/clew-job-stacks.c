/* First the ranks are found. Each host that has some of them gives clues to more hosts, and those
 * are asked together, until no rank is missing or no clue is left. Then all hosts sample at the
 * same time. This host has a relay like any other, so a window never traces anything itself. */
#include "clew-job-stacks.h"

#include "clew-jobs.h"
#include "clew-relay-question.h"

/* Milliseconds, beyond the time for which a host was asked to sample. */
#define FINDING_TIME 60000
#define SAMPLING_TIME 600000

typedef struct
{
  const char *name;            /* interned; NULL for this one */
  GArray *ranks;               /* ClewRankProcess: those that it is to sample */
  ClewRelayQuestion *question; /* nullable */
} Host;

typedef struct
{
  clew_client *client;
  GPtrArray *hosts;     /* Host: all that have been asked */
  GHashTable *asked;    /* their names */
  GPtrArray *names;     /* clues that have yet to be followed */
  GPtrArray *addresses; /* and those for when the names run out */
  const char *failed;   /* nullable; why a host gave no answer */

  const char *name; /* NULL until a rank has been found */
  const char *identity;
  GArray *ports;
  guint32 n_ranks; /* 0 if unknown */
  GHashTable *found;
} Search;

static void
free_host (gpointer data)
{
  Host *host = data;

  g_clear_pointer (&host->question, clew_relay_question_free);
  g_array_unref (host->ranks);
  g_free (host);
}

/* Returns: (transfer none) (nullable): NULL if it has been asked before. */
static Host *
ask_host (Search *search, const char *name, const ClewJobQuery *query)
{
  Host *host;

  name = name != NULL && !clew_is_this_host (name) ? clew_intern (name) : NULL;
  if (!g_hash_table_add (search->asked, (gpointer) name))
    return NULL;
  host = g_new (Host, 1);
  *host = (Host){ name, g_array_new (FALSE, FALSE, sizeof (ClewRankProcess)),
                  clew_relay_ask (search->client, name, CLEW_KIND_JOBS,
                                  clew_job_scan_request (query)) };
  g_ptr_array_add (search->hosts, host);
  return host;
}

/* Two names may lead to one host, so a rank belongs to the first that has it. */
static void
add_part (Search *search, Host *host, const ClewFoundJob *job)
{
  if (search->name == NULL && job->ranks->len > 0)
    {
      search->name = job->name;
      search->identity = job->identity;
      search->n_ranks = job->n_ranks;
    }
  for (guint i = 0; i < job->ranks->len && job->identity == search->identity; i++)
    {
      ClewRankProcess process = g_array_index (job->ranks, ClewRankProcess, i);

      if ((search->n_ranks == 0 || process.rank < search->n_ranks)
          && g_hash_table_add (search->found, GUINT_TO_POINTER (process.rank)))
        g_array_append_val (host->ranks, process);
    }
  g_array_append_vals (search->ports, job->ports->data, job->ports->len);
  clew_indices_sort_unique (search->ports);
  g_ptr_array_extend (search->names, job->hosts, NULL, NULL);
  g_ptr_array_extend (search->addresses, job->addresses, NULL, NULL);
}

static void
refuse_choice (const GPtrArray *jobs, GError **error)
{
  g_autoptr (GString) names = g_string_new (NULL);

  for (guint i = 0; i < jobs->len; i++)
    {
      const ClewFoundJob *job = jobs->pdata[i];

      g_string_append_printf (names, "%s%s", i > 0 ? ", " : "", job->name);
    }
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
               _ ("that fits several jobs; name one of them: %s"), names->str);
}

static void
refuse_absence (const ClewStacksOptions *options, ClewRefusal refusal, GError **error)
{
  g_autofree char *reason = clew_refusal_to_text (refusal);

  if (options->job != NULL)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                 _ ("there is no running job \"%s\"; \"clew ps --all\" lists them"), options->job);
  else if (refusal.kind == CLEW_REFUSAL_ENDED)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _ ("there is no process %u"),
                 options->pid);
  else if (refusal.kind != CLEW_REFUSAL_NONE)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
                 _ ("cannot look into process %u: %s"), options->pid, reason);
  else
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                 _ ("process %u is neither a rank nor the launcher of a running MPI job; \"clew ps "
                    "--all\" lists the jobs"),
                 options->pid);
}

/* A name is looked for on the hosts that the user gave, in turn, and then here. A process is on
 * this host. */
static gboolean
find_first_part (Search *search, const ClewStacksOptions *options, GError **error)
{
  guint n_given = options->job != NULL ? search->names->len : 0;
  ClewRefusal refusal = { 0 };

  for (guint i = 0; i <= n_given; i++)
    {
      Host *host = ask_host (search, i < n_given ? search->names->pdata[i] : NULL,
                             &(ClewJobQuery){ options->pid, options->job });
      g_autoptr (GBytes) answer = NULL;
      g_auto (ClewJobScan) scan = { 0 };

      if (host == NULL)
        continue;
      answer = clew_relay_question_await (g_steal_pointer (&host->question), -1, error);
      if (answer == NULL)
        return FALSE;
      scan = clew_job_scan_from_answer (answer);
      refusal = scan.refusal;
      if (scan.jobs->len > 1)
        refuse_choice (scan.jobs, error);
      else if (scan.jobs->len == 1)
        add_part (search, host, scan.jobs->pdata[0]);
      if (scan.jobs->len > 0)
        return scan.jobs->len == 1;
      /* The job may have another name there, after another program. */
      g_hash_table_remove (search->asked, host->name);
    }
  refuse_absence (options, refusal, error);
  return FALSE;
}

static gboolean
has_all_ranks (const Search *search)
{
  return search->n_ranks > 0 && g_hash_table_size (search->found) == search->n_ranks;
}

static int
time_until (gint64 deadline)
{
  return (int) CLAMP (deadline - clew_deadline_after (0), 0, G_MAXINT);
}

/* Returns: FALSE if the wait was cancelled. */
static gboolean
follow_clues (Search *search, GPtrArray *clues, GError **error)
{
  ClewJobQuery query = { .identity = search->identity != NULL ? search->identity : "",
                         .ports = search->ports };
  gint64 deadline = clew_deadline_after (FINDING_TIME);
  guint first = search->hosts->len;

  for (guint i = 0; i < clues->len; i++)
    ask_host (search, clues->pdata[i], &query);
  g_ptr_array_set_size (clues, 0);
  for (guint i = first; i < search->hosts->len && !has_all_ranks (search); i++)
    {
      Host *host = search->hosts->pdata[i];
      g_autoptr (GError) failure = NULL;
      g_autoptr (GBytes) answer = clew_relay_question_await (g_steal_pointer (&host->question),
                                                             time_until (deadline), &failure);
      g_auto (ClewJobScan) scan = { 0 };

      if (g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        {
          g_propagate_error (error, g_steal_pointer (&failure));
          return FALSE;
        }
      if (answer == NULL)
        {
          search->failed = search->failed != NULL ? search->failed : clew_intern (failure->message);
          continue;
        }
      scan = clew_job_scan_from_answer (answer);
      if (scan.jobs->len > 0)
        add_part (search, host, scan.jobs->pdata[0]);
    }
  return TRUE;
}

static gboolean
find_ranks (Search *search, const ClewStacksOptions *options, GError **error)
{
  for (const char *const *host = options->hosts; host != NULL && *host != NULL; host++)
    g_ptr_array_add (search->names, (gpointer) clew_intern (*host));
  if (!find_first_part (search, options, error))
    return FALSE;
  g_ptr_array_add (search->names, NULL);
  while (!has_all_ranks (search) && search->names->len + search->addresses->len > 0)
    if (!follow_clues (search, search->names->len > 0 ? search->names : search->addresses, error))
      return FALSE;
  if (search->name != NULL)
    return TRUE;
  if (search->failed != NULL)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_HOST_UNREACHABLE, search->failed);
  else
    refuse_absence (options, (ClewRefusal){ 0 }, error);
  return FALSE;
}

/* Returns: (transfer full): a set that has only the ranks that were not found. */
static ClewStackSet *
start_set (const Search *search, ClewSampling sampling)
{
  guint32 n_ranks = search->n_ranks;
  ClewStackSet *set;
  GHashTableIter found;
  gpointer rank;

  for (g_hash_table_iter_init (&found, search->found);
       g_hash_table_iter_next (&found, &rank, NULL);)
    n_ranks = MAX (n_ranks, GPOINTER_TO_UINT (rank) + 1);
  set = clew_stack_set_new (n_ranks);
  set->job = search->name;
  set->n_samples = sampling.n_samples;
  set->seconds = (sampling.n_samples - 1) * sampling.interval;
  for (guint32 each = 0; each < n_ranks; each++)
    if (!g_hash_table_contains (search->found, GUINT_TO_POINTER (each)))
      clew_stack_set_add_missing (set, each,
                                  search->failed != NULL
                                      ? search->failed
                                      : _ ("the process has ended, is closed to you, or is on a "
                                           "host that --host must name"));
  if (search->n_ranks == 0 && search->failed != NULL)
    clew_stack_set_add_missing (set, CLEW_NONE, search->failed);
  return set;
}

static gboolean
sample_hosts (Search *search, ClewSampling sampling, ClewStackSet *set, GError **error)
{
  gint64 deadline = clew_deadline_after (SAMPLING_TIME) + (gint64) (set->seconds * 1000);

  CLEW_FOREACH_POINTER (Host, host, search->hosts)
    if (host->ranks->len > 0)
      host->question = clew_relay_ask (search->client, host->name, CLEW_KIND_STACKS,
                                       clew_host_stacks_request (host->ranks, sampling));
  CLEW_FOREACH_POINTER (Host, host, search->hosts)
    {
      g_autoptr (GError) failure = NULL;
      g_autoptr (GBytes) answer = NULL;

      if (host->ranks->len == 0)
        continue;
      answer = clew_relay_question_await (g_steal_pointer (&host->question), time_until (deadline),
                                          &failure);
      if (g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        {
          g_propagate_error (error, g_steal_pointer (&failure));
          return FALSE;
        }
      if (answer != NULL)
        clew_host_stacks_add_to_set (answer, set);
      for (guint j = 0; j < host->ranks->len && answer == NULL; j++)
        clew_stack_set_add_missing (set, g_array_index (host->ranks, ClewRankProcess, j).rank,
                                    failure->message);
    }
  return TRUE;
}

ClewStackSet *
clew_job_stacks_take (const ClewStacksOptions *options, GCancellable *cancellable, GError **error)
{
  g_autoptr (clew_client) client = clew_jobs_new_client (NULL);
  CLEW_CANCEL_SCOPE (client, cancellable);
  g_autoptr (GPtrArray) hosts = g_ptr_array_new_with_free_func (free_host);
  g_autoptr (GHashTable) asked = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  g_autoptr (GPtrArray) addresses = g_ptr_array_new ();
  g_autoptr (GArray) ports = clew_indices_new ();
  g_autoptr (GHashTable) found = g_hash_table_new (NULL, NULL);
  g_autoptr (ClewStackSet) set = NULL;
  Search search = { client, hosts, asked, names, addresses, .ports = ports, .found = found };

  if (!find_ranks (&search, options, error))
    return NULL;
  set = start_set (&search, options->sampling);
  if (!sample_hosts (&search, options->sampling, set, error))
    return NULL;
  clew_stack_set_finish (set);
  return g_steal_pointer (&set);
}
