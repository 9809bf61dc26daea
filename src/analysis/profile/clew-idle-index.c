#include "clew-idle-index.h"

#include "clew-amount.h"
#include "clew-call-times.h"
#include "clew-meter.h"
#include "clew-shares.h"

ClewIdleIndex *
clew_idle_index_new (ClewTrace *trace, GCancellable *cancellable)
{
  GArray *delays = clew_trace_find_delays (trace->plain, cancellable);
  g_autoptr (ClewIdleIndex) idle_index = NULL;
  ClewPeriod whole = { G_MAXINT64, G_MININT64 };

  if (delays == NULL)
    return NULL;
  idle_index = g_atomic_rc_box_new0 (ClewIdleIndex);
  idle_index->trace = clew_trace_ref (trace->plain);
  idle_index->delays = delays;
  idle_index->lifetimes = g_new (ClewPeriod, trace->n_ranks);
  idle_index->first_delay = g_new0 (guint, trace->n_ranks + 1);
  clew_meter_begin (cancellable, _ ("Timing the ranks"), trace->n_ranks);
  for (guint32 rank = 0; rank < trace->n_ranks && clew_meter_reach (cancellable, rank); rank++)
    {
      ClewPeriod *lifetime = &idle_index->lifetimes[rank];
      guint next = idle_index->first_delay[rank];

      while (next < delays->len && g_array_index (delays, ClewDelay, next).rank == rank)
        next++;
      idle_index->first_delay[rank + 1] = next;
      if (!clew_trace_find_lifetime (trace, rank, lifetime))
        continue;
      whole = (ClewPeriod){ MIN (whole.begin, lifetime->begin), MAX (whole.end, lifetime->end) };
      idle_index->whole = whole;
      idle_index->has_times = TRUE;
    }
  return g_cancellable_is_cancelled (cancellable) ? NULL : g_steal_pointer (&idle_index);
}

static void
clear_idle_index (gpointer data)
{
  ClewIdleIndex *idle_index = data;

  clew_trace_unref (idle_index->trace);
  g_array_unref (idle_index->delays);
  g_free (idle_index->first_delay);
  g_free (idle_index->lifetimes);
}

CLEW_DEFINE_REFERENCES (ClewIdleIndex, idle_index, clew_idle_index, clear_idle_index)

ClewTimeCursor
clew_idle_index_cursor (const ClewIdleIndex *idle_index, guint32 rank)
{
  return clew_time_cursor (clew_trace_get_shares (idle_index->trace, rank),
                           idle_index->lifetimes[rank], idle_index->delays,
                           idle_index->first_delay[rank], idle_index->first_delay[rank + 1]);
}

char *
clew_run_part_describe (const ClewRunPart *part)
{
  g_autofree char *period = NULL;

  if (clew_period_is_whole (part->period))
    return g_strdup (part->subset != NULL ? part->name : _ ("Whole run"));
  period = clew_time_range_to_text (part->period.begin, part->period.end);
  return part->subset != NULL ? g_strdup_printf ("%s, %s", part->name, period)
                              : g_steal_pointer (&period);
}

ClewPeriod
clew_run_part_find_period (const ClewRunPart *part, const ClewIdleIndex *idle_index)
{
  ClewPeriod period = clew_period_intersect (part->period, idle_index->whole);

  return part->subset != NULL ? clew_period_intersect (period, part->subset->period) : period;
}
