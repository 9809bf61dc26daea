/* The cores of sends, receives and probes. */
#include "clew-comms.h"
#include "clew-cores.h"
#include "clew-counters.h"
#include "clew-isendrecv.h"
#include "clew-slots.h"
#include "clew-types.h"

static inline void
add_transfer (ClewRecord *record, ClewItemKind kind, MPI_Comm comm, int peer, int tag,
              ClewWord bytes)
{
  ClewWord number = clew_group_number (clew_comms_get (comm));

  CLEW_RECORD_ADD (record, kind, number, clew_peer_word (peer), clew_tag_word (tag), bytes);
}

static inline void
add_request (const ClewInvocation *call, ClewRecord *record, MPI_Request *request, unsigned flags)
{
  if (call->result != MPI_SUCCESS)
    return;
  if (!clew_invocation_is (call, CLEW_TRAIT_PERSISTENT))
    flags |= CLEW_SLOT_ACTIVE;
  clew_slots_add_request (record, request, flags);
}

/* Pairing needs the status, also where the program ignores it. */
static inline void
keep_status (MPI_Status **status, MPI_Status *own)
{
  if (*status == MPI_STATUS_IGNORE)
    *status = own;
}

/* A message that was too long for its buffer was received all the same. */
static inline void
add_received (const ClewInvocation *call, ClewRecord *record, const MPI_Status *status)
{
  if (call->result == MPI_SUCCESS || clew_error_class (call->result) == MPI_ERR_TRUNCATE)
    clew_record_add_status (record, CLEW_OWN, status);
}

CLEW_HOT_CORE int
clew_wrap_send (ClewInvocation *call, ClewSendArguments *a)
{
  ClewRecord *record = clew_invocation_begin (call);

  add_transfer (record, CLEW_ITEM_SEND, a->comm, a->dest, a->tag, clew_bytes (a->count, a->type));
  record = clew_invocation_resume (call, clew_invocation_run (call));
  if (a->request != NULL)
    add_request (call, record, a->request, 0);
  if (clew_invocation_is (call, CLEW_TRAIT_PERSISTENT))
    clew_counters_note_persistent (record, CLEW_COUNTERS_SENT,
                                   a->dest != MPI_PROC_NULL ? clew_bytes (a->count, a->type)
                                                            : CLEW_NOT_COUNTED);
  return clew_invocation_end (call);
}

CLEW_HOT_CORE int
clew_wrap_receive (ClewInvocation *call, ClewReceiveArguments *a)
{
  ClewRecord *record = clew_invocation_begin (call);
  bool has_source = a->message != NULL || a->source != MPI_PROC_NULL;
  int message = clew_slots_claim_message (a->message);
  MPI_Status status = { 0 };

  if (a->message != NULL)
    CLEW_RECORD_ADD (record, CLEW_ITEM_TAKE, message);
  else
    add_transfer (record, CLEW_ITEM_RECEIVE, a->comm, a->source, a->tag,
                  clew_bytes (a->count, a->type));
  keep_status (&a->status, &status);

  record = clew_invocation_resume (call, clew_invocation_run (call));
  clew_slots_release (message);
  if (a->request != NULL)
    add_request (call, record, a->request,
                 CLEW_SLOT_RECEIVES | (has_source ? CLEW_SLOT_HAS_SOURCE : 0));
  else
    add_received (call, record, a->status);
  return clew_invocation_end (call);
}

CLEW_HOT_CORE int
clew_wrap_exchange (ClewInvocation *call, ClewExchangeArguments *a)
{
  ClewRecord *record = clew_invocation_begin (call);
  ClewWord room = clew_bytes (a->count, a->type);
  ClewWord sent = clew_invocation_is (call, CLEW_TRAIT_REPLACES)
                      ? room
                      : clew_bytes (a->sendcount, a->sendtype);
  MPI_Status status = { 0 };

  add_transfer (record, CLEW_ITEM_SEND, a->comm, a->dest, a->sendtag, sent);
  add_transfer (record, CLEW_ITEM_RECEIVE, a->comm, a->source, a->recvtag, room);
  keep_status (&a->status, &status);
  if (a->request != NULL)
    clew_isendrecv_keep_status (call);

  record = clew_invocation_resume (call, clew_invocation_run (call));
  if (a->request != NULL)
    add_request (call, record, a->request,
                 a->source != MPI_PROC_NULL ? CLEW_SLOT_RECEIVES | CLEW_SLOT_HAS_SOURCE : 0);
  else
    add_received (call, record, a->status);
  return clew_invocation_end (call);
}

int
clew_wrap_probe (ClewInvocation *call, ClewProbeArguments *a)
{
  ClewRecord *record = clew_invocation_begin (call);
  MPI_Status status = { 0 };
  int result;

  add_transfer (record, CLEW_ITEM_PROBE, a->comm, a->source, a->tag, 0);
  keep_status (&a->status, &status);

  result = clew_invocation_run (call);
  if (result == MPI_SUCCESS && a->flag != NULL && !*a->flag)
    {
      clew_invocation_resume_failed (call);
      return clew_invocation_end (call);
    }
  record = clew_invocation_resume (call, result);
  add_received (call, record, a->status);
  if (result == MPI_SUCCESS && a->message != NULL)
    clew_slots_add_message (record, a->message);
  return clew_invocation_end (call);
}
