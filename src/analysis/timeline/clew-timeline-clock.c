/* Clock time. Every few calls, a checkpoint has the rank's totals so far. A reading starts from the
 * last checkpoint before it, so it costs the same in a run of any length. */
#include "clew-parallel.h"
#include "clew-shares.h"
#include "clew-timeline-private.h"

#include <math.h>

#define CALLS_PER_CHECKPOINT 16

/* A call that never returned is looked for among so many of a rank's last ones. */
#define LAST_CALLS 16

typedef struct
{
  double in_mpi;       /* time inside MPI, or idle */
  double idle;         /* the idle part of that */
  double in_mpi_until; /* a thread's call may outlast those that others enter later */
} Totals;

typedef struct _ClewClockIndex
{
  float *idle;               /* for each call, how long its rank goes on idling from its entry */
  guint32 *first_checkpoint; /* for each rank */
  double *times;             /* of the checkpoints: the entries of their calls */
  Totals *totals;
  double *ends;          /* of each rank's last call */
  const GArray **shares; /* of each rank, nullable */
} Index;

CLEW_DEFINE_GALLOP (count_times_below, double)

/* Returns: the block of a @call, which has no place unless it has a time. */
static inline ClewItemSpan
block_of (const ClewTimeline *timeline, guint32 rank, guint32 call)
{
  ClewPeriod period = clew_trace_call_period (timeline->trace, rank, call);
  double begin;

  if (period.begin == CLEW_NO_TIME)
    return (ClewItemSpan){ -INFINITY, -INFINITY, -INFINITY };
  begin = (double) (period.begin - timeline->origin);
  if (period.end == CLEW_NEVER)
    return (ClewItemSpan){ begin, MAX (begin, timeline->length), MAX (begin, timeline->length) };
  return (ClewItemSpan){ begin, begin + timeline->clock->idle[timeline->first_item[rank] + call],
                         begin + (double) (period.end - period.begin) };
}

/* A walk through one rank's calls. */
typedef struct
{
  guint32 call; /* the next to begin */
  double time;
  double idle_until;
  Totals totals;
  const GArray *shares; /* nullable */
  gint64 origin;
} Walk;

/* clew_split_time, for positions on the axis. */
static ClewTimeSplit
split (const GArray *shares, gint64 origin, ClewUse use, double begin, double end)
{
  double least = (double) -CLEW_MAX_TIME - (double) origin;
  double most = 2 * (double) CLEW_MAX_TIME - (double) MAX (origin, 0);

  return clew_split_time (shares, use,
                          (ClewPeriod){ origin + llround (CLAMP (begin, least, most)),
                                        origin + llround (CLAMP (end, least, most)) });
}

static inline void
pass_time (Walk *walk, double time)
{
  double in_mpi_end, idle_end;

  if (time <= walk->time)
    return;
  in_mpi_end = CLAMP (walk->totals.in_mpi_until, walk->time, time);
  idle_end = CLAMP (walk->idle_until, walk->time, time);
  if (G_UNLIKELY (walk->shares != NULL))
    {
      ClewTimeSplit delay = split (walk->shares, walk->origin, CLEW_USE_IDLE, walk->time, idle_end);
      ClewTimeSplit rest =
          split (walk->shares, walk->origin, CLEW_USE_COMMUNICATING, idle_end, in_mpi_end);

      walk->totals.in_mpi += (double) (delay.of[CLEW_USE_IDLE] + delay.of[CLEW_USE_COMMUNICATING])
                             + (double) rest.of[CLEW_USE_COMMUNICATING];
      walk->totals.idle += (double) delay.of[CLEW_USE_IDLE];
    }
  else
    {
      /* With no shares nothing is taken off, and fractions of a nanosecond can be kept. */
      walk->totals.in_mpi += in_mpi_end - walk->time;
      walk->totals.idle += idle_end - walk->time;
    }
  walk->time = time;
}

static inline void
enter_call (Walk *walk, ClewItemSpan block)
{
  pass_time (walk, block.begin);
  walk->idle_until = MAX (walk->idle_until, block.idle_end);
  walk->totals.in_mpi_until = MAX (walk->totals.in_mpi_until, MAX (block.end, block.idle_end));
  walk->call++;
}

static Walk
walk_from (const ClewTimeline *timeline, guint32 rank, guint32 checkpoint)
{
  const Index *index = timeline->clock;
  guint32 at = index->first_checkpoint[rank] + checkpoint;

  return (Walk){ checkpoint * CALLS_PER_CHECKPOINT,
                 index->times[at],
                 -INFINITY,
                 index->totals[at],
                 index->shares[rank],
                 timeline->origin };
}

