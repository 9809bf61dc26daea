#include "clew-replay.h"

#include "clew-flip.h"
#include "clew-parallel.h"
#include "clew-process-tree.h"
#include "clew-readings-file.h"
#include "clew-recording.h"
#include "clew-replay-watchdog.h"
#include "clew-segment-writer.h"

#include <errno.h>
#include <glib/gstdio.h>

struct _ClewReplay
{
  char *folder; /* of the plans and the progress */
  ClewLaunch *launch;
  ClewReplayWatchdog *watchdog;
  ClewSegmentWriter *writer; /* NULL if it cannot stop */
  gboolean is_recorded;
  gboolean is_partial; /* the recording lacks the end of some rank */
  gint64 time_left;    /* the microseconds that it may yet run */
  ClewReplayOutcome verdict;
  gboolean has_ended; /* by itself */
};

static void
remove_folder (const char *path)
{
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  const char *name;

  while (folder != NULL && (name = g_dir_read_name (folder)) != NULL)
    {
      g_autofree char *file = g_build_filename (path, name, NULL);

      /* The later jobs of a script have folders here. */
      if (g_unlink (file) != 0 && errno == EISDIR)
        remove_folder (file);
    }
  g_rmdir (path);
}

void
clew_replay_free (ClewReplay *replay)
{
  g_clear_pointer (&replay->launch, clew_launch_free);
  g_clear_pointer (&replay->watchdog, clew_replay_watchdog_free);
  g_clear_pointer (&replay->writer, clew_segment_writer_free);
  if (replay->folder != NULL)
    remove_folder (replay->folder);
  g_free (replay->folder);
  g_free (replay);
}

gboolean
clew_replay_is_possible (const ClewTrace *trace, const char *path, GError **error)
{
  if (!g_str_equal (trace->format, "recording"))
    return clew_fail_with (
        error, CLEW_ERROR_TRACE,
        _ ("%s: an %s trace cannot be replayed, only what \"clew record\" writes"), path,
        trace->format);
  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    if (clew_trace_n_calls (trace, rank) == 0)
      return clew_fail_with (error, CLEW_ERROR_TRACE,
                             _ ("%s: the recording cannot be replayed without rank %u"), path,
                             rank);
  return TRUE;
}

/* Every host must see it, and a cluster shares its homes but seldom its /tmp.
 * Returns: (transfer full) (nullable) */
static char *
make_folder (GError **error)
{
  g_autofree char *parent = g_build_filename (g_get_user_cache_dir (), "clew", NULL);
  g_autofree char *folder = g_build_filename (parent, "replay-XXXXXX", NULL);

  if (g_path_is_absolute (parent) && g_mkdir_with_parents (parent, 0700) == 0
      && g_mkdtemp (folder) != NULL)
    return g_steal_pointer (&folder);
  return g_dir_make_tmp ("clew-replay-XXXXXX", error);
}

/* Ranks whose recordings stop at unrelated moments would wait for each other there. */
static gboolean
is_partial (const ClewReplayOptions *options)
{
  gboolean is_whole = TRUE;

  for (guint32 rank = 0; rank < options->n_ranks && is_whole; rank++)
    {
      ClewRankFile file = { 0 };

      clew_rank_file_load (&file, options->path, rank);
      is_whole = file.ending == CLEW_ENDING_WHOLE;
      clew_rank_file_clear (&file);
    }
  return !is_whole;
}

/* Most ranks have none, and other users may not read them. A departure then tells of their lack. */
static void
copy_readings (const ClewReplay *replay, const ClewReplayOptions *options, guint32 rank)
{
  g_autofree char *recorded = clew_recording_readings_path (options->path, rank);
  g_autofree char *planned = clew_plan_name_file (replay->folder, CLEW_READINGS_PLAN_FILE, rank);
  g_autoptr (GFile) source = g_file_new_for_path (recorded);
  g_autoptr (GFile) copy = g_file_new_for_path (planned);

  if (g_file_test (recorded, G_FILE_TEST_IS_REGULAR))
    g_file_copy (source, copy, G_FILE_COPY_NONE, NULL, NULL, NULL, NULL);
}

