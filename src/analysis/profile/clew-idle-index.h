/* When a run began and ended, and when its ranks waited: what is worth finding only once, before
 * one portion of the run after another is summed up. It never changes. */
#pragma once

#include "clew-idle.h"
#include "clew-subset.h"

typedef struct
{
  ClewTrace *trace; /* a plain one */
  GArray *delays;   /* ClewDelay */
  gboolean has_times;
  ClewPeriod *lifetimes; /* of each rank, as clew_find_lifetime gives them */
  ClewPeriod whole;      /* all of those */
} ClewIdleIndex;

/* Returns: (transfer full): NULL if it was cancelled. */
ClewIdleIndex *clew_idle_index_new (ClewTrace *trace, GCancellable *cancellable);
ClewIdleIndex *clew_idle_index_ref (ClewIdleIndex *timetable);
void clew_idle_index_unref (ClewIdleIndex *timetable);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewIdleIndex, clew_idle_index_unref)

/* Finds the time from the end of @rank's MPI_Init to the start of its MPI_Finalize, or else from
 * its first call to its last. Returns: whether any of its calls has a time. */
gboolean clew_find_lifetime (const ClewTrace *trace, guint32 rank, ClewPeriod *lifetime);

/* A part of a run: what is both in a period and in a subset. */
typedef struct
{
  ClewPeriod period;
  ClewSubset *subset; /* nullable */
  char *name;         /* of the subset */
} ClewRunPart;

/* Returns: (transfer full): "Whole run", "gauss.iter[2]", or "0.1 s to 0.25 s". */
char *clew_run_part_describe (const ClewRunPart *portion);

/* Returns: the period in which the run has anything of @portion. It may be empty. */
ClewPeriod clew_run_part_find_period (const ClewRunPart *portion, const ClewIdleIndex *timetable);

static inline gboolean
clew_period_is_empty (ClewPeriod period)
{
  return period.begin >= period.end;
}

static inline ClewPeriod
clew_period_intersect (ClewPeriod a, ClewPeriod b)
{
  return (ClewPeriod){ MAX (a.begin, b.begin), MIN (a.end, b.end) };
}

static inline ClewPeriod
clew_delay_period (const ClewDelay *delay)
{
  return (ClewPeriod){ delay->begin, delay->end };
}
