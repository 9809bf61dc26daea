#include "clew-recorded-times.h"

#include "clew-recording.h"
#include "clew-standing.h"

void
clew_recorded_times_init (ClewRecordedTimes *timing, const char *path, guint32 n_ranks,
                          ClewTrace *trace)
{
  *timing = (ClewRecordedTimes){ g_strdup (path), n_ranks,
                                 trace != NULL ? clew_trace_ref (trace) : NULL };
}

void
clew_recorded_times_clear (ClewRecordedTimes *timing)
{
  g_clear_pointer (&timing->path, g_free);
  g_clear_pointer (&timing->trace, clew_trace_unref);
}

static double
measure_tail (const char *path, const ClewTrace *trace)
{
  g_autoptr (ClewManifest) manifest = clew_manifest_load (path);
  gint64 latest = 0;

  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    if (clew_trace_n_calls (trace, rank) > 0)
      {
        ClewCall last = clew_trace_call (trace, rank, clew_trace_n_calls (trace, rank) - 1);

        latest = MAX (latest, last.begin + MAX (last.duration, 0));
      }
  return manifest != NULL ? MAX (manifest->seconds - latest * 1e-9, 0) : 0;
}

static gboolean
has_death (const ClewTrace *trace)
{
  for (guint32 number = 0; number < trace->n_ranks; number++)
    {
      const ClewRank *rank = clew_trace_rank (trace, number);

      CLEW_FOREACH_END (end, rank)
        if (end->kind == CLEW_END_EXCEPTION || (end->kind <= CLEW_END_ERROR && !rank->finalized))
          return TRUE;
    }
  return FALSE;
}

void
clew_recorded_times_load (ClewRecordedTimes *timing)
{
  g_autofree char *path = g_steal_pointer (&timing->path);

  if (path != NULL && timing->trace == NULL)
    timing->trace = clew_recording_read (path, NULL, NULL);
  /* Another run may have been recorded there meanwhile. */
  if (timing->trace != NULL && timing->trace->n_ranks != timing->n_ranks)
    g_clear_pointer (&timing->trace, clew_trace_unref);
  if (path != NULL && timing->trace != NULL)
    {
      timing->tail = measure_tail (path, timing->trace);
      timing->has_death = has_death (timing->trace);
    }
}

ClewCall
clew_recorded_times_find_call (const ClewRecordedTimes *timing, guint32 rank, const ClewPlan *plan,
                               guint64 step)
{
  for (; timing->trace != NULL && step < plan->header->n_steps; step++)
    if (plan->steps[step].call < clew_trace_n_calls (timing->trace, rank))
      return clew_trace_call (timing->trace, rank, plan->steps[step].call);
  return (ClewCall){ .begin = CLEW_MAX_TIME };
}
