#include "clew-force.h"

#include "clew-breakpoints.h"
#include "clew-buffered-copies.h"
#include "clew-cut-calls.h"
#include "clew-profile.h"
#include "clew-recorder.h"
#include "clew-replay-progress.h"
#include "clew-substitutes.h"
#include "clew-world.h"

#include <stdlib.h>

/* What the plan knows of a call. */
typedef struct
{
  const ClewWord *entry;   /* nullable */
  const ClewWord *outcome; /* nullable */
  const ClewPlanMatch *match;
  const ClewPlan *plan;
  uint32_t number; /* among the calls in the trace, or CLEW_NO_CALL */
} Orders;

/* The message that a flipped probe has found. The rank runs free from there, and MPI could give a
 * wildcard that follows the old message again, so wildcards are narrowed until it is received. */
static CLEW_THREAD_LOCAL struct
{
  MPI_Comm comm;
  const ClewPlanMatch *match; /* NULL while there is none */
} flipped;

/* Narrows the wildcards of a receive, or of a probe, which @takes its message only if matched. */
static void
narrow (const Orders *orders, MPI_Comm comm, int *source, int *tag, bool takes)
{
  const ClewPlanMatch *found = flipped.match;

  clew_match_narrow (orders->match, source, tag);
  if (found == NULL || comm != flipped.comm
      || (*source != MPI_ANY_SOURCE && *source != found->source)
      || (*tag != MPI_ANY_TAG && *tag != found->tag))
    return;
  clew_match_narrow (found, source, tag);
  if (takes)
    flipped.match = NULL;
}

static int
invoke (ClewInvocation *call)
{
  if (__atomic_load_n (&clew_profile_is_on, __ATOMIC_RELAXED))
    return clew_profile_invoke (call);
  return call->invoke (call->arguments);
}

/* A poll that succeeded in the recording may be early in the replay. @flag is nullable. */
static int
insist (ClewInvocation *call, const int *flag)
{
  int result;

  do
    result = invoke (call);
  while (result == MPI_SUCCESS && flag != NULL && !*flag);
  return result;
}

static int
force_send (ClewInvocation *call, const Orders *orders)
{
  ClewSendArguments *a = call->arguments;
  int dest = a->dest;
  int result;

  if (orders->match->fate == CLEW_FATE_CANCELLED && a->request != NULL)
    return clew_substitutes_post_unmatchable (a->request);
  if (!clew_breakpoints_are_on)
    return invoke (call);
  clew_cut_call_send (a, orders->number);
  result = invoke (call);
  a->dest = dest;
  if (result == MPI_SUCCESS && clew_invocation_is (call, CLEW_TRAIT_PERSISTENT)
      && dest != MPI_PROC_NULL)
    clew_substitutes_add_send (a);
  return result;
}

static int
force_receive (ClewInvocation *call, const Orders *orders)
{
  ClewReceiveArguments *a = call->arguments;
  int result;

  if (orders->match->fate == CLEW_FATE_CANCELLED && a->request != NULL)
    return clew_substitutes_post_unmatchable (a->request);
  if (!clew_invocation_is (call, CLEW_TRAIT_PERSISTENT))
    narrow (orders, a->comm, &a->source, &a->tag, true);
  result = invoke (call);
  if (result != MPI_SUCCESS || !clew_invocation_is (call, CLEW_TRAIT_PERSISTENT)
      || a->source == MPI_PROC_NULL)
    return result;
  /* A stop inside a wait peeks at requests, and MPICH 5 then forgets a persistent one's status. */
  if (a->source == MPI_ANY_SOURCE || a->tag == MPI_ANY_TAG || clew_breakpoints_are_on)
    clew_substitutes_add_receive (a);
  return result;
}

static int
force_exchange (ClewInvocation *call, const Orders *orders)
{
  ClewExchangeArguments *a = call->arguments;
  int dest = a->dest;
  int result;

  narrow (orders, a->comm, &a->source, &a->recvtag, true);
  if (clew_breakpoints_are_on)
    clew_cut_call_exchange (call, orders->number);
  result = invoke (call);
  a->dest = dest;
  return result;
}

static int
force_probe (ClewInvocation *call, const Orders *orders)
{
  ClewProbeArguments *a = call->arguments;
  uint64_t flipped_match = orders->plan->header->flipped;

  if (flipped_match != 0 && orders->match == orders->plan->matches + flipped_match)
    {
      flipped.comm = a->comm;
      flipped.match = orders->match;
    }
  narrow (orders, a->comm, &a->source, &a->tag, a->message != NULL);
  return insist (call, orders->match->fate == CLEW_FATE_COMPLETED ? a->flag : NULL);
}

