/* A launcher tells each rank its number and its job in the environment. Wrappers above a rank and
 * children below it have the same variables, so of those the rank is the outermost that has loaded
 * MPI.
 *
 * A launcher that runs on a host of its own has nothing of the kind. But its daemons or ranks have
 * been told the port on which it listens, and that ties the two together. */
#include "clew-job-scan.h"

#include "clew-format.h"
#include "clew-job-hosts.h"
#include "clew-launchers.h"
#include "clew-proc.h"
#include "clew-protocol.h"
#include "clew-sockets.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_NAME_START 32

typedef struct _Process Process;
struct _Process
{
  ClewProcStat stat;
  Process *parent; /* nullable */
  gboolean is_wanted;
  char **command;               /* read when it is first needed */
  char **environment;           /* nullable */
  const ClewLauncher *launcher; /* nullable; the one that it has a rank from */
  guint32 rank;
  ClewFoundJob *job; /* nullable */
  guint claim;       /* to be the rank, among those with its variables */
};

enum
{
  CLAIM_NONE,
  CLAIM_STATIC, /* it may have MPI linked in */
  CLAIM_LOADED,
};

typedef struct
{
  GPtrArray *processes; /* Process, the oldest first */
  GHashTable *by_pid;
  GPtrArray *jobs; /* ClewFoundJob */
} Host;

ClewFoundJob *
clew_found_job_new (void)
{
  ClewFoundJob *job = g_new (ClewFoundJob, 1);

  *job = (ClewFoundJob){
    .name = clew_intern (""),
    .identity = clew_intern (""),
    .command = clew_intern (""),
    .ranks = g_array_new (FALSE, FALSE, sizeof (ClewRankProcess)),
    .ports = clew_indices_new (),
    .hosts = g_ptr_array_new (),
    .addresses = g_ptr_array_new (),
  };
  return job;
}

static void
free_job (gpointer data)
{
  ClewFoundJob *job = data;

  g_array_unref (job->ranks);
  g_array_unref (job->ports);
  g_ptr_array_unref (job->hosts);
  g_ptr_array_unref (job->addresses);
  g_free (job);
}

GPtrArray *
clew_found_jobs_new (void)
{
  return g_ptr_array_new_with_free_func (free_job);
}

void
clew_job_scan_clear (ClewJobScan *scan)
{
  g_clear_pointer (&scan->jobs, g_ptr_array_unref);
}

/* Processes */

static void
free_process (gpointer data)
{
  Process *process = data;

  g_strfreev (process->command);
  g_strfreev (process->environment);
  g_free (process);
}

static int
compare_ages (gconstpointer a, gconstpointer b)
{
  const ClewProcStat *first = a;
  const ClewProcStat *second = b;

  if (first->start != second->start)
    return first->start < second->start ? -1 : 1;
  return first->pid - second->pid;
}

static Process *
find_process (const Host *host, pid_t pid)
{
  return g_hash_table_lookup (host->by_pid, GINT_TO_POINTER (pid));
}

static void
list_processes (Host *host)
{
  g_autoptr (GArray) stats = clew_proc_list ();

  g_array_sort (stats, compare_ages);
  for (guint i = 0; i < stats->len; i++)
    {
      Process *process = g_new0 (Process, 1);

      process->stat = g_array_index (stats, ClewProcStat, i);
      g_ptr_array_add (host->processes, process);
      g_hash_table_insert (host->by_pid, GINT_TO_POINTER (process->stat.pid), process);
    }
  for (guint i = 0; i < stats->len; i++)
    {
      Process *process = host->processes->pdata[i];
      Process *parent = find_process (host, process->stat.parent);

      /* A younger one only has the number of a parent that has ended. */
      process->parent = parent != NULL && parent->stat.start <= process->stat.start ? parent : NULL;
    }
}

static gboolean
is_at_or_below (const Process *process, const Process *ancestor)
{
  while (process != NULL && process != ancestor)
    process = process->parent;
  return process != NULL;
}

