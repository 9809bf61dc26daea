/* The agent: a thread in each rank through which clients stop it at events and look inside it. */
#pragma once

#include "clew-ending.h"
#include "clew-invocation.h"
#include "clew-protocol.h"
#include "clew.h"

/* Whether any client has a handler. */
extern bool clew_agent_is_armed;

/* Starts the thread, if the job has a name. For the thread that has just initialised MPI. */
void clew_agent_start (uint32_t rank, uint32_t n_ranks);

/* The functions below signal an event, and return when every client that heard of it has
 * continued the thread or gone. The thread sleeps meanwhile. Call them without the recorder's
 * lock. @caller is the return address of the program's call. */

/* If the job is to be held, waits until a client has come and continued it. */
void clew_agent_hold (const void *caller);

/* Signals BREAKPOINT. It returns at once if no client has a handler for that. */
void clew_agent_reach_breakpoint (uint64_t number, const void *caller);

/* In a replay that has a prompt, pauses the rank and signals DEATH. It is safe in a signal handler,
 * and allocates nothing. */
void clew_agent_hold_dying (const ClewDeath *death, const ClewStack *stack);

/* Returns: whether this thread is stopped, so that what it calls is a client's doing. */
bool clew_agent_has_this_thread (void);

/* Returns: whether any thread is stopped. */
bool clew_agent_has_stops (void);

CLEW_COLD void clew_agent_signal_call (const ClewInvocation *call, ClewTriggerKind kind);
CLEW_COLD void clew_agent_signal_user (const char *name, const clew_field *fields, long n_fields,
                                       const void *caller);

static inline bool
clew_agent_is_listening (void)
{
  return __builtin_expect (__atomic_load_n (&clew_agent_is_armed, __ATOMIC_RELAXED), false);
}

/* All that an MPI call pays at its beginning and its end, while no client has a handler. */
static inline void
clew_agent_pass (const ClewInvocation *call, ClewTriggerKind kind)
{
  if (clew_agent_is_listening ())
    clew_agent_signal_call (call, kind);
}
