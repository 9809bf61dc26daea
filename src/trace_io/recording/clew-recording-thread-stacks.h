/* Where each of a rank's threads stands, as its recording is read. */
#pragma once

#include "clew-recording-operation.h"

/* A call that has not returned yet. */
typedef struct
{
  const ClewMpiCallInfo *info;
  guint32 call;
  gint64 begin;
  guint32 signature;
  ClewRecordedOperation send; /* or the collective that it makes a persistent request for */
  ClewRecordedOperation own;  /* what its own result is about: a receive, probe or collective */
  ClewRecordedOperation wait; /* for a CLEW_ASIDE_WAIT */
  guint32 first_slot;         /* of those that it awaits, in its thread's .slots */
  guint32 n_slots;
} ClewOpenCall;

typedef struct
{
  guint32 number;
  ClewOpenCall *stack;
  guint32 depth;
  guint32 capacity;
  GArray *slots;    /* guint32; it only grows */
  guint32 poll_run; /* the first call of its latest unbroken run of failed polls, or CLEW_NONE */
  GArray *probes;   /* ClewRecordedOperation: the failed probes of that run */
  guint64 n_clock_reads; /* in that run */
  gboolean polls_endlessly;
} ClewThreadStack;

typedef struct
{
  GPtrArray *all;
  GHashTable *by_number;
  ClewThreadStack *latest;
} ClewThreadStacks;

void clew_thread_stacks_init (ClewThreadStacks *stacks);
void clew_thread_stacks_clear (ClewThreadStacks *stacks);

/* Both return: (transfer none): the thread @number, which is added if it is new. */
ClewThreadStack *clew_thread_stacks_look_up (ClewThreadStacks *stacks, guint32 number);

static inline ClewThreadStack *
clew_thread_stacks_find (ClewThreadStacks *stacks, guint32 number)
{
  if (G_UNLIKELY (stacks->latest == NULL || stacks->latest->number != number))
    stacks->latest = clew_thread_stacks_look_up (stacks, number);
  return stacks->latest;
}

/* Returns: (transfer none): a new innermost call, with no operation yet. */
static inline ClewOpenCall *
clew_thread_stack_push (ClewThreadStack *thread)
{
  ClewOpenCall *active;

  if (thread->depth == thread->capacity)
    thread->stack = g_renew (ClewOpenCall, thread->stack, ++thread->capacity);
  active = &thread->stack[thread->depth++];
  active->first_slot = thread->depth > 1 ? active[-1].first_slot + active[-1].n_slots : 0;
  active->n_slots = 0;
  active->send.role = active->own.role = active->wait.role = CLEW_OPERATION_KIND_NONE;
  active->send.is_pending = active->own.is_pending = FALSE;
  return active;
}

void clew_open_call_add_wait (const ClewOpenCall *active, ClewLogSink *sink);

/* Says, where a rank's recording ends, what its threads were inside and what they were waiting for
 * among @operations (element-type ClewRecordedOperation). */
void clew_thread_stacks_leave_waiting (ClewThreadStacks *stacks, ClewLogSink *sink,
                                       GArray *operations);
