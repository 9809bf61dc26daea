/* Spares `onsome` the tries that are certain to fail again.
 *
 * Each instance of an `onsome` p-chain tries its chain on every rank of its set. If only one rank
 * succeeds each time, n instances cost n^2 tries. But a try depends only on its rank's cursor and
 * on the events that it looks at. So a rank whose try fails is put to sleep, watching those events,
 * and is skipped until one of them is taken or released, or its cursor moves.
 *
 * Take `pch hop = W @ R onsome PROCS` on a token that is passed along four ranks:
 *
 *     rank 0: W     rank 1: R W     rank 2: R W     rank 3: R
 *
 * In the first instance, rank 0 takes its W and rank 1's R. Ranks 2 and 3 find an R where they need
 * a W, and each sleeps, watching that R. In the second, rank 1 takes its W and rank 2's R, which
 * wakes rank 2. Rank 3 is not tried. However many ranks there are, each is tried only a few times.
 *
 * Skipping changes no result, because the try would see the same events and fail in the same way.
 * Two cases need care. A try that failed on an event which a lower rank took in the same instance
 * (rank 1's first try, above) may succeed in the next one, so its rank stays awake. And when the
 * search backs up, a released event reappears in front of the one that a try saw, so the watchers
 * of the next untaken event are woken too. */

#include "clew-retries.h"

#include "clew-scope.h"

/* Entry 0 of the pool ends a list. */
typedef struct
{
  ClewCandidates *candidates;
  guint32 rank;
  guint32 next;
} Watch;

static void
free_candidates (gpointer data)
{
  ClewCandidates *candidates = data;

  g_free (candidates->members);
  clew_set_clear (&candidates->awake);
  g_free (candidates);
}

void
clew_retries_init (ClewRetries *retries, const ClewMatchState *state)
{
  *retries = (ClewRetries){
    .state = state,
    .candidate_sets = g_ptr_array_new_with_free_func (free_candidates),
    .pool = g_array_set_size (g_array_new (FALSE, FALSE, sizeof (Watch)), 1),
  };
}

void
clew_retries_clear (ClewRetries *retries)
{
  g_ptr_array_unref (retries->candidate_sets);
  g_array_unref (retries->pool);
  g_free (retries->watches);
}

ClewCandidates *
clew_retries_get_candidates (ClewRetries *retries, const ClewDefinition *p_chain,
                             const ClewFilterView *view)
{
  const ClewTrace *trace = retries->state->trace;
  ClewCandidates *candidates;

  for (guint i = 0; i < retries->candidate_sets->len; i++)
    {
      candidates = retries->candidate_sets->pdata[i];
      if (candidates->p_chain == p_chain && candidates->view == view)
        return candidates;
    }

  candidates = g_new (ClewCandidates, 1);
  *candidates = (ClewCandidates){ p_chain, view, clew_bits_new (trace->n_ranks) };
  clew_set_init (&candidates->awake, trace->n_ranks);
  for (guint32 i = 0; i < p_chain->n_ranks; i++)
    {
      clew_bits_set (candidates->members, p_chain->ranks[i]);
      clew_set_add (&candidates->awake, p_chain->ranks[i]);
    }
  g_ptr_array_add (retries->candidate_sets, candidates);
  if (retries->watches == NULL)
    retries->watches = g_new0 (guint32, trace->n_events + trace->n_ranks);
  return candidates;
}

void
clew_retries_sleep (ClewRetries *retries, ClewCandidates *candidates, guint32 rank,
                    const GArray *positions)
{
  clew_set_remove (&candidates->awake, rank);
  for (guint i = 0; i < positions->len; i++)
    {
      guint32 *head = &retries->watches[CLEW_INDEX (positions, i)];
      const Watch *latest = &g_array_index (retries->pool, Watch, *head);
      guint32 entry = retries->spare;

      if (*head != 0 && latest->candidates == candidates && latest->rank == rank)
        continue;
      if (entry != 0)
        retries->spare = g_array_index (retries->pool, Watch, entry).next;
      else
        entry = g_array_set_size (retries->pool, retries->pool->len + 1)->len - 1;
      g_array_index (retries->pool, Watch, entry) = (Watch){ candidates, rank, *head };
      *head = entry;
    }
}

static void
wake_watchers (ClewRetries *retries, guint32 position)
{
  for (guint32 entry; (entry = retries->watches[position]) != 0;)
    {
      Watch *watch = &g_array_index (retries->pool, Watch, entry);

      clew_set_add (&watch->candidates->awake, watch->rank);
      retries->watches[position] = watch->next;
      watch->next = retries->spare;
      retries->spare = entry;
    }
}

void
clew_retries_note_taken (ClewRetries *retries, guint32 event)
{
  if (retries->watches != NULL)
    wake_watchers (retries, event);
}

void
clew_retries_note_released (ClewRetries *retries, guint32 event)
{
  const ClewMatchState *state = retries->state;
  guint32 rank = clew_trace_rank_of (state->trace, event);

  if (retries->watches == NULL)
    return;
  wake_watchers (retries, event);
  /* A head that passed over the event was looking at the next untaken one. */
  CLEW_FOREACH_POINTER (const ClewFilterView, view, state->views)
    if (clew_bits_get (view->visible, event))
      wake_watchers (retries,
                     clew_retries_position (state->trace, rank,
                                            clew_match_state_next (state, view, rank, event + 1)));
}

void
clew_retries_note_cursor (ClewRetries *retries, guint32 rank)
{
  CLEW_FOREACH_POINTER (ClewCandidates, candidates, retries->candidate_sets)
    if (clew_bits_get (candidates->members, rank))
      clew_set_add (&candidates->awake, rank);
}
