#include "clew-replay-watchdog.h"

#include "clew-departure.h"
#include "clew-planner.h"
#include "clew-recorded-times.h"
#include "clew-standing.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

/* Seconds in which nothing moves: before other ranks are taken not to depart too; before the end
 * of the recording is taken to be the end; before a call is taken not to return. */
#define SETTLING_TIME 0.3
#define ENDING_TIME 1.0
#define STALLING_TIME 10.0

/* The seconds that other ranks get to come to the ends of their recordings, once one is dying. */
#define CATCHING_UP_TIME 2.0

/* What another host writes to a shared mapping may take this long to be seen. */
#define REMOTE_DELAY 120.0

/* How much slower than in the recording a call, or the time after the last one, may be. */
#define CALL_SLACK 10.0
#define TAIL_SLACK 1.25

typedef struct
{
  GMappedFile *file;
  ClewPlan plan;
  ClewReplayProgress *progress; /* a copy; all zero until the rank is ready */
  gboolean is_dead;
} Rank;

struct _ClewReplayWatchdog
{
  ClewRecordedTimes timing;
  char *folder;
  guint32 n_ranks;
  Rank *ranks;
  guint32 segment;   /* 0 in a replay that cannot stop */
  guint32 n_stopped; /* ranks and threads at its end */
  guint64 moves;
  double quiet_time;    /* seconds since the moves last changed */
  double since_culprit; /* seconds since a culprit was found */
  double since_dying;   /* seconds since a rank was first seen held at its death */
  gboolean has_told_dying;
  gboolean has_end; /* a rank has died where its recording ends, which explains the others' */
  guint32 culprit;  /* or CLEW_NONE */
  ClewDeparture departure;
};

/* What all threads of all ranks are doing. */
typedef struct
{
  guint64 moves;
  gboolean is_busy;  /* one may yet move by itself */
  gboolean has_tail; /* one computes after its last call */
  gboolean has_held;
  gboolean has_remote;
  gboolean has_dying;
  gboolean has_steps_left;
  guint32 n_arrived;
  guint32 n_gated;
  guint32 forced_rank; /* whose forced call was the first to return in the recording */
  guint64 forced_step;
  gint64 forced_end;
  double longest; /* the seconds that a forced call took there */
} Survey;

static gsize
progress_size (const Rank *rank)
{
  return sizeof (ClewReplayProgress) + rank->plan.header->n_threads * sizeof (ClewThreadProgress);
}

void
clew_replay_watchdog_free (ClewReplayWatchdog *watchdog)
{
  for (guint32 i = 0; i < watchdog->n_ranks; i++)
    {
      g_clear_pointer (&watchdog->ranks[i].file, g_mapped_file_unref);
      g_free (watchdog->ranks[i].progress);
    }
  g_free (watchdog->ranks);
  g_free (watchdog->folder);
  clew_recorded_times_clear (&watchdog->timing);
  g_free (watchdog);
}

ClewReplayWatchdog *
clew_replay_watchdog_new (const char *path, guint32 n_ranks, ClewTrace *trace, const char *folder,
                          GError **error)
{
  ClewReplayWatchdog *watchdog = g_new (ClewReplayWatchdog, 1);

  *watchdog = (ClewReplayWatchdog){
    .folder = g_strdup (folder), n_ranks, g_new0 (Rank, n_ranks), .culprit = CLEW_NONE
  };
  clew_recorded_times_init (&watchdog->timing, path, n_ranks, trace);
  for (guint32 i = 0; i < n_ranks; i++)
    {
      g_autofree char *plan = clew_plan_name_file (folder, CLEW_PLAN_FILE, i);
      Rank *rank = &watchdog->ranks[i];

      rank->file = g_mapped_file_new (plan, FALSE, error);
      if (rank->file == NULL)
        {
          clew_replay_watchdog_free (watchdog);
          return NULL;
        }
      if (!clew_plan_init (&rank->plan, g_mapped_file_get_contents (rank->file),
                           g_mapped_file_get_length (rank->file)))
        g_assert_not_reached ();
      rank->progress = g_malloc0 (progress_size (rank));
    }
  return watchdog;
}

static gboolean
is_local (const Rank *rank)
{
  return strncmp (rank->progress->host, g_get_host_name (), sizeof rank->progress->host) == 0;
}

GStrv
clew_replay_watchdog_list_hosts (const ClewReplayWatchdog *watchdog)
{
  g_autoptr (GHashTable) hosts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree gpointer *names = NULL;

  for (const Rank *rank = watchdog->ranks; rank < watchdog->ranks + watchdog->n_ranks; rank++)
    if (rank->progress->is_ready && !is_local (rank))
      g_hash_table_add (hosts, g_strndup (rank->progress->host, sizeof rank->progress->host));
  names = g_hash_table_get_keys_as_array (hosts, NULL);
  return g_strdupv ((char **) names);
}

