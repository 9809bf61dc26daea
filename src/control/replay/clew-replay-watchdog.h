/* Follows the ranks of a replay from outside, by their progress files. */
#pragma once

#include "clew-plan.h"
#include "clew-trace.h"

/* The seconds from one look to the next. Time is counted in looks, so that it does not run out
 * while the replay is suspended. */
#define CLEW_REPLAY_WATCHDOG_INTERVAL 0.05

typedef struct _ClewReplayWatchdog ClewReplayWatchdog;

typedef enum
{
  CLEW_REPLAY_OUTCOME_NONE,
  CLEW_REPLAY_OUTCOME_DEPARTED,
  CLEW_REPLAY_OUTCOME_AT_END,  /* all stand where a hung or killed run's recording ends */
  CLEW_REPLAY_OUTCOME_ARRIVED, /* all stand at the end of the segment */
  CLEW_REPLAY_OUTCOME_DYING,   /* a rank is held just before its death; this comes only once */
} ClewReplayOutcome;

/* @folder holds the plans for the recording at @path. With no @trace, that is read only if the job
 * departs or stands still. Returns: (transfer full) (nullable) */
ClewReplayWatchdog *clew_replay_watchdog_new (const char *path, guint32 n_ranks, ClewTrace *trace,
                                              const char *folder, GError **error);
void clew_replay_watchdog_free (ClewReplayWatchdog *watchdog);

/* Says that the ranks are now on the segment @number. */
void clew_replay_watchdog_expect_segment (ClewReplayWatchdog *watchdog, guint32 number);

/* Returns: why the job will not go on by itself, if it will not. */
ClewReplayOutcome clew_replay_watchdog_look (ClewReplayWatchdog *watchdog);

/* Returns: (transfer full): the other hosts that ranks have been seen on. */
GStrv clew_replay_watchdog_list_hosts (const ClewReplayWatchdog *watchdog);

/* Returns: whether no rank is dying that has recorded calls left to make, or that finalized. */
gboolean clew_replay_watchdog_ends_as_recorded (ClewReplayWatchdog *watchdog);

/* For a job that has ended by itself. Returns: whether it departed. */
gboolean clew_replay_watchdog_look_back (ClewReplayWatchdog *watchdog);

/* Returns: (transfer full): the departure that was found, in words. */
char *clew_replay_watchdog_describe_departure (const ClewReplayWatchdog *watchdog);

/* Returns: whether a rank that was held at its death has since died, where its recording ends. */
gboolean clew_replay_watchdog_saw_death (const ClewReplayWatchdog *watchdog);
