/* The buttons that drive a live job: job.record, .replay, .continue, .step and .terminate. */
#pragma once

#include "clew-pane.h"

#define CLEW_TYPE_JOB_BAR (clew_job_bar_get_type ())
G_DECLARE_FINAL_TYPE (ClewJobBar, clew_job_bar, CLEW, JOB_BAR, ClewPane)
