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
  ClewOperation send;
  ClewOperation own;  /* what its own result is about: a receive, probe or collective */
  ClewOperation wait; /* for a CLEW_ASIDE_WAIT */
  guint32 first_slot; /* of those that it awaits, in its thread's .slots */
  guint32 n_slots;
} ClewActivation;

typedef struct
{
  guint32 number;
  ClewActivation *stack;
  guint32 depth;
  guint32 capacity;
  GArray *slots;  /* guint32; it only grows */
  guint32 spell;  /* the first call of its latest unbroken run of failed polls, or CLEW_NONE */
  GArray *probes; /* ClewOperation: the failed probes of that run */
} ClewStrand;

typedef struct
{
  GPtrArray *all;
  GHashTable *by_number;
  ClewStrand *latest;
} ClewStrands;

void clew_strands_init (ClewStrands *strands);
void clew_strands_clear (ClewStrands *strands);

/* Both return: (transfer none): the thread @number, which is added if it is new. */
ClewStrand *clew_strands_look_up (ClewStrands *strands, guint32 number);

static inline ClewStrand *
clew_strands_find (ClewStrands *strands, guint32 number)
{
  if (G_UNLIKELY (strands->latest == NULL || strands->latest->number != number))
    strands->latest = clew_strands_look_up (strands, number);
  return strands->latest;
}

/* Returns: (transfer none): a new innermost call, with no operation yet. */
static inline ClewActivation *
clew_strand_push (ClewStrand *thread)
{
  ClewActivation *active;

  if (thread->depth == thread->capacity)
    thread->stack = g_renew (ClewActivation, thread->stack, ++thread->capacity);
  active = &thread->stack[thread->depth++];
  active->first_slot = thread->depth > 1 ? active[-1].first_slot + active[-1].n_slots : 0;
  active->n_slots = 0;
  active->send.role = active->own.role = active->wait.role = CLEW_ROLE_NONE;
  active->send.is_pending = active->own.is_pending = FALSE;
  return active;
}

void clew_activation_add_wait (const ClewActivation *active, ClewLedger *ledger);

/* Says, where a rank's recording ends, what its threads were inside and what they were waiting for
 * among @operations (element-type ClewOperation). */
void clew_strands_leave_waiting (ClewStrands *strands, ClewLedger *ledger, GArray *operations);