gboolean
clew_timeline_has_shares (const ClewTimeline *timeline, guint32 rank)
{
  return !timeline->is_logical && timeline->clock->shares[rank] != NULL;
}

double
clew_timeline_idle_time (const ClewTimeline *timeline, guint32 rank, ClewItemSpan block)
{
  if (!clew_timeline_has_shares (timeline, rank))
    return block.idle_end - block.begin;
  return (double) split (timeline->clock->shares[rank], timeline->origin, CLEW_USE_IDLE,
                         block.begin, block.idle_end)
      .of[CLEW_USE_IDLE];
}

void
clew_clock_read (const ClewTimeline *timeline, guint32 rank, double begin, double stride,
                 ClewRunningTotals *readings, guint n_readings)
{
  const Index *index = timeline->clock;
  guint32 n_calls = clew_trace_n_calls (timeline->trace, rank);
  const double *times = index->times + index->first_checkpoint[rank];
  guint32 n_checkpoints = index->first_checkpoint[rank + 1] - index->first_checkpoint[rank];
  Walk walk = walk_from (timeline, rank, 0);

  /* All checkpoints are found first, so that the memory is fetched for many readings at once. */
  for (guint32 i = 0, below = 0, leap = 0; i < n_readings; i++)
    {
      guint32 known = below;
      guint32 checkpoint;

      below = count_times_below (times, n_checkpoints, begin + i * stride, known, known + leap);
      leap = i > 0 ? below - known : 0;
      readings[i].n_begun = checkpoint = MAX (below, 1) - 1;
      if (leap == 0)
        continue;
      __builtin_prefetch (&index->totals[index->first_checkpoint[rank] + checkpoint]);
      checkpoint *= CALLS_PER_CHECKPOINT;
      __builtin_prefetch (&index->idle[timeline->first_item[rank] + checkpoint]);
      clew_trace_prefetch_calls (timeline->trace, rank, checkpoint, CALLS_PER_CHECKPOINT);
    }
  for (guint i = 0; i < n_readings; i++)
    {
      double position = begin + i * stride;
      ClewItemSpan block;

      if (readings[i].n_begun * CALLS_PER_CHECKPOINT > walk.call)
        walk = walk_from (timeline, rank, readings[i].n_begun);
      while (walk.call < n_calls && times[0] < position
             && (block = block_of (timeline, rank, walk.call)).begin < position)
        enter_call (&walk, block);
      pass_time (&walk, position);
      readings[i] = (ClewRunningTotals){
        { [CLEW_USE_COMPUTING] = MIN (walk.time, index->ends[rank]) - walk.totals.in_mpi,
          [CLEW_USE_COMMUNICATING] = walk.totals.in_mpi - walk.totals.idle,
          [CLEW_USE_IDLE] = walk.totals.idle },
        walk.call,
        walk.call > 0 && walk.totals.in_mpi_until > position,
      };
    }
}

ClewItemSpan
clew_clock_block (const ClewTimeline *timeline, guint32 rank, guint32 call)
{
  ClewItemSpan block = block_of (timeline, rank, call);
  Walk walk;

  if (isfinite (block.begin))
    return block;
  /* A call with no time stands where the one before it began. */
  for (walk = walk_from (timeline, rank, call / CALLS_PER_CHECKPOINT); walk.call < call;)
    enter_call (&walk, block_of (timeline, rank, walk.call));
  return (ClewItemSpan){ walk.time, walk.time, walk.time };
}

/* Making the index */

static gboolean
ends_inside_call (const ClewTrace *trace, guint32 rank)
{
  for (guint32 call = clew_trace_n_calls (trace, rank), n_seen = 0;
       call-- > 0 && n_seen < LAST_CALLS;)
    {
      ClewPeriod period = clew_trace_call_period (trace, rank, call);

      if (period.begin == CLEW_NO_TIME)
        continue;
      if (period.end == CLEW_NEVER)
        return TRUE;
      n_seen++;
    }
  return FALSE;
}

static void
find_axis (ClewTimeline *timeline)
{
  ClewPeriod whole = { G_MAXINT64, G_MININT64 };
  gboolean is_open = FALSE;
  ClewPeriod lifetime;

  for (guint32 rank = 0; rank < timeline->trace->n_ranks; rank++)
    if (clew_trace_find_lifetime (timeline->trace, rank, &lifetime))
      {
        whole = (ClewPeriod){ MIN (whole.begin, lifetime.begin), MAX (whole.end, lifetime.end) };
        is_open |= ends_inside_call (timeline->trace, rank);
      }
  timeline->origin = MIN (whole.begin, CLEW_MAX_TIME);
  timeline->length = fmax ((double) whole.end - (double) timeline->origin, 1)
                     * (is_open ? 1 + CLEW_OPEN_SHARE : 1);
}

