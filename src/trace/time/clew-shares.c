#include "clew-shares.h"

#include "clew-polling.h"

#include <math.h>

/* Shares are summed as integers, so that they come back to exactly nothing. */
#define WHOLE (G_GINT64_CONSTANT (1) << 32)

/* Where some work begins or ends, and how that changes the shares. */
typedef struct
{
  gint64 time;
  gint64 compute;
  gint64 overhead;
} Edge;

static void
add_work (GArray *edges, ClewPeriod period, double compute, double overhead)
{
  Edge both[] = { { period.begin, llround (compute * WHOLE), llround (overhead * WHOLE) },
                  { period.end, -llround (compute * WHOLE), -llround (overhead * WHOLE) } };

  if (period.begin < period.end)
    g_array_append_vals (edges, both, G_N_ELEMENTS (both));
}

static void
add_measured_work (GArray *edges, const ClewRank *rank)
{
  CLEW_FOREACH (const ClewWork, work, rank->work)
    {
      gint64 begin = clew_work_begin (rank, work);
      double duration = (double) MAX (work->duration, 1);

      add_work (edges, (ClewPeriod){ begin, begin + work->duration },
                (double) work->compute / duration, (double) work->overhead / duration);
    }
}

/* What a thread does outside MPI is unknown, and counts as work, as it does in a rank of one
 * thread. So do folded polls that leave room for work between them. */
static void
add_presumed_work (GArray *edges, const ClewTrace *trace, guint32 rank)
{
  g_autoptr (GArray) spins = clew_trace_find_spins (trace, rank);
  g_autoptr (GHashTable) ends = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  g_autoptr (GHashTable) spin_ends = g_hash_table_new (NULL, NULL);
  gboolean has_threads = clew_trace_has_threads (trace, rank);

  for (guint i = 0; i < spins->len; i++)
    g_hash_table_insert (spin_ends, GUINT_TO_POINTER (g_array_index (spins, ClewSpin, i).first),
                         &g_array_index (spins, ClewSpin, i).period.end);
  for (guint32 index = 0; index < trace->ranks[rank].n_calls; index++)
    {
      ClewCall call = clew_trace_call (trace, rank, index);
      gboolean has_failed = (call.signature->flags & CLEW_CALL_FAILED_POLL) != 0;
      gpointer thread = GUINT_TO_POINTER (call.signature->thread);
      gint64 end = call.begin + MAX (call.duration, 0);
      const gint64 *spin_end;
      gint64 *in_mpi_until;

      if (call.begin == CLEW_NO_TIME || !(has_threads || has_failed))
        continue;
      if ((in_mpi_until = g_hash_table_lookup (ends, thread)) == NULL)
        g_hash_table_insert (ends, thread, in_mpi_until = g_memdup2 (&call.begin, sizeof end));
      if (has_threads)
        add_work (edges, (ClewPeriod){ *in_mpi_until, call.begin }, 1, 0);
      if ((spin_end = g_hash_table_lookup (spin_ends, GUINT_TO_POINTER (index))) != NULL)
        *in_mpi_until = MAX (*in_mpi_until, *spin_end);
      if (call.repeats > 1)
        add_work (edges, (ClewPeriod){ MAX (*in_mpi_until, call.begin), end }, 1, 0);
      *in_mpi_until = MAX (*in_mpi_until, end);
    }
}

static int
compare_edges (gconstpointer a, gconstpointer b)
{
  return (((const Edge *) a)->time > ((const Edge *) b)->time)
         - (((const Edge *) a)->time < ((const Edge *) b)->time);
}

/* Returns: (transfer full) (nullable) */
static GArray *
find_steps (const ClewTrace *trace, guint32 rank)
{
  g_autoptr (GArray) edges = g_array_new (FALSE, FALSE, sizeof (Edge));
  ClewShareStep step = { 0 };
  Edge sum = { 0 };
  GArray *steps;

  if (trace->ranks[rank].work != NULL)
    add_measured_work (edges, &trace->ranks[rank]);
  else if (trace->ranks[rank].n_calls > 0)
    add_presumed_work (edges, trace, rank);
  if (edges->len == 0)
    return NULL;

  g_array_sort (edges, compare_edges);
  steps = g_array_new (FALSE, FALSE, sizeof step);
  for (guint i = 0; i < edges->len; i++)
    {
      const Edge *edge = &g_array_index (edges, Edge, i);
      double length = (double) edge->time - (double) step.begin;

      sum.compute += edge->compute;
      sum.overhead += edge->overhead;
      if (i + 1 < edges->len && edge[1].time == edge->time)
        continue;
      step = (ClewShareStep){
        .begin = edge->time,
        .mpi = (double) MAX (WHOLE - sum.compute, 0) / WHOLE,
        .waiting = (double) MAX (WHOLE - sum.compute - sum.overhead, 0) / WHOLE,
        .mpi_before = step.mpi_before + step.mpi * length,
        .waiting_before = step.waiting_before + step.waiting * length,
      };
      g_array_append_val (steps, step);
    }
  return steps;
}

static void
free_steps (gpointer steps)
{
  if (steps != NULL)
    g_array_unref (steps);
}

const GArray *
clew_trace_get_shares (const ClewTrace *trace, guint32 rank)
{
  ClewTrace *plain = trace->plain;

  if (g_once_init_enter (&plain->shares))
    {
      GPtrArray *all = g_ptr_array_new_full (trace->n_ranks, free_steps);

      for (guint32 each = 0; each < trace->n_ranks; each++)
        g_ptr_array_add (all, find_steps (plain, each));
      g_once_init_leave (&plain->shares, all);
    }
  return g_ptr_array_index (plain->shares, rank);
}

/* Returns: how many of the @steps have begun at @time. */
static guint
count_begun (const GArray *steps, gint64 time)
{
  return CLEW_BISECT (i, 0, steps->len, g_array_index (steps, ClewShareStep, i).begin <= time);
}

/* Returns: the weighed time from the first step to @time. */
static ClewTimeShares
weigh_until (const GArray *steps, gint64 time)
{
  guint n_begun = count_begun (steps, time);
  const ClewShareStep *step = &g_array_index (steps, ClewShareStep, MAX (n_begun, 1) - 1);
  double length = (double) time - (double) step->begin;

  if (n_begun == 0)
    return (ClewTimeShares){ llround (length), llround (length) };
  return (ClewTimeShares){ llround (step->mpi_before + step->mpi * length),
                           llround (step->waiting_before + step->waiting * length) };
}

ClewTimeShares
clew_shares_weigh (const GArray *steps, ClewPeriod period)
{
  ClewTimeShares from, to;
  gint64 length = clew_period_length (period);
  gint64 mpi;

  if (steps == NULL || length == 0)
    return (ClewTimeShares){ length, length };
  from = weigh_until (steps, period.begin);
  to = weigh_until (steps, period.end);
  /* Rounding must not make a part greater than its whole. */
  mpi = (gint64) MIN ((guint64) to.mpi - (guint64) from.mpi, (guint64) length);
  return (ClewTimeShares){ mpi, (gint64) MIN ((guint64) to.waiting - (guint64) from.waiting,
                                              (guint64) mpi) };
}
