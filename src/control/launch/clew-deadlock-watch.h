/* Looks for a deadlock in a job that is being recorded, in a thread of its own. */
#pragma once

#include "clew-check.h"

typedef struct _ClewDeadlockWatch ClewDeadlockWatch;

/* Runs on the watch's thread, at most once for each job. */
typedef void (*ClewDeadlockFunc) (guint job, const ClewChecks *checks, gpointer data);

/* Watches all the jobs of @run in the recording at @path. */
ClewDeadlockWatch *clew_deadlock_watch_start (const char *path, guint64 run, ClewDeadlockFunc func,
                                              gpointer data);
void clew_deadlock_watch_stop (ClewDeadlockWatch *watch);
