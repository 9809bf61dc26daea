/* Watches a running job. It only asks, and so never holds a rank up. One thread at a time may use
 * it, and its functions block. */
#pragma once

#include "clew-sample.h"

/* The seconds that a rank's figures cover. */
#define CLEW_MONITOR_WINDOW 0.4

#define CLEW_USUAL_NICE 10

typedef struct _ClewMonitor ClewMonitor;

/* Makes do with the ranks that it can reach. @hosts (nullable) are where else to look, and
 * @time_limit is the seconds to wait for the job to start. Returns: (transfer full) (nullable) */
ClewMonitor *clew_monitor_new (const char *job, const char *const *hosts, double time_limit,
                               GCancellable *cancellable, GError **error);
void clew_monitor_free (ClewMonitor *monitor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewMonitor, clew_monitor_free)

/* Waits until @interval seconds after the last sample, or for the first window to fill.
 * Returns: (transfer full) (nullable): the error is G_IO_ERROR_CLOSED once the job has ended. */
ClewSample *clew_monitor_sample (ClewMonitor *monitor, double interval, GCancellable *cancellable,
                                 GError **error);

/* Gives the ranks on @host at least the niceness @nice. */
gboolean clew_monitor_lower (ClewMonitor *monitor, const char *host, guint nice,
                             GCancellable *cancellable, GError **error);