/* Returns: its user, or root if it is closed even to that user. */
static uid_t
get_owner (const Process *process)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d", process->stat.pid);
  struct stat status = { .st_uid = (uid_t) -1 };

  stat (path, &status);
  return status.st_uid;
}

static const char *const *
get_command (Process *process)
{
  if (process->command == NULL)
    process->command = clew_proc_read_words (process->stat.pid, "cmdline");
  if (process->command == NULL)
    process->command = g_new0 (char *, 1);
  return (const char *const *) process->command;
}

/* Returns: (nullable): the value of the variable @name (nullable). */
static const char *
get_variable (const Process *process, const char *name)
{
  return name != NULL && process->environment != NULL
             ? g_environ_getenv (process->environment, name)
             : NULL;
}

static guint32
get_number (const Process *process, const char *name)
{
  const char *value = get_variable (process, name);

  return value != NULL ? MIN (g_ascii_strtoull (value, NULL, 10), CLEW_MAX_JOB_SIZE - 1) : 0;
}

static gboolean
is_slurm_task (const Process *process)
{
  return process->launcher->kind == CLEW_LAUNCHER_SLURM;
}

static gboolean
is_launcher (const Process *process)
{
  const char *name = process->stat.name;

  return g_str_has_prefix (name, "mpirun") || g_str_has_prefix (name, "mpiexec")
         || g_strv_contains ((const char *[]){ "orterun", "prterun", "prte", "srun", NULL }, name);
}

static guint
weigh_claim (const Process *process)
{
  g_autofree char *maps = clew_proc_read (process->stat.pid, "maps");

  if (maps == NULL || is_launcher (process))
    return CLAIM_NONE;
  if (strstr (maps, "/libmpi") != NULL)
    return CLAIM_LOADED;
  return strstr (maps, "/libc") == NULL ? CLAIM_STATIC : CLAIM_NONE;
}

/* Jobs */

/* Returns: (nullable): the word after @option in the command of the daemon that started @rank. */
static const char *
find_daemon_option (const Process *rank, const char *option)
{
  Process *daemon = rank->parent;

  while (daemon != NULL && daemon->launcher == rank->launcher && daemon->rank == rank->rank)
    daemon = daemon->parent;
  for (const char *const *word = daemon != NULL ? get_command (daemon) : NULL; word && *word;
       word++)
    if (g_str_equal (*word, option))
      return word[1];
  return NULL;
}

static const char *
identify (const Process *process)
{
  const char *const parts[] = {
    get_variable (process, process->launcher->identity[0]),
    get_variable (process, process->launcher->identity[1]),
    process->launcher->kind == CLEW_LAUNCHER_HYDRA ? get_variable (process, "I_MPI_HYDRA_UUID")
                                                   : NULL,
    /* MPICH's Hydra keeps these out of the environment. */
    find_daemon_option (process, "--control-port"),
    find_daemon_option (process, "--pgid"),
  };
  g_autoptr (GString) identity = g_string_new (NULL);
  const Process *top = process;

  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    if (parts[i] != NULL)
      g_string_append_printf (identity, "%s ", parts[i]);
  while (top->parent != NULL && top->parent->launcher == process->launcher)
    top = top->parent;
  if (identity->len == 0)
    g_string_printf (identity, "%s %d", g_get_host_name (), top->stat.parent);
  return clew_intern (identity->str);
}

static void
read_rank (Process *process)
{
  process->environment = clew_proc_read_words (process->stat.pid, "environ");
  process->launcher = clew_launcher_find (process->environment);
  if (process->launcher != NULL)
    process->rank = get_number (process, process->launcher->rank);
}

static ClewFoundJob *
get_job (Host *host, const char *identity)
{
  ClewFoundJob *job;

  for (guint i = 0; i < host->jobs->len; i++)
    if (((ClewFoundJob *) host->jobs->pdata[i])->identity == identity)
      return host->jobs->pdata[i];
  job = clew_found_job_new ();
  job->identity = identity;
  g_ptr_array_add (host->jobs, job);
  return job;
}

