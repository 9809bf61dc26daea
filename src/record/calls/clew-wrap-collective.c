/* The core of collectives: blocking, nonblocking, persistent and over neighbourhoods.
 *
 * It touches only arguments that count on this rank: the others may be anything. */
#include "clew-wrap-collective.h"

#include "clew-collective-pattern.h"
#include "clew-counters.h"
#include "clew-operators.h"
#include "clew-slots.h"
#include "clew-types.h"

/* One side of a collective's data: one count and type for all peers, or one for each. */
typedef struct
{
  MPI_Count count;
  const void *counts;
  MPI_Datatype type;
  const MPI_Datatype *types;
  int n_blocks;     /* 0 if this side does not count on this rank */
  const int *peers; /* of each block, in a topology; else block i is for peer i */
  bool is_large;
} Blocks;

typedef struct
{
  ClewCollectivePattern pattern;
  int rank;
  Blocks sent;
  Blocks received;
} Transfer;

static MPI_Count
block_count (const Blocks *blocks, int block)
{
  return blocks->counts != NULL ? clew_count_at (blocks->counts, block, blocks->is_large)
                                : blocks->count;
}

static MPI_Datatype
block_type (const Blocks *blocks, int block)
{
  return blocks->types != NULL ? blocks->types[block] : blocks->type;
}

static int
block_peer (const Blocks *blocks, int block)
{
  return blocks->peers != NULL ? blocks->peers[block] : block;
}

static ClewWord
block_size (const Blocks *blocks, int block)
{
  return clew_bytes (block_count (blocks, block), block_type (blocks, block));
}

static ClewWord
first_size (const Blocks *blocks)
{
  return blocks->n_blocks > 0 ? block_size (blocks, 0) : CLEW_NO_SIZE;
}

static ClewWord
total_size (const Blocks *blocks)
{
  ClewWord total = 0;

  if (blocks->counts == NULL && blocks->n_blocks > 0)
    return blocks->n_blocks * block_size (blocks, 0);
  for (int block = 0; block < blocks->n_blocks; block++)
    total += block_size (blocks, block);
  return total;
}

/* Returns: the block of @blocks that a rank sends from or receives in, with MPI_IN_PLACE. */
static Blocks
own_block (const Blocks *blocks, int rank)
{
  return (Blocks){ block_count (blocks, rank), .type = blocks->type, .n_blocks = 1 };
}

static bool
is_root (const ClewCollectiveArguments *a, const ClewGroup *group)
{
  return group->is_inter ? a->root == MPI_ROOT : a->root == group->rank;
}

/* The root's side has a block for each peer, and the other side has one. */
static void
apply_root (Blocks *of_root, Blocks *of_member, const void *member_buffer,
            const ClewCollectiveArguments *a, const ClewGroup *group)
{
  bool is_member = !group->is_inter || (a->root != MPI_ROOT && a->root != MPI_PROC_NULL);

  of_root->n_blocks = is_root (a, group) ? group->n_peers : 0;
  of_member->n_blocks = is_member && member_buffer != MPI_IN_PLACE;
  if (is_member && member_buffer == MPI_IN_PLACE && is_root (a, group))
    *of_member = own_block (of_root, group->rank);
}

static Transfer
describe (const ClewInvocation *call, const ClewCollectiveArguments *a, const ClewGroup *group)
{
  const Blocks whole = { a->count, a->recvcounts, a->type, .n_blocks = 1, .is_large = a->is_large };
  Transfer transfer = {
    .pattern = clew_collective_pattern (call->info->operation),
    .rank = group->rank,
    .sent = { a->sendcount, a->sendcounts, a->sendtype, a->sendtypes, group->n_peers, NULL,
              a->is_large },
    .received = { a->recvcount, a->recvcounts, a->recvtype, a->recvtypes, group->n_peers, NULL,
                  a->is_large },
  };
  Blocks *sent = &transfer.sent;
  Blocks *received = &transfer.received;

  switch (transfer.pattern)
    {
    case CLEW_COLLECTIVE_PATTERN_NONE:
      sent->n_blocks = received->n_blocks = 0;
      break;
    case CLEW_COLLECTIVE_PATTERN_BROADCAST:
      *sent = *received = whole;
      apply_root (sent, received, NULL, a, group);
      break;
    case CLEW_COLLECTIVE_PATTERN_REDUCTION:
      *sent = *received = whole;
      if (clew_invocation_is (call, CLEW_TRAIT_ROOTED))
        apply_root (received, sent, NULL, a, group);
      break;
    case CLEW_COLLECTIVE_PATTERN_REDUCE_SCATTER:
      *sent = whole;
      *received = own_block (&whole, group->rank);
      PMPI_Comm_size (a->comm, &sent->n_blocks);
      break;
    case CLEW_COLLECTIVE_PATTERN_SCATTER:
    case CLEW_COLLECTIVE_PATTERN_SCATTERV:
      apply_root (sent, received, a->recvbuf, a, group);
      break;
    case CLEW_COLLECTIVE_PATTERN_GATHER:
    case CLEW_COLLECTIVE_PATTERN_GATHERV:
      apply_root (received, sent, a->sendbuf, a, group);
      break;
    default:
      if (clew_invocation_is (call, CLEW_TRAIT_NEIGHBOURS))
        {
          sent->n_blocks = group->out_degree;
          sent->peers = group->destinations;
          received->n_blocks = group->in_degree;
          received->peers = group->sources;
        }
      else if (a->sendbuf == MPI_IN_PLACE && !group->is_inter)
        *sent = clew_invocation_is (call, CLEW_TRAIT_TO_EACH) ? *received
                                                              : own_block (received, group->rank);
      break;
    }
  return transfer;
}

