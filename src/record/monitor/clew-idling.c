#include "clew-idling.h"

#include "clew-comms.h"
#include "clew-cores.h"
#include "clew-world.h"

/* MPI may make progress only after a poll has looked, and only a little each time. So a message
 * that has arrived may take a few polls to show. */
#define FIRST_POLLS 3
#define ARRIVAL_BITS 10

typedef struct
{
  ClewInvocation *call;
  ClewIdleListener listener;
  void *data;
} Idler;

/* Requests whose message was there when they were posted. A clash only forgets one. */
static uintptr_t arrivals[1 << ARRIVAL_BITS];

static int
invoke (const Idler *idler)
{
  return idler->call->invoke (idler->call->arguments);
}

static void
begin (const Idler *idler)
{
  idler->listener (false, PMPI_Wtime (), idler->data);
}

static void
end (const Idler *idler, double time)
{
  idler->listener (true, time, idler->data);
}

static int
invoke_idly (const Idler *idler)
{
  int result;

  begin (idler);
  result = invoke (idler);
  end (idler, PMPI_Wtime ());
  return result;
}

/* Receives and probes. A call with wrong arguments goes to MPI as it is, and fails as it would. */

static bool
is_address (MPI_Comm comm, int peer, int tag)
{
  const ClewGroup *group;
  bool is_sound;

  if (!clew_invocation_lock ())
    return false;
  group = clew_comms_get (comm);
  is_sound = group != NULL && peer >= 0 && peer < group->n_peers && tag >= 0;
  clew_invocation_unlock ();
  if (is_sound)
    {
      int *highest;
      int found;

      PMPI_Comm_get_attr (clew_world_is_initialized ? MPI_COMM_WORLD : comm, MPI_TAG_UB, &highest,
                          &found);
      is_sound = found && tag <= *highest;
    }
  return is_sound;
}

static bool
can_probe (MPI_Comm comm, int source, int tag)
{
  return is_address (comm, source == MPI_ANY_SOURCE ? 0 : source, tag == MPI_ANY_TAG ? 0 : tag);
}

static bool
is_buffer (MPI_Count count, MPI_Datatype type)
{
  return count >= 0 && type != MPI_DATATYPE_NULL && CLEW_HANDLE (type) != 0;
}

static bool
has_come (MPI_Comm comm, int source, int tag)
{
  int found = 0;

  for (int i = 0; i < FIRST_POLLS && !found; i++)
    PMPI_Iprobe (source, tag, comm, &found, MPI_STATUS_IGNORE);
  return found;
}

static void
await_message (const Idler *idler, MPI_Comm comm, int source, int tag)
{
  if (has_come (comm, source, tag))
    return;
  begin (idler);
  PMPI_Probe (source, tag, comm, MPI_STATUS_IGNORE);
  end (idler, PMPI_Wtime ());
}

static uintptr_t *
arrival_of (MPI_Request request)
{
  return &arrivals[clew_hash (CLEW_HANDLE (request), ARRIVAL_BITS)];
}

/* Handles are used again, so each new request must be noted. @request is nullable. */
static int
post (const Idler *idler, const MPI_Request *request, bool has_arrived)
{
  int result = invoke (idler);

  if (result == MPI_SUCCESS && request != NULL)
    __atomic_store_n (arrival_of (*request), has_arrived ? CLEW_HANDLE (*request) : 0,
                      __ATOMIC_RELAXED);
  return result;
}

static int
idle_in_receive (const Idler *idler, const ClewReceiveArguments *a)
{
  bool is_sound = a->message == NULL && is_buffer (a->count, a->type)
                  && !clew_invocation_is (idler->call, CLEW_TRAIT_PERSISTENT)
                  && can_probe (a->comm, a->source, a->tag);

  if (a->request != NULL)
    return post (idler, a->request,
                 a->message != NULL || (is_sound && has_come (a->comm, a->source, a->tag)));
  if (is_sound)
    await_message (idler, a->comm, a->source, a->tag);
  return invoke (idler);
}

