#include "clew-call-times.h"

guint32
clew_trace_first_timed_call (const ClewTrace *trace, guint32 rank)
{
  const ClewRank *own = &trace->ranks[rank];
  guint32 call = 0;

  while (call < own->n_calls && own->calls[call].begin == CLEW_NO_TIME)
    call++;
  return call;
}

gboolean
clew_trace_has_times (const ClewTrace *trace)
{
  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    if (clew_trace_first_timed_call (trace, rank) < clew_trace_n_calls (trace, rank))
      return TRUE;
  return FALSE;
}

gboolean
clew_trace_find_lifetime (const ClewTrace *trace, guint32 rank, ClewPeriod *lifetime)
{
  guint32 first = clew_trace_first_timed_call (trace, rank);
  gint64 finalized = CLEW_NEVER;
  gboolean has_started = FALSE;

  *lifetime = (ClewPeriod){ 0 };
  if (first == clew_trace_n_calls (trace, rank))
    return FALSE;
  lifetime->begin = lifetime->end = clew_trace_call (trace, rank, first).begin;
  for (guint32 index = first; index < clew_trace_n_calls (trace, rank); index++)
    {
      ClewCall call = clew_trace_call (trace, rank, index);
      ClewMpiFamily family = call.signature->info->family;
      gint64 end = call.begin + MAX (call.duration, 0);

      /* Other tracers also record inquiries such as MPI_Finalized, which may come much later. */
      if (call.begin == CLEW_NO_TIME || (family == CLEW_FAMILY_UNLISTED && call.begin >= finalized))
        continue;
      if (family == CLEW_FAMILY_INIT && !has_started)
        lifetime->begin = end;
      has_started |= family == CLEW_FAMILY_INIT;
      if (family == CLEW_FAMILY_FINALIZE)
        finalized = end;
      lifetime->end = MAX (lifetime->end, family == CLEW_FAMILY_FINALIZE ? call.begin : end);
    }
  return TRUE;
}