static gboolean
write_plan (const ClewReplay *replay, const ClewReplayOptions *options, guint32 rank,
            GError **error)
{
  const ClewFlip *flip = options->flip;
  g_autofree char *path = clew_plan_name_file (replay->folder, CLEW_PLAN_FILE, rank);
  ClewPlanOptions plan = {
    .n_forced = flip != NULL ? flip->n_forced[rank] : CLEW_NONE,
    .turn = flip != NULL && flip->rank == rank ? &flip->turn : NULL,
    .runs_free = replay->is_partial,
    .is_recorded = replay->is_recorded,
    .can_stop = replay->writer != NULL,
  };
  ClewRankFile file = { 0 };
  gboolean is_written;

  copy_readings (replay, options, rank);
  clew_rank_file_load (&file, options->path, rank);
  is_written = clew_plan_write (&file, &plan, path, error);
  clew_rank_file_clear (&file);
  return is_written;
}

typedef struct
{
  const ClewReplay *replay;
  const ClewReplayOptions *options;
  GError *error; /* atomic: the first */
} Planning;

static void
plan_rank (guint32 rank, gpointer data)
{
  Planning *planning = data;
  GError *error = NULL;

  if (!write_plan (planning->replay, planning->options, rank, &error)
      && !g_atomic_pointer_compare_and_exchange (&planning->error, NULL, error))
    g_error_free (error);
}

static gboolean
write_plans (const ClewReplay *replay, const ClewReplayOptions *options, GError **error)
{
  Planning planning = { replay, options };

  clew_parallel_for (options->n_ranks, plan_rank, &planning);
  if (planning.error != NULL)
    g_propagate_error (error, planning.error);
  return planning.error == NULL;
}

gboolean
clew_replay_aim (ClewReplay *replay, const ClewCallPositions *positions, GError **error)
{
  if (!clew_segment_writer_add_segment (replay->writer, positions, error))
    return FALSE;
  clew_replay_watchdog_expect_segment (replay->watchdog,
                                       clew_segment_writer_get_segment (replay->writer));
  return TRUE;
}

gboolean
clew_replay_settle (ClewReplay *replay, GError **error)
{
  return clew_segment_writer_announce_arrival (replay->writer, error);
}

/* The first job of a command takes the plans. */
static gboolean
check_command (const ClewReplayOptions *options, GError **error)
{
  g_autoptr (ClewManifest) manifest = clew_manifest_load (options->path);

  if (manifest == NULL || manifest->command == NULL || !clew_recording_is_later_job (options->path)
      || !g_strv_equal ((const char *const *) manifest->command, options->launch.command))
    return TRUE;
  return clew_fail_with (
      error, CLEW_ERROR_USAGE,
      _ ("%s is not the first job of that command; to replay it, give a command that "
         "starts this job alone"),
      options->path);
}

ClewReplay *
clew_replay_start (const ClewReplayOptions *options, const ClewCallPositions *positions,
                   GError **error)
{
  g_autoptr (ClewReplay) replay = g_new0 (ClewReplay, 1);
  ClewLaunchOptions launch = options->launch;

  if (!check_command (options, error))
    return NULL;
  replay->is_recorded = launch.folder != NULL;
  replay->is_partial = options->trace != NULL && is_partial (options);
  replay->folder = make_folder (error);
  if (replay->folder == NULL)
    return NULL;
  if (options->has_prompt)
    replay->writer = clew_segment_writer_new (replay->folder, options->n_ranks);
  if (!write_plans (replay, options, error))
    return NULL;
  replay->watchdog = clew_replay_watchdog_new (options->path, options->n_ranks, options->trace,
                                               replay->folder, error);
  if (replay->watchdog == NULL
      || (options->has_prompt && !clew_replay_aim (replay, positions, error)))
    return NULL;

  launch.plans = replay->folder;
  /* Only a recording has any use for callers. */
  if (!replay->is_recorded)
    launch.max_frames = 1;
  /* At a prompt, Ctrl+C is for the command. */
  launch.is_detached = options->has_prompt;
  launch.folder = replay->is_recorded ? launch.folder : replay->folder;
  replay->launch = clew_launch_start (&launch, error);
  replay->time_left = launch.timeout > 0 && launch.timeout < G_MAXINT32
                          ? (gint64) (launch.timeout * G_USEC_PER_SEC)
                          : G_MAXINT64;
  return replay->launch != NULL ? g_steal_pointer (&replay) : NULL;
}