static ClewWord
measure (const ClewInvocation *call, const Transfer *transfer, const ClewGroup *group)
{
  const Blocks *sent = &transfer->sent;

  if (clew_invocation_is (call, CLEW_TRAIT_MULTICAST) && sent->n_blocks == 0)
    return transfer->received.n_blocks > 0 ? block_size (&transfer->received, 0) : 0;
  if (clew_invocation_is (call, CLEW_TRAIT_MULTICAST))
    return block_size (sent, !group->is_inter && group->rank == 0 && group->n_peers > 1);
  if (clew_invocation_is (call, CLEW_TRAIT_TO_EACH)
      || transfer->pattern == CLEW_COLLECTIVE_PATTERN_REDUCE_SCATTER)
    return total_size (sent);
  if (sent->n_blocks > 0 || clew_invocation_is (call, CLEW_TRAIT_NEIGHBOURS))
    return block_size (sent, 0);
  return 0;
}

ClewWord
clew_collective_measure (const ClewInvocation *call, const ClewCollectiveArguments *a,
                         const ClewGroup *group)
{
  Transfer transfer = describe (call, a, group);

  return measure (call, &transfer, group);
}

/* Returns: whether MPI will accept the counts and types. */
static bool
is_valid (const Blocks *blocks)
{
  int n_distinct = blocks->counts != NULL ? blocks->n_blocks : blocks->n_blocks > 0;

  for (int block = 0; block < n_distinct; block++)
    {
      MPI_Datatype type = block_type (blocks, block);
      MPI_Count count = block_count (blocks, block);

      if (block_peer (blocks, block) >= 0 && count != 0
          && (count < 0 || CLEW_HANDLE (type) == 0 || type == MPI_DATATYPE_NULL))
        return false;
    }
  return true;
}

/* Returns: whether the program has passed a null pointer for an array of counts. */
static bool
lacks_counts (const Transfer *transfer)
{
  const Blocks *blocks =
      transfer->pattern == CLEW_COLLECTIVE_PATTERN_SCATTERV ? &transfer->sent : &transfer->received;

  return blocks->n_blocks > 0 && blocks->counts == NULL
         && (transfer->pattern == CLEW_COLLECTIVE_PATTERN_SCATTERV
             || transfer->pattern == CLEW_COLLECTIVE_PATTERN_GATHERV
             || transfer->pattern == CLEW_COLLECTIVE_PATTERN_ALLGATHERV
             || transfer->pattern == CLEW_COLLECTIVE_PATTERN_PAIRWISE);
}

static void
append_pair (ClewRecord *record, ClewWord first, ClewWord second)
{
  clew_record_append (record, first);
  clew_record_append (record, second);
}

static void
append_root_blocks (ClewRecord *record, const Blocks *blocks)
{
  if (blocks->n_blocks > 0)
    clew_record_append (record, 0);
  for (int block = 0; block < blocks->n_blocks; block++)
    clew_record_append (record, block_size (blocks, block));
}

static uint64_t
checksum_of_common_blocks (const Blocks *blocks)
{
  uint64_t checksum = 0;

  for (int block = 0; block < blocks->n_blocks; block++)
    checksum += block_size (blocks, block) * clew_block_weight (block, 0);
  return checksum;
}

static void
append_senders (ClewRecord *record, const Blocks *received)
{
  int first = 0;
  int count = 0;

  for (int block = 0; block < received->n_blocks; block++)
    {
      int peer = block_peer (received, block);

      if (peer < 0 || block_size (received, block) == 0)
        continue;
      if (count > 0 && peer != first + count)
        {
          append_pair (record, first, count);
          count = 0;
        }
      if (count++ == 0)
        first = peer;
    }
  append_pair (record, first, count);
}

