/* What calls do differently in a replay that stops: they buffer what crosses the breakpoint, and
 * stop between their own events. @number is the call's in the trace, or CLEW_NO_CALL. */
#pragma once

#include "clew-cores.h"
#include "clew-plan.h"

/* Each does a part of the call, and leaves its arguments so that MPI does the rest. */
void clew_cut_call_send (ClewSendArguments *a, uint32_t number);
void clew_cut_call_exchange (const ClewInvocation *call, uint32_t number);

/* For the next of the persistent requests that a call starts, of which *@n_sends were sends.
 * Returns: whether it is to send a copy. */
bool clew_cut_call_start (const ClewInvocation *call, uint32_t number, MPI_Request request,
                          uint32_t *n_sends);

/* For a call that is about to complete some of its @count @requests. */
void clew_cut_call_complete (const ClewInvocation *call, const ClewPlan *plan,
                             const MPI_Request *requests, int count);

/* Returns: whether it has taken the place of the collective. */
bool clew_cut_call_collective (const ClewInvocation *call, uint32_t number);
