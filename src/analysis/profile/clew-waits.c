#include "clew-waits.h"

#include "clew-meter.h"
#include "clew-table.h"

typedef struct
{
  const ClewIdleIndex *idle_index;
  ClewWaits *waits;
  ClewTable *line_table;
  ClewTable *pair_table;
  GArray *segments; /* of the critical path, by rank and then by time */
  guint next_segment;
} Profiler;

static ClewLineTimes *
line_at (const Profiler *profiler, guint32 index)
{
  return &g_array_index (profiler->waits->lines, ClewLineTimes, index);
}

static guint32
number_line (ClewTable *table, guint32 path, const char *call)
{
  return clew_table_add (table, (gintptr[]){ path, (gintptr) call }, 2 * sizeof (gintptr));
}

static guint32
find_line (Profiler *profiler, const ClewSignature *signature)
{
  guint32 path = clew_call_paths_add (profiler->waits->paths, signature->site);
  guint32 index = number_line (profiler->line_table, path, signature->name);

  if (index == profiler->waits->lines->len)
    g_array_append_vals (profiler->waits->lines,
                         (&(ClewLineTimes){ signature->site, path, signature->name }), 1);
  return index;
}

static void
add_idle_time (ClewTimes *times, const ClewDelay *delay)
{
  times->idle += delay->length;
  times->delays[delay->kind] += delay->length;
}

static void
add_delay (Profiler *profiler, const ClewDelay *delay)
{
  ClewWaits *waits = profiler->waits;
  ClewCall call = clew_trace_call (waits->trace, delay->rank, delay->call);
  guint32 line = find_line (profiler, call.signature);
  guint32 pair = clew_table_add_item (profiler->pair_table, waits->pairs,
                                      &(ClewWaitPair){ delay->rank, delay->late_rank });

  add_idle_time (&waits->ranks[delay->rank], delay);
  add_idle_time (&line_at (profiler, line)->times, delay);
  g_array_index (waits->pairs, ClewWaitPair, pair).idle += delay->length;
}

/* Ranks and their intervals must come in order.
 * Returns: the computing in @interval that is on the critical path. */
static gint64
measure_critical (Profiler *profiler, guint32 rank, const GArray *shares,
                  const ClewInterval *interval)
{
  gint64 critical = 0;

  for (guint i = profiler->next_segment; i < profiler->segments->len; i++)
    {
      const ClewPathSegment *segment = &g_array_index (profiler->segments, ClewPathSegment, i);
      ClewPeriod overlap =
          clew_period_intersect ((ClewPeriod){ segment->begin, segment->end }, interval->period);

      if (segment->rank > rank || (segment->rank == rank && segment->begin >= interval->period.end))
        break;
      if (segment->rank < rank || segment->end <= interval->period.begin)
        profiler->next_segment = i + 1;
      else
        critical += clew_split_time (shares, interval->use, overlap).of[CLEW_USE_COMPUTING];
    }
  return critical;
}

/* Adds the time up to @until. Computing goes to the line of the @next call, and overhead to that of
 * the @longest one so far. Either may be CLEW_NONE. */
static void
add_intervals (Profiler *profiler, guint32 rank, ClewTimeCursor *cursor, gint64 until, guint32 next,
               guint32 longest)
{
  ClewInterval interval;

  while (clew_time_cursor_next (cursor, until, &interval))
    {
      profiler->waits->ranks[rank].overhead += interval.split.of[CLEW_USE_COMMUNICATING];
      if (longest != CLEW_NONE)
        line_at (profiler, longest)->times.overhead += interval.split.of[CLEW_USE_COMMUNICATING];
      if (next == CLEW_NONE || interval.split.of[CLEW_USE_COMPUTING] == 0)
        continue;
      line_at (profiler, next)->times.compute += interval.split.of[CLEW_USE_COMPUTING];
      line_at (profiler, next)->critical +=
          measure_critical (profiler, rank, cursor->shares, &interval);
    }
}

static void
add_rank (Profiler *profiler, guint32 rank)
{
  const ClewIdleIndex *idle_index = profiler->idle_index;
  ClewTimeCursor cursor = clew_idle_index_cursor (idle_index, rank);
  ClewTimes *own = &profiler->waits->ranks[rank];
  guint32 longest = CLEW_NONE;

  for (guint i = idle_index->first_delay[rank]; i < idle_index->first_delay[rank + 1]; i++)
    add_delay (profiler, &g_array_index (idle_index->delays, ClewDelay, i));
  for (guint32 index = 0; index < clew_trace_n_calls (idle_index->trace, rank); index++)
    {
      ClewCall call = clew_trace_call (idle_index->trace, rank, index);
      guint32 line = find_line (profiler, call.signature);

      line_at (profiler, line)->n_calls += call.repeats;
      add_intervals (profiler, rank, &cursor, call.begin, line, longest);
      if (clew_time_cursor_enter (&cursor, call))
        longest = line;
    }
  add_intervals (profiler, rank, &cursor, G_MAXINT64, CLEW_NONE, longest);
  own->compute =
      MAX (clew_period_length (idle_index->lifetimes[rank]) - own->idle - own->overhead, 0);
}