const char *
clew_replay_get_warning (const ClewReplay *replay)
{
  if (clew_launch_get_warning (replay->launch) != NULL || !replay->is_partial)
    return clew_launch_get_warning (replay->launch);
  return _ ("the recording lacks the end of the run, so each rank runs free after its last "
            "recorded call");
}

ClewLaunch *
clew_replay_get_launch (ClewReplay *replay)
{
  return replay->launch;
}

GStrv
clew_replay_list_hosts (const ClewReplay *replay)
{
  return clew_replay_watchdog_list_hosts (replay->watchdog);
}

ClewReplayState
clew_replay_follow (ClewReplay *replay)
{
  static const ClewReplayState states[] = {
    [CLEW_REPLAY_OUTCOME_NONE] = CLEW_REPLAY_RUNNING,
    [CLEW_REPLAY_OUTCOME_DEPARTED] = CLEW_REPLAY_OVER,
    [CLEW_REPLAY_OUTCOME_AT_END] = CLEW_REPLAY_AT_END,
    [CLEW_REPLAY_OUTCOME_ARRIVED] = CLEW_REPLAY_ARRIVED,
    [CLEW_REPLAY_OUTCOME_DYING] = CLEW_REPLAY_DYING,
  };
  gint64 start = g_get_monotonic_time ();

  replay->has_ended = clew_process_wait (clew_launch_get_process (replay->launch),
                                         CLEW_REPLAY_WATCHDOG_INTERVAL, NULL);
  /* A look may have to read the trace, which is not the job's time. */
  replay->time_left -= g_get_monotonic_time () - start;
  if (!replay->has_ended)
    replay->verdict = clew_replay_watchdog_look (replay->watchdog);
  else if (clew_replay_watchdog_look_back (replay->watchdog))
    replay->verdict = CLEW_REPLAY_OUTCOME_DEPARTED;
  if (replay->has_ended || replay->time_left <= 0)
    return CLEW_REPLAY_OVER;
  return states[replay->verdict];
}

gboolean
clew_replay_ends_as_recorded (const ClewReplay *replay)
{
  return clew_replay_watchdog_ends_as_recorded (replay->watchdog);
}

static void
replace_outcome (ClewJobOutcome *outcome, int status, char *message)
{
  g_free (outcome->message);
  *outcome = (ClewJobOutcome){ status, message };
}

ClewJobOutcome
clew_replay_finish (ClewReplay *replay)
{
  gboolean is_late = !replay->has_ended && replay->time_left <= 0;
  ClewJobOutcome outcome;

  if (!replay->has_ended)
    clew_launch_end (replay->launch, is_late ? CLEW_ENDED_BY_TIMEOUT : CLEW_ENDED_BY_USER);
  outcome = clew_launch_wait (replay->launch, NULL);
  if (replay->verdict == CLEW_REPLAY_OUTCOME_DEPARTED)
    replace_outcome (&outcome, CLEW_STATUS_DEPARTED,
                     clew_replay_watchdog_describe_departure (replay->watchdog));
  else if (replay->verdict == CLEW_REPLAY_OUTCOME_AT_END
           && clew_replay_watchdog_saw_death (replay->watchdog))
    replace_outcome (&outcome, MAX (outcome.status, 1),
                     g_strdup (_ ("a rank has died and the launcher hangs, so the replay ends")));
  else if (replay->verdict == CLEW_REPLAY_OUTCOME_AT_END)
    replace_outcome (
        &outcome, 0,
        g_strdup (_ ("every rank has come to the end of its recording, where the run "
                     "hung or was killed, so the replay ends; \"clew info\" says where that is")));
  else if (is_late)
    replace_outcome (&outcome, CLEW_STATUS_TIMEOUT,
                     g_strdup (_ ("the replay was ended at its timeout")));
  return outcome;
}
