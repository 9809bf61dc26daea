/* When calls and ranks began and ended. */
#pragma once

#include "clew-period.h"
#include "clew-trace.h"

/* The end of a call that never returned. */
#define CLEW_NEVER G_MAXINT64

gboolean clew_trace_has_times (const ClewTrace *trace);

/* Finds the time from the end of @rank's MPI_Init to the start of its MPI_Finalize, or else from
 * its first call to its last. Returns: whether any of its calls has a time. */
gboolean clew_trace_find_lifetime (const ClewTrace *trace, guint32 rank, ClewPeriod *lifetime);

/* Returns: the first call of @rank that has a time, or its number of calls. */
guint32 clew_trace_first_timed_call (const ClewTrace *trace, guint32 rank);

/* The times of clew_trace_call, for loops that cannot afford a function call.
 * Returns: a period that begins at CLEW_NO_TIME if @call has no time, and may end at CLEW_NEVER. */
static inline ClewPeriod
clew_trace_call_period (const ClewTrace *trace, guint32 rank, guint32 call)
{
  const ClewPackedCall *packed = &trace->ranks[rank].calls[call];
  ClewCall whole;

  if (!(packed->extent & CLEW_EXTENT_APART))
    return (ClewPeriod){ packed->begin, packed->begin + packed->extent };
  whole = clew_trace_call (trace, rank, call);
  if (whole.signature->flags & CLEW_CALL_OPEN)
    return (ClewPeriod){ whole.begin, CLEW_NEVER };
  return (ClewPeriod){ whole.begin, whole.begin + MAX (whole.duration, 0) };
}

/* Asks the processor to fetch @n_calls of @rank, from @first on. The rank may have fewer. */
static inline void
clew_trace_prefetch_calls (const ClewTrace *trace, guint32 rank, guint32 first, guint32 n_calls)
{
  const ClewRank *own = &trace->ranks[rank];

  for (guint32 call = first; call < first + n_calls; call += 64 / sizeof *own->calls)
    __builtin_prefetch (&own->calls[MIN (call, own->n_calls - 1)]);
}