static void
add_ranks (ClewWaits *waits, const ClewIdleIndex *idle_index, GCancellable *cancellable)
{
  g_autoptr (ClewTable) line_table = clew_table_new ();
  g_autoptr (ClewTable) pair_table = clew_table_new ();
  g_autoptr (GArray) segments = g_array_copy (waits->path);
  Profiler profiler = { idle_index, waits, line_table, pair_table, segments };

  /* By rank, which is their first field; the sort is stable. */
  clew_sort_by_index (segments);
  CLEW_FOREACH (const ClewPathSegment, segment, segments)
    waits->critical[segment->rank] += segment->end - segment->begin;
  clew_meter_begin (cancellable, _ ("Adding up the times"), waits->trace->n_ranks);
  for (guint32 rank = 0; rank < waits->trace->n_ranks && clew_meter_reach (cancellable, rank);
       rank++)
    add_rank (&profiler, rank);
}

static int
longer_first (gint64 a, gint64 b)
{
  return (a < b) - (a > b);
}

static int
compare_lines (gconstpointer a, gconstpointer b)
{
  const ClewTimes *left = &((const ClewLineTimes *) a)->times;
  const ClewTimes *right = &((const ClewLineTimes *) b)->times;

  return left->idle != right->idle ? longer_first (left->idle, right->idle)
                                   : longer_first (left->overhead, right->overhead);
}

static int
compare_pairs (gconstpointer a, gconstpointer b)
{
  return longer_first (((const ClewWaitPair *) a)->idle, ((const ClewWaitPair *) b)->idle);
}

static guint32
look_up_line (const ClewSignature *signature, gpointer profiler)
{
  return find_line (profiler, signature);
}

/* The lines must have their final order. */
static void
add_causes (ClewWaits *waits, const ClewIdleIndex *idle_index, GCancellable *cancellable)
{
  g_autoptr (ClewTable) line_table = clew_table_new ();
  Profiler profiler = { idle_index, waits, line_table };

  for (guint i = 0; i < waits->lines->len; i++)
    number_line (line_table, line_at (&profiler, i)->path, line_at (&profiler, i)->call);
  waits->causes = clew_find_wait_causes (idle_index, look_up_line, &profiler, cancellable);
}

ClewWaits *
clew_waits_new (ClewTrace *trace, GCancellable *cancellable, GError **error)
{
  g_autoptr (ClewIdleIndex) idle_index = clew_idle_index_new (trace, cancellable);
  g_autoptr (ClewWaits) waits = NULL;

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;
  if (!idle_index->has_times)
    {
      g_set_error_literal (error, CLEW_ERROR, CLEW_ERROR_TRACE, _ ("the trace has no times"));
      return NULL;
    }
  waits = g_new (ClewWaits, 1);
  *waits = (ClewWaits){
    .trace = clew_trace_ref (trace),
    .ranks = g_new0 (ClewTimes, trace->n_ranks),
    .critical = g_new0 (gint64, trace->n_ranks),
    .lines = g_array_new (FALSE, FALSE, sizeof (ClewLineTimes)),
    .pairs = g_array_new (FALSE, FALSE, sizeof (ClewWaitPair)),
    .path = clew_find_critical_path (idle_index),
    .paths = clew_call_paths_new (trace),
  };
  add_ranks (waits, idle_index, cancellable);
  g_array_sort (waits->lines, compare_lines);
  g_array_sort (waits->pairs, compare_pairs);
  add_causes (waits, idle_index, cancellable);
  return g_cancellable_set_error_if_cancelled (cancellable, error) ? NULL
                                                                   : g_steal_pointer (&waits);
}

void
clew_waits_free (ClewWaits *waits)
{
  clew_trace_unref (waits->trace);
  g_free (waits->ranks);
  g_free (waits->critical);
  g_array_unref (waits->lines);
  g_array_unref (waits->pairs);
  g_array_unref (waits->path);
  g_array_unref (waits->causes);
  clew_call_paths_free (waits->paths);
  g_free (waits);
}

static int
compare_critical (gconstpointer a, gconstpointer b)
{
  return longer_first ((*(ClewLineTimes *const *) a)->critical,
                       (*(ClewLineTimes *const *) b)->critical);
}

GPtrArray *
clew_waits_list_critical_lines (const ClewWaits *waits)
{
  GPtrArray *lines = g_ptr_array_new ();

  for (guint i = 0; i < waits->lines->len; i++)
    if (g_array_index (waits->lines, ClewLineTimes, i).critical > 0)
      g_ptr_array_add (lines, &g_array_index (waits->lines, ClewLineTimes, i));
  g_ptr_array_sort (lines, compare_critical);
  return lines;
}
