/* Each rank's lifetime and delays. They are found once, and then serve the profile of any part of
 * the run. The index never changes. */
#pragma once

#include "clew-subset.h"
#include "clew-time-split.h"

typedef struct
{
  ClewTrace *trace;   /* a plain one */
  GArray *delays;     /* ClewDelay */
  guint *first_delay; /* for each rank, and one past the last */
  gboolean has_times;
  ClewPeriod *lifetimes; /* of each rank, as clew_trace_find_lifetime gives them */
  ClewPeriod whole;      /* all of those */
} ClewIdleIndex;

/* Returns: (transfer full): NULL if it was cancelled. */
ClewIdleIndex *clew_idle_index_new (ClewTrace *trace, GCancellable *cancellable);
ClewIdleIndex *clew_idle_index_ref (ClewIdleIndex *idle_index);
void clew_idle_index_unref (ClewIdleIndex *idle_index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewIdleIndex, clew_idle_index_unref)

/* Returns: a cursor at the start of @rank's lifetime. */
ClewTimeCursor clew_idle_index_cursor (const ClewIdleIndex *idle_index, guint32 rank);

/* A part of a run: what is both in a period and in a subset. */
typedef struct
{
  ClewPeriod period;
  ClewSubset *subset; /* nullable */
  char *name;         /* of the subset */
} ClewRunPart;

/* Returns: (transfer full): "Whole run", "gauss.iter[2]", or "0.1 s to 0.25 s". */
char *clew_run_part_describe (const ClewRunPart *part);

/* Returns: the period in which the run has anything of @part. It may be empty. */
ClewPeriod clew_run_part_find_period (const ClewRunPart *part, const ClewIdleIndex *idle_index);
