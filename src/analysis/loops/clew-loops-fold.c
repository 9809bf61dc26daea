/* Folds the ranks of a trace or of a recording in parallel, and merges them. */
#include "clew-loops-rank.h"
#include "clew-meter.h"
#include "clew-parallel.h"
#include "clew-stack.h"

#define CALLS_PER_REPORT 65536

typedef struct
{
  const ClewTrace *trace;
  ClewReading *reading; /* nullable; it has the calls that .trace lacks */
  GCancellable *cancellable;
  guint32 first;
  ClewLoops **folded; /* for each rank from .first on */
} Job;

static int
compare_calls (gconstpointer a, gconstpointer b, gpointer trace)
{
  return clew_compare_indices (&clew_trace_event (trace, *(const guint32 *) a)->call,
                               &clew_trace_event (trace, *(const guint32 *) b)->call);
}

/* Returns: (transfer full) (nullable): the rank's events in the order of their calls, if threads
 * have left them in another. */
static GArray *
sort_events (const ClewTrace *trace, guint32 first, guint32 end)
{
  guint32 event = first + 1;
  GArray *sorted;

  while (event < end
         && clew_trace_event (trace, event - 1)->call <= clew_trace_event (trace, event)->call)
    event++;
  if (event >= end)
    return NULL;
  sorted = clew_indices_new ();
  for (event = first; event < end; event++)
    clew_indices_add (sorted, event);
  g_array_sort_with_data (sorted, compare_calls, (gpointer) trace);
  return sorted;
}

static void
stream_from_trace (const Job *job, guint32 rank, ClewRankFolder *folder)
{
  const ClewTrace *trace = job->trace;
  guint32 first = clew_trace_first_event (trace, rank);
  guint32 n_events = clew_trace_n_events_on (trace, rank);
  guint32 n_calls = clew_trace_n_calls (trace, rank);
  g_autoptr (GArray) sorted = sort_events (trace, first, first + n_events);
  CLEW_STACK (ClewShape) shapes = { NULL };

  for (guint32 call = 0, next = 0; call < n_calls; call++)
    {
      if (call % CALLS_PER_REPORT == 0
          && !clew_meter_advance (job->cancellable, MIN (n_calls - call, CALLS_PER_REPORT)))
        break;
      for (shapes.length = 0; next < n_events; next++)
        {
          guint32 event = sorted != NULL ? CLEW_INDEX (sorted, next) : first + next;

          if (clew_trace_event (trace, event)->call != call)
            break;
          CLEW_PUSH (shapes, *clew_trace_shape (trace, event));
        }
      clew_rank_folder_sink.add (folder, &(ClewWholeCall){ clew_trace_call (trace, rank, call),
                                                           shapes.items, shapes.length });
    }
  g_free (shapes.items);
}

static void
fold_rank (guint32 slot, gpointer data)
{
  const Job *job = data;
  guint32 rank = job->first + slot;
  ClewRankFolder *folder = clew_rank_folder_new (job->trace, rank);

  if (job->reading != NULL)
    clew_reading_stream (job->reading, rank, &clew_rank_folder_sink, folder);
  else
    stream_from_trace (job, rank, folder);
  job->folded[slot] = clew_rank_folder_finish (folder);
}

static ClewLoops *
merge_all (ClewLoops **folded, guint32 n_ranks)
{
  if (n_ranks > 1)
    {
      guint32 half = clew_loops_lower_half (n_ranks);

      clew_loops_merge (merge_all (folded, half), merge_all (folded + half, n_ranks - half));
    }
  return folded[0];
}

static ClewLoops *
fold_ranks (Job job, guint32 n_ranks, GError **error)
{
  g_autofree ClewLoops **folded = g_new0 (ClewLoops *, n_ranks);
  g_autoptr (ClewLoops) loops = NULL;

  job.folded = folded;
  clew_parallel_for (n_ranks, fold_rank, &job);
  loops = n_ranks > 0 ? merge_all (folded, n_ranks) : clew_loops_new_empty (job.trace->n_ranks);
  clew_loops_add_source_files (loops, job.trace->source_files);
  return g_cancellable_set_error_if_cancelled (job.cancellable, error) ? NULL
                                                                       : g_steal_pointer (&loops);
}

ClewLoops *
clew_loops_new (const ClewTrace *trace, GCancellable *cancellable, GError **error)
{
  guint64 n_calls = 0;

  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    n_calls += clew_trace_n_calls (trace, rank);
  clew_meter_begin (cancellable, _ ("Folding the calls"), n_calls);
  return fold_ranks ((Job){ trace->plain, .cancellable = cancellable }, trace->n_ranks, error);
}

ClewLoops *
clew_loops_new_from_stream (ClewReading *reading, guint32 first, guint32 end,
                            GCancellable *cancellable, GError **error)
{
  const ClewTrace *outline = clew_reading_get_outline (reading);
  ClewLoops *loops;

  end = MIN (end, outline->n_ranks);
  loops = fold_ranks ((Job){ outline, reading, cancellable, first }, end - MIN (first, end), error);
  clew_reading_add_notes (reading);
  return loops;
}
