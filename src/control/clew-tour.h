/* A replay that goes from breakpoint to breakpoint, and starts afresh to go back. The command line
 * and the window both drive one. All its functions are for one thread, and may block. */
#pragma once

#include "clew-replay.h"
#include "clew-session.h"

typedef struct _ClewTour ClewTour;

/* It borrows @options. Cancelling @ending (nullable) ends the job.
 * Returns: (transfer full): a tour whose job has yet to start. */
ClewTour *clew_tour_new (const ClewReplayOptions *options, GCancellable *ending);
void clew_tour_free (ClewTour *tour);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewTour, clew_tour_free)

typedef enum
{
  CLEW_RESTART_IF_EARLIER, /* and refuse a cut that crosses the present one */
  CLEW_RESTART_IF_NEEDED,
  CLEW_RESTART_ALWAYS,
} ClewTourRestart;

/* Sets the job going towards the nearest exact cut to @stop, or with NULL towards its end. After a
 * refusal, it stands where it stood. */
gboolean clew_tour_go (ClewTour *tour, ClewStop *stop, ClewTourRestart restart, GError **error);

/* Says whether the ranks stop where a recording that hung ends, or the job ends there. */
void clew_tour_set_stops_at_end (ClewTour *tour, gboolean stops_at_end);

/* Returns: how often the job has been started. */
guint clew_tour_count_starts (const ClewTour *tour);

typedef enum
{
  CLEW_TOUR_RUNNING,
  CLEW_TOUR_AT_BREAKPOINT,
  CLEW_TOUR_AT_EVENT, /* that the session has a handler for */
  CLEW_TOUR_AT_END,   /* of a recording that hung; to go on from here ends the job */
  CLEW_TOUR_AT_DEATH, /* of a rank; to go on from here lets it die */
  CLEW_TOUR_OVER,
} ClewTourState;

/* Follows the job for a moment. */
ClewTourState clew_tour_follow (ClewTour *tour);

/* Returns: whether the job has started, and is not over. */
gboolean clew_tour_is_live (ClewTour *tour);

/* Returns: (transfer none) (nullable): why the job is going elsewhere than it was asked to. */
const char *clew_tour_get_notice (const ClewTour *tour);

/* Returns: (transfer none) (nullable): see clew_replay_get_warning. */
const char *clew_tour_get_warning (const ClewTour *tour);

/* Returns: (transfer none) (nullable): the session, from a run's first stop on. */
ClewSession *clew_tour_get_session (ClewTour *tour);

/* Returns: (transfer full): the breakpoint that the ranks stand at, with their very calls. */
ClewStop *clew_tour_describe_stop (const ClewTour *tour);

/* Returns: whether ranks that have hung, or stand at a death, do so where the recording ends. */
gboolean clew_tour_ends_as_recorded (const ClewTour *tour);

/* Ends the job if it still runs, which counts as success. Call it once.
 * Returns: the outcome, whose message the caller frees. The status is -1 if it never started,
 * or if Clew itself has failed. */
ClewOutcome clew_tour_finish (ClewTour *tour);

/* Fails if the ranks cannot stop at @stop, or if that crosses @previous (nullable). */
gboolean clew_tour_check_leg (const ClewStop *previous, const ClewStop *stop, GError **error);
