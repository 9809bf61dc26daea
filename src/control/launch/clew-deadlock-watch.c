/* A look at a healthy job reads one rank's count of completed calls. Only a job in which no count
 * has changed for a while is checked. Each check that finds nothing doubles that while, so a job
 * that computes for long between its calls is seldom checked. */
#include "clew-deadlock-watch.h"

#include "clew-job-survey.h"
#include "clew-recording-file.h"
#include "clew-recording.h"

#include <sys/resource.h>

/* In seconds. */
#define LOOK_INTERVAL 0.5
#define FIRST_QUIET 1.5
#define LONGEST_QUIET 60.0
#define CHECK_TIME_PER_CALL 1e-7

/* The least ratio of the time that passes to the time that goes into looks and checks. */
#define REST_RATIO 50

/* Not the lowest priority: the ranks of a hung job spin on all cores, and would starve it. */
#define NICENESS 10

#define MAX_BYTES_TO_RECHECK (16 << 20)

typedef struct
{
  guint number;
  char *path;
  GArray *counts;    /* guint64: each rank's progress at the latest full look */
  guint32 busy_rank; /* the one that last made progress */
  guint64 n_calls;
  gint64 quiet_since;
  double check_after; /* the seconds of quiet after which to check */
  gboolean is_done;   /* it has ended, or its deadlock is known */
} Job;

struct _ClewDeadlockWatch
{
  char *path;
  guint64 run;
  ClewDeadlockFunc func;
  gpointer data;
  GPtrArray *jobs;
  GCancellable *stopping;
  GThread *thread; /* nullable */
};

static double
seconds_since (gint64 start)
{
  return (double) (g_get_monotonic_time () - start) / G_USEC_PER_SEC;
}

/* Returns: FALSE if the watch is to stop. */
static gboolean
rest (const ClewDeadlockWatch *watch, double seconds)
{
  GPollFD stop;

  if (!g_cancellable_make_pollfd (watch->stopping, &stop))
    return FALSE;
  g_poll (&stop, 1, MIN (seconds, LONGEST_QUIET) * 1000);
  g_cancellable_release_fd (watch->stopping);
  return !g_cancellable_is_cancelled (watch->stopping);
}

static void
free_job (gpointer data)
{
  Job *job = data;

  g_free (job->path);
  g_array_unref (job->counts);
  g_free (job);
}

static gboolean
is_watched (const ClewDeadlockWatch *watch, guint number)
{
  for (guint i = 0; i < watch->jobs->len; i++)
    if (((const Job *) watch->jobs->pdata[i])->number == number)
      return TRUE;
  return FALSE;
}

/* A job is known by its rank 0, since nothing can be proved with a rank missing. */
static void
find_new_jobs (ClewDeadlockWatch *watch)
{
  for (guint number = 1;; number++)
    {
      g_autofree char *path = clew_recording_job_path (watch->path, number);
      ClewRankStatus status;
      Job *job;

      if (is_watched (watch, number))
        continue;
      if (!g_file_test (path, G_FILE_TEST_IS_DIR))
        return;
      if (!clew_rank_status_read (&status, path, 0) || status.header.run != watch->run)
        continue;
      job = g_new (Job, 1);
      *job = (Job){ number, g_steal_pointer (&path), g_array_new (FALSE, TRUE, sizeof (guint64)),
                    .quiet_since = g_get_monotonic_time (), .check_after = FIRST_QUIET };
      g_array_set_size (job->counts, status.header.n_ranks);
      g_ptr_array_add (watch->jobs, job);
    }
}

/* Returns: whether @rank is seen to have stood still. */
static gboolean
is_rank_quiet (const ClewDeadlockWatch *watch, Job *job, guint32 rank, guint *n_live)
{
  guint64 *count = &g_array_index (job->counts, guint64, rank);
  guint64 before = *count;
  ClewRankStatus status;

  if (!clew_rank_status_read (&status, job->path, rank) || status.header.run != watch->run)
    return FALSE;
  job->is_done |= clew_rank_status_is_cut_off (&status);
  if (!status.is_in_use && !status.is_beating)
    return TRUE;
  ++*n_live;
  *count = status.n_completed;
  return *count == before;
}

