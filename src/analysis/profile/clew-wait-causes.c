#include "clew-wait-causes.h"

#include "clew-call-times.h"
#include "clew-meter.h"
#include "clew-table.h"

/* Many ranks may wait through the same many calls. So parts of a delay that are shorter than this
 * share of all the idle time are not followed one by one: an instant among them stands for all. */
#define FINEST_SHARE (1.0 / (1 << 18))

/* How many waiting ranks in a row are followed. */
#define LONGEST_CHAIN 32

/* How many calls of other threads are passed over to find a thread's previous one. */
#define MOST_SKIPPED 64

/* What a rank is doing. */
typedef struct
{
  guint32 rank;
  guint32 after;  /* a call, or CLEW_NONE */
  guint32 before; /* likewise */
  gboolean is_inside;
} Activity;

typedef struct
{
  const ClewIdleIndex *idle_index;
  ClewLineFunc number_line;
  gpointer data;
  GArray *causes;
  ClewTable *cause_table;
  ClewTable *late_table; /* pairs of a cause and a late rank */
  gint64 finest;
  guint32 n_samples;
} Finder;

static guint32
count_begun (const ClewTrace *trace, guint32 rank, gint64 time)
{
  guint32 low = 0;

  for (guint32 high = clew_trace_n_calls (trace, rank); low < high;)
    {
      guint32 middle = low + (high - low) / 2;

      if (clew_trace_call_period (trace, rank, middle).begin <= time)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

/* Returns: the call before @next on its thread, or else the one just before it, or CLEW_NONE. */
static guint32
find_previous (const ClewTrace *trace, guint32 rank, guint32 next)
{
  G_STATIC_ASSERT (CLEW_NONE == 0u - 1);

  for (guint32 call = next;
       next < clew_trace_n_calls (trace, rank) && call-- > 0 && next - call <= MOST_SKIPPED;)
    if (clew_trace_call (trace, rank, call).signature->thread
        == clew_trace_call (trace, rank, next).signature->thread)
      return call;
  return next - 1;
}

/* Here and below, *@until is lowered to when the answer for @time ceases to hold. */
static Activity
find_activity (const ClewTrace *trace, guint32 rank, gint64 time, gint64 *until)
{
  guint32 next = count_begun (trace, rank, time);
  guint32 previous = find_previous (trace, rank, next);
  gboolean has_next = next < clew_trace_n_calls (trace, rank);
  ClewPeriod period;

  if (has_next && clew_trace_call_period (trace, rank, next).begin > time)
    *until = MIN (*until, clew_trace_call_period (trace, rank, next).begin);
  if (previous != CLEW_NONE && (period = clew_trace_call_period (trace, rank, previous)).end > time)
    {
      ClewCall call = clew_trace_call (trace, rank, previous);

      *until = MIN (*until, period.end);
      /* Folded polls are one call, which holds the work between them. */
      if (call.repeats > 1)
        return (Activity){ rank, previous, previous, FALSE };
      return (Activity){ rank, CLEW_NONE, previous, TRUE };
    }
  return (Activity){ rank, previous, has_next ? next : CLEW_NONE, FALSE };
}

/* Returns: (nullable): the delay that @rank is in, unless it mostly works meanwhile. */
static const ClewDelay *
find_delay (const ClewIdleIndex *idle_index, guint32 rank, gint64 time, gint64 *until)
{
  const ClewDelay *all = (const void *) idle_index->delays->data;
  guint end = idle_index->first_delay[rank + 1];
  guint low = idle_index->first_delay[rank];

  for (guint high = end; low < high;)
    {
      guint middle = low + (high - low) / 2;

      if (all[middle].end <= time)
        low = middle + 1;
      else
        high = middle;
    }
  if (low == end)
    return NULL;
  *until = MIN (*until, all[low].begin > time ? all[low].begin : all[low].end);
  if (all[low].begin > time || all[low].length < (all[low].end - all[low].begin) / 2)
    return NULL;
  return &all[low];
}

static Activity
find_cause (const ClewIdleIndex *idle_index, guint32 late_rank, gint64 time, gint64 *until)
{
  const ClewDelay *delay;

  for (guint i = 0;
       i < LONGEST_CHAIN && (delay = find_delay (idle_index, late_rank, time, until)) != NULL; i++)
    late_rank = delay->late_rank;
  return find_activity (idle_index->trace, late_rank, time, until);
}

static guint32
line_of_call (const Finder *finder, guint32 rank, guint32 call)
{
  if (call == CLEW_NONE)
    return CLEW_NONE;
  return finder->number_line (clew_trace_call (finder->idle_index->trace, rank, call).signature,
                              finder->data);
}

static void
charge (Finder *finder, const ClewDelay *delay, Activity activity, gint64 idle)
{
  ClewWaitCause key = { line_of_call (finder, delay->rank, delay->call),
                        line_of_call (finder, activity.rank, activity.after),
                        line_of_call (finder, activity.rank, activity.before), activity.is_inside };
  guint32 index = clew_table_add (finder->cause_table, &key, offsetof (ClewWaitCause, idle));
  guint32 n_pairs = clew_table_size (finder->late_table);
  ClewWaitCause *cause;

  if (index == finder->causes->len)
    {
      key.ranks = clew_indices_new ();
      key.late_ranks = clew_indices_new ();
      g_array_append_val (finder->causes, key);
    }
  cause = &g_array_index (finder->causes, ClewWaitCause, index);
  cause->idle += idle;
  /* Delays come by rank. */
  if (cause->ranks->len == 0 || CLEW_INDEX (cause->ranks, cause->ranks->len - 1) != delay->rank)
    clew_indices_add (cause->ranks, delay->rank);
  if (clew_table_add (finder->late_table, (guint32[]){ index, activity.rank }, 2 * sizeof (guint32))
      == n_pairs)
    clew_indices_add (cause->late_ranks, activity.rank);
}

/* Multiples of the golden ratio spread evenly, and fall in step with no loop of the program's. */
static gint64
pick_instant (Finder *finder, gint64 begin, gint64 end)
{
  double share = (guint32) (++finder->n_samples * 0x9e3779b9u) / 0x1p32;

  return begin + (gint64) (share * (double) (end - begin));
}

static void
explain_delay (Finder *finder, const ClewDelay *delay)
{
  double density = (double) delay->length / (double) (delay->end - delay->begin);
  gint64 charged = 0;

  for (gint64 time = delay->begin, until; time < delay->end; time = until)
    {
      Activity activity;
      gint64 due;

      until = delay->end;
      activity = find_cause (finder->idle_index, delay->late_rank, time, &until);
      if (until < delay->end && until - time < finder->finest)
        {
          until = MIN (time + finder->finest, delay->end);
          activity = find_cause (finder->idle_index, delay->late_rank,
                                 pick_instant (finder, time, until), &(gint64){ until });
        }
      due =
          until < delay->end ? (gint64) (density * (double) (until - delay->begin)) : delay->length;
      if (due > charged)
        charge (finder, delay, activity, due - charged);
      charged = MAX (charged, due);
    }
}

static void
clear_cause (gpointer data)
{
  ClewWaitCause *cause = data;

  g_array_unref (cause->ranks);
  g_array_unref (cause->late_ranks);
}

static int
costliest_first (gconstpointer a, gconstpointer b)
{
  gint64 left = ((const ClewWaitCause *) a)->idle;
  gint64 right = ((const ClewWaitCause *) b)->idle;

  return (left < right) - (left > right);
}

GArray *
clew_find_wait_causes (const ClewIdleIndex *idle_index, ClewLineFunc number_line, gpointer data,
                       GCancellable *cancellable)
{
  const GArray *delays = idle_index->delays;
  g_autoptr (ClewTable) cause_table = clew_table_new ();
  g_autoptr (ClewTable) late_table = clew_table_new ();
  GArray *causes = g_array_new (FALSE, FALSE, sizeof (ClewWaitCause));
  Finder finder = { idle_index, number_line, data, causes, cause_table, late_table };
  double total = 0;

  g_array_set_clear_func (causes, clear_cause);
  for (guint i = 0; i < delays->len; i++)
    total +=
        (double) clew_period_length (clew_delay_period (&g_array_index (delays, ClewDelay, i)));
  finder.finest = (gint64) MIN (total * FINEST_SHARE, (double) CLEW_MAX_TIME);
  clew_meter_begin (cancellable, _ ("Finding what the ranks waited for"), delays->len);
  for (guint i = 0; i < delays->len && clew_meter_tick (cancellable, i); i++)
    explain_delay (&finder, &g_array_index (delays, ClewDelay, i));
  for (guint i = 0; i < causes->len; i++)
    clew_indices_sort_unique (g_array_index (causes, ClewWaitCause, i).late_ranks);
  g_array_sort (causes, costliest_first);
  return causes;
}
