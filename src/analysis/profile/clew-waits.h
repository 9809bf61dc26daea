/* Where each rank's time went, from the end of MPI_Init to the start of MPI_Finalize.
 * Times are nanoseconds. */
#pragma once

#include "clew-call-paths.h"
#include "clew-critical-path.h"
#include "clew-wait-causes.h"

typedef struct
{
  gint64 compute;  /* outside MPI */
  gint64 overhead; /* inside MPI, with nobody to wait for */
  gint64 idle;
  gint64 delays[CLEW_N_DELAYS]; /* the idle time, by its reason */
} ClewTimes;

/* The calls with one name and one call path. */
typedef struct
{
  guint32 site;
  guint32 path;
  const char *call; /* nullable */
  guint64 n_calls;
  ClewTimes times; /* .compute is the time before its calls */
  gint64 critical; /* how much of that computing lies on the critical path */
} ClewLineTimes;

/* How long one rank waited for another. */
typedef struct
{
  guint32 rank;
  guint32 late_rank;
  gint64 idle;
} ClewWaitPair;

typedef struct
{
  ClewTrace *trace;
  ClewTimes *ranks;
  gint64 *critical; /* for each rank, how long it is on the critical path */
  GArray *lines;    /* ClewLineTimes, the idlest first */
  GArray *pairs;    /* ClewWaitPair, the longest first */
  GArray *path;     /* ClewPathSegment: the critical path */
  GArray *causes;   /* ClewWaitCause, the costliest first, with indices into .lines */
  ClewCallPaths *paths;
} ClewWaits;

static inline const ClewLineTimes *
clew_waits_line (const ClewWaits *waits, guint32 index)
{
  return &g_array_index (waits->lines, ClewLineTimes, index);
}

/* Returns: (transfer full) (nullable): NULL if the trace has no times, or if it was cancelled. */
ClewWaits *clew_waits_new (ClewTrace *trace, GCancellable *cancellable, GError **error);
void clew_waits_free (ClewWaits *waits);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewWaits, clew_waits_free)

/* Returns: (transfer container) (element-type ClewLineTimes): the lines with computing on the
 * critical path, the most first. */
GPtrArray *clew_waits_list_critical_lines (const ClewWaits *waits);
