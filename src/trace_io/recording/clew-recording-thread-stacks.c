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
clew_thread_stacks_init (ClewThreadStacks *stacks)
{
  *stacks = (ClewThreadStacks){
    .all = g_ptr_array_new_with_free_func (free_thread),
    .by_number = g_hash_table_new (NULL, NULL),
  };
}

void
clew_thread_stacks_clear (ClewThreadStacks *stacks)
{
  g_hash_table_unref (stacks->by_number);
  g_ptr_array_unref (stacks->all);
}

ClewThreadStack *
clew_thread_stacks_look_up (ClewThreadStacks *stacks, guint32 number)
{
  ClewThreadStack *thread = g_hash_table_lookup (stacks->by_number, GUINT_TO_POINTER (number));

  if (thread != NULL)
    return thread;
  thread = g_new (ClewThreadStack, 1);
  *thread = (ClewThreadStack){
    .number = number,
    .slots = clew_indices_new (),
    .poll_run = CLEW_NONE,
    .probes = g_array_new (FALSE, FALSE, sizeof (ClewRecordedOperation)),
  };
  g_ptr_array_add (stacks->all, thread);
  g_hash_table_insert (stacks->by_number, GUINT_TO_POINTER (number), thread);
  return thread;
}

/* Returns: the call in which a thread is waiting for @operation or polling it, or CLEW_NONE. */
static guint32
find_waiter (ClewThreadStacks *stacks, const ClewRecordedOperation *operation)
{
  const ClewThreadStack *thread;

  if (operation->awaited == CLEW_NONE)
    return CLEW_NONE;
  thread = clew_thread_stacks_find (stacks, operation->awaiting_thread);
  for (guint32 i = 0; i < thread->depth; i++)
    if (thread->stack[i].call == operation->awaited)
      return operation->awaited;
  return operation->awaited >= thread->poll_run ? operation->awaited : CLEW_NONE;
}

void
clew_open_call_add_wait (const ClewOpenCall *active, ClewLogSink *sink)
{
  clew_log_sink_add_aside (sink, &active->wait.shape,
                           (ClewAside){ .kind = CLEW_ASIDE_WAIT,
                                        .call = active->call,
                                        .other_call = active->call,
                                        .position = sink->n_events,
                                        .order = sink->next_order++ });
}

/* Version 1 tells only whether the loop reads MPI_Wtime. */
static gboolean
may_give_up_polling (const ClewLogSink *sink, const ClewThreadStack *thread)
{
  if (sink->source->file.header.version == 1)
    return thread->n_clock_reads > 1;
  return thread->poll_run != CLEW_NONE && !thread->polls_endlessly;
}

static void
leave_thread_waiting (ClewLogSink *sink, ClewThreadStack *thread)
{
  if (may_give_up_polling (sink, thread))
    clew_log_add_end (
        sink->log, &(ClewEnd){ CLEW_END_BOUNDED_POLLS, .time = CLEW_NO_TIME,
                               .thread = clew_rank_source_thread (sink->source, thread->number) });
  CLEW_FOREACH (ClewRecordedOperation, probe, thread->probes)
    clew_operation_abandon (probe, sink, probe->call);
  for (ClewOpenCall *active = thread->stack; active < thread->stack + thread->depth; active++)
    {
      clew_operation_abandon (&active->send, sink, active->call);
      clew_operation_abandon (&active->own, sink, active->call);
      if (active->wait.role == CLEW_OPERATION_KIND_RECEIVE
          || active->wait.role == CLEW_OPERATION_KIND_COLLECTIVE)
        clew_open_call_add_wait (active, sink);
      clew_log_sink_end_call (
          sink, active->call,
          clew_log_sink_mark_signature (sink, active->signature, CLEW_CALL_OPEN, NULL),
          CLEW_NO_TIME);
    }
}

void
clew_thread_stacks_leave_waiting (ClewThreadStacks *stacks, ClewLogSink *sink, GArray *operations)
{
  CLEW_FOREACH (ClewRecordedOperation, operation, operations)
    if (operation->is_pending)
      clew_operation_abandon (operation, sink, find_waiter (stacks, operation));
  for (guint i = 0; i < stacks->all->len; i++)
    leave_thread_waiting (sink, g_ptr_array_index (stacks->all, i));
}
