/* A replay that goes from breakpoint to breakpoint, and starts afresh to go back. The command line
 * and the window both drive one. All its functions are for one thread, and may block. */
#pragma once

#include "clew-replay.h"
#include "clew-session.h"

typedef struct _ClewReplayController ClewReplayController;

/* It borrows @options. Cancelling @ending (nullable) ends the job.
 * Returns: (transfer full): a controller whose job has yet to start. */
ClewReplayController *clew_replay_controller_new (const ClewReplayOptions *options,
                                                  GCancellable *ending);
void clew_replay_controller_free (ClewReplayController *controller);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewReplayController, clew_replay_controller_free)

typedef enum
{
  CLEW_RESTART_IF_EARLIER, /* and refuse a cut that crosses the present one */
  CLEW_RESTART_IF_NEEDED,
  CLEW_RESTART_ALWAYS,
} ClewReplayControllerRestart;

/* Sets the job going towards the nearest exact cut to @stop, or with NULL towards its end. After a
 * refusal, it stands where it stood. */
gboolean clew_replay_controller_go (ClewReplayController *controller, ClewStopReport *stop,
                                    ClewReplayControllerRestart restart, GError **error);

/* Says whether the ranks stop where a recording that hung ends, or the job ends there. */
void clew_replay_controller_set_stops_at_end (ClewReplayController *controller,
                                              gboolean stops_at_end);

/* Returns: how often the job has been started. */
guint clew_replay_controller_count_starts (const ClewReplayController *controller);

typedef enum
{
  CLEW_REPLAY_CONTROLLER_RUNNING,
  CLEW_REPLAY_CONTROLLER_AT_BREAKPOINT,
  CLEW_REPLAY_CONTROLLER_AT_EVENT, /* that the session has a handler for */
  CLEW_REPLAY_CONTROLLER_AT_END,   /* of a recording that hung; to go on from here ends the job */
  CLEW_REPLAY_CONTROLLER_AT_DEATH, /* of a rank; to go on from here lets it die */
  CLEW_REPLAY_CONTROLLER_OVER,
} ClewReplayControllerState;

/* Follows the job for a moment. */
ClewReplayControllerState clew_replay_controller_follow (ClewReplayController *controller);

/* Returns: whether the job has started, and is not over. */
gboolean clew_replay_controller_is_live (ClewReplayController *controller);

/* Returns: (transfer none) (nullable): why the job is going elsewhere than it was asked to. */
const char *clew_replay_controller_get_notice (const ClewReplayController *controller);

/* Returns: (transfer none) (nullable): see clew_replay_get_warning. */
const char *clew_replay_controller_get_warning (const ClewReplayController *controller);

/* Returns: (transfer none) (nullable): the session, from a run's first stop on. */
ClewSession *clew_replay_controller_get_session (ClewReplayController *controller);

/* Returns: (transfer full): the breakpoint that the ranks stand at, with their very calls. */
ClewStopReport *clew_replay_controller_describe_stop (const ClewReplayController *controller);

/* Returns: whether ranks that have hung, or stand at a death, do so where the recording ends. */
gboolean clew_replay_controller_ends_as_recorded (const ClewReplayController *controller);

/* Ends the job if it still runs, which counts as success. Call it once.
 * Returns: the outcome, whose message the caller frees. The status is -1 if it never started,
 * or if Clew itself has failed. */
ClewJobOutcome clew_replay_controller_finish (ClewReplayController *controller);

/* Fails if the ranks cannot stop at @stop, or if that crosses @previous (nullable). */
gboolean clew_replay_controller_check_segment (const ClewStopReport *previous,
                                               const ClewStopReport *stop, GError **error);