/* Returns: whether the rank has died since the last time. */
static gboolean
read_progress (ClewReplayWatchdog *watchdog, guint32 number, gboolean is_over)
{
  g_autofree char *path = clew_plan_name_file (watchdog->folder, CLEW_REPLAY_PROGRESS_FILE, number);
  Rank *rank = &watchdog->ranks[number];
  int fd = rank->is_dead ? -1 : open (path, O_RDONLY | O_CLOEXEC);
  gboolean is_unlocked;

  if (fd < 0)
    return FALSE;
  /* A rank locks the file before it is ready. Locks need not reach across hosts. */
  is_unlocked = rank->progress->is_ready && is_local (rank) && flock (fd, LOCK_SH | LOCK_NB) == 0;
  if (read (fd, rank->progress, progress_size (rank)) != (gssize) progress_size (rank))
    rank->progress->is_ready = FALSE;
  close (fd);
  rank->is_dead = rank->progress->is_ready && (is_unlocked || is_over);
  return rank->is_dead;
}

/* Returns: (transfer none) (nullable): a thread that has not come to the end of its plan. */
static const ClewThreadProgress *
find_unfinished (const Rank *rank)
{
  for (guint64 i = 0; i < rank->plan.header->n_threads; i++)
    if (!rank->progress->threads[i].is_spent
        || rank->progress->threads[i].state == CLEW_THREAD_FORCED)
      return &rank->progress->threads[i];
  return NULL;
}

static ClewCall
recorded_call (const ClewReplayWatchdog *watchdog, guint32 number, guint64 step)
{
  return clew_recorded_times_find_call (&watchdog->timing, number, &watchdog->ranks[number].plan,
                                        step);
}

/* Of several departures, the first is the one that comes first in the recording. */
static void
blame (ClewReplayWatchdog *watchdog, guint32 number, const ClewDeparture *departure)
{
  clew_recorded_times_load (&watchdog->timing);
  if (watchdog->culprit != CLEW_NONE
      && recorded_call (watchdog, watchdog->culprit, watchdog->departure.step).begin
             <= recorded_call (watchdog, number, departure->step).begin)
    return;
  watchdog->culprit = number;
  watchdog->departure = *departure;
}

static void
blame_step (ClewReplayWatchdog *watchdog, guint32 number, ClewDepartureKind kind, guint64 step)
{
  blame (watchdog, number, &(ClewDeparture){ kind, .step = step });
}

/* One death brings on the others, so only the first ones count. Among ranks that died together,
 * those that exited are the likeliest cause, and those that were inside MPI the least. */
static void
judge_deaths (ClewReplayWatchdog *watchdog, const GArray *dead)
{
  for (guint i = 0; i < dead->len; i++)
    {
      const Rank *rank = &watchdog->ranks[CLEW_INDEX (dead, i)];

      watchdog->has_end |=
          find_unfinished (rank) == NULL && rank->plan.header->ending != CLEW_PLAN_FINAL;
    }
  for (int pass = 0; pass < 3 && !watchdog->has_end && watchdog->culprit == CLEW_NONE; pass++)
    for (guint i = 0; i < dead->len; i++)
      {
        const Rank *rank = &watchdog->ranks[CLEW_INDEX (dead, i)];
        const ClewThreadProgress *thread = find_unfinished (rank);
        gboolean has_exited = rank->progress->has_exited;

        if (thread != NULL
            && pass
                   == (has_exited                               ? 0
                       : thread->state == CLEW_THREAD_COMPUTING ? 1
                                                                : 2))
          blame_step (watchdog, CLEW_INDEX (dead, i),
                      has_exited ? CLEW_DEPARTURE_EXIT : CLEW_DEPARTURE_DEATH, thread->step);
      }
}

static void
read_ranks (ClewReplayWatchdog *watchdog, gboolean is_over)
{
  g_autoptr (GArray) dead = clew_indices_new ();

  for (guint32 i = 0; i < watchdog->n_ranks; i++)
    {
      const Rank *rank = &watchdog->ranks[i];
      gboolean had_departed = rank->progress->departure.kind != CLEW_DEPARTURE_NONE;

      if (read_progress (watchdog, i, is_over))
        clew_indices_add (dead, i);
      /* The rank may still have been writing its departure when that was first copied. */
      if (had_departed || (is_over && rank->progress->departure.kind != CLEW_DEPARTURE_NONE))
        blame (watchdog, i, &rank->progress->departure);
    }
  judge_deaths (watchdog, dead);
}

