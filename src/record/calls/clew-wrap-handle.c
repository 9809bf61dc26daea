/* The cores of the calls that make, use and free communicators, windows and files. */
#include "clew-comms.h"
#include "clew-cores.h"
#include "clew-errors.h"
#include "clew-gaps.h"
#include "clew-slots.h"
#include "clew-types.h"

#include <string.h>

static void
add_collective (ClewRecord *record, ClewWord comm, ClewWord bytes)
{
  if (comm != CLEW_NO_COMM)
    CLEW_RECORD_ADD (record, CLEW_ITEM_COLLECTIVE, comm, CLEW_PEER_NONE, 0, bytes);
}

static void
add_outcome (ClewRecord *record, const ClewGroup *made, MPI_Request *request)
{
  if (made != NULL)
    CLEW_RECORD_ADD (record, CLEW_ITEM_MADE, made->number);
  if (request != NULL)
    clew_slots_add_request (record, request, CLEW_SLOT_ACTIVE);
}

/* Returns: what tells the new communicator from others that its members make at the same time. */
static int
get_tag (const ClewCreateArguments *a)
{
  if (a->stringtag == NULL)
    return a->tag;
  return (int) (clew_checksum (0, a->stringtag, strlen (a->stringtag)) & INT_MAX);
}

static ClewGroup *
add_comm (const ClewInvocation *call, const ClewCreateArguments *a, const ClewGroup *parent,
          ClewWord announced)
{
  if (*a->newcomm == MPI_COMM_NULL)
    return NULL;
  if (a->stringtag != NULL)
    clew_errors_watch_comm (*a->newcomm);
  if (announced != CLEW_NO_COMM)
    return clew_comms_adopt (*a->newcomm, announced);
  if (clew_invocation_is (call, CLEW_TRAIT_COPY))
    return clew_comms_add_copy (CLEW_HANDLE_COMM, CLEW_HANDLE (*a->newcomm), parent);
  return clew_comms_add (
      *a->newcomm, clew_invocation_is (call, CLEW_TRAIT_PARENTLESS) ? NULL : parent, get_tag (a));
}

/* Only the leader's peer communicator counts: the others' may be anything. */
static void
add_leaders (ClewRecord *record, const ClewCreateArguments *a, const ClewGroup *local)
{
  const ClewGroup *peers = a->leader == local->rank ? clew_comms_get (a->peer_comm) : NULL;

  CLEW_RECORD_ADD (record, CLEW_ITEM_LEADERS, a->leader, clew_group_number (peers),
                   a->remote_leader, clew_tag_word (a->tag));
}

/* For MPI_Intercomm_create_from_groups, which has no communicator: its local group gets a number of
 * its own, and the leaders meet in the world. Only a leader's remote group counts. */
static void
add_groups (ClewRecord *record, const ClewCreateArguments *a)
{
  ClewWord local = clew_comms_announce (a->group, NULL, get_tag (a));
  int rank;

  if (local == CLEW_NO_COMM)
    return;
  PMPI_Group_rank (a->group, &rank);
  add_collective (record, local, 0);
  if (rank != a->leader)
    CLEW_RECORD_ADD (record, CLEW_ITEM_LEADERS, a->leader, CLEW_NO_COMM, 0, 0);
  else
    {
      int other = clew_comms_find_world_rank (a->remote_group, a->remote_leader);

      CLEW_RECORD_ADD (record, CLEW_ITEM_LEADERS, a->leader, 0,
                       other != CLEW_OUTSIDER ? other : CLEW_PEER_NONE, get_tag (a));
    }
}

int
clew_wrap_create (ClewInvocation *call, ClewCreateArguments *a)
{
  ClewRecord *record = clew_invocation_begin (call);
  const ClewGroup *parent = clew_comms_get (a->comm);
  ClewWord announced = CLEW_NO_COMM;

  if (clew_invocation_is (call, CLEW_TRAIT_BY_GROUP))
    {
      announced = clew_comms_announce (a->group, parent, get_tag (a));
      add_collective (record, announced, 0);
    }
  else if (call->number == CLEW_MPI_INTERCOMM_CREATE_FROM_GROUPS)
    add_groups (record, a);
  else
    add_collective (record, clew_group_number (parent), 0);
  if (call->number == CLEW_MPI_INTERCOMM_CREATE && parent != NULL)
    add_leaders (record, a, parent);
  a->handler = clew_errors_replace_handler (a->handler);

  record = clew_invocation_resume (call, clew_invocation_run (call));
  if (call->result == MPI_SUCCESS)
    add_outcome (record, add_comm (call, a, parent, announced), a->request);
  return clew_invocation_end (call);
}