/* Returns: whether no rank has completed a call since the last look. */
static gboolean
look (const ClewDeadlockWatch *watch, Job *job)
{
  guint n_live = 0;
  gboolean is_quiet = is_rank_quiet (watch, job, job->busy_rank, &n_live);

  if (is_quiet)
    {
      job->n_calls = 0;
      for (guint32 rank = 0; rank < job->counts->len; rank++)
        {
          if (!is_rank_quiet (watch, job, rank, &n_live))
            {
              job->busy_rank = rank;
              is_quiet = FALSE;
            }
          job->n_calls += g_array_index (job->counts, guint64, rank);
        }
      job->is_done |= is_quiet && n_live == 0;
    }
  if (!is_quiet)
    job->quiet_since = g_get_monotonic_time ();
  return is_quiet && !job->is_done;
}

/* Returns: (transfer full) (nullable): the findings that prove a hang, if there are any. */
static ClewChecks *
find_hangs (const ClewDeadlockWatch *watch, const Job *job)
{
  g_autoptr (ClewTrace) trace = clew_recording_read (job->path, watch->stopping, NULL);
  g_autoptr (ClewChecks) checks = trace != NULL ? clew_checks_new (trace, watch->stopping) : NULL;

  if (checks == NULL)
    return NULL;
  for (guint i = checks->findings->len; i > 0; i--)
    if (!clew_checks_is_hang (checks, checks->findings->pdata[i - 1]))
      g_ptr_array_remove_index (checks->findings, i - 1);
  return checks->findings->len > 0 ? g_steal_pointer (&checks) : NULL;
}

/* Files are read one after another, so a check counts only if no rank has moved during it, nor for
 * a moment after. A rank that has given up polling completes no call, so a second check must agree
 * too, where that is cheap. Returns: (transfer full) (nullable) */
static ClewChecks *
prove_hangs (const ClewDeadlockWatch *watch, Job *job)
{
  g_autoptr (ClewChecks) checks = find_hangs (watch, job);

  if (checks == NULL || !rest (watch, LOOK_INTERVAL))
    return NULL;
  if (clew_job_survey (job->path, watch->run, NULL).size <= MAX_BYTES_TO_RECHECK)
    {
      g_clear_pointer (&checks, clew_checks_free);
      checks = find_hangs (watch, job);
    }
  if (!look (watch, job) || g_cancellable_is_cancelled (watch->stopping))
    return NULL;
  return g_steal_pointer (&checks);
}

static void
check_if_due (const ClewDeadlockWatch *watch, Job *job)
{
  double quiet = seconds_since (job->quiet_since);
  double cost = job->n_calls * CHECK_TIME_PER_CALL * REST_RATIO;
  g_autoptr (ClewChecks) checks = NULL;
  ClewJobSurvey survey;

  if (quiet < MAX (job->check_after, cost))
    return;
  survey = clew_job_survey (job->path, watch->run, NULL);
  if (clew_job_survey_is_large (&survey))
    {
      job->is_done = TRUE;
      return;
    }
  checks = prove_hangs (watch, job);
  job->check_after = 2 * quiet;
  job->is_done |= checks != NULL;
  if (checks != NULL)
    watch->func (job->number, checks, watch->data);
}

static gpointer
keep_watch (gpointer data)
{
  ClewDeadlockWatch *watch = data;
  double looking = 0;

  /* On Linux this is for one thread, and those that it starts. */
  setpriority (PRIO_PROCESS, 0, MAX (NICENESS, getpriority (PRIO_PROCESS, 0)));
  while (rest (watch, MAX (LOOK_INTERVAL, looking * REST_RATIO)))
    {
      find_new_jobs (watch);
      looking = 0;
      CLEW_FOREACH_POINTER (Job, job, watch->jobs)
        {
          gint64 start = g_get_monotonic_time ();
          gboolean is_quiet = !job->is_done && look (watch, job);

          looking += seconds_since (start);
          if (is_quiet)
            check_if_due (watch, job);
          else
            job->check_after = MIN (job->check_after, LONGEST_QUIET);
        }
    }
  return NULL;
}

ClewDeadlockWatch *
clew_deadlock_watch_start (const char *path, guint64 run, ClewDeadlockFunc func, gpointer data)
{
  ClewDeadlockWatch *watch = g_new (ClewDeadlockWatch, 1);

  *watch = (ClewDeadlockWatch){
    g_strdup (path),      run, func, data, g_ptr_array_new_with_free_func (free_job),
    g_cancellable_new (),
  };
  watch->thread = g_thread_try_new ("clew-deadlocks", keep_watch, watch, NULL);
  return watch;
}

void
clew_deadlock_watch_stop (ClewDeadlockWatch *watch)
{
  g_cancellable_cancel (watch->stopping);
  if (watch->thread != NULL)
    g_thread_join (watch->thread);
  g_object_unref (watch->stopping);
  g_ptr_array_unref (watch->jobs);
  g_free (watch->path);
  g_free (watch);
}
