/* A rank may always enter its next call, but leaves one only when no other rank is about to leave a
 * call of a lower level. Levels never fall along an edge of happened-before, so by then all that
 * the call has waited for has been visited. */
#include "clew-causal-pass.h"

#include "clew-heap.h"
#include "clew-order.h"

#define CALLS_BETWEEN_POLLS 4096

typedef struct
{
  ClewCursor *cursor;
  /* The first .n_open are entered and not left, the next to leave last. The rest are for reuse. */
  CLEW_STACK (ClewCallRecord) records;
  guint32 n_open;
  guint32 next_event; /* the first that belongs to a call which is not entered yet */
} Rank;

typedef struct
{
  const ClewTrace *trace;
  const ClewVisitor *visitors;
  guint n_visitors;
  GCancellable *cancellable;
  Rank *ranks;
  ClewHeap waiting; /* ranks, by the level of the call that they leave next */
  guint n_left;
} Pass;

/* Returns: whether @rank had a call left to enter. */
static gboolean
enter_next (Pass *pass, Rank *rank)
{
  const ClewTrace *trace = pass->trace;
  ClewCallRecord *record;

  if (rank->n_open == rank->records.length)
    CLEW_PUSH (rank->records, (ClewCallRecord){ 0 });
  record = &rank->records.items[rank->n_open];
  if (!clew_cursor_next (rank->cursor, record))
    return FALSE;
  rank->n_open++;
  for (guint i = 0; i < pass->n_visitors; i++)
    if (pass->visitors[i].enter != NULL)
      pass->visitors[i].enter (record, pass->visitors[i].data);

  while (rank->next_event < trace->first_event[record->location.rank + 1]
         && trace->events[rank->next_event].call <= record->index)
    rank->next_event++;
  for (; record > rank->records.items && record[-1].events_end < record->events_end; record--)
    {
      ClewCallRecord earlier = record[-1];

      record[-1] = *record;
      *record = earlier;
    }
  return TRUE;
}

/* Enters calls until one can be left. That takes several if a later call, of another thread, made
 * an event before this one returned. Returns: (nullable): that call; NULL at the rank's end. */
static const ClewCallRecord *
find_next_to_leave (Pass *pass, Rank *rank)
{
  while (rank->n_open == 0 || rank->records.items[rank->n_open - 1].events_end > rank->next_event)
    if (!enter_next (pass, rank))
      break;
  return rank->n_open > 0 ? &rank->records.items[rank->n_open - 1] : NULL;
}

static guint32
level_of_return (const ClewOrder *order, const ClewCallRecord *record)
{
  guint32 level = 0;

  for (guint32 i = 0; i < record->ended.length; i++)
    {
      const ClewOperation *operation = &record->ended.items[i];
      guint32 event =
          operation->outcome == CLEW_OUTCOME_PROBED ? operation->send : operation->event;

      if (event != CLEW_NONE && !clew_shape_sends (operation->shape))
        level = MAX (level, order->levels[event]);
    }
  return level;
}

/* Runs a rank until it must let others go first. Returns: FALSE if it was cancelled. */
static gboolean
run_rank (Pass *pass, guint32 number)
{
  Rank *rank = &pass->ranks[number];
  const ClewCallRecord *record;

  while ((record = find_next_to_leave (pass, rank)) != NULL)
    {
      guint32 level = level_of_return (pass->trace->order, record);

      if (level > clew_heap_lowest_key (&pass->waiting))
        {
          clew_heap_push (&pass->waiting, level, number);
          break;
        }
      for (guint i = 0; i < pass->n_visitors; i++)
        if (pass->visitors[i].leave != NULL)
          pass->visitors[i].leave (record, pass->visitors[i].data);
      rank->n_open--;
      if (pass->n_left++ % CALLS_BETWEEN_POLLS == 0
          && g_cancellable_is_cancelled (pass->cancellable))
        return FALSE;
    }
  return TRUE;
}

static void
clear_rank (Rank *rank)
{
  g_clear_pointer (&rank->cursor, clew_cursor_free);
  for (guint32 i = 0; i < rank->records.length; i++)
    clew_call_record_clear (&rank->records.items[i]);
  g_free (rank->records.items);
}

gboolean
clew_trace_visit_calls (const ClewTrace *trace, const ClewVisitor *visitors, guint n_visitors,
                        GCancellable *cancellable)
{
  g_autofree Rank *ranks = g_new0 (Rank, trace->n_ranks);
  Pass pass = { trace, visitors, n_visitors, cancellable, ranks };
  gboolean goes_on = TRUE;

  /* A sparse trace may declare millions of ranks. */
  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    if (clew_trace_n_calls (trace, rank) > 0)
      {
        ranks[rank].cursor = clew_cursor_new (trace, rank);
        ranks[rank].next_event = trace->first_event[rank];
        clew_heap_push (&pass.waiting, 0, rank);
      }
  while (goes_on && pass.waiting.length > 0)
    goes_on = run_rank (&pass, clew_heap_pop (&pass.waiting));

  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    clear_rank (&ranks[rank]);
  g_free (pass.waiting.items);
  return goes_on;
}