static int
force_start (ClewInvocation *call, const Orders *orders)
{
  ClewStartArguments *a = call->arguments;
  MPI_Request *requests = a->request != NULL ? a->request : a->requests;
  int count = a->request != NULL ? 1 : a->count;
  uint32_t n_sends = 0;
  int result = MPI_SUCCESS;

  /* A persistent receive may be the one that takes the message. */
  flipped.match = NULL;
  if (orders->entry == NULL || requests == NULL)
    return invoke (call);
  for (int i = 0; i < count && result == MPI_SUCCESS; i++)
    if (clew_breakpoints_are_on && orders->match[i].fate != CLEW_FATE_CANCELLED
        && clew_cut_call_start (call, orders->number, requests[i], &n_sends))
      result = clew_substitutes_start_copy (requests[i]);
    else
      result = clew_substitutes_start_request (&requests[i], &orders->match[i]);
  return result;
}

static int
force_abandon (ClewInvocation *call, const Orders *orders)
{
  ClewAbandonArguments *a = call->arguments;
  MPI_Request *own;
  int result;

  if (a->request == NULL)
    return invoke (call);
  if (clew_invocation_is (call, CLEW_TRAIT_FREES))
    {
      clew_substitutes_remove (*a->request);
      return invoke (call);
    }
  /* This cancel came too late. */
  if (orders->match->fate == CLEW_FATE_COMPLETED)
    return MPI_SUCCESS;
  own = clew_substitutes_swap_in (a->request, 1);
  result = invoke (call);
  clew_substitutes_swap_out (a->request, 1, own);
  return result;
}

/* Fills @positions with the requests that @outcome completes, in its order. Returns: how many. */
static int
list_completed (const ClewWord *outcome, int count, int *positions)
{
  int n = 0;

  for (const ClewWord *item = outcome + 1; item < CLEW_CALL_KEY_END (outcome) && n < count;
       item = clew_item_after (item))
    if (clew_item_kind_completes (clew_item_kind (item)) && item[1] >= 0 && item[1] < count)
      positions[n++] = item[1];
  return n;
}

/* The recording does not list a request that MPI_Request_get_status had already seen complete.
 * Fills @positions with all that were not pending. Returns: how many. */
static int
list_not_pending (const ClewWord *entry, int count, int *positions)
{
  const ClewWord *labels =
      clew_item_find (entry + 1, CLEW_CALL_KEY_END (entry), CLEW_ITEM_AWAIT) + 1;
  int n = 0;

  for (int i = 0; i < count; i++)
    if (labels[i] == CLEW_NO_SLOT)
      positions[n++] = i;
  return n;
}

/* Waits for the @n requests at @positions, and answers as the call itself would. */
static int
wait_for_chosen (const ClewCompleteArguments *a, const int *positions, int n, bool are_pending)
{
  MPI_Request *chosen = clew_progress_resize (NULL, n, sizeof (MPI_Request));
  int *answers = a->outcount != NULL ? a->indices : a->index;
  int n_answers = 1;
  int result;

  for (int i = 0; i < n; i++)
    chosen[i] = a->requests[positions[i]];
  if (a->outcount == NULL)
    result = PMPI_Waitany (n, chosen, a->index, a->status);
  else if (!are_pending)
    result = PMPI_Waitsome (n, chosen, &n_answers, a->indices, a->statuses);
  else
    {
      result = PMPI_Waitall (n, chosen, a->statuses);
      for (n_answers = 0; n_answers < n; n_answers++)
        answers[n_answers] = n_answers;
    }
  for (int i = 0; i < n; i++)
    a->requests[positions[i]] = chosen[i];
  for (int i = 0; i < n_answers; i++)
    if (answers[i] >= 0 && answers[i] < n)
      answers[i] = positions[answers[i]];
  if (a->outcount != NULL)
    *a->outcount = n_answers;
  if (a->flag != NULL)
    *a->flag = true;
  free (chosen);
  return result;
}

/* The same for a call that leaves the requests in place. */
static int
peek_at_chosen (const ClewCompleteArguments *a, const int *positions, int n)
{
  int result = MPI_SUCCESS;

  for (int i = 0; i < n && result == MPI_SUCCESS; i++)
    {
      (a->outcount != NULL ? a->indices : a->index)[i] = positions[i];
      for (int is_complete = false; !is_complete && result == MPI_SUCCESS;)
        result = PMPI_Request_get_status (a->requests[positions[i]], &is_complete,
                                          a->outcount != NULL ? &a->statuses[i] : a->status);
    }
  if (a->outcount != NULL)
    *a->outcount = n;
  if (a->flag != NULL)
    *a->flag = true;
  return result;
}

/* For the calls that choose among their requests. */
static int
force_choice (ClewInvocation *call, const Orders *orders)
{
  const ClewCompleteArguments *a = call->arguments;
  int *positions = clew_progress_resize (NULL, a->count, sizeof *positions);
  int n_completed = list_completed (orders->outcome, a->count, positions);
  int n = n_completed > 0 ? n_completed : list_not_pending (orders->entry, a->count, positions);
  int result;

  if (!clew_invocation_is (call, CLEW_TRAIT_PEEK))
    result = wait_for_chosen (a, positions, n, n_completed > 0);
  else
    result = n_completed > 0 ? peek_at_chosen (a, positions, n) : invoke (call);
  free (positions);
  return result;
}

