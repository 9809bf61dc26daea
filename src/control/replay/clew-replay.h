/* Runs a job again, in the order of its recording. */
#pragma once

#include "clew-call-positions.h"
#include "clew-launch.h"

typedef struct _ClewFlip ClewFlip;
typedef struct _ClewReplay ClewReplay;

typedef struct
{
  const char *path; /* of the recording */
  guint32 n_ranks;
  ClewTrace *trace;         /* as read from there; optional if the recording is whole */
  const ClewFlip *flip;     /* nullable */
  ClewLaunchOptions launch; /* .folder is NULL unless the replay is to be recorded */
  gboolean has_prompt;      /* it can stop, and does at a crash; that needs .trace */
} ClewReplayOptions;

/* Returns: whether @trace, which was read from @path, holds what a replay needs. */
gboolean clew_replay_is_possible (const ClewTrace *trace, const char *path, GError **error);

/* @positions (nullable) is where to stop first.
 * Returns: (transfer full) (nullable): the running replay. */
ClewReplay *clew_replay_start (const ClewReplayOptions *options, const ClewCallPositions *positions,
                               GError **error);
void clew_replay_free (ClewReplay *replay);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewReplay, clew_replay_free)

/* Returns: (transfer none) (nullable): why the replay will fall short of what was asked. */
const char *clew_replay_get_warning (const ClewReplay *replay);

/* Returns: (transfer none) */
ClewLaunch *clew_replay_get_launch (ClewReplay *replay);

/* Returns: (transfer full): the other hosts that ranks have been seen on. */
GStrv clew_replay_list_hosts (const ClewReplay *replay);

typedef enum
{
  CLEW_REPLAY_RUNNING,
  CLEW_REPLAY_ARRIVED, /* every rank has come to its call position */
  CLEW_REPLAY_AT_END,  /* or to the end of its recording, where it hangs */
  CLEW_REPLAY_DYING,   /* a rank is held just before its death */
  CLEW_REPLAY_OVER,
} ClewReplayState;

/* Follows the job for a moment. */
ClewReplayState clew_replay_follow (ClewReplay *replay);

/* Returns: whether the ranks have hung or are dying where the recording ends. */
gboolean clew_replay_ends_as_recorded (const ClewReplay *replay);

/* Lets the ranks that have arrived signal the breakpoint, and sleep. */
gboolean clew_replay_settle (ClewReplay *replay, GError **error);

/* Says where they are to stop next, or with NULL that they are not to, before they are continued.
 */
gboolean clew_replay_aim (ClewReplay *replay, const ClewCallPositions *positions, GError **error);

/* Ends the job if it still runs. Call it once.
 * Returns: the outcome, whose message the caller frees. */
ClewJobOutcome clew_replay_finish (ClewReplay *replay);
