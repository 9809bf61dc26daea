/* Each rank runs until it is in a call that may have waited for another. Of those calls, the ones
 * of the lowest level are left next. Levels never fall along an edge of happened-before, so by then
 * all that they have waited for has been visited. */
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
  ClewHeap waiting;        /* ranks, by the level of the call that they leave next */
  ClewIndexStack released; /* the ranks that have just left a call of one level */
  guint n_left;
  gboolean was_cancelled;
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

static void
leave_next (Pass *pass, Rank *rank)
{
  const ClewCallRecord *record = &rank->records.items[--rank->n_open];

  for (guint i = 0; i < pass->n_visitors; i++)
    if (pass->visitors[i].leave != NULL)
      pass->visitors[i].leave (record, pass->visitors[i].data);
  if (pass->n_left++ % CALLS_BETWEEN_POLLS == 0)
    pass->was_cancelled |= g_cancellable_is_cancelled (pass->cancellable);
}

/* Runs a rank up to the return from a call that lies above the level @reached. */
static void
run_rank (Pass *pass, guint32 number, guint32 reached)
{
  Rank *rank = &pass->ranks[number];
  const ClewCallRecord *record;

  while (!pass->was_cancelled && (record = find_next_to_leave (pass, rank)) != NULL)
    {
      guint32 level = level_of_return (pass->trace->order, record);

      if (level > reached)
        {
          clew_heap_push (&pass->waiting, level, number);
          return;
        }
      leave_next (pass, rank);
    }
}

/* A collective is one instant, so all its members leave it before any goes on. */
static void
pass_lowest_level (Pass *pass)
{
  guint32 level = clew_heap_lowest_key (&pass->waiting);

  pass->released.length = 0;
  while (clew_heap_lowest_key (&pass->waiting) == level)
    {
      guint32 number = clew_heap_pop (&pass->waiting);

      leave_next (pass, &pass->ranks[number]);
      CLEW_PUSH (pass->released, number);
    }
  for (guint32 i = 0; i < pass->released.length; i++)
    run_rank (pass, pass->released.items[i], level);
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

  /* A sparse trace may declare millions of ranks. */
  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    if (clew_trace_n_calls (trace, rank) > 0)
      {
        ranks[rank].cursor = clew_cursor_new (trace, rank);
        ranks[rank].next_event = trace->first_event[rank];
        run_rank (&pass, rank, 0);
      }
  while (!pass.was_cancelled && pass.waiting.length > 0)
    pass_lowest_level (&pass);

  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    clear_rank (&ranks[rank]);
  g_free (pass.waiting.items);
  g_free (pass.released.items);
  return !pass.was_cancelled;
}
