#include "clew-critical-path.h"

#include "clew-shares.h"

/* The end of a delay: about the least time in which the recorder tells work from waiting. */
#define LAST_NANOSECONDS 20000000

/* Returns: whether the rank was mostly waiting when @delay ended, and not working. */
static gboolean
held_up_rank (const ClewTrace *trace, const ClewDelay *delay)
{
  ClewPeriod last = { MAX (delay->begin, delay->end - LAST_NANOSECONDS), delay->end };
  const GArray *shares = clew_trace_get_shares (trace, delay->rank);

  return 2 * clew_shares_weigh (shares, last).waiting >= clew_period_length (last);
}

/* Searches back from *@unseen, which it moves. A delay that ends just where @segment does is left
 * out, or two ranks could hand the path back and forth.
 * Returns: (nullable): the delay at whose end @segment begins. */
static const ClewDelay *
find_last_delay (const ClewIdleIndex *idle_index, ClewPathSegment segment, guint *unseen)
{
  while (*unseen > idle_index->first_delay[segment.rank])
    {
      const ClewDelay *delay = &g_array_index (idle_index->delays, ClewDelay, --*unseen);

      if (delay->end < segment.end && held_up_rank (idle_index->trace, delay))
        return delay;
    }
  return NULL;
}

static GArray *
reverse (GArray *path)
{
  ClewPathSegment *all = &g_array_index (path, ClewPathSegment, 0);

  for (guint low = 0, high = path->len - 1; low < high; low++, high--)
    {
      ClewPathSegment segment = all[low];

      all[low] = all[high];
      all[high] = segment;
    }
  return path;
}

GArray *
clew_find_critical_path (const ClewIdleIndex *idle_index)
{
  guint32 n_ranks = idle_index->trace->n_ranks;
  const ClewPeriod *lifetimes = idle_index->lifetimes;
  g_autofree guint *unseen = g_memdup2 (idle_index->first_delay + 1, n_ranks * sizeof (guint));
  GArray *path = g_array_new (FALSE, FALSE, sizeof (ClewPathSegment));
  ClewPathSegment segment = { 0, .end = lifetimes[0].end };
  const ClewDelay *delay;

  for (guint32 rank = 1; rank < n_ranks; rank++)
    if (lifetimes[rank].end > segment.end)
      segment = (ClewPathSegment){ rank, .end = lifetimes[rank].end };
  while ((delay = find_last_delay (idle_index, segment, &unseen[segment.rank])) != NULL)
    {
      segment.begin = delay->end;
      g_array_append_val (path, segment);
      segment = (ClewPathSegment){ delay->late_rank, .end = delay->end };
    }
  segment.begin = MIN (lifetimes[segment.rank].begin, segment.end);
  return reverse (g_array_append_val (path, segment));
}
