/* Time is counted in the ranks' own heartbeats, and not by this process's clock. So it does not
 * pass before MPI_Init returns, between two jobs, while a rank is suspended, or while a rank cannot
 * be seen. */
#include "clew-watchdog.h"

#include "clew-recording-file.h"
#include "clew-recording.h"

#include <math.h>

typedef struct
{
  guint job;
  guint32 rank;
  ClewHeartbeat beat; /* zeros if it has none */
} Reading;

struct _ClewWatchdog
{
  char *path;
  guint64 run;
  double n_beats;   /* that must pass with no progress */
  GArray *baseline; /* Reading: from when progress was last seen */
  gint64 period;
  gint64 next_look;
};

guint
clew_watchdog_get_period (double seconds)
{
  return CLAMP (seconds * 1000 / 10, 20, 5000);
}

ClewWatchdog *
clew_watchdog_new (const char *path, guint64 run, double seconds)
{
  ClewWatchdog *watchdog = g_new (ClewWatchdog, 1);

  *watchdog = (ClewWatchdog){ g_strdup (path), run,
                              ceil (seconds * 1000 / clew_watchdog_get_period (seconds)),
                              g_array_new (FALSE, FALSE, sizeof (Reading)),
                              clew_watchdog_get_period (seconds) * G_TIME_SPAN_MILLISECOND };
  return watchdog;
}

void
clew_watchdog_free (ClewWatchdog *watchdog)
{
  g_free (watchdog->path);
  g_array_unref (watchdog->baseline);
  g_free (watchdog);
}

static guint32
count_ranks (const ClewWatchdog *watchdog, guint job)
{
  g_autofree char *path = clew_recording_job_path (watchdog->path, job);
  g_autoptr (GArray) ranks = clew_recording_list_ranks (path);
  ClewRankStatus status;

  for (guint i = 0; i < ranks->len; i++)
    if (clew_rank_status_read (&status, path, CLEW_INDEX (ranks, i))
        && status.header.run == watchdog->run)
      return status.header.n_ranks;
  return 0;
}

static Reading
read_heartbeat (const ClewWatchdog *watchdog, guint job, guint32 rank)
{
  Reading reading = { job, rank };

  clew_heartbeat_load (&reading.beat, watchdog->path, watchdog->run, job, rank);
  return reading;
}

/* Returns: (transfer full) (element-type Reading): by job, and then by rank. */
static GArray *
read_heartbeats (const ClewWatchdog *watchdog)
{
  g_autoptr (GArray) jobs = clew_recording_list_jobs (watchdog->path, watchdog->run);
  GArray *readings = g_array_new (FALSE, FALSE, sizeof (Reading));

  for (guint i = 0; i < jobs->len; i++)
    for (guint32 rank = 0, n_ranks = count_ranks (watchdog, CLEW_INDEX (jobs, i)); rank < n_ranks;
         rank++)
      {
        Reading reading = read_heartbeat (watchdog, CLEW_INDEX (jobs, i), rank);

        g_array_append_val (readings, reading);
      }
  return readings;
}

/* To be held by a debugger is not to hang. */
static gboolean
shows_progress (const GArray *before, const GArray *now)
{
  if (before->len != now->len)
    return TRUE;
  for (guint i = 0; i < now->len; i++)
    {
      const ClewHeartbeat *old = &g_array_index (before, Reading, i).beat;
      const ClewHeartbeat *beat = &g_array_index (now, Reading, i).beat;

      if (beat->n_completed != old->n_completed || beat->is_stopped || old->is_stopped)
        return TRUE;
    }
  return FALSE;
}

static guint64
count_quiet_beats (const ClewWatchdog *watchdog, const GArray *now, guint index)
{
  guint64 first = g_array_index (watchdog->baseline, Reading, index).beat.n_beats;

  return MAX (g_array_index (now, Reading, index).beat.n_beats, first) - first;
}

static gboolean
has_exited (const ClewWatchdog *watchdog, const Reading *reading)
{
  g_autofree char *path = clew_recording_job_path (watchdog->path, reading->job);
  ClewRankStatus status;

  return clew_rank_status_read (&status, path, reading->rank) && status.header.run == watchdog->run
         && !status.is_in_use && !status.is_beating && !clew_rank_status_is_cut_off (&status);
}

static ClewWatchdogState
look (ClewWatchdog *watchdog)
{
  g_autoptr (GArray) now = read_heartbeats (watchdog);
  g_autoptr (GHashTable) running = g_hash_table_new (NULL, NULL);
  ClewWatchdogState state = CLEW_WATCHDOG_WAITING;

  if (shows_progress (watchdog->baseline, now))
    {
      g_array_unref (watchdog->baseline);
      watchdog->baseline = g_steal_pointer (&now);
      return CLEW_WATCHDOG_WAITING;
    }
  for (guint i = 0; i < now->len; i++)
    {
      guint64 n_beats = count_quiet_beats (watchdog, now, i);
      const Reading *reading = &g_array_index (now, Reading, i);

      if (n_beats > 0)
        g_hash_table_add (running, GUINT_TO_POINTER (reading->job));
      if (n_beats >= watchdog->n_beats && !reading->beat.has_finalized)
        state = CLEW_WATCHDOG_EXPIRED;
    }
  for (guint i = 0; i < now->len && state != CLEW_WATCHDOG_WAITING; i++)
    {
      const Reading *reading = &g_array_index (now, Reading, i);
      gboolean is_due = count_quiet_beats (watchdog, now, i) >= watchdog->n_beats;

      if ((is_due && !reading->beat.has_gap) || reading->beat.has_finalized
          || !g_hash_table_contains (running, GUINT_TO_POINTER (reading->job))
          || has_exited (watchdog, reading))
        continue;
      if (reading->beat.n_beats == 0 || reading->beat.has_gap)
        state = CLEW_WATCHDOG_BLIND;
      else
        state = CLEW_WATCHDOG_WAITING;
    }
  return state;
}

ClewWatchdogState
clew_watchdog_look (ClewWatchdog *watchdog)
{
  gint64 now = g_get_monotonic_time ();

  if (now < watchdog->next_look)
    return CLEW_WATCHDOG_WAITING;
  watchdog->next_look = now + watchdog->period / 2;
  return look (watchdog);
}