static void
append_pairwise (ClewRecord *record, const Transfer *transfer, bool is_inter)
{
  const Blocks *sent = &transfer->sent;
  const Blocks *received = &transfer->received;
  ClewWord sent_total = 0;
  ClewWord received_total = 0;
  uint64_t checksum = 0;
  bool hears_all = true;

  for (int block = 0; block < sent->n_blocks; block++)
    {
      int peer = block_peer (sent, block);
      ClewWord size = peer >= 0 ? block_size (sent, block) : 0;

      sent_total += size;
      checksum += size * clew_block_weight (transfer->rank, peer);
    }
  for (int block = 0; block < received->n_blocks; block++)
    {
      int peer = block_peer (received, block);
      ClewWord size = peer >= 0 ? block_size (received, block) : 0;

      received_total += size;
      checksum -= size * clew_block_weight (peer, transfer->rank);
      hears_all &= size > 0 || peer < 0 || (peer == transfer->rank && !is_inter);
    }
  append_pair (record, sent_total, received_total);
  clew_record_append (record, (ClewWord) checksum);
  if (!hears_all && received_total > 0)
    append_senders (record, received);
}

/* Completes the COLLECTIVE item, as clew-collective-pattern.h describes. */
static void
append_sizes (ClewRecord *record, const Transfer *transfer, const ClewGroup *group)
{
  const Blocks *sent = &transfer->sent;
  const Blocks *received = &transfer->received;

  if (!is_valid (sent) || !is_valid (received) || lacks_counts (transfer))
    {
      append_pair (record, CLEW_NO_SIZE, CLEW_NO_SIZE);
      return;
    }
  switch (transfer->pattern)
    {
    case CLEW_COLLECTIVE_PATTERN_REDUCE_SCATTER:
      append_pair (record, total_size (sent), first_size (received));
      if (sent->counts != NULL)
        clew_record_append (record, (ClewWord) checksum_of_common_blocks (sent));
      break;
    case CLEW_COLLECTIVE_PATTERN_SCATTERV:
      append_pair (record, CLEW_NO_SIZE, first_size (received));
      append_root_blocks (record, sent);
      break;
    case CLEW_COLLECTIVE_PATTERN_GATHERV:
      append_pair (record, first_size (sent), CLEW_NO_SIZE);
      append_root_blocks (record, received);
      break;
    case CLEW_COLLECTIVE_PATTERN_ALLGATHERV:
      append_pair (record, first_size (sent), total_size (received));
      clew_record_append (record, (ClewWord) checksum_of_common_blocks (received));
      break;
    case CLEW_COLLECTIVE_PATTERN_PAIRWISE:
      append_pairwise (record, transfer, group->is_inter);
      break;
    default:
      append_pair (record, first_size (sent), first_size (received));
      break;
    }
}

/* Members match persistent collectives by the order of their creation, and may then start them in
 * any order. So each counts as a communicator, on which only its own starts are matched. */
static void
add_persistent (ClewInvocation *call, ClewRecord *record, const ClewGroup *group, ClewWord bytes,
                MPI_Request *request)
{
  if (group != NULL)
    CLEW_RECORD_ADD (record, CLEW_ITEM_MADE,
                     clew_comms_announce_collective (group, call->info->name));
  clew_slots_add_request (record, request, 0);
  clew_counters_note_persistent (record, CLEW_COUNTERS_COLLECTIVES, bytes);
}

int
clew_wrap_collective (ClewInvocation *call, ClewCollectiveArguments *a)
{
  ClewRecord *record = clew_invocation_begin (call);
  ClewGroup *group = clew_comms_get (a->comm);
  bool is_rooted = clew_invocation_is (call, CLEW_TRAIT_ROOTED);
  ClewWord bytes = 0;

  if (group != NULL)
    {
      Transfer transfer;

      if (clew_invocation_is (call, CLEW_TRAIT_NEIGHBOURS))
        clew_comms_note_neighbours (group, a->comm);
      transfer = describe (call, a, group);
      bytes = measure (call, &transfer, group);
      CLEW_RECORD_ADD (record, CLEW_ITEM_COLLECTIVE, group->number,
                       is_rooted ? clew_peer_word (a->root) : CLEW_PEER_NONE, 0, bytes);
      append_sizes (record, &transfer, group);
      if (clew_call_is_scan (call->info) || (is_rooted && CLEW_HANDLE (a->op) != 0))
        CLEW_RECORD_ADD (record, CLEW_ITEM_OPERATOR, clew_operator_classify (a->op, a->type));
    }
  record = clew_invocation_resume (call, clew_invocation_run (call));
  if (call->result == MPI_SUCCESS && clew_invocation_is (call, CLEW_TRAIT_PERSISTENT))
    add_persistent (call, record, group, bytes, a->request);
  else if (call->result == MPI_SUCCESS && a->request != NULL)
    clew_slots_add_request (record, a->request, CLEW_SLOT_ACTIVE);
  return clew_invocation_end (call);
}