/* Without MPI to go by, the rank is the one that has threads, or else the one below the wrappers.
 */
static gboolean
has_better_claim (const Process *process, const Process *holder)
{
  if (process->claim != holder->claim)
    return process->claim > holder->claim;
  if (process->claim != CLAIM_NONE)
    return is_at_or_below (holder, process);
  if (process->stat.n_threads != holder->stat.n_threads)
    return process->stat.n_threads > holder->stat.n_threads;
  return is_at_or_below (process, holder);
}

static void
join_job (Host *host, Process *process, const char *identity)
{
  ClewRankProcess own = { process->rank, process->stat.pid };
  GArray *ranks;

  process->job = get_job (host, identity);
  ranks = process->job->ranks;
  for (guint i = 0; i < ranks->len; i++)
    {
      ClewRankProcess *holder = &g_array_index (ranks, ClewRankProcess, i);

      if (holder->rank != own.rank)
        continue;
      if (has_better_claim (process, find_process (host, holder->pid)))
        *holder = own;
      return;
    }
  g_array_append_val (ranks, own);
}

static void
name_job (ClewFoundJob *job, Process *rank)
{
  const char *const *words = get_command (rank);
  const char *given = get_variable (rank, CLEW_SETTING_JOB);
  g_autofree char *command = g_strjoinv (" ", (char **) words);
  g_autofree char *program = g_path_get_basename (words[0] != NULL ? words[0] : "job");
  g_autofree char *name = g_strdup_printf (
      "%.*s-%06x", MAX_NAME_START, g_strcanon (program, CLEW_JOB_NAME_CHARACTERS, '_'),
      (guint) (clew_checksum (0, job->identity, strlen (job->identity)) & 0xffffff));

  job->name = clew_intern (given != NULL && clew_job_name_is_valid (given) ? given : name);
  job->command = clew_intern (command);
  job->start = clew_proc_get_start_time (&rank->stat);
}

/* Adds the launcher's port to @job, from "host:port" or "name;tcp://address,address:port".
 * Returns: (transfer full) (nullable): the launcher's host. */
static char *
read_contact (ClewFoundJob *job, const Process *rank)
{
  const char *const contacts[] = {
    get_variable (rank, "OMPI_MCA_orte_hnp_uri"),
    find_daemon_option (rank, "prte_hnp_uri"),
    find_daemon_option (rank, "--control-port"),
  };

  if (is_slurm_task (rank) && get_number (rank, "SLURM_SRUN_COMM_PORT") != 0)
    clew_indices_add (job->ports, get_number (rank, "SLURM_SRUN_COMM_PORT"));
  for (gsize i = 0; i < G_N_ELEMENTS (contacts); i++)
    {
      const char *uri = contacts[i] != NULL ? strstr (contacts[i], "tcp://") : NULL;
      const char *host = uri != NULL ? uri + strlen ("tcp://") : contacts[i];
      const char *colon = host != NULL ? strchr (host, ':') : NULL;

      if (colon != NULL && atoi (colon + 1) > 0)
        {
          clew_indices_add (job->ports, atoi (colon + 1));
          return g_strndup (host, strcspn (host, ",:"));
        }
    }
  return NULL;
}

static void
add_launcher_hosts (ClewFoundJob *job, Process *launcher)
{
  g_autofree char *link = g_strdup_printf ("/proc/%d/cwd", launcher->stat.pid);
  g_autofree char *folder = g_file_read_link (link, NULL);

  if (!g_str_equal (launcher->stat.name, "srun"))
    clew_hosts_from_command (get_command (launcher), folder, job->hosts);
}

