/* Where each rank's time went, from the end of MPI_Init to the start of MPI_Finalize.
 * Times are nanoseconds. */
#pragma once

#include "clew-idle.h"

typedef struct
{
  gint64 compute;  /* outside MPI */
  gint64 overhead; /* inside MPI, with nobody to wait for */
  gint64 idle;
  gint64 delays[CLEW_N_DELAYS]; /* the idle time, by its reason */
} ClewTimes;

typedef struct
{
  guint32 site;
  const char *call; /* nullable */
  guint64 n_calls;
  ClewTimes times; /* .compute is the time before its calls */
  gint64 critical; /* how much of that computing lies on the critical path */
} ClewLineTimes;

/* How long one rank waited for another. */
typedef struct
{
  guint32 rank;
  guint32 culprit;
  gint64 idle;
} ClewWaitPair;

/* A stretch of the critical path. */
typedef struct
{
  guint32 rank;
  gint64 begin;
  gint64 end;
} ClewPathSegment;

typedef struct
{
  ClewTrace *trace;
  ClewTimes *ranks;
  GArray *lines;  /* ClewLineTimes, the idlest first */
  GArray *blames; /* ClewWaitPair, the longest first */
  /* ClewPathSegment, in order: the chain of work that decided when the run ended. Going back from
   * the end, it crosses to the rank that was late wherever one waited. */
  GArray *path;
} ClewWaits;

/* Returns: (transfer full) (nullable): NULL if the trace has no times, or if it was cancelled. */
ClewWaits *clew_waits_new (ClewTrace *trace, GCancellable *cancellable, GError **error);
void clew_waits_free (ClewWaits *waits);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewWaits, clew_waits_free)
