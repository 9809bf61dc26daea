#include "clew-idle-index.h"

#include "clew-meter.h"

#include <math.h>

#define NO_PERIOD ((ClewPeriod){ G_MAXINT64, G_MININT64 })

static gboolean
is_named (ClewCall call, const char *name)
{
  return g_strcmp0 (call.signature->name, name) == 0;
}

static ClewPeriod
join (ClewPeriod a, ClewPeriod b)
{
  return (ClewPeriod){ MIN (a.begin, b.begin), MAX (a.end, b.end) };
}

gboolean
clew_find_lifetime (const ClewTrace *trace, guint32 rank, ClewPeriod *lifetime)
{
  *lifetime = NO_PERIOD;
  for (guint32 index = 0; index < clew_trace_n_calls (trace, rank); index++)
    {
      ClewCall call = clew_trace_call (trace, rank, index);
      gint64 end = call.begin + MAX (call.duration, 0);

      if (call.begin == CLEW_NO_TIME || is_named (call, "MPI_Finalized"))
        continue;
      if (is_named (call, "MPI_Init") || is_named (call, "MPI_Init_thread"))
        lifetime->begin = end;
      else if (lifetime->end == CLEW_NO_TIME)
        lifetime->begin = call.begin;
      lifetime->end = MAX (lifetime->end, is_named (call, "MPI_Finalize") ? call.begin : end);
    }
  if (lifetime->end != CLEW_NO_TIME)
    return TRUE;
  *lifetime = (ClewPeriod){ 0 };
  return FALSE;
}

ClewIdleIndex *
clew_idle_index_new (ClewTrace *trace, GCancellable *cancellable)
{
  GArray *delays = clew_trace_find_delays (trace->plain, cancellable);
  g_autoptr (ClewIdleIndex) timetable = NULL;
  ClewPeriod whole = NO_PERIOD;

  if (delays == NULL)
    return NULL;
  timetable = g_atomic_rc_box_new0 (ClewIdleIndex);
  timetable->trace = clew_trace_ref (trace->plain);
  timetable->delays = delays;
  timetable->lifetimes = g_new (ClewPeriod, trace->n_ranks);
  clew_meter_begin (cancellable, _ ("Timing the ranks"), trace->n_ranks);
  for (guint32 rank = 0; rank < trace->n_ranks && clew_meter_reach (cancellable, rank); rank++)
    if (clew_find_lifetime (trace, rank, &timetable->lifetimes[rank]))
      {
        timetable->has_times = TRUE;
        timetable->whole = whole = join (whole, timetable->lifetimes[rank]);
      }
  return g_cancellable_is_cancelled (cancellable) ? NULL : g_steal_pointer (&timetable);
}

ClewIdleIndex *
clew_idle_index_ref (ClewIdleIndex *timetable)
{
  return g_atomic_rc_box_acquire (timetable);
}

static void
clear_timetable (gpointer data)
{
  ClewIdleIndex *timetable = data;

  clew_trace_unref (timetable->trace);
  g_array_unref (timetable->delays);
  g_free (timetable->lifetimes);
}

void
clew_idle_index_unref (ClewIdleIndex *timetable)
{
  g_atomic_rc_box_release_full (timetable, clear_timetable);
}

static char *
describe_period (ClewPeriod period)
{
  double begin = (double) period.begin / 1e9;
  double end = (double) period.end / 1e9;
  /* Enough decimals for three figures of the length. */
  int decimals = (int) CLAMP (2 - floor (log10 (end - begin)), 0, 9);

  if (period.begin == G_MININT64)
    return g_strdup_printf (_ ("up to %.9g s"), end);
  if (period.end == G_MAXINT64)
    return g_strdup_printf (_ ("from %.9g s on"), begin);
  return g_strdup_printf (_ ("%.*f s to %.*f s"), decimals, begin, decimals, end);
}

char *
clew_run_part_describe (const ClewRunPart *portion)
{
  g_autofree char *period = NULL;

  if (clew_period_is_whole (portion->period))
    return g_strdup (portion->subset != NULL ? portion->name : _ ("Whole run"));
  period = describe_period (portion->period);
  return portion->subset != NULL ? g_strdup_printf ("%s, %s", portion->name, period)
                                 : g_steal_pointer (&period);
}

ClewPeriod
clew_run_part_find_period (const ClewRunPart *portion, const ClewIdleIndex *timetable)
{
  ClewPeriod period = clew_period_intersect (portion->period, timetable->whole);

  return portion->subset != NULL ? clew_period_intersect (period, portion->subset->period) : period;
}