/* The send must be under way first: the peer may answer only once it has it. */
static int
idle_in_sendrecv (const Idler *idler, ClewExchangeArguments *a)
{
  MPI_Request request = MPI_REQUEST_NULL;
  int dest = a->dest;
  int result;
  int sent;

  if (!is_buffer (a->count, a->type) || !is_buffer (a->sendcount, a->sendtype)
      || !can_probe (a->comm, a->source, a->recvtag)
      || !is_address (a->comm, dest == MPI_PROC_NULL ? 0 : dest, a->sendtag))
    return invoke (idler);
  result = CLEW_COUNTED_CALL (a->sendcount, Isend, a->sendbuf, a->sendcount, a->sendtype, dest,
                              a->sendtag, a->comm, &request);
  if (result != MPI_SUCCESS)
    return result;
  await_message (idler, a->comm, a->source, a->recvtag);
  a->dest = MPI_PROC_NULL;
  result = invoke (idler);
  a->dest = dest;
  sent = PMPI_Wait (&request, MPI_STATUS_IGNORE);
  return result != MPI_SUCCESS ? result : sent;
}

static int
idle_in_probe (const Idler *idler, const ClewProbeArguments *a)
{
  if (can_probe (a->comm, a->source, a->tag))
    await_message (idler, a->comm, a->source, a->tag);
  return invoke (idler);
}

/* Waits */

/* Returns: whether the wait has nothing left to do but take in messages that are there. */
static bool
has_all_it_needs (ClewMpiCall number, const MPI_Request *requests, int count)
{
  int n_arrived = 0;
  int n_pending = 0;

  for (int i = 0; i < count; i++)
    if (requests[i] != MPI_REQUEST_NULL)
      {
        n_pending++;
        n_arrived += __atomic_load_n (arrival_of (requests[i]), __ATOMIC_RELAXED)
                     == CLEW_HANDLE (requests[i]);
      }
  return n_arrived >= (number == CLEW_MPI_WAITALL ? n_pending : 1);
}

/* Returns: whether the wait is over, with @result. */
static bool
test (ClewMpiCall number, const ClewCompleteArguments *a, int *result)
{
  int is_done = 0;

  if (number == CLEW_MPI_WAIT)
    *result = PMPI_Test (a->request, &is_done, a->status);
  else if (number == CLEW_MPI_WAITALL)
    *result = PMPI_Testall (a->count, a->requests, &is_done, a->statuses);
  else if (number == CLEW_MPI_WAITANY)
    *result = PMPI_Testany (a->count, a->requests, a->index, &is_done, a->status);
  else
    *result = PMPI_Testsome (a->count, a->requests, a->outcount, a->indices, a->statuses);
  return *result != MPI_SUCCESS || is_done || (a->outcount != NULL && *a->outcount != 0);
}

static int
idle_in_wait (const Idler *idler, const ClewCompleteArguments *a)
{
  ClewMpiCall number = idler->call->number;
  const MPI_Request *requests = number == CLEW_MPI_WAIT ? a->request : a->requests;
  double earlier;
  double latest;
  int result;

  if (requests == NULL
      || has_all_it_needs (number, requests, number == CLEW_MPI_WAIT ? 1 : a->count))
    return invoke (idler);
  for (int i = 0; i < FIRST_POLLS; i++)
    if (test (number, a, &result))
      return result;

  /* The test that succeeds, or the one before it, has also copied the message. */
  begin (idler);
  earlier = latest = PMPI_Wtime ();
  while (!test (number, a, &result))
    {
      earlier = latest;
      latest = PMPI_Wtime ();
    }
  end (idler, earlier);
  return result;
}

int
clew_idling_invoke (ClewInvocation *call, ClewIdleListener listener, void *data)
{
  const Idler idler = { call, listener, data };

  if (clew_invocation_is (call, CLEW_TRAIT_POLL))
    return invoke (&idler);
  switch (call->info->family)
    {
    case CLEW_FAMILY_SEND:
      return post (&idler, ((ClewSendArguments *) call->arguments)->request, false);
    case CLEW_FAMILY_RECEIVE:
      return idle_in_receive (&idler, call->arguments);
    case CLEW_FAMILY_EXCHANGE:
      return call->number == CLEW_MPI_SENDRECV
                 ? idle_in_sendrecv (&idler, call->arguments)
                 : post (&idler, ((ClewExchangeArguments *) call->arguments)->request, false);
    case CLEW_FAMILY_PROBE:
      return idle_in_probe (&idler, call->arguments);
    case CLEW_FAMILY_COMPLETE:
      return idle_in_wait (&idler, call->arguments);
    case CLEW_FAMILY_COLLECTIVE:
      return call->number == CLEW_MPI_BARRIER
                 ? invoke_idly (&idler)
                 : post (&idler, ((ClewCollectiveArguments *) call->arguments)->request, false);
    default:
      return invoke (&idler);
    }
}
