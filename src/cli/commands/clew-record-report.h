/* What `clew record` says of a job that hangs or fails. */
#pragma once

#include "clew-launch.h"

typedef struct _ClewRecordReport ClewRecordReport;

/* Starts to watch for deadlocks. @folder is the recording, as the user knows it. */
ClewRecordReport *clew_record_report_start (ClewLaunch *launch, const char *folder);

/* Explains the jobs that failed, once clew_launch_wait() has returned, and frees @report. */
void clew_record_report_finish (ClewRecordReport *report);
