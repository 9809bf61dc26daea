#include "clew-profile.h"

#include "clew-comms.h"
#include "clew-cores.h"
#include "clew-idling.h"
#include "clew-job.h"
#include "clew-queues.h"
#include "clew-recorder.h"
#include "clew-world.h"

#include <stdio.h>
#include <unistd.h>

#define N_TYPES (CLEW_MESSAGE_DEQUEUE + 1)

typedef struct
{
  clew_profile_callback begin;
  clew_profile_callback end;
} Callbacks;

/* The recorder's lock guards it. A call works from a copy, so a begin always gets its own end. */
typedef struct
{
  Callbacks callbacks[N_TYPES];
  bool keeps_queues;
  ClewQueueLengths lengths; /* as last seen */
} Profile;

bool clew_profile_is_on;

static Profile profile;
static CLEW_THREAD_LOCAL bool is_in_callback;

static bool
is_wanted (const Profile *own, clew_profile_type type)
{
  return own->callbacks[type].begin != NULL || own->callbacks[type].end != NULL;
}

static bool
needs_queues (const Profile *own)
{
  return own->keeps_queues || is_wanted (own, CLEW_MESSAGE_ENQUEUE)
         || is_wanted (own, CLEW_MESSAGE_DEQUEUE);
}

static void
update_switch (void)
{
  /* Open queues must still hear of each communicator that is freed. */
  __atomic_store_n (&clew_profile_is_on,
                    is_wanted (&profile, CLEW_PROCESS_IDLE) || clew_queues_are_open (),
                    __ATOMIC_RELAXED);
}

static void
call_back (clew_profile_callback callback, const clew_profile_info *info)
{
  if (callback == NULL)
    return;
  is_in_callback = true;
  callback (info);
  is_in_callback = false;
}

static void
write_lengths (ClewWord unexpected, ClewWord posted)
{
  CLEW_RECORD_ADD (clew_stream_begin_fact (), CLEW_ITEM_QUEUES, unexpected, posted);
  clew_stream_end_fact ();
}

/* Raises an event for each entry by which @queue has grown or shrunk. */
static void
announce_change (const Profile *own, clew_profile_queue queue, long from, long to)
{
  clew_profile_type type = to > from ? CLEW_MESSAGE_ENQUEUE : CLEW_MESSAGE_DEQUEUE;
  clew_profile_info info = { .type = type, .queue = queue, .length = from };

  if (from == to || !is_wanted (own, type))
    return;
  info.time = PMPI_Wtime ();
  while (info.length != to)
    {
      call_back (own->callbacks[type].begin, &info);
      info.length += to > from ? 1 : -1;
      call_back (own->callbacks[type].end, &info);
    }
}

/* Returns: (nullable): the communicator whose queues @call may have been the first to fill. */
static const MPI_Comm *
find_comm (const ClewInvocation *call)
{
  switch (call->info->family)
    {
    case CLEW_FAMILY_RECEIVE:
      return ((ClewReceiveArguments *) call->arguments)->message == NULL
                 ? &((ClewReceiveArguments *) call->arguments)->comm
                 : NULL;
    case CLEW_FAMILY_EXCHANGE:
      return &((ClewExchangeArguments *) call->arguments)->comm;
    case CLEW_FAMILY_PROBE:
      return &((ClewProbeArguments *) call->arguments)->comm;
    case CLEW_FAMILY_CREATE:
      return clew_invocation_is (call, CLEW_TRAIT_NONBLOCKING)
                 ? NULL
                 : ((ClewCreateArguments *) call->arguments)->newcomm;
    default:
      return NULL;
    }
}

static void
look_at_queues (const ClewInvocation *call, int result)
{
  const MPI_Comm *comm = result == MPI_SUCCESS ? find_comm (call) : NULL;
  ClewQueueLengths now;
  Profile before;

  if (!clew_invocation_lock ())
    return;
  if (comm != NULL)
    clew_queues_watch (*comm);
  before = profile;
  now = profile.lengths = clew_queues_read ();
  if (profile.keeps_queues && memcmp (&now, &before.lengths, sizeof now) != 0)
    write_lengths (now.of[CLEW_QUEUE_UNEXPECTED], now.of[CLEW_QUEUE_POSTED]);
  clew_invocation_unlock ();

  for (clew_profile_queue queue = 0; queue < CLEW_N_QUEUES; queue++)
    announce_change (&before, queue, before.lengths.of[queue], now.of[queue]);
}

/* MPI_T must let go of what @call is about to free. */
static void
release_queues (const ClewInvocation *call)
{
  const ClewCommArguments *a = call->arguments;

  if (call->info->family == CLEW_FAMILY_COMM && a->oldcomm != NULL)
    clew_queues_forget (*a->oldcomm);
  if (call->number == CLEW_MPI_FINALIZE
      || (call->info->family == CLEW_FAMILY_FINALIZE && clew_world_count_open () == 1))
    {
      clew_queues_close ();
      profile = (Profile){ 0 };
      update_switch ();
    }
}

static void
tell_idle (bool has_ended, double time, void *data)
{
  const Callbacks *callbacks = data;

  call_back (has_ended ? callbacks->end : callbacks->begin,
             &(clew_profile_info){ .type = CLEW_PROCESS_IDLE, .time = time });
}

int
clew_profile_invoke (ClewInvocation *call)
{
  Profile own;
  int result;

  if (call->number == CLEW_USER_EVENT || !clew_comms_are_live || !clew_invocation_lock ())
    return call->invoke (call->arguments);
  release_queues (call);
  own = is_in_callback ? (Profile){ 0 } : profile;
  clew_invocation_unlock ();

  if (is_wanted (&own, CLEW_PROCESS_IDLE))
    result = clew_idling_invoke (call, tell_idle, &own.callbacks[CLEW_PROCESS_IDLE]);
  else
    result = call->invoke (call->arguments);
  if (needs_queues (&own))
    look_at_queues (call, result);
  return result;
}

void
clew_profile_start (int rank)
{
  if (clew_job_setting (CLEW_SETTING_QUEUES) == 0)
    return;
  profile.keeps_queues = clew_queues_open ();
  update_switch ();
  if (profile.keeps_queues)
    {
      write_lengths (0, 0);
      return;
    }
  write_lengths (CLEW_NO_LENGTH, CLEW_NO_LENGTH);
  if (rank == 0)
    dprintf (STDERR_FILENO, "clew: --queues is unsupported: this MPI does not tell the lengths of "
                            "its queues. All else is recorded\n");
}

static clew_profile_result
set_callbacks (clew_profile_type type, Callbacks callbacks)
{
  if (type != CLEW_PROCESS_IDLE && (callbacks.begin != NULL || callbacks.end != NULL))
    {
      if (!clew_comms_are_live)
        return CLEW_PROFILE_INVALID;
      if (!clew_queues_open ())
        return CLEW_PROFILE_UNSUPPORTED;
      if (!needs_queues (&profile))
        profile.lengths = clew_queues_read ();
    }
  profile.callbacks[type] = callbacks;
  update_switch ();
  return CLEW_PROFILE_OK;
}

clew_profile_result
clew_profile_set (long type, const clew_profile_callback *callbacks)
{
  clew_profile_result result;

  if (type < 0 || type >= N_TYPES || !clew_invocation_lock ())
    return CLEW_PROFILE_INVALID;
  result = set_callbacks (type, (Callbacks){ callbacks[0], callbacks[1] });
  clew_invocation_unlock ();
  return result;
}