static void
note_delay (const ClewDelay *delay, gpointer data)
{
  ClewTimeline *timeline = data;
  float *idle = &timeline->clock->idle[timeline->first_item[delay->rank] + delay->call];
  float length =
      (float) (delay->end
               - clew_trace_call_period (timeline->trace, delay->rank, delay->call).begin);

  *idle = MAX (*idle, length);
}

static void
note_sends (ClewTimeline *timeline)
{
  const ClewTrace *trace = timeline->trace;

  for (guint32 event = 0; event < trace->n_events; event++)
    if (clew_shape_sends (clew_trace_shape (trace, event)))
      clew_bits_set (timeline->sends.bits, timeline->first_item[clew_trace_rank_of (trace, event)]
                                               + clew_trace_event (trace, event)->call);
}

static gboolean
has_overtaking (const ClewTrace *trace)
{
  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    for (guint32 i = clew_trace_first_event (trace, rank) + 1;
         i < clew_trace_events_end (trace, rank); i++)
      if (clew_trace_event (trace, i)->call < clew_trace_event (trace, i - 1)->call)
        return TRUE;
  return FALSE;
}

static void
index_rank (ClewTimeline *timeline, guint32 rank)
{
  Index *index = timeline->clock;
  guint32 n_calls = clew_trace_n_calls (timeline->trace, rank);
  guint32 first = clew_trace_first_timed_call (timeline->trace, rank);
  double start = first < n_calls ? block_of (timeline, rank, first).begin : 0;
  Walk walk = { 0, start, start, { .in_mpi_until = start }, index->shares[rank], timeline->origin };

  while (walk.call < n_calls)
    {
      ClewItemSpan block = block_of (timeline, rank, walk.call);
      guint32 at = index->first_checkpoint[rank] + walk.call / CALLS_PER_CHECKPOINT;

      pass_time (&walk, block.begin);
      if (walk.call % CALLS_PER_CHECKPOINT == 0)
        {
          index->times[at] = walk.time;
          index->totals[at] = walk.totals;
        }
      /* A spin's delay is that of its first poll, and the later ones learn of it here. */
      if (isfinite (block.begin) && walk.idle_until > block.idle_end)
        index->idle[timeline->first_item[rank] + walk.call] =
            (float) (walk.idle_until - block.begin);
      enter_call (&walk, block);
    }
  index->ends[rank] = MAX (walk.time, walk.totals.in_mpi_until);
}

typedef struct
{
  ClewTimeline *timeline;
  GCancellable *cancellable;
} Indexing;

static void
index_rank_unless_cancelled (guint32 rank, gpointer data)
{
  const Indexing *indexing = data;

  if (g_cancellable_is_cancelled (indexing->cancellable))
    return;
  index_rank (indexing->timeline, rank);
  clew_meter_advance (indexing->cancellable, 1);
}

ClewTimeline *
clew_timeline_new_clock (ClewTrace *trace, GCancellable *cancellable)
{
  ClewTimeline *timeline = clew_timeline_new (trace, FALSE);
  Index *index = timeline->clock = g_new (Index, 1);

  index->first_checkpoint = g_new0 (guint32, trace->n_ranks + 1);
  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    index->first_checkpoint[rank + 1] =
        index->first_checkpoint[rank]
        + (clew_trace_n_calls (trace, rank) + CALLS_PER_CHECKPOINT - 1) / CALLS_PER_CHECKPOINT;
  index->idle = g_new0 (float, timeline->first_item[trace->n_ranks]);
  index->times = g_new (double, index->first_checkpoint[trace->n_ranks]);
  index->totals = g_new (Totals, index->first_checkpoint[trace->n_ranks]);
  index->ends = g_new (double, trace->n_ranks);
  index->shares = g_new (const GArray *, trace->n_ranks);
  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    index->shares[rank] = clew_trace_get_shares (trace, rank);
  find_axis (timeline);
  note_sends (timeline);
  timeline->has_overtaking = has_overtaking (timeline->trace);
  clew_trace_foreach_delay (timeline->trace, note_delay, timeline, cancellable);
  clew_meter_begin (cancellable, _ ("Indexing the calls"), trace->n_ranks);
  clew_parallel_for (trace->n_ranks, index_rank_unless_cancelled,
                     &(Indexing){ timeline, cancellable });
  return clew_timeline_finish (timeline, cancellable);
}

void
clew_clock_index_free (Index *index)
{
  g_free (index->idle);
  g_free (index->first_checkpoint);
  g_free (index->times);
  g_free (index->totals);
  g_free (index->ends);
  g_free (index->shares);
  g_free (index);
}
