/* A CSV file with a row for each rank of each sample. It grows by whole samples. */
#pragma once

#include "clew-sample.h"

typedef struct _ClewMonitorLog ClewMonitorLog;

/* Goes on with the log at @path if there is one, and refuses any other file that holds anything.
 * Returns: (transfer full) (nullable) */
ClewMonitorLog *clew_monitor_log_open (const char *path, GError **error);
void clew_monitor_log_free (ClewMonitorLog *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewMonitorLog, clew_monitor_log_free)

gboolean clew_monitor_log_add (ClewMonitorLog *log, const ClewSample *sample, GError **error);
