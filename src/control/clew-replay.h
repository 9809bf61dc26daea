/* Runs a job again, in the order of its recording. */
#pragma once

#include "clew-flip.h"
#include "clew-launch.h"

typedef struct _ClewReplay ClewReplay;

typedef struct
{
  const char *path;         /* of the recording */
  ClewTrace *trace;         /* as read from there */
  const ClewFlip *flip;     /* nullable */
  ClewLaunchOptions launch; /* .folder is NULL unless the replay is to be recorded */
} ClewReplayOptions;

/* Returns: whether @trace, which was read from @path, holds what a replay needs. */
gboolean clew_replay_is_possible (const ClewTrace *trace, const char *path, GError **error);

/* Returns: (transfer full) (nullable): the running replay. */
ClewReplay *clew_replay_start (const ClewReplayOptions *options, GError **error);
void clew_replay_free (ClewReplay *replay);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewReplay, clew_replay_free)

/* Returns: (transfer none) (nullable): why the replay will fall short of what was asked. */
const char *clew_replay_get_warning (const ClewReplay *replay);

/* Follows the job for a moment. Returns: whether it goes on. */
gboolean clew_replay_follow (ClewReplay *replay);

/* Ends the job if it still runs. Call it once.
 * Returns: the outcome, whose message the caller frees. */
ClewOutcome clew_replay_finish (ClewReplay *replay);
