#include "clew-retries.h"

#include "clew-scope.h"

/* Entry 0 of the pool ends a list. */
typedef struct
{
  ClewRoster *roster;
  guint32 rank;
  guint32 next;
} Watch;

static void
free_roster (gpointer data)
{
  ClewRoster *roster = data;

  g_free (roster->members);
  clew_set_clear (&roster->awake);
  g_free (roster);
}

void
clew_retries_init (ClewRetries *retries, const ClewMatchState *board)
{
  *retries = (ClewRetries){
    .board = board,
    .rosters = g_ptr_array_new_with_free_func (free_roster),
    .pool = g_array_set_size (g_array_new (FALSE, FALSE, sizeof (Watch)), 1),
  };
}

void
clew_retries_clear (ClewRetries *retries)
{
  g_ptr_array_unref (retries->rosters);
  g_array_unref (retries->pool);
  g_free (retries->watches);
}

ClewRoster *
clew_retries_get_roster (ClewRetries *retries, const ClewDefinition *p_chain,
                         const ClewFilterView *lens)
{
  const ClewTrace *trace = retries->board->trace;
  ClewRoster *roster;

  for (guint i = 0; i < retries->rosters->len; i++)
    {
      roster = retries->rosters->pdata[i];
      if (roster->p_chain == p_chain && roster->lens == lens)
        return roster;
    }

  roster = g_new (ClewRoster, 1);
  *roster = (ClewRoster){ p_chain, lens, clew_bits_new (trace->n_ranks) };
  clew_set_init (&roster->awake, trace->n_ranks);
  for (guint32 i = 0; i < p_chain->n_ranks; i++)
    {
      clew_bits_set (roster->members, p_chain->ranks[i]);
      clew_set_add (&roster->awake, p_chain->ranks[i]);
    }
  g_ptr_array_add (retries->rosters, roster);
  if (retries->watches == NULL)
    retries->watches = g_new0 (guint32, trace->n_events + trace->n_ranks);
  return roster;
}

void
clew_retries_sleep (ClewRetries *retries, ClewRoster *roster, guint32 rank, const GArray *spots)
{
  clew_set_remove (&roster->awake, rank);
  for (guint i = 0; i < spots->len; i++)
    {
      guint32 *head = &retries->watches[CLEW_INDEX (spots, i)];
      const Watch *latest = &g_array_index (retries->pool, Watch, *head);
      guint32 entry = retries->spare;

      if (*head != 0 && latest->roster == roster && latest->rank == rank)
        continue;
      if (entry != 0)
        retries->spare = g_array_index (retries->pool, Watch, entry).next;
      else
        entry = g_array_set_size (retries->pool, retries->pool->len + 1)->len - 1;
      g_array_index (retries->pool, Watch, entry) = (Watch){ roster, rank, *head };
      *head = entry;
    }
}

static void
wake_watchers (ClewRetries *retries, guint32 spot)
{
  for (guint32 entry; (entry = retries->watches[spot]) != 0;)
    {
      Watch *watch = &g_array_index (retries->pool, Watch, entry);

      clew_set_add (&watch->roster->awake, watch->rank);
      retries->watches[spot] = watch->next;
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
  const ClewMatchState *board = retries->board;
  guint32 rank = clew_trace_rank_of (board->trace, event);

  if (retries->watches == NULL)
    return;
  wake_watchers (retries, event);
  /* A head that passed over the event was looking at the next untaken one. */
  for (guint i = 0; i < board->lenses->len; i++)
    {
      const ClewFilterView *lens = board->lenses->pdata[i];

      if (clew_bits_get (lens->visible, event))
        wake_watchers (retries, clew_spot (board->trace, rank,
                                           clew_match_state_next (board, lens, rank, event + 1)));
    }
}

void
clew_retries_note_cursor (ClewRetries *retries, guint32 rank)
{
  for (guint i = 0; i < retries->rosters->len; i++)
    {
      ClewRoster *roster = retries->rosters->pdata[i];

      if (clew_bits_get (roster->members, rank))
        clew_set_add (&roster->awake, rank);
    }
}
