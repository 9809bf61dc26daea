/* Wildcard receives and probes that another send could have matched. */
#pragma once

#include "clew-trace.h"

/* Events are those of the plain trace. */
typedef struct
{
  guint32 call;    /* that posted the wildcard: a receive or a probe */
  guint32 send;    /* that it matched */
  guint32 receive; /* of that send; CLEW_NONE if it was probed and never received */
  guint32 rival;   /* the first message of another rank that it could have had instead */
} ClewRace;

typedef struct _ClewRaceFinder ClewRaceFinder;

/* @plain must outlive the result. */
ClewRaceFinder *clew_race_finder_new (const ClewTrace *plain);
void clew_race_finder_free (ClewRaceFinder *finder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewRaceFinder, clew_race_finder_free)

/* Takes time linear in the trace if the rank has wildcards, and next to none otherwise.
 * Returns: (transfer full) (element-type ClewRace): the races of @rank, in posting order. */
GArray *clew_race_finder_find (ClewRaceFinder *finder, guint32 rank);
