/* The cores of partitioned transfers. Their requests are started and completed like any other. */
#include "clew-comms.h"
#include "clew-cores.h"
#include "clew-counters.h"
#include "clew-slots.h"
#include "clew-types.h"

/* The status of a receive is not kept: it has no wildcards, and gets all that it asks for. */
int
clew_wrap_partitioned (ClewInvocation *call, ClewPartitionedArguments *a)
{
  ClewRecord *record = clew_invocation_begin (call);
  const ClewGroup *group = clew_comms_get (a->comm);
  bool sends = call->number == CLEW_MPI_PSEND_INIT;
  int peer = sends ? a->dest : a->source;
  ClewWord bytes = clew_partitioned_bytes (a->partitions, a->length, a->type);

  CLEW_RECORD_ADD (record, sends ? CLEW_ITEM_SEND : CLEW_ITEM_RECEIVE, clew_group_number (group),
                   clew_peer_word (peer), clew_tag_word (a->tag), bytes);
  CLEW_RECORD_ADD (record, CLEW_ITEM_PARTITIONS, a->partitions);

  record = clew_invocation_resume (call, clew_invocation_run (call));
  if (call->result != MPI_SUCCESS)
    return clew_invocation_end (call);
  if (group != NULL)
    CLEW_RECORD_ADD (record, CLEW_ITEM_MADE,
                     clew_comms_announce_partitioned (group, peer, a->tag, sends));
  clew_slots_add_request (record, a->request, 0);
  clew_counters_note_persistent (record, sends ? CLEW_COUNTERS_SENT : CLEW_COUNTERS_RECEIVED,
                                 peer != MPI_PROC_NULL ? bytes : CLEW_NOT_COUNTED);
  return clew_invocation_end (call);
}

static void
append_run (ClewRecord *record, int first, int last)
{
  clew_record_append (record, first);
  clew_record_append (record, last);
}

/* The slot is not claimed, since other threads may work on the request at the same time. */
int
clew_wrap_pready (ClewInvocation *call, ClewPreadyArguments *a)
{
  ClewRecord *record = clew_invocation_begin (call);

  CLEW_RECORD_ADD (record, CLEW_ITEM_READY, clew_slots_find_request (a->peeked));
  if (call->number == CLEW_MPI_PREADY)
    append_run (record, a->partition, a->partition);
  else if (call->number == CLEW_MPI_PREADY_RANGE)
    append_run (record, a->partition, a->last);
  for (int i = 0; a->partition_list != NULL && i < a->count; i++)
    append_run (record, a->partition_list[i], a->partition_list[i]);
  return clew_invocation_finish (call);
}

int
clew_wrap_parrived (ClewInvocation *call, ClewParrivedArguments *a)
{
  ClewRecord *record = clew_invocation_begin (call);
  int result;

  CLEW_RECORD_ADD (record, CLEW_ITEM_AWAIT, clew_slots_find_request (a->peeked));
  CLEW_RECORD_ADD (record, CLEW_ITEM_ARRIVED, a->partition);

  result = clew_invocation_run (call);
  if (result == MPI_SUCCESS && !*a->flag)
    clew_invocation_resume_failed (call);
  else
    clew_invocation_resume (call, result);
  return clew_invocation_end (call);
}
