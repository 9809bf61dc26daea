/* Clock time. Every few calls, a checkpoint has the rank's totals so far. A reading starts from the
 * last checkpoint before it, so it costs the same in a run of any length. */
#include "clew-idle.h"
#include "clew-parallel.h"
#include "clew-shares.h"
#include "clew-timeline-private.h"

#include <math.h>

#define CALLS_PER_CHECKPOINT 16

/* MPI_Init and MPI_Finalize are looked for among so many calls at either end. */
#define OUTER_CALLS 16

typedef struct
{
  double held;       /* time inside MPI, or idle */
  double idle;       /* the idle part of that */
  double held_until; /* a thread's call may outlast those that others enter later */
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
  const ClewPackedCall *packed = &clew_trace_rank (timeline->trace, rank)->calls[call];
  double begin, length = packed->extent;

  if (packed->begin == CLEW_NO_TIME)
    return (ClewItemSpan){ -INFINITY, -INFINITY, -INFINITY };
  begin = (double) (packed->begin - timeline->origin);
  if (packed->extent & CLEW_EXTENT_APART)
    {
      ClewCall whole = clew_trace_call (timeline->trace, rank, call);

      if (whole.signature->flags & CLEW_CALL_OPEN)
        return (ClewItemSpan){ begin, MAX (begin, timeline->length),
                               MAX (begin, timeline->length) };
      length = (double) MAX (whole.duration, 0);
    }
  return (ClewItemSpan){ begin, begin + timeline->clock->idle[timeline->first_item[rank] + call],
                         begin + length };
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

static ClewTimeShares
weigh (const GArray *shares, gint64 origin, double begin, double end)
{
  double least = (double) -CLEW_MAX_TIME - (double) origin;
  double most = 2 * (double) CLEW_MAX_TIME - (double) MAX (origin, 0);

  return clew_shares_weigh (shares, (ClewPeriod){ origin + llround (CLAMP (begin, least, most)),
                                                  origin + llround (CLAMP (end, least, most)) });
}

static inline void
pass_time (Walk *walk, double time)
{
  double held_end, idle_end;

  if (time <= walk->time)
    return;
  held_end = CLAMP (walk->totals.held_until, walk->time, time);
  idle_end = CLAMP (walk->idle_until, walk->time, time);
  if (G_UNLIKELY (walk->shares != NULL))
    {
      walk->totals.held += (double) weigh (walk->shares, walk->origin, walk->time, held_end).mpi;
      walk->totals.idle +=
          (double) weigh (walk->shares, walk->origin, walk->time, idle_end).waiting;
    }
  else
    {
      walk->totals.held += held_end - walk->time;
      walk->totals.idle += idle_end - walk->time;
    }
  walk->time = time;
}

static inline void
enter_call (Walk *walk, ClewItemSpan block)
{
  pass_time (walk, block.begin);
  walk->idle_until = MAX (walk->idle_until, block.idle_end);
  walk->totals.held_until = MAX (walk->totals.held_until, MAX (block.end, block.idle_end));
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
  return (double) weigh (timeline->clock->shares[rank], timeline->origin, block.begin,
                         block.idle_end)
      .waiting;
}

void
clew_clock_read (const ClewTimeline *timeline, guint32 rank, double begin, double stride,
                 ClewRunningTotals *readings, guint n_readings)
{
  const Index *index = timeline->clock;
  const ClewRank *own = clew_trace_rank (timeline->trace, rank);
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
      for (guint32 call = 0; call < CALLS_PER_CHECKPOINT; call += 4)
        __builtin_prefetch (&own->calls[MIN (checkpoint + call, own->n_calls - 1)]);
    }
  for (guint i = 0; i < n_readings; i++)
    {
      double position = begin + i * stride;
      ClewItemSpan block;

      if (readings[i].n_begun * CALLS_PER_CHECKPOINT > walk.call)
        walk = walk_from (timeline, rank, readings[i].n_begun);
      while (walk.call < own->n_calls && times[0] < position
             && (block = block_of (timeline, rank, walk.call)).begin < position)
        enter_call (&walk, block);
      pass_time (&walk, position);
      readings[i] = (ClewRunningTotals){
        { [CLEW_USE_COMPUTING] = MIN (walk.time, index->ends[rank]) - walk.totals.held,
          [CLEW_USE_COMMUNICATING] = walk.totals.held - walk.totals.idle,
          [CLEW_USE_IDLE] = walk.totals.idle },
        walk.call,
        walk.call > 0 && walk.totals.held_until > position,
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

/* Returns: the first call of @rank that has a time, or its number of calls. */
static guint32
find_first_timed (const ClewRank *rank)
{
  guint32 call = 0;

  while (call < rank->n_calls && rank->calls[call].begin == CLEW_NO_TIME)
    call++;
  return call;
}

gboolean
clew_trace_has_times (const ClewTrace *trace)
{
  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    if (find_first_timed (clew_trace_rank (trace, rank)) < clew_trace_n_calls (trace, rank))
      return TRUE;
  return FALSE;
}

static gboolean
is_named (ClewCall call, const char *name)
{
  return g_strcmp0 (call.signature->name, name) == 0;
}

/* Widens @whole by @rank's life. Returns: whether the rank ends inside a call. */
static gboolean
include_life (const ClewTrace *trace, guint32 rank, ClewPeriod *whole)
{
  guint32 n_calls = clew_trace_n_calls (trace, rank);
  guint32 first = find_first_timed (clew_trace_rank (trace, rank));
  gint64 begin = first < n_calls ? clew_trace_rank (trace, rank)->calls[first].begin : G_MAXINT64;
  gboolean is_open = FALSE;

  for (guint32 index = first; index < MIN (n_calls, first + OUTER_CALLS); index++)
    {
      ClewCall call = clew_trace_call (trace, rank, index);

      if (call.begin != CLEW_NO_TIME
          && (is_named (call, "MPI_Init") || is_named (call, "MPI_Init_thread")))
        begin = call.begin + MAX (call.duration, 0);
    }
  whole->begin = MIN (whole->begin, begin);
  for (guint32 index = n_calls, n_seen = 0; index-- > first && n_seen < OUTER_CALLS;)
    {
      ClewCall call = clew_trace_call (trace, rank, index);

      if (call.begin == CLEW_NO_TIME)
        continue;
      n_seen++;
      is_open |= (call.signature->flags & CLEW_CALL_OPEN) != 0;
      whole->end = MAX (
          whole->end, call.begin + (is_named (call, "MPI_Finalize") ? 0 : MAX (call.duration, 0)));
    }
  return is_open;
}

static void
find_axis (ClewTimeline *timeline)
{
  ClewPeriod whole = { G_MAXINT64, G_MININT64 };
  gboolean is_open = FALSE;

  for (guint32 rank = 0; rank < timeline->trace->n_ranks; rank++)
    is_open |= include_life (timeline->trace, rank, &whole);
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
               - clew_trace_rank (timeline->trace, delay->rank)->calls[delay->call].begin);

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
  const ClewRank *own = clew_trace_rank (timeline->trace, rank);
  guint32 first = find_first_timed (own);
  double start = first < own->n_calls ? block_of (timeline, rank, first).begin : 0;
  Walk walk = { 0, start, start, { .held_until = start }, index->shares[rank], timeline->origin };

  while (walk.call < own->n_calls)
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
  index->ends[rank] = MAX (walk.time, walk.totals.held_until);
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