static void
survey_thread (const ClewReplayWatchdog *watchdog, guint32 number, const ClewThreadProgress *thread,
               Survey *survey)
{
  ClewPlanEnding ending = watchdog->ranks[number].plan.header->ending;
  gboolean computes = thread->state == CLEW_THREAD_COMPUTING;
  ClewCall call = recorded_call (watchdog, number, thread->step);

  survey->moves += thread->moves;
  survey->has_steps_left |= !thread->is_spent && watchdog->ranks[number].progress->n_dying == 0;
  /* It may need a lock that a gated thread holds. It computes no longer than the run had lasted. */
  if (computes && !thread->is_spent && watchdog->ranks[number].progress->n_gated > 0)
    {
      survey->longest =
          MAX (survey->longest, (call.begin - recorded_call (watchdog, number, 0).begin) * 1e-9);
      return;
    }
  survey->is_busy |= thread->state == CLEW_THREAD_ABORTING
                     || (computes && (!thread->is_spent || ending == CLEW_PLAN_FREE))
                     || (thread->state == CLEW_THREAD_OPEN && ending == CLEW_PLAN_HELD
                         && !thread->is_spent && watchdog->quiet_time < STALLING_TIME);
  survey->has_tail |= computes;
  if (thread->state != CLEW_THREAD_FORCED)
    return;
  call.duration = MAX (call.duration, 0);
  survey->longest = MAX (survey->longest, call.duration * 1e-9);
  if (survey->forced_rank != CLEW_NONE && survey->forced_end <= call.begin + call.duration)
    return;
  survey->forced_rank = number;
  survey->forced_step = thread->step;
  survey->forced_end = call.begin + call.duration;
}

static Survey
survey_ranks (const ClewReplayWatchdog *watchdog)
{
  Survey survey = { .forced_rank = CLEW_NONE };

  for (guint32 i = 0; i < watchdog->n_ranks; i++)
    {
      const Rank *rank = &watchdog->ranks[i];
      guint32 stop = rank->is_dead ? 0 : rank->progress->stop;

      survey.is_busy |= !rank->progress->is_ready || (stop != 0 && stop != watchdog->segment);
      survey.n_arrived += stop != 0 && stop == watchdog->segment;
      survey.has_dying |= !rank->is_dead && rank->progress->n_dying > 0;
      survey.n_gated += rank->progress->n_gated;
      survey.has_held |= rank->plan.header->ending == CLEW_PLAN_HELD;
      survey.has_remote |= !is_local (rank);
      for (guint64 t = 0; t < rank->plan.header->n_threads && !rank->is_dead && stop == 0; t++)
        survey_thread (watchdog, i, &rank->progress->threads[t], &survey);
    }
  return survey;
}

void
clew_replay_watchdog_expect_segment (ClewReplayWatchdog *watchdog, guint32 number)
{
  watchdog->segment = number;
  watchdog->quiet_time = 0;
}

/* Returns: the seconds in which nothing moves, before the ranks are taken to be at their ends. */
static double
find_ending_time (const ClewReplayWatchdog *watchdog, const Survey *survey)
{
  if (!survey->has_tail)
    return ENDING_TIME;
  /* A crash is known to come, and a slower run must not be taken for a hang. */
  if (watchdog->timing.has_death)
    return STALLING_TIME + CALL_SLACK * watchdog->timing.tail;
  return ENDING_TIME + TAIL_SLACK * watchdog->timing.tail;
}

/* Ranks that stand where their recordings end are the same in every replay. */
static ClewReplayOutcome
judge_dying (ClewReplayWatchdog *watchdog, const Survey *survey)
{
  watchdog->since_dying += CLEW_REPLAY_WATCHDOG_INTERVAL;
  if (watchdog->since_dying < CATCHING_UP_TIME
      && (survey->has_steps_left || watchdog->quiet_time < SETTLING_TIME))
    return CLEW_REPLAY_OUTCOME_NONE;
  watchdog->has_told_dying = TRUE;
  /* The launcher is about to end the job, and has the program's status to give. */
  watchdog->quiet_time = -STALLING_TIME;
  return CLEW_REPLAY_OUTCOME_DYING;
}

gboolean
clew_replay_watchdog_saw_death (const ClewReplayWatchdog *watchdog)
{
  return watchdog->has_told_dying && watchdog->has_end;
}