static void
describe_job (const Host *host, ClewFoundJob *job, gboolean wants_hosts)
{
  g_autofree char *launcher_host = NULL;
  Process *rank;
  Process *launcher;

  clew_sort_by_index (job->ranks);
  rank = find_process (host, g_array_index (job->ranks, ClewRankProcess, 0).pid);
  name_job (job, rank);
  if (rank->launcher == NULL)
    return;
  job->n_ranks = get_number (rank, rank->launcher->n_ranks);
  launcher_host = read_contact (job, rank);
  if (!wants_hosts || job->n_ranks == job->ranks->len
      || (job->n_ranks > 0 && job->n_ranks == get_number (rank, rank->launcher->n_local_ranks)))
    return;
  for (launcher = rank->parent; launcher != NULL && !is_launcher (launcher);)
    launcher = launcher->parent;
  if (launcher != NULL)
    add_launcher_hosts (job, launcher);
  if (launcher != NULL && job->ports->len == 0)
    clew_list_listening_ports (launcher->stat.pid, job->ports);
  if (is_slurm_task (rank) && get_variable (rank, "SLURM_STEP_NODELIST") != NULL)
    clew_hosts_from_slurm (get_variable (rank, "SLURM_STEP_NODELIST"), job->hosts);
  if (!clew_hosts_from_connections (job->ports, job->addresses) && launcher == NULL
      && launcher_host != NULL)
    g_ptr_array_add (job->addresses, (gpointer) clew_intern (launcher_host));
}

/* @chosen (nullable) is the process that the user has named. */
static void
find_jobs (Host *host, Process *chosen)
{
  uid_t user = chosen != NULL ? get_owner (chosen) : getuid ();

  CLEW_FOREACH_POINTER (Process, process, host->processes)
    {
      process->is_wanted = chosen != NULL && is_at_or_below (process, chosen);
      if (process->is_wanted || get_owner (process) == user)
        read_rank (process);
    }
  CLEW_FOREACH_POINTER (Process, process, host->processes)
    {
      if (process->launcher == NULL && process != chosen)
        continue;
      process->claim = weigh_claim (process);
      /* Slurm also runs shells, and the daemons of other launchers. */
      if (process->launcher != NULL && (process->claim || !is_slurm_task (process)))
        join_job (host, process, identify (process));
    }
}

/* Choosing */

static gboolean
shares_port (const GArray *first, const GArray *second)
{
  for (guint i = 0; i < first->len; i++)
    for (guint j = 0; j < second->len; j++)
      if (CLEW_INDEX (first, i) == CLEW_INDEX (second, j))
        return TRUE;
  return FALSE;
}

static void
move_job (Host *host, guint index, ClewJobScan *scan)
{
  g_ptr_array_add (scan->jobs, g_ptr_array_steal_index (host->jobs, index));
}

/* For a launcher whose ranks are not its descendants. */
static void
choose_by_launcher (Host *host, Process *launcher, ClewJobScan *scan)
{
  ClewFoundJob *own = clew_found_job_new ();
  guint n_found = scan->jobs->len;

  clew_list_listening_ports (launcher->stat.pid, own->ports);
  for (guint i = host->jobs->len; i-- > 0;)
    if (shares_port (((ClewFoundJob *) host->jobs->pdata[i])->ports, own->ports))
      move_job (host, i, scan);
  add_launcher_hosts (own, launcher);
  clew_hosts_from_connections (own->ports, own->addresses);
  if (scan->jobs->len == n_found && own->hosts->len + own->addresses->len > 0)
    g_ptr_array_add (scan->jobs, own);
  else
    free_job (own);
}

