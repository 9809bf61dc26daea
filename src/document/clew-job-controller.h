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

/* A document has at most one. The owner frees it before the document, which ends the job. */
ClewJobController *clew_job_controller_new (ClewDocument *document);
void clew_job_controller_free (ClewJobController *self);

/* Returns: (transfer none): the one that was made for @document. */
ClewJobController *clew_job_controller_of (ClewDocument *document);

ClewJobThreadState clew_job_controller_get_state (const ClewJobController *self);

/* Returns: (transfer none): a sentence on what the job is doing. */
const char *clew_job_controller_get_status (const ClewJobController *self);

/* Both take @request, and need that no job runs. A replay is of the document's trace, and stops at
 * the model's first breakpoint, or at the latest one that was set since. */
void clew_job_controller_record (ClewJobController *self, ClewJobRequest *request);
void clew_job_controller_replay (ClewJobController *self, ClewJobRequest *request);

/* For a stopped replay. */
void clew_job_controller_restart (ClewJobController *self);
void clew_job_controller_continue (ClewJobController *self);
void clew_job_controller_step (ClewJobController *self);

void clew_job_controller_terminate (ClewJobController *self);

/* Returns: (transfer none) (element-type ClewVariable) */
const GPtrArray *clew_job_controller_get_variables (const ClewJobController *self);
void clew_job_controller_add_variable (ClewJobController *self, const char *expression);
void clew_job_controller_remove_variable (ClewJobController *self, guint index);
