#include "clew-recording-thread-stacks.h"

static void
free_thread (gpointer data)
{
  ClewThreadStack *thread = data;

  g_free (thread->stack);
  g_array_unref (thread->slots);
  g_array_unref (thread->probes);
  g_free (thread);
}

void
clew_thread_stacks_init (ClewThreadStacks *strands)
{
  *strands = (ClewThreadStacks){
    .all = g_ptr_array_new_with_free_func (free_thread),
    .by_number = g_hash_table_new (NULL, NULL),
  };
}

void
clew_thread_stacks_clear (ClewThreadStacks *strands)
{
  g_hash_table_unref (strands->by_number);
  g_ptr_array_unref (strands->all);
}

ClewThreadStack *
clew_thread_stacks_look_up (ClewThreadStacks *strands, guint32 number)
{
  ClewThreadStack *thread = g_hash_table_lookup (strands->by_number, GUINT_TO_POINTER (number));

  if (thread != NULL)
    return thread;
  thread = g_new (ClewThreadStack, 1);
  *thread = (ClewThreadStack){
    .number = number,
    .slots = clew_indices_new (),
    .spell = CLEW_NONE,
    .probes = g_array_new (FALSE, FALSE, sizeof (ClewOperation)),
  };
  g_ptr_array_add (strands->all, thread);
  g_hash_table_insert (strands->by_number, GUINT_TO_POINTER (number), thread);
  return thread;
}

/* Returns: the call in which a thread is waiting for @operation or polling it, or CLEW_NONE. */
static guint32
find_waiter (ClewThreadStacks *strands, const ClewOperation *operation)
{
  const ClewThreadStack *thread;

  if (operation->awaited == CLEW_NONE)
    return CLEW_NONE;
  thread = clew_thread_stacks_find (strands, operation->awaiting_thread);
  for (guint32 i = 0; i < thread->depth; i++)
    if (thread->stack[i].call == operation->awaited)
      return operation->awaited;
  return operation->awaited >= thread->spell ? operation->awaited : CLEW_NONE;
}

void
clew_open_call_add_wait (const ClewOpenCall *active, ClewLogSink *ledger)
{
  clew_log_sink_add_aside (ledger, &active->wait.shape,
                           (ClewAside){ .kind = CLEW_ASIDE_WAIT,
                                        .call = active->call,
                                        .other_call = active->call,
                                        .position = ledger->n_events,
                                        .order = ledger->next_order++ });
}

static void
leave_thread_waiting (ClewLogSink *ledger, ClewThreadStack *thread)
{
  if (thread->n_clock_reads > 1)
    clew_log_add_end (ledger->log, &(ClewEnd){ CLEW_END_TIMED_POLLS, .time = CLEW_NO_TIME,
                                               .thread = clew_rank_source_thread (
                                                   ledger->source, thread->number) });
  for (guint i = 0; i < thread->probes->len; i++)
    {
      ClewOperation *probe = &g_array_index (thread->probes, ClewOperation, i);

      clew_operation_abandon (probe, ledger, probe->call);
    }
  for (ClewOpenCall *active = thread->stack; active < thread->stack + thread->depth; active++)
    {
      clew_operation_abandon (&active->send, ledger, active->call);
      clew_operation_abandon (&active->own, ledger, active->call);
      if (active->wait.role == CLEW_OPERATION_KIND_RECEIVE
          || active->wait.role == CLEW_OPERATION_KIND_COLLECTIVE)
        clew_open_call_add_wait (active, ledger);
      clew_log_sink_end_call (
          ledger, active->call,
          clew_log_sink_mark_signature (ledger, active->signature, CLEW_CALL_OPEN, NULL),
          CLEW_NO_TIME);
    }
}

void
clew_thread_stacks_leave_waiting (ClewThreadStacks *strands, ClewLogSink *ledger,
                                  GArray *operations)
{
  for (guint slot = 0; slot < operations->len; slot++)
    {
      ClewOperation *operation = &g_array_index (operations, ClewOperation, slot);

      if (operation->is_pending)
        clew_operation_abandon (operation, ledger, find_waiter (strands, operation));
    }
  for (guint i = 0; i < strands->all->len; i++)
    leave_thread_waiting (ledger, g_ptr_array_index (strands->all, i));
}