static int
force_complete (ClewInvocation *call, const Orders *orders)
{
  ClewCompleteArguments *a = call->arguments;
  bool has_array = a->requests != NULL;
  bool peeks = call->number == CLEW_MPI_REQUEST_GET_STATUS;
  int count = has_array && a->count > 0 ? a->count : peeks || a->request != NULL;
  MPI_Request *requests = has_array ? a->requests : peeks ? &a->peeked : a->request;
  MPI_Request *own = clew_substitutes_swap_in (requests, count);
  int result;

  if (clew_breakpoints_are_on)
    clew_cut_call_complete (call, orders->plan, requests, count);
  if (orders->outcome == NULL)
    result = invoke (call);
  else if (has_array && count > 0
           && (a->index != NULL || (a->outcount != NULL && a->indices != NULL)))
    result = force_choice (call, orders);
  else
    result = insist (call, a->flag);
  clew_substitutes_swap_out (requests, count, own);
  return result;
}

static int
force_parrived (ClewInvocation *call, const Orders *orders)
{
  const ClewParrivedArguments *a = call->arguments;

  return insist (call, orders->outcome != NULL ? a->flag : NULL);
}

static int
force_window (ClewInvocation *call, const Orders *orders)
{
  const ClewWindowArguments *a = call->arguments;

  return insist (call, orders->outcome != NULL ? a->flag : NULL);
}

static int
force_collective (ClewInvocation *call, const Orders *orders)
{
  return clew_breakpoints_are_on && clew_cut_call_collective (call, orders->number) ? MPI_SUCCESS
                                                                                    : invoke (call);
}

static int
force_comm (ClewInvocation *call, const Orders *orders)
{
  const ClewCommArguments *a = call->arguments;

  /* MPICH would put off the callbacks of its attributes until the last request on it is over. */
  if (clew_breakpoints_are_on && a->oldcomm != NULL)
    clew_buffered_copies_deliver (*a->oldcomm);
  return invoke (call);
}

static int
force_finalize (ClewInvocation *call, const Orders *orders)
{
  if (clew_breakpoints_are_on && clew_world_count_open () == 1)
    clew_buffered_copies_finish ();
  return invoke (call);
}

int
clew_force (ClewInvocation *call, const ClewPlan *plan, const ClewPlanStep *step)
{
  static int (*const forcers[]) (ClewInvocation *, const Orders *) = {
    [CLEW_FAMILY_SEND] = force_send,         [CLEW_FAMILY_RECEIVE] = force_receive,
    [CLEW_FAMILY_EXCHANGE] = force_exchange, [CLEW_FAMILY_PARRIVED] = force_parrived,
    [CLEW_FAMILY_PROBE] = force_probe,       [CLEW_FAMILY_START] = force_start,
    [CLEW_FAMILY_ABANDON] = force_abandon,   [CLEW_FAMILY_COMPLETE] = force_complete,
    [CLEW_FAMILY_WINDOW] = force_window,     [CLEW_FAMILY_COLLECTIVE] = force_collective,
    [CLEW_FAMILY_COMM] = force_comm,         [CLEW_FAMILY_FINALIZE] = force_finalize,
  };
  ClewMpiFamily family = call->info->family;
  Orders orders = { .match = plan->matches, .plan = plan, .number = CLEW_NO_CALL };

  if (family >= sizeof forcers / sizeof *forcers || forcers[family] == NULL)
    return invoke (call);
  if (step != NULL)
    {
      orders.entry = plan->words + step->entry;
      orders.outcome = step->outcome != CLEW_OUTCOME_OPEN ? plan->words + step->outcome : NULL;
      orders.match += family != CLEW_FAMILY_COMPLETE ? step->match : 0;
      orders.number = step->call;
    }
  return forcers[family](call, &orders);
}

static void
set (int *answer, int value)
{
  if (answer != NULL)
    *answer = value;
}

int
clew_force_failure (ClewInvocation *call)
{
  const ClewCompleteArguments *complete = call->arguments;
  const ClewProbeArguments *probe = call->arguments;
  const ClewParrivedArguments *parrived = call->arguments;
  const ClewWindowArguments *window = call->arguments;

  switch (call->info->family)
    {
    case CLEW_FAMILY_PROBE:
      set (probe->flag, false);
      if (probe->message != NULL)
        *probe->message = MPI_MESSAGE_NULL;
      break;
    case CLEW_FAMILY_COMPLETE:
      set (complete->flag, false);
      set (complete->index, MPI_UNDEFINED);
      set (complete->outcount, 0);
      break;
    case CLEW_FAMILY_PARRIVED:
      set (parrived->flag, false);
      break;
    default:
      set (window->flag, false);
      break;
    }
  return MPI_SUCCESS;
}