int
clew_wrap_comm (ClewInvocation *call, ClewCommArguments *a)
{
  ClewRecord *record = clew_invocation_begin (call);
  ClewGroup *old = NULL;

  if (a->oldcomm != NULL)
    old = clew_comms_find (CLEW_HANDLE_COMM, CLEW_HANDLE (*a->oldcomm));
  if (call->number == CLEW_MPI_COMM_DISCONNECT && old != NULL)
    CLEW_RECORD_ADD (record, CLEW_ITEM_DISCONNECT, old->number);

  clew_invocation_resume (call, clew_invocation_run (call));
  if (call->result == MPI_SUCCESS && a->name != NULL)
    clew_comms_note_name (a->comm, a->name);
  if (call->result == MPI_SUCCESS)
    clew_comms_remove (old);
  return clew_invocation_end (call);
}

/* A window or file orders its collectives by itself, so it counts as a communicator.
 * Returns: the one that the call works on: @handle, or @comm for the call that makes it. */
static ClewGroup *
begin_access (ClewInvocation *call, ClewHandleKind kind, uintptr_t handle, MPI_Comm comm,
              MPI_Count count, MPI_Datatype type)
{
  ClewRecord *record = clew_invocation_begin (call);
  ClewGroup *group = clew_invocation_is (call, CLEW_TRAIT_COPY) ? clew_comms_get (comm)
                                                                : clew_comms_find (kind, handle);

  if (clew_invocation_is (call, CLEW_TRAIT_WINDOW_SYNC))
    clew_gaps_warn_of_window_sync (call->info);
  if (clew_invocation_is (call, CLEW_TRAIT_TOGETHER))
    add_collective (record, clew_group_number (group), clew_bytes (count, type));
  return group;
}

/* @made is the new handle, if the call makes one. */
static int
end_access (ClewInvocation *call, int result, ClewGroup *group, ClewHandleKind kind, uintptr_t made,
            MPI_Request *request)
{
  ClewRecord *record = clew_invocation_resume (call, result);
  bool makes = clew_invocation_is (call, CLEW_TRAIT_COPY);

  if (result != MPI_SUCCESS)
    return clew_invocation_end (call);
  add_outcome (record, makes ? clew_comms_add_copy (kind, made, group) : NULL, request);
  if (clew_invocation_is (call, CLEW_TRAIT_FREES))
    clew_comms_remove (group);
  return clew_invocation_end (call);
}

int
clew_wrap_window (ClewInvocation *call, ClewWindowArguments *a)
{
  uintptr_t handle = CLEW_HANDLE (a->oldwin != NULL ? *a->oldwin : a->win);
  ClewGroup *group = begin_access (call, CLEW_HANDLE_WINDOW, handle, a->comm, a->count, a->type);
  int result = clew_invocation_run (call);

  if (result == MPI_SUCCESS && a->newwin != NULL)
    clew_errors_watch_window (*a->newwin);
  if (result == MPI_SUCCESS && a->flag != NULL && !*a->flag)
    {
      clew_invocation_resume_failed (call);
      return clew_invocation_end (call);
    }
  return end_access (call, result, group, CLEW_HANDLE_WINDOW,
                     a->newwin != NULL ? CLEW_HANDLE (*a->newwin) : 0, a->request);
}

int
clew_wrap_file (ClewInvocation *call, ClewFileArguments *a)
{
  uintptr_t handle = CLEW_HANDLE (a->oldfile != NULL ? *a->oldfile : a->file);
  ClewGroup *group = begin_access (call, CLEW_HANDLE_FILE, handle, a->comm, a->count, a->type);
  int result = clew_invocation_run (call);

  return end_access (call, result, group, CLEW_HANDLE_FILE,
                     a->newfile != NULL ? CLEW_HANDLE (*a->newfile) : 0, a->request);
}
