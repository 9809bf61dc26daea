#include "clew-cut-calls.h"

#include "clew-breakpoints.h"
#include "clew-buffered-copies.h"
#include "clew-deferred.h"
#include "clew-emulation.h"
#include "clew-operators.h"
#include "clew-replay-progress.h"
#include "clew-substitutes.h"

#include <errno.h>

static bool
is_buffered (uint32_t number, uint32_t send)
{
  return clew_breakpoints_find_mark (&(ClewCallAction){ number, CLEW_CALL_ACTION_BUFFER, send });
}

/* A send to MPI_PROC_NULL is over at once, in every mode. */
void
clew_cut_call_send (ClewSendArguments *a, uint32_t number)
{
  if (!is_buffered (number, 0))
    return;
  clew_buffered_copies_send_copy (a->sendbuf, a->count, a->type, a->dest, a->tag, a->comm);
  a->dest = MPI_PROC_NULL;
}

void
clew_cut_call_exchange (const ClewInvocation *call, uint32_t number)
{
  ClewExchangeArguments *a = call->arguments;
  bool is_split =
      a->request == NULL && a->dest != MPI_PROC_NULL && clew_breakpoints_get_split (number) == 1;

  if (!is_split && !is_buffered (number, 0))
    return;
  if (!clew_invocation_is (call, CLEW_TRAIT_REPLACES))
    clew_buffered_copies_send_copy (a->sendbuf, a->sendcount, a->sendtype, a->dest, a->sendtag,
                                    a->comm);
  else
    clew_buffered_copies_send_copy (a->recvbuf, a->count, a->type, a->dest, a->sendtag, a->comm);
  a->dest = MPI_PROC_NULL;
  while (a->request == NULL && clew_breakpoints_get_split (number) == 1)
    clew_breakpoints_stop (call->caller);
}

bool
clew_cut_call_start (const ClewInvocation *call, uint32_t number, MPI_Request request,
                     uint32_t *n_sends)
{
  if (!clew_substitutes_is_send (request))
    return false;
  while (clew_breakpoints_get_split (number) == *n_sends)
    clew_breakpoints_stop (call->caller);
  return is_buffered (number, (*n_sends)++);
}

/* The request stays the program's, for its own call to free. */
static void
await (MPI_Request request)
{
  clew_emulation_finish (request);
  for (int is_complete = false; !is_complete;)
    if (PMPI_Request_get_status (request, &is_complete, MPI_STATUS_IGNORE) != MPI_SUCCESS)
      return;
}

void
clew_cut_call_complete (const ClewInvocation *call, const ClewPlan *plan,
                        const MPI_Request *requests, int count)
{
  const ClewPlanStep *step = call->step;
  const ClewWord *events;

  if (step == NULL || step->outcome == CLEW_OUTCOME_OPEN)
    {
      for (int i = 0; i < count; i++)
        clew_emulation_finish (requests[i]);
      return;
    }
  events = plan->words + step->events;
  for (uint32_t n_done = 0; n_done < events[0]; n_done++)
    {
      if (clew_breakpoints_get_split (step->call) == n_done)
        for (uint32_t i = 0; i < n_done; i++)
          await (requests[events[1 + i]]);
      while (clew_breakpoints_get_split (step->call) == n_done)
        clew_breakpoints_stop (call->caller);
      clew_emulation_finish (requests[events[1 + n_done]]);
    }
}

/* The breakpoint was chosen for the recorded operator, and a rebuilt program may have another. */
static void
check_operator (const ClewCollectiveArguments *a, ClewOperatorKind least)
{
  if (clew_operator_classify (a->op, a->type) < least)
    clew_progress_give_up ("split a reduction whose operator or type is not the recorded one",
                           EINVAL);
}

bool
clew_cut_call_collective (const ClewInvocation *call, uint32_t number)
{
  ClewCallAction emulation = { number, CLEW_CALL_ACTION_EMULATE };

  if (clew_breakpoints_find_mark (&(ClewCallAction){ number, CLEW_CALL_ACTION_DEFER }))
    {
      check_operator (call->arguments, CLEW_OPERATOR_ROUNDING);
      clew_deferred_reduce (call->arguments, number);
      return true;
    }
  if (!clew_breakpoints_find_mark (&emulation))
    return false;
  if (clew_call_is_scan (call->info))
    check_operator (call->arguments, CLEW_OPERATOR_EXACT);
  return clew_emulation_start (call, (int) emulation.detail);
}
