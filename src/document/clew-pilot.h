/* Steers the live job: a run that is recorded, or a replay that goes from stop to stop.
 *
 * The document's signals:
 *   "job-changed" (): its state, its status or its variables have.
 *   "printed" (const char *text): more of the job's output. NULL starts a new job's.
 *   "recorded" (const char *path): a recording is ready to be opened. */
#pragma once

#include "clew-document.h"
#include "clew-runner.h"

/* An expression that is read on all ranks at every stop. */
typedef struct
{
  char *expression;
  GPtrArray *values; /* nullable; ClewValueGroup, at the present stop */
} ClewVariable;

typedef struct _ClewPilot ClewPilot;

ClewPilot *clew_pilot_new (ClewDocument *document);
void clew_pilot_free (ClewPilot *pilot);

/* Returns: (transfer none) */
ClewPilot *clew_document_get_pilot (ClewDocument *self);

ClewRunnerState clew_pilot_get_state (const ClewPilot *pilot);

/* Returns: (transfer none): a sentence on what the job is doing. */
const char *clew_pilot_get_status (const ClewPilot *pilot);

/* Both take @request, and need that no job runs. A replay is of the document's trace, and stops at
 * the model's first breakpoint, or at the latest one that was set since. */
void clew_pilot_record (ClewPilot *pilot, ClewJobRequest *request);
void clew_pilot_replay (ClewPilot *pilot, ClewJobRequest *request);

/* For a stopped replay. */
void clew_pilot_restart (ClewPilot *pilot);
void clew_pilot_continue (ClewPilot *pilot);
void clew_pilot_step (ClewPilot *pilot);

void clew_pilot_terminate (ClewPilot *pilot);

/* Returns: (transfer none) (element-type ClewVariable) */
const GPtrArray *clew_pilot_get_variables (const ClewPilot *pilot);
void clew_pilot_add_variable (ClewPilot *pilot, const char *expression);
void clew_pilot_remove_variable (ClewPilot *pilot, guint index);
