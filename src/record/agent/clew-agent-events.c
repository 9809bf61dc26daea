/* Describes each kind of event: its peer, tag and buffer. */
#include "clew-agent-private.h"
#include "clew-comms.h"
#include "clew-cores.h"
#include "clew-job.h"
#include "clew-plan.h"
#include "clew-python-stack.h"
#include "clew-types.h"
#include "clew-wrap-collective.h"

static ClewOccurrence
occurrence_of (ClewTriggerKind kind, const void *caller)
{
  return (ClewOccurrence){ { kind },
                           caller,
                           .peer = CLEW_STOP_NONE,
                           .tag = CLEW_STOP_NONE,
                           .python = clew_python_this_thread () };
}

static void
set_transfer (ClewOccurrence *what, int peer, int tag, const void *buffer, ClewWord length)
{
  what->peer = peer >= 0 ? peer : peer == MPI_ANY_SOURCE ? CLEW_STOP_ANY : CLEW_STOP_NONE;
  what->tag = tag >= 0 ? tag : tag == MPI_ANY_TAG ? CLEW_STOP_ANY : CLEW_STOP_NONE;
  what->buffer = buffer;
  what->length = length;
}

static void
describe_send (ClewOccurrence *what, const void *arguments)
{
  const ClewSendArguments *a = arguments;

  set_transfer (what, a->dest, a->tag, a->sendbuf, clew_bytes (a->count, a->type));
}

static void
describe_receive (ClewOccurrence *what, const void *arguments)
{
  const ClewReceiveArguments *a = arguments;

  set_transfer (what, a->source, a->tag, a->recvbuf, clew_bytes (a->count, a->type));
  if (a->message != NULL)
    what->peer = what->tag = CLEW_STOP_NONE;
}

/* It begins as a send, and ends as a receive. */
static void
describe_exchange (ClewOccurrence *what, const void *arguments)
{
  const ClewExchangeArguments *a = arguments;

  if (what->trigger.kind == CLEW_TRIGGER_END)
    set_transfer (what, a->source, a->recvtag, a->recvbuf, clew_bytes (a->count, a->type));
  else if (!clew_invocation_is (what->call, CLEW_TRAIT_REPLACES))
    set_transfer (what, a->dest, a->sendtag, a->sendbuf, clew_bytes (a->sendcount, a->sendtype));
  else
    set_transfer (what, a->dest, a->sendtag, a->recvbuf, clew_bytes (a->count, a->type));
}

static void
describe_partitioned (ClewOccurrence *what, const void *arguments)
{
  const ClewPartitionedArguments *a = arguments;
  ClewWord length = clew_partitioned_bytes (a->partitions, a->length, a->type);

  if (what->call->number == CLEW_MPI_PSEND_INIT)
    set_transfer (what, a->dest, a->tag, a->sendbuf, length);
  else
    set_transfer (what, a->source, a->tag, a->recvbuf, length);
}

static void
describe_probe (ClewOccurrence *what, const void *arguments)
{
  const ClewProbeArguments *a = arguments;

  set_transfer (what, a->source, a->tag, NULL, 0);
}

static void
describe_collective (ClewOccurrence *what, const void *arguments)
{
  const ClewCollectiveArguments *a = arguments;
  const ClewGroup *group = clew_comms_find (CLEW_HANDLE_COMM, CLEW_HANDLE (a->comm));
  bool is_given_apart = a->sendbuf != NULL && a->sendbuf != MPI_IN_PLACE;

  if (clew_invocation_is (what->call, CLEW_TRAIT_ROOTED) && a->root >= 0)
    what->peer = a->root;
  if (clew_invocation_is (what->call, CLEW_TRAIT_MULTICAST) && group != NULL)
    is_given_apart &= group->is_inter ? a->root == MPI_ROOT : a->root == group->rank;
  what->buffer = is_given_apart ? a->sendbuf : a->recvbuf;
  if (group != NULL
      && (group->out_degree >= 0 || !clew_invocation_is (what->call, CLEW_TRAIT_NEIGHBOURS)))
    what->length = clew_collective_measure (what->call, a, group);
}

static void (*const describers[]) (ClewOccurrence *what, const void *arguments) = {
  [CLEW_FAMILY_SEND] = describe_send,         [CLEW_FAMILY_RECEIVE] = describe_receive,
  [CLEW_FAMILY_EXCHANGE] = describe_exchange, [CLEW_FAMILY_PARTITIONED] = describe_partitioned,
  [CLEW_FAMILY_PROBE] = describe_probe,       [CLEW_FAMILY_COLLECTIVE] = describe_collective,
};

/* The first message that the call received or found takes the place of what was asked for. */
static void
describe_outcome (ClewOccurrence *what)
{
  const ClewRecord *outcome = clew_invocation_get_record (what->call);
  const ClewWord *item =
      clew_item_find (outcome->words, outcome->words + outcome->length, CLEW_ITEM_RECEIVED);

  if (item == NULL)
    return;
  what->peer = item[2] >= 0 ? item[2] : CLEW_STOP_NONE;
  what->tag = item[3] >= 0 ? item[3] : CLEW_STOP_NONE;
  what->length = item[4];
}

void
clew_agent_signal_call (const ClewInvocation *call, ClewTriggerKind kind)
{
  ClewOccurrence what = occurrence_of (kind, call->caller);
  size_t family = call->info->family;

  what.trigger.call = call->number;
  what.call = call;
  if (family < sizeof describers / sizeof *describers && describers[family] != NULL
      && clew_invocation_lock ())
    {
      describers[family](&what, call->arguments);
      clew_invocation_unlock ();
    }
  /* After an unrecorded call, the thread still has the outcome of the one before. */
  if (kind == CLEW_TRIGGER_END && !clew_invocation_is (call, CLEW_TRAIT_UNRECORDED))
    describe_outcome (&what);
  clew_agent_signal (&what);
}

void
clew_agent_signal_user (const char *name, const clew_field *fields, long n_fields,
                        const void *caller)
{
  ClewOccurrence what = occurrence_of (CLEW_TRIGGER_USER, caller);

  what.trigger.name = name;
  what.buffer = fields;
  what.length = n_fields * sizeof *fields;
  clew_agent_signal (&what);
}

void
clew_agent_reach_breakpoint (uint64_t number, const void *caller)
{
  ClewOccurrence what = occurrence_of (CLEW_TRIGGER_BREAKPOINT, caller);

  what.number = number;
  clew_agent_signal (&what);
}

void
clew_agent_hold (const void *caller)
{
  ClewOccurrence what = occurrence_of (CLEW_TRIGGER_HOLD, caller);

  if (clew_job_setting (CLEW_SETTING_HOLD) != 0)
    clew_agent_signal (&what);
}