static void
choose_by_process (Host *host, Process *chosen, ClewJobScan *scan)
{
  guint index;

  CLEW_FOREACH_POINTER (const Process, process, host->processes)
    if ((chosen->job != NULL ? process == chosen : process->is_wanted)
        && g_ptr_array_find (host->jobs, process->job, &index))
      move_job (host, index, scan);
  for (guint i = 0; i < host->processes->len && scan->jobs->len == 0; i++)
    {
      Process *process = host->processes->pdata[i];

      if (!process->is_wanted)
        continue;
      if (process->environment == NULL && scan->refusal.kind <= CLEW_REFUSAL_ENDED)
        scan->refusal = clew_refusal_diagnose (process->stat.pid, EACCES);
      if (is_launcher (process))
        choose_by_launcher (host, process, scan);
    }
  /* A program that was started with no launcher is a job of one rank. */
  if (scan->jobs->len == 0 && chosen->claim == CLAIM_LOADED)
    {
      g_autofree char *identity = g_strdup_printf ("%s %d", g_get_host_name (), chosen->stat.pid);

      join_job (host, chosen, clew_intern (identity));
      describe_job (host, chosen->job, FALSE);
      chosen->job->n_ranks = 1;
      move_job (host, host->jobs->len - 1, scan);
    }
}

static void
choose_by_name (Host *host, const char *name, ClewJobScan *scan)
{
  for (int is_exact = TRUE; is_exact >= FALSE && scan->jobs->len == 0; is_exact--)
    for (guint i = host->jobs->len; i-- > 0;)
      {
        const char *own = ((ClewFoundJob *) host->jobs->pdata[i])->name;

        if (is_exact ? g_str_equal (own, name) : g_str_has_prefix (own, name))
          move_job (host, i, scan);
      }
}

static void
choose_by_identity (Host *host, const ClewJobQuery *query, ClewJobScan *scan)
{
  ClewFoundJob *clues;

  for (guint i = host->jobs->len; i-- > 0;)
    {
      const ClewFoundJob *job = host->jobs->pdata[i];

      if (*query->identity != '\0' ? g_str_equal (job->identity, query->identity)
                                   : shares_port (job->ports, query->ports))
        move_job (host, i, scan);
    }
  if (scan->jobs->len > 0)
    return;
  clues = clew_found_job_new ();
  clew_hosts_from_connections (query->ports, clues->addresses);
  g_ptr_array_add (scan->jobs, clues);
}

static bool
is_any_rank (unsigned rank, void *pid)
{
  return *(pid_t *) pid <= 0;
}

static void
note_peer (int socket, unsigned rank, void *pid)
{
  *(pid_t *) pid = clew_sockets_check_peer (socket);
  close (socket);
}

/* Where Clew runs several jobs in turn, only their agents know their whole names.
 * Returns: the process that @query names, or 0. A thread stands for its process. */
static pid_t
find_chosen (const ClewJobQuery *query)
{
  g_autofree char *status = query->pid != 0 ? clew_proc_read (query->pid, "status") : NULL;
  pid_t pid = 0;

  if (query->pid != 0)
    return clew_proc_status_get (status, "Tgid");
  if (query->name != NULL && clew_job_name_is_valid (query->name))
    clew_sockets_scan (query->name, is_any_rank, note_peer, &pid);
  return pid;
}

ClewJobScan
clew_job_scan (const ClewJobQuery *query)
{
  g_autoptr (GPtrArray) processes = g_ptr_array_new_with_free_func (free_process);
  g_autoptr (GHashTable) by_pid = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) jobs = clew_found_jobs_new ();
  gboolean wants_all = query->pid == 0 && query->name == NULL && query->identity == NULL;
  Host host = { processes, by_pid, jobs };
  ClewJobScan scan = { 0 };
  Process *chosen;

  list_processes (&host);
  chosen = find_process (&host, find_chosen (query));
  find_jobs (&host, chosen);
  for (guint i = 0; i < jobs->len; i++)
    describe_job (&host, jobs->pdata[i], !wants_all);
  scan.jobs = wants_all ? g_ptr_array_ref (jobs) : clew_found_jobs_new ();
  if (chosen != NULL)
    choose_by_process (&host, chosen, &scan);
  else if (query->pid != 0)
    scan.refusal.kind = CLEW_REFUSAL_ENDED;
  else if (query->name != NULL)
    choose_by_name (&host, query->name, &scan);
  else if (query->identity != NULL)
    choose_by_identity (&host, query, &scan);
  return scan;
}
