/* Asks which command to run. Nothing is ever run that this has not shown. */
#pragma once

#include "clew-job-thread.h"
#include "clew-widgets.h"

/* Both offer the command of the recording at @path, which for a new one is nullable.
 * They return (transfer full) (nullable): NULL if the user cancelled. */
ClewJobRequest *clew_ask_to_record (gpointer parent, const char *path);
ClewJobRequest *clew_ask_to_replay (gpointer parent, const char *path);
