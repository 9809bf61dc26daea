/* How many ranks compute, communicate and idle over time, told apart as in clew-time-split.h. */
#pragma once

#include "clew-idle-index.h"

/* The mean number of ranks in each use. Those before MPI_Init or past their end are in none. */
typedef struct
{
  double ranks[CLEW_N_USES];
} ClewUseMix;

typedef struct
{
  ClewPeriod period;
  guint n_slices;
  ClewUseMix slices[]; /* of equal length */
} ClewUtilization;

/* Returns: (transfer full) (nullable): NULL if @part has no time in it, or if it was cancelled.
 * Free it with g_free. */
ClewUtilization *clew_utilization_new (const ClewIdleIndex *idle_index, const ClewRunPart *part,
                                       guint n_slices, GCancellable *cancellable);

/* Returns: the mean of the slices from @first up to, but without, @end. */
ClewUseMix clew_utilization_mean (const ClewUtilization *utilization, guint first, guint end);

/* Returns: when @slice begins; for .n_slices, the end of the period. */
gint64 clew_utilization_time (const ClewUtilization *utilization, guint slice);

/* Returns: (transfer none): "computing", translated. */
const char *clew_use_name (ClewUse use);

/* Returns: (transfer full): "2.5 computing, 0.5 communicating, 1 idle". */
char *clew_use_mix_describe (const ClewUseMix *mix);