/* A rank outlives a Python exception, so its plan goes on with the calls of its exit. */
static gboolean
is_at_exception (ClewReplayWatchdog *watchdog, guint32 number)
{
  const ClewThreadProgress *thread = find_unfinished (&watchdog->ranks[number]);

  clew_recorded_times_load (&watchdog->timing);
  if (watchdog->timing.trace == NULL)
    return FALSE;
  CLEW_FOREACH_END (end, clew_trace_rank (watchdog->timing.trace, number))
    if (end->kind == CLEW_END_EXCEPTION)
      return thread == NULL || recorded_call (watchdog, number, thread->step).begin >= end->time;
  return FALSE;
}

gboolean
clew_replay_watchdog_ends_as_recorded (ClewReplayWatchdog *watchdog)
{
  for (const Rank *rank = watchdog->ranks; rank < watchdog->ranks + watchdog->n_ranks; rank++)
    if (rank->progress->n_dying > 0
        && (find_unfinished (rank) != NULL || rank->plan.header->ending != CLEW_PLAN_HELD)
        && !is_at_exception (watchdog, rank - watchdog->ranks))
      return FALSE;
  return TRUE;
}

ClewReplayOutcome
clew_replay_watchdog_look (ClewReplayWatchdog *watchdog)
{
  Survey survey;
  double quiet_time;

  read_ranks (watchdog, FALSE);
  survey = survey_ranks (watchdog);
  watchdog->quiet_time =
      survey.moves == watchdog->moves ? watchdog->quiet_time + CLEW_REPLAY_WATCHDOG_INTERVAL : 0;
  watchdog->moves = survey.moves;
  watchdog->n_stopped = survey.n_arrived + survey.n_gated;
  if (survey.has_dying && !watchdog->has_told_dying)
    return judge_dying (watchdog, &survey);
  if (watchdog->culprit != CLEW_NONE)
    {
      watchdog->since_culprit += CLEW_REPLAY_WATCHDOG_INTERVAL;
      return watchdog->since_culprit > SETTLING_TIME ? CLEW_REPLAY_OUTCOME_DEPARTED
                                                     : CLEW_REPLAY_OUTCOME_NONE;
    }
  if (survey.n_arrived == watchdog->n_ranks)
    return CLEW_REPLAY_OUTCOME_ARRIVED;
  /* After a death the launcher ends the job, and has the program's status to give. */
  quiet_time = watchdog->quiet_time - (watchdog->has_end ? STALLING_TIME : 0);
  if (survey.is_busy || quiet_time <= ENDING_TIME)
    return CLEW_REPLAY_OUTCOME_NONE;
  if (survey.forced_rank == CLEW_NONE ? !survey.has_held : quiet_time < STALLING_TIME)
    return CLEW_REPLAY_OUTCOME_NONE;
  clew_recorded_times_load (&watchdog->timing);
  survey = survey_ranks (watchdog);
  if (survey.forced_rank == CLEW_NONE)
    return survey.has_held && quiet_time > find_ending_time (watchdog, &survey)
               ? CLEW_REPLAY_OUTCOME_AT_END
               : CLEW_REPLAY_OUTCOME_NONE;
  if (quiet_time < STALLING_TIME + survey.has_remote * REMOTE_DELAY + CALL_SLACK * survey.longest)
    return CLEW_REPLAY_OUTCOME_NONE;
  blame_step (watchdog, survey.forced_rank, CLEW_DEPARTURE_STALL, survey.forced_step);
  return CLEW_REPLAY_OUTCOME_DEPARTED;
}

gboolean
clew_replay_watchdog_look_back (ClewReplayWatchdog *watchdog)
{
  read_ranks (watchdog, TRUE);
  for (guint32 i = 0; i < watchdog->n_ranks && watchdog->culprit == CLEW_NONE; i++)
    if (!watchdog->ranks[i].progress->is_ready && !watchdog->has_end)
      blame_step (watchdog, i, CLEW_DEPARTURE_ABSENT, CLEW_NO_STEP);
  return watchdog->culprit != CLEW_NONE;
}

char *
clew_replay_watchdog_describe_departure (const ClewReplayWatchdog *watchdog)
{
  g_autofree char *text =
      clew_departure_describe (&watchdog->departure, watchdog->timing.trace, watchdog->culprit,
                               &watchdog->ranks[watchdog->culprit].plan);

  if (watchdog->departure.kind != CLEW_DEPARTURE_STALL || watchdog->n_stopped == 0)
    return g_steal_pointer (&text);
  return g_strconcat (text, "\n",
                      _ ("  The breakpoint may be out of reach: a lock, on a window or among "
                         "threads, can keep a rank waiting for one that has stopped."),
                      NULL);
}
