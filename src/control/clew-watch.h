/* Follows the ranks of a replay from outside, by their progress files. */
#pragma once

#include "clew-plan.h"
#include "clew-trace.h"

/* The seconds from one look to the next. Patience is counted in looks, so that it does not run out
 * while the replay is suspended. */
#define CLEW_WATCH_INTERVAL 0.05

typedef struct _ClewWatch ClewWatch;

typedef enum
{
  CLEW_VERDICT_NONE,
  CLEW_VERDICT_DEPARTED,
  CLEW_VERDICT_AT_END,  /* all stand where a hung or killed run's recording ends */
  CLEW_VERDICT_ARRIVED, /* all stand at the end of the leg */
  CLEW_VERDICT_DYING,   /* a rank is held just before its death; this comes only once */
} ClewVerdict;

/* @folder holds the plans for the recording at @path. With no @trace, that is read only if the job
 * departs or stands still. Returns: (transfer full) (nullable) */
ClewWatch *clew_watch_new (const char *path, guint32 n_ranks, ClewTrace *trace, const char *folder,
                           GError **error);
void clew_watch_free (ClewWatch *watch);

/* Says that the ranks are now on the leg @number. */
void clew_watch_expect_leg (ClewWatch *watch, guint32 number);

/* Returns: why the job will not go on by itself, if it will not. */
ClewVerdict clew_watch_look (ClewWatch *watch);

/* Returns: (transfer full): the other hosts that ranks have been seen on. */
GStrv clew_watch_list_hosts (const ClewWatch *watch);

/* Returns: whether no rank is dying that has recorded calls left to make, or that finalized. */
gboolean clew_watch_ends_as_recorded (const ClewWatch *watch);

/* For a job that has ended by itself. Returns: whether it departed. */
gboolean clew_watch_look_back (ClewWatch *watch);

/* Returns: (transfer full): the departure that was found, in words. */
char *clew_watch_describe_departure (const ClewWatch *watch);
