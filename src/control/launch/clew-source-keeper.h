/* Copies a job's source files while it runs, since people go on editing during a long job. */
#pragma once

#include "clew-base.h"

typedef struct _ClewSourceKeeper ClewSourceKeeper;

/* Starts a thread that looks after the jobs of @run in the recording at @folder. */
ClewSourceKeeper *clew_source_keeper_start (const char *folder, guint64 run);
void clew_source_keeper_stop (ClewSourceKeeper *keeper);
