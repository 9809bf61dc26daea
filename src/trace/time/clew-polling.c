#include "clew-polling.h"

/* How much of the end of a run decides, and the share of that which must be work. */
#define RECENT_NANOSECONDS 300000000
#define WORKING_SHARE 0.05

/* A loop that does nothing but poll takes less than this for a round, even in Python. */
#define SPIN_NANOSECONDS 3000

/* Polls that end without a result were a wait only if they went on for so long. */
#define SHORTEST_WAIT_NANOSECONDS 100000

gint64
clew_work_begin (const ClewRank *rank, const ClewWork *work)
{
  return work->begin + (work->call != CLEW_NONE ? rank->calls[work->call].begin : 0);
}

static double
work_between (const ClewRank *rank, gint64 begin, gint64 end)
{
  double sum = 0;

  CLEW_FOREACH (const ClewWork, work, rank->work)
    {
      gint64 from = MAX (clew_work_begin (rank, work), begin);
      gint64 to = MIN (clew_work_begin (rank, work) + work->duration, end);

      /* On a crowded machine, polls that yield the processor can dwarf the work between them. */
      if (from < to)
        sum += (double) (work->compute + work->overhead) * (double) (to - from)
               / (double) work->duration;
    }
  return sum;
}

ClewPolling
clew_trace_polling (const ClewTrace *trace, guint32 rank, guint32 first, guint32 last)
{
  const ClewRank *own = &trace->ranks[rank];
  guint32 thread = clew_trace_call (trace, rank, first).signature->thread;
  gint64 begin = own->calls[first].begin;
  gint64 end = begin;
  double n_polls = 0;

  for (guint32 index = first; index <= last; index++)
    {
      ClewCall call = clew_trace_call (trace, rank, index);

      if (call.signature->thread != thread)
        continue;
      if (call.begin == CLEW_NO_TIME)
        return CLEW_POLLING_UNKNOWN;
      end = MAX (end, call.begin + MAX (call.duration, 0));
      n_polls += (double) call.repeats;
    }
  if (end == begin)
    return CLEW_POLLING_UNKNOWN;
  if (own->work == NULL)
    return (double) end - (double) begin < n_polls * SPIN_NANOSECONDS ? CLEW_POLLING_WAITS
                                                                      : CLEW_POLLING_UNKNOWN;
  begin = MAX (begin, end - RECENT_NANOSECONDS);
  return work_between (own, begin, end) >= WORKING_SHARE * (double) (end - begin)
             ? CLEW_POLLING_WORKS
             : CLEW_POLLING_WAITS;
}

/* One thread, as its calls are gone through. */
typedef struct
{
  ClewSpin run;
  guint32 n_calls; /* in .run; 0 if there is none */
  double n_polls;
  double inside; /* the time in those of them that are not folded */
  guint32 site;
  GArray *interrupted; /* guint32: the spins at .site that other calls have cut short */
} Poller;

static void
free_poller (gpointer poller)
{
  g_array_unref (((Poller *) poller)->interrupted);
  g_free (poller);
}

static Poller *
get_poller (GHashTable *pollers, guint32 thread)
{
  Poller *poller = g_hash_table_lookup (pollers, GUINT_TO_POINTER (thread));

  if (poller != NULL)
    return poller;
  poller = g_new0 (Poller, 1);
  poller->interrupted = clew_indices_new ();
  g_hash_table_insert (pollers, GUINT_TO_POINTER (thread), poller);
  return poller;
}

static void
extend_run (Poller *poller, guint32 index, ClewCall poll)
{
  if (poller->n_calls++ == 0)
    {
      poller->run = (ClewSpin){ CLEW_NONE, index, { poll.begin, poll.begin } };
      poller->n_polls = poller->inside = 0;
    }
  poller->run.period.end = MAX (poller->run.period.end, poll.begin + MAX (poll.duration, 0));
  poller->n_polls += (double) poll.repeats;
  poller->inside += poll.repeats == 1 ? (double) MAX (poll.duration, 0) : 0;
}

static gboolean
may_be_poll (const ClewMpiCallInfo *info)
{
  return clew_mpi_call_is (info, CLEW_TRAIT_POLL) || info->family == CLEW_FAMILY_UNLISTED;
}

/* Ends the run before the call @next, which is CLEW_NONE at the trace's end. */
static void
end_run (Poller *poller, const ClewTrace *trace, guint32 rank, guint32 next, GArray *spins)
{
  ClewSpin spin = poller->run;
  ClewCall call = clew_trace_call (trace, rank, next != CLEW_NONE ? next : spin.first);
  const ClewMpiCallInfo *info = call.signature->info;
  guint32 site = clew_trace_call (trace, rank, spin.first).signature->site;
  gboolean succeeds = next != CLEW_NONE && may_be_poll (info);
  gboolean has_repeated = poller->n_polls > poller->n_calls || poller->n_calls > 2;
  double length;

  poller->n_calls = 0;
  spin.period.end = succeeds ? MAX (call.begin, spin.period.end) : spin.period.end;
  length = (double) spin.period.end - (double) spin.period.begin;
  if ((!succeeds && (!has_repeated || length < SHORTEST_WAIT_NANOSECONDS))
      || (trace->ranks[rank].work == NULL
          && length - poller->inside >= poller->n_polls * SPIN_NANOSECONDS))
    return;
  /* A thread that gives up polling may block for the same thing. */
  if (succeeds || info->family == CLEW_FAMILY_COMPLETE || info->family == CLEW_FAMILY_RECEIVE
      || info->family == CLEW_FAMILY_PROBE)
    spin.awaited = next;
  else
    {
      if (site != poller->site)
        g_array_set_size (poller->interrupted, 0);
      poller->site = site;
      clew_indices_add (poller->interrupted, spins->len);
    }
  g_array_append_val (spins, spin);
}

GArray *
clew_trace_find_spins (const ClewTrace *trace, guint32 rank)
{
  g_autoptr (GHashTable) pollers = g_hash_table_new_full (NULL, NULL, NULL, free_poller);
  GArray *spins = g_array_new (FALSE, FALSE, sizeof (ClewSpin));
  Poller *poller = get_poller (pollers, 0);
  guint32 thread = 0;
  GHashTableIter iter;

  for (guint32 index = 0; index < trace->ranks[rank].n_calls; index++)
    {
      const ClewPackedCall *packed = &trace->ranks[rank].calls[index];
      const ClewSignature *signature = &trace->ranks[rank].signatures[packed->signature];

      if (signature->thread != thread)
        poller = get_poller (pollers, thread = signature->thread);
      if ((signature->flags & CLEW_CALL_FAILED_POLL) && packed->begin != CLEW_NO_TIME)
        {
          extend_run (poller, index, clew_trace_call (trace, rank, index));
          continue;
        }
      if (poller->n_calls > 0)
        end_run (poller, trace, rank, index, spins);
      if (poller->interrupted->len == 0 || signature->site != poller->site
          || !may_be_poll (signature->info))
        continue;
      for (guint i = 0; i < poller->interrupted->len; i++)
        g_array_index (spins, ClewSpin, CLEW_INDEX (poller->interrupted, i)).awaited = index;
      g_array_set_size (poller->interrupted, 0);
    }
  g_hash_table_iter_init (&iter, pollers);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &poller))
    if (poller->n_calls > 0)
      end_run (poller, trace, rank, CLEW_NONE, spins);
  clew_sort_by_index (spins);
  return spins;
}
