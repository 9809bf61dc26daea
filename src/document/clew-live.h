/* The document's live job: a run that it records, or a replay that it takes from stop to stop.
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

typedef struct _ClewLive ClewLive;

ClewLive *clew_live_new (ClewDocument *document);
void clew_live_free (ClewLive *live);

/* Returns: (transfer none) */
ClewLive *clew_document_get_live (ClewDocument *self);

ClewJobState clew_live_get_state (const ClewLive *live);

/* Returns: (transfer none): a sentence on what the job is doing. */
const char *clew_live_get_status (const ClewLive *live);

/* Both take @request, and need that no job runs. A replay is of the document's trace, and stops at
 * the model's first breakpoint, or at the latest one that was set since. */
void clew_live_record (ClewLive *live, ClewJobRequest *request);
void clew_live_replay (ClewLive *live, ClewJobRequest *request);

/* For a stopped replay. */
void clew_live_restart (ClewLive *live);
void clew_live_continue (ClewLive *live);
void clew_live_step (ClewLive *live);

void clew_live_terminate (ClewLive *live);

/* Returns: (transfer none) (element-type ClewVariable) */
const GPtrArray *clew_live_get_variables (const ClewLive *live);
void clew_live_add_variable (ClewLive *live, const char *expression);
void clew_live_remove_variable (ClewLive *live, guint index);
