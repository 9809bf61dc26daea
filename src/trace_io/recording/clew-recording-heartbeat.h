/* The heartbeats that running ranks leave in a recording's scratch folder. */
#pragma once

#include "clew-base.h"
#include "clew-format.h"
#include "clew-job.h"

/* Fills @beat for a rank of one @job of the recording at @path, with zeros if it has not beaten.
 * Returns: when the file system saw it written, in microseconds; or 0 if the rank has none. */
gint64 clew_heartbeat_load (ClewHeartbeat *beat, const char *path, guint64 run, guint job,
                            guint32 rank);

/* For the rank of @header in the job's folder at @path. Its file may be seen to be @is_locked.
 * Returns: whether it seems to be running on another host. @beat is then its latest. */
gboolean clew_heartbeat_find_remote (ClewHeartbeat *beat, const char *path,
                                     const ClewFileHeader *header, gboolean is_locked);
