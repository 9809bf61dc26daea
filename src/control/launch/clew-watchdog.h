/* Tells when no rank has completed an MPI call for too long, from the ranks' heartbeats. */
#pragma once

#include "clew-base.h"

typedef struct _ClewWatchdog ClewWatchdog;

typedef enum
{
  CLEW_WATCHDOG_WAITING,
  CLEW_WATCHDOG_BLIND, /* time is up, but there are ranks or calls that it does not see */
  CLEW_WATCHDOG_EXPIRED,
} ClewWatchdogState;

/* Returns: the milliseconds from one heartbeat to the next, for a watchdog of @seconds. */
guint clew_watchdog_get_period (double seconds);

/* Watches all the jobs of @run in the recording at @path. */
ClewWatchdog *clew_watchdog_new (const char *path, guint64 run, double seconds);
void clew_watchdog_free (ClewWatchdog *watchdog);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewWatchdog, clew_watchdog_free)

/* Call it at least once in each period. */
ClewWatchdogState clew_watchdog_look (ClewWatchdog *watchdog);
