/* Where one run first leaves the pattern of another. */
#pragma once

#include "clew-trace.h"

/* Where one rank first differs from the pattern. */
typedef struct
{
  guint32 rank;
  guint32 event;        /* what the second run has there, or CLEW_NONE where the rank ends */
  guint32 site;         /* in the second run: the event's, or else that of the rank's last call */
  const char *expected; /* interned, as are all strings here: "R_7 from process 2 at ring.c:9" */
  const char *found;
} ClewDifference;

typedef struct
{
  guint32 number; /* from 0 */
  guint32 count;
} ClewRound;

typedef struct
{
  ClewTrace *trace; /* the second run */
  gboolean differs;
  guint32 good_ranks; /* if they are not as many as the second run's, nothing else was compared */

  const char *phase;  /* nullable, after the last one */
  guint32 ordinal;    /* among the first run's phases of that name, from 0 */
  GArray *rounds;     /* ClewRound: of the loops round the phase, the outermost first */
  GArray *departures; /* ClewDifference; ranks that did something else come before those that end */
} ClewDiff;

/* Any thread may call it. Returns: (transfer full): the outcome, or NULL if it was cancelled. */
ClewDiff *clew_diff_new (ClewTrace *good, ClewTrace *bad, GCancellable *cancellable,
                         GError **error);
void clew_diff_free (ClewDiff *diff);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewDiff, clew_diff_free)

/* Returns: (transfer full) (element-type guint32): the ranks that depart, ascending. */
GArray *clew_diff_list_ranks (const ClewDiff *diff);

/* Appends one or two whole lines: whether the runs differ, and where. */
void clew_diff_append_verdict (GString *out, const ClewDiff *diff);

/* Returns: (transfer full): the verdict and the departures, in whole lines that fit a screen. */
char *clew_diff_report (const ClewDiff *diff);
