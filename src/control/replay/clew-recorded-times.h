/* When things happened in the run that is being replayed. Only a replay that departs or stands
 * still for long asks, so the trace need not be read until then. */
#pragma once

#include "clew-plan.h"
#include "clew-trace.h"

typedef struct
{
  char *path; /* of the recording; NULL once it has been loaded */
  guint32 n_ranks;
  ClewTrace *trace;   /* nullable: it is yet to be read, or can be no longer */
  double tail;        /* the seconds that the job lasted after its last call, or a little more */
  gboolean has_death; /* a rank crashed, aborted or exited before MPI_Finalize */
} ClewRecordedTimes;

/* @trace is nullable. */
void clew_recorded_times_init (ClewRecordedTimes *timing, const char *path, guint32 n_ranks,
                               ClewTrace *trace);
void clew_recorded_times_clear (ClewRecordedTimes *timing);

/* Fills in .trace and .tail, the first time. */
void clew_recorded_times_load (ClewRecordedTimes *timing);

/* @plan is @rank's. Returns: the recorded call at @step or else next after it. Where none is known,
 * that has no .signature, and begins after all others. */
ClewCall clew_recorded_times_find_call (const ClewRecordedTimes *timing, guint32 rank,
                                        const ClewPlan *plan, guint64 step);
