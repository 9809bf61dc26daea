/* The core of collectives: blocking, nonblocking and over neighbourhoods. */
#include "clew-wrap-collective.h"

#include "clew-slots.h"
#include "clew-types.h"

/* One side of a collective's data: one count and type for all peers, or one for each. */
typedef struct
{
  int count;
  const int *counts;
  MPI_Datatype type;
  const MPI_Datatype *types;
} Blocks;

static ClewWord
block_size (const Blocks *blocks, int peer)
{
  return clew_bytes (blocks->counts != NULL ? blocks->counts[peer] : blocks->count,
                     blocks->types != NULL ? blocks->types[peer] : blocks->type);
}

static ClewWord
total_size (const Blocks *blocks, int n_peers)
{
  ClewWord total = 0;

  if (blocks->counts == NULL)
    return n_peers * block_size (blocks, 0);
  for (int peer = 0; peer < n_peers; peer++)
    total += block_size (blocks, peer);
  return total;
}

/* It touches only arguments that count on this rank: the others may be anything. */
ClewWord
clew_collective_measure (const ClewInvocation *call, const ClewCollectiveArguments *a,
                         const ClewGroup *group)
{
  const Blocks sent = { a->sendcount, a->sendcounts, a->sendtype, a->sendtypes };
  const Blocks received = { a->recvcount, a->recvcounts, a->recvtype, a->recvtypes };
  const Blocks *given = a->sendbuf == MPI_IN_PLACE ? &received : &sent;
  bool is_root = group->is_inter ? a->root == MPI_ROOT : a->root == group->rank;

  if (a->root == MPI_PROC_NULL)
    return 0;
  if (CLEW_HANDLE (a->type) != 0)
    return clew_bytes (a->recvcounts != NULL ? a->recvcounts[group->rank] : a->count, a->type);
  if (clew_invocation_is (call, CLEW_TRAIT_MULTICAST))
    {
      int first_other = !group->is_inter && group->rank == 0 && group->n_peers > 1;

      return is_root ? block_size (&sent, first_other) : block_size (&received, 0);
    }
  if (clew_invocation_is (call, CLEW_TRAIT_TO_EACH))
    return total_size (given, clew_invocation_is (call, CLEW_TRAIT_NEIGHBOURS) ? group->out_degree
                                                                               : group->n_peers);
  return a->root == MPI_ROOT ? 0 : block_size (given, group->rank);
}

int
clew_wrap_collective (ClewInvocation *call, ClewCollectiveArguments *a)
{
  ClewRecord *record = clew_invocation_begin (call);
  ClewGroup *group = clew_comms_get (a->comm);
  bool is_rooted = clew_invocation_is (call, CLEW_TRAIT_ROOTED);

  if (group != NULL)
    {
      ClewWord bytes;

      if (clew_invocation_is (call, CLEW_TRAIT_NEIGHBOURS))
        clew_comms_note_neighbours (group, a->comm);
      bytes = clew_collective_measure (call, a, group);
      CLEW_RECORD_ADD (record, CLEW_ITEM_COLLECTIVE, group->number,
                       is_rooted ? clew_peer_word (a->root) : CLEW_PEER_NONE, 0, bytes);
    }
  record = clew_invocation_resume (call, clew_invocation_run (call));
  if (a->request != NULL && call->result == MPI_SUCCESS)
    clew_slots_add_request (record, a->request, CLEW_SLOT_ACTIVE);
  return clew_invocation_end (call);
}
