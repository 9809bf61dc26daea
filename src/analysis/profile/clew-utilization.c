#include "clew-utilization.h"

#include "clew-amount.h"
#include "clew-meter.h"

#include <math.h>

/* The mean number of weighted stretches that cover each slice. A stretch touches only the slices at
 * its ends, and the whole slices between are summed up at last. */
typedef struct
{
  ClewPeriod period;
  guint n_slices;
  double slices_per_nanosecond;
  double *parts;
  double *steps;
} Cover;

static Cover
cover_new (ClewPeriod period, guint n_slices)
{
  return (Cover){ period, n_slices, n_slices / ((double) period.end - (double) period.begin),
                  g_new0 (double, n_slices + 1), g_new0 (double, n_slices + 1) };
}

static void
cover_add_edge (Cover *cover, gint64 time, double change)
{
  double place = (double) ((guint64) time - cover->period.begin) * cover->slices_per_nanosecond;
  guint slice = MIN ((guint) place, cover->n_slices);

  cover->steps[slice] += change;
  cover->parts[slice] -= change * (place - slice);
}

static void
cover_add (Cover *cover, ClewPeriod stretch, double weight)
{
  stretch = clew_period_intersect (stretch, cover->period);
  if (clew_period_is_empty (stretch))
    return;
  cover_add_edge (cover, stretch.begin, weight);
  cover_add_edge (cover, stretch.end, -weight);
}

/* Returns: (transfer full): the mean for each slice. */
static double *
cover_finish (Cover *cover)
{
  double level = 0;

  for (guint slice = 0; slice < cover->n_slices; slice++)
    {
      level += cover->steps[slice];
      cover->parts[slice] += level;
    }
  g_free (cover->steps);
  return cover->parts;
}

static void
add_intervals (Cover *covers, ClewTimeCursor *cursor, gint64 until)
{
  ClewInterval interval;

  while (clew_time_cursor_next (cursor, until, &interval))
    for (ClewUse use = 0; use < CLEW_N_USES; use++)
      if (interval.split.of[use] > 0)
        cover_add (&covers[use], interval.period,
                   (double) interval.split.of[use] / (double) clew_period_length (interval.period));
}

static void
add_rank (Cover *covers, const ClewIdleIndex *idle_index, guint32 rank)
{
  ClewTimeCursor cursor = clew_idle_index_cursor (idle_index, rank);

  for (guint32 index = 0; index < clew_trace_n_calls (idle_index->trace, rank); index++)
    {
      ClewCall call = clew_trace_call (idle_index->trace, rank, index);

      add_intervals (covers, &cursor, call.begin);
      clew_time_cursor_enter (&cursor, call);
    }
  add_intervals (covers, &cursor, G_MAXINT64);
}

ClewUtilization *
clew_utilization_new (const ClewIdleIndex *idle_index, const ClewRunPart *part, guint n_slices,
                      GCancellable *cancellable)
{
  ClewPeriod period = clew_run_part_find_period (part, idle_index);
  g_autofree ClewUtilization *utilization = NULL;
  Cover covers[CLEW_N_USES];

  if (clew_period_is_empty (period))
    return NULL;
  for (ClewUse use = 0; use < CLEW_N_USES; use++)
    covers[use] = cover_new (period, n_slices);
  clew_meter_begin (cancellable, _ ("Adding up the times"), idle_index->trace->n_ranks);
  for (guint32 rank = 0; rank < idle_index->trace->n_ranks && clew_meter_reach (cancellable, rank);
       rank++)
    add_rank (covers, idle_index, rank);

  utilization = g_malloc (sizeof *utilization + n_slices * sizeof (ClewUseMix));
  utilization->period = period;
  utilization->n_slices = n_slices;
  for (ClewUse use = 0; use < CLEW_N_USES; use++)
    {
      g_autofree double *means = cover_finish (&covers[use]);

      for (guint slice = 0; slice < n_slices; slice++)
        utilization->slices[slice].ranks[use] = fmax (means[slice], 0);
    }
  return g_cancellable_is_cancelled (cancellable) ? NULL : g_steal_pointer (&utilization);
}

ClewUseMix
clew_utilization_mean (const ClewUtilization *utilization, guint first, guint end)
{
  ClewUseMix mean = { 0 };

  for (guint slice = first; slice < end; slice++)
    for (ClewUse use = 0; use < CLEW_N_USES; use++)
      mean.ranks[use] += utilization->slices[slice].ranks[use] / (end - first);
  return mean;
}

gint64
clew_utilization_time (const ClewUtilization *utilization, guint slice)
{
  /* Unsigned, since a run can be longer than any time is far from 0. */
  guint64 length = (guint64) utilization->period.end - utilization->period.begin;
  guint64 n_slices = utilization->n_slices;

  return (gint64) (utilization->period.begin + length / n_slices * slice
                   + length % n_slices * slice / n_slices);
}

const char *
clew_use_name (ClewUse use)
{
  static const char *const names[CLEW_N_USES] = { N_ ("computing"), N_ ("communicating"),
                                                  N_ ("idle") };

  return _ (names[use]);
}

char *
clew_use_mix_describe (const ClewUseMix *mix)
{
  ClewAmount ranks[CLEW_N_USES];

  for (ClewUse use = 0; use < CLEW_N_USES; use++)
    ranks[use] = clew_amount (CLEW_UNIT_COUNT, round (100 * mix->ranks[use]) / 100);
  return g_strdup_printf (_ ("%s computing, %s communicating, %s idle"), ranks[0].text,
                          ranks[1].text, ranks[2].text);
}
