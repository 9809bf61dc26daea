/* Steers the live job: a run that is recorded, or a replay that goes from stop to stop.
 *
 * The document's signals:
 *   "job-changed" (): its state, its status or its variables have.
 *   "printed" (const char *text): more of the job's output. NULL starts a new job's.
 *   "recorded" (const char *path): a recording is ready to be opened. */
#pragma once

#include "clew-document.h"
#include "clew-job-thread.h"

/* An expression that is read on all ranks at every stop. */
typedef struct
{
  char *expression;
  GPtrArray *values; /* nullable; ClewValueGroup, at the present stop */
} ClewVariable;

typedef struct _ClewJobController ClewJobController;

ClewJobController *clew_job_controller_new (ClewDocument *document);
void clew_job_controller_free (ClewJobController *pilot);

/* Returns: (transfer none) */
ClewJobController *clew_document_get_pilot (ClewDocument *self);

ClewJobThreadState clew_job_controller_get_state (const ClewJobController *pilot);

/* Returns: (transfer none): a sentence on what the job is doing. */
const char *clew_job_controller_get_status (const ClewJobController *pilot);

/* Both take @request, and need that no job runs. A replay is of the document's trace, and stops at
 * the model's first breakpoint, or at the latest one that was set since. */
void clew_job_controller_record (ClewJobController *pilot, ClewJobRequest *request);
void clew_job_controller_replay (ClewJobController *pilot, ClewJobRequest *request);

/* For a stopped replay. */
void clew_job_controller_restart (ClewJobController *pilot);
void clew_job_controller_continue (ClewJobController *pilot);
void clew_job_controller_step (ClewJobController *pilot);

void clew_job_controller_terminate (ClewJobController *pilot);

/* Returns: (transfer none) (element-type ClewVariable) */
const GPtrArray *clew_job_controller_get_variables (const ClewJobController *pilot);
void clew_job_controller_add_variable (ClewJobController *pilot, const char *expression);
void clew_job_controller_remove_variable (ClewJobController *pilot, guint index);
