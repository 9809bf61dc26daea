#include "clew-utilization.h"

#include "clew-amount.h"
#include "clew-meter.h"
#include "clew-shares.h"

#include <math.h>

/* The mean number of stretches of time that cover each slice. A stretch touches only the slices at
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

/* Adds @stretch with the rank's share of waiting if @is_idle, and else with that of MPI. */
static void
cover_add_shares (Cover *cover, ClewPeriod stretch, const GArray *steps, gboolean is_idle)
{
  const ClewShareStep *all = steps != NULL ? (void *) steps->data : NULL;
  guint n_steps = steps != NULL ? steps->len : 0;

  for (guint next = steps != NULL ? clew_shares_count_begun (steps, stretch.begin) : 0;
       !clew_period_is_empty (stretch); next++)
    {
      gint64 end = next < n_steps ? MIN (all[next].begin, stretch.end) : stretch.end;
      double weight = 1;

      if (all != NULL && next > 0)
        weight = is_idle ? all[next - 1].waiting : all[next - 1].mpi;
      cover_add (cover, (ClewPeriod){ stretch.begin, end }, weight);
      stretch.begin = end;
    }
}

/* Adds what is left of @stretch in the @rest of a lifetime, so that no time counts twice. */
static void
take (Cover *cover, ClewPeriod *rest, ClewPeriod stretch, const GArray *steps)
{
  stretch = clew_period_intersect (stretch, *rest);
  cover_add_shares (cover, stretch, steps, FALSE);
  rest->begin = MAX (rest->begin, stretch.end);
}

/* Covers @engaged with the calls and the delays of @rank, which start at *@next_delay. */
static void
add_rank (const ClewIdleIndex *timetable, guint32 rank, guint *next_delay, Cover *engaged,
          Cover *idle)
{
  const GArray *steps = clew_trace_get_shares (timetable->trace, rank);
  const GArray *delays = timetable->delays;
  guint32 n_calls = clew_trace_n_calls (timetable->trace, rank);
  ClewPeriod rest = timetable->lifetimes[rank];

  for (guint32 index = 0; index <= n_calls; index++)
    {
      ClewCall call = index < n_calls ? clew_trace_call (timetable->trace, rank, index)
                                      : (ClewCall){ .begin = G_MAXINT64 };

      for (; *next_delay < delays->len; ++*next_delay)
        {
          const ClewDelay *delay = &g_array_index (delays, ClewDelay, *next_delay);

          if (delay->rank != rank || delay->begin > call.begin)
            break;
          take (engaged, &rest, clew_delay_period (delay), steps);
          cover_add_shares (idle, clew_delay_period (delay), steps, TRUE);
        }
      if (call.begin != CLEW_NO_TIME && call.duration > 0)
        take (engaged, &rest, (ClewPeriod){ call.begin, call.begin + call.duration }, steps);
    }
}

ClewUtilization *
clew_utilization_new (const ClewIdleIndex *timetable, const ClewRunPart *portion, guint n_slices,
                      GCancellable *cancellable)
{
  ClewPeriod period = clew_run_part_find_period (portion, timetable);
  g_autofree double *n_alive = NULL;
  g_autofree double *n_engaged = NULL;
  g_autofree double *n_idle = NULL;
  ClewUtilization *utilization;
  Cover alive, engaged, idle;
  guint next_delay = 0;

  if (clew_period_is_empty (period))
    return NULL;
  alive = cover_new (period, n_slices);
  engaged = cover_new (period, n_slices);
  idle = cover_new (period, n_slices);
  clew_meter_begin (cancellable, _ ("Adding up the times"), timetable->trace->n_ranks);
  for (guint32 rank = 0; rank < timetable->trace->n_ranks && clew_meter_reach (cancellable, rank);
       rank++)
    {
      cover_add (&alive, timetable->lifetimes[rank], 1);
      add_rank (timetable, rank, &next_delay, &engaged, &idle);
    }
  n_alive = cover_finish (&alive);
  n_engaged = cover_finish (&engaged);
  n_idle = cover_finish (&idle);
  if (g_cancellable_is_cancelled (cancellable))
    return NULL;

  utilization = g_malloc (sizeof *utilization + n_slices * sizeof (ClewUseMix));
  utilization->period = period;
  utilization->n_slices = n_slices;
  for (guint i = 0; i < n_slices; i++)
    utilization->slices[i] = (ClewUseMix){ {
        [CLEW_USE_COMPUTING] = fmax (n_alive[i] - n_engaged[i], 0),
        [CLEW_USE_COMMUNICATING] = fmax (n_engaged[i] - n_idle[i], 0),
        [CLEW_USE_IDLE] = fmax (n_idle[i], 0),
    } };
  return utilization;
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
