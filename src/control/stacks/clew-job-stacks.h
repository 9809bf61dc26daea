/* The stacks of a running job, from all of its hosts at once. */
#pragma once

#include "clew-host-stacks.h"

#define CLEW_USUAL_SAMPLES 5
#define CLEW_USUAL_SAMPLE_INTERVAL 0.1

typedef struct
{
  const char *job;          /* its name or the start of that; or else NULL, and */
  guint32 pid;              /* a rank or the launcher */
  const char *const *hosts; /* nullable; where else to look */
  ClewSampling sampling;
} ClewStacksOptions;

/* The error is G_IO_ERROR_NOT_FOUND if there is no such job. Ranks that cannot be found or looked
 * into are no error, but missing from the set.
 * Returns: (transfer full) (nullable): the finished set. */
ClewStackSet *clew_job_stacks_take (const ClewStacksOptions *options, GCancellable *cancellable,
                                    GError **error);
