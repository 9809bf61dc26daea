#include "clew-emulation.h"

#include "clew-buffered-copies.h"
#include "clew-replay-progress.h"

#include <pthread.h>
#include <stdlib.h>

CLEW_OPTIONAL_CALL (Reduce_local_c, const void *in, void *out, MPI_Count count, MPI_Datatype type,
                    MPI_Op op);

/* One side of a collective's data, which has a block for each peer. */
typedef struct
{
  char *base;
  MPI_Count count;
  const void *counts;
  const void *displacements;
  const MPI_Aint *offsets;
  MPI_Datatype type;
  const MPI_Datatype *types;
  bool is_large;
} Blocks;

typedef struct
{
  void *buffer;
  MPI_Count count;
  MPI_Datatype type;
} Block;

typedef struct _Emulation Emulation;
struct _Emulation
{
  ClewCollectiveArguments a;
  int tag;
  bool is_inter;
  int rank;
  int n_peers;
  int *world_ranks; /* of the peers */
  MPI_Request *receives;
  int n_receives;
  int n_terms;         /* of a scan: it combines the data of so many first members */
  MPI_Request request; /* the program's, if it is nonblocking */
  Emulation *next;
};

static Emulation *unfinished;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static Blocks
blocks_sent (const ClewCollectiveArguments *a)
{
  return (Blocks){ (char *) a->sendbuf, a->sendcount,
                   a->sendcounts,       a->sdispls != NULL ? a->sdispls : a->displs,
                   a->send_offsets,     a->sendtype,
                   a->sendtypes,        a->is_large };
}

static Blocks
blocks_received (const ClewCollectiveArguments *a)
{
  return (Blocks){ a->recvbuf,      a->recvcount,
                   a->recvcounts,   a->rdispls != NULL ? a->rdispls : a->displs,
                   a->recv_offsets, a->recvtype,
                   a->recvtypes,    a->is_large };
}

static Block
block_of (Blocks blocks, int i)
{
  Block block = { blocks.base,
                  blocks.counts != NULL ? clew_count_at (blocks.counts, i, blocks.is_large)
                                        : blocks.count,
                  blocks.types != NULL ? blocks.types[i] : blocks.type };
  MPI_Aint lower_bound;
  MPI_Aint extent;

  PMPI_Type_get_extent (block.type, &lower_bound, &extent);
  if (blocks.offsets != NULL)
    block.buffer = blocks.base + blocks.offsets[i];
  else if (blocks.counts != NULL)
    block.buffer = blocks.base + extent * clew_count_at (blocks.displacements, i, blocks.is_large);
  else
    block.buffer = blocks.base + extent * i * blocks.count;
  return block;
}

/* An empty block is no message, so that its receiver can pass a sender that stops earlier. */
static bool
is_empty (Block block)
{
  MPI_Count size = 0;

  if (block.count > 0)
    PMPI_Type_size_x (block.type, &size);
  return size == 0;
}

static void
send_block (const Emulation *emulation, Block block, int peer)
{
  if (!is_empty (block))
    clew_buffered_copies_send_copy (block.buffer, block.count, block.type,
                                    emulation->world_ranks[peer], emulation->tag,
                                    clew_buffered_copy_post);
}

/* Sends one copy of @block to the peers from @first on, but for @excepted. */
static void
send_to_many (const Emulation *emulation, Block block, int first, int excepted)
{
  ClewBufferedCopy *copy;

  if (is_empty (block))
    return;
  copy = clew_buffered_copy_new (block.buffer, block.count, block.type);
  for (int peer = first; peer < emulation->n_peers; peer++)
    if (peer != excepted)
      clew_buffered_copy_send (copy, emulation->world_ranks[peer], emulation->tag,
                               clew_buffered_copy_post);
  clew_buffered_copy_unref (copy);
}

static void
receive_block (Emulation *emulation, Block block, int peer)
{
  if (is_empty (block))
    return;
  emulation->receives =
      clew_progress_resize (emulation->receives, emulation->n_receives + 1, sizeof (MPI_Request));
  CLEW_COUNTED_CALL (block.count, Irecv, block.buffer, block.count, block.type,
                     emulation->world_ranks[peer], emulation->tag, clew_buffered_copy_post,
                     &emulation->receives[emulation->n_receives++]);
}

static bool
is_root (const Emulation *emulation)
{
  return emulation->a.root == (emulation->is_inter ? MPI_ROOT : emulation->rank);
}

/* Returns: whether this rank sends to the root or receives from it. @own is its buffer for that. */
static bool
meets_root (const Emulation *emulation, const void *own)
{
  return emulation->a.root >= 0 && own != MPI_IN_PLACE;
}

static void
broadcast (Emulation *emulation)
{
  const ClewCollectiveArguments *a = &emulation->a;
  Block block = { a->recvbuf, a->count, a->type };

  if (is_root (emulation))
    send_to_many (emulation, block, 0, a->root);
  else if (a->root >= 0)
    receive_block (emulation, block, a->root);
}

static void
scatter (Emulation *emulation)
{
  const ClewCollectiveArguments *a = &emulation->a;

  for (int peer = 0; is_root (emulation) && peer < emulation->n_peers; peer++)
    if (peer != a->root || meets_root (emulation, a->recvbuf))
      send_block (emulation, block_of (blocks_sent (a), peer), peer);
  if (meets_root (emulation, a->recvbuf))
    receive_block (emulation, block_of (blocks_received (a), 0), a->root);
}

static void
gather (Emulation *emulation)
{
  const ClewCollectiveArguments *a = &emulation->a;

  if (meets_root (emulation, a->sendbuf))
    send_block (emulation, block_of (blocks_sent (a), 0), a->root);
  for (int peer = 0; is_root (emulation) && peer < emulation->n_peers; peer++)
    if (peer != a->root || meets_root (emulation, a->sendbuf))
      receive_block (emulation, block_of (blocks_received (a), peer), peer);
}

static void
start_scan (Emulation *emulation, bool has_own_term)
{
  const ClewCollectiveArguments *a = &emulation->a;
  void *own = a->sendbuf != MPI_IN_PLACE ? (void *) a->sendbuf : a->recvbuf;
  Block block = { own, a->count, a->type };

  send_to_many (emulation, block, emulation->rank + !has_own_term, -1);
  emulation->n_terms = is_empty (block) ? 0 : emulation->rank + has_own_term;
}

static void
scan (Emulation *emulation)
{
  start_scan (emulation, true);
}

static void
exscan (Emulation *emulation)
{
  start_scan (emulation, false);
}

/* Only scans of integers are emulated, so MPI's own order gives the same. */
static void
combine_terms (const Emulation *emulation)
{
  const ClewCollectiveArguments *a = &emulation->a;
  ClewScratch term = clew_scratch_new (a->count, a->type);

  for (int peer = 0; peer < emulation->n_terms; peer++)
    {
      CLEW_COUNTED_CALL (a->count, Recv, term.buffer, a->count, a->type,
                         emulation->world_ranks[peer], emulation->tag, clew_buffered_copy_post,
                         MPI_STATUS_IGNORE);
      if (peer > 0)
        CLEW_COUNTED_CALL (a->count, Reduce_local, a->recvbuf, term.buffer, a->count, a->type,
                           a->op);
      clew_copy_data (term.buffer, a->recvbuf, a->count, a->type);
    }
  free (term.memory);
}

static void
exchange_with_neighbours (Emulation *emulation, bool sends_each_its_own)
{
  const ClewCollectiveArguments *a = &emulation->a;
  int n_in;
  int n_out;
  int is_weighted;
  int *sources;
  int *destinations;
  int *weights;

  PMPI_Dist_graph_neighbors_count (a->comm, &n_in, &n_out, &is_weighted);
  sources = clew_progress_resize (NULL, n_in + n_out, 2 * sizeof *sources);
  destinations = sources + n_in;
  weights = destinations + n_out;
  PMPI_Dist_graph_neighbors (a->comm, n_in, sources, weights, n_out, destinations, weights + n_in);
  for (int i = 0; i < n_out; i++)
    send_block (emulation, block_of (blocks_sent (a), sends_each_its_own ? i : 0), destinations[i]);
  for (int i = 0; i < n_in; i++)
    receive_block (emulation, block_of (blocks_received (a), i), sources[i]);
  free (sources);
}

static void
list_peers (Emulation *emulation)
{
  MPI_Comm comm = emulation->a.comm;
  MPI_Group peers;
  MPI_Group world;
  int is_inter;

  PMPI_Comm_test_inter (comm, &is_inter);
  emulation->is_inter = is_inter;
  PMPI_Comm_rank (comm, &emulation->rank);
  (is_inter ? PMPI_Comm_remote_group : PMPI_Comm_group) (comm, &peers);
  PMPI_Comm_group (clew_buffered_copy_post, &world);
  PMPI_Group_size (peers, &emulation->n_peers);
  emulation->world_ranks = clew_progress_resize (NULL, emulation->n_peers, sizeof (int));
  for (int peer = 0; peer < emulation->n_peers; peer++)
    PMPI_Group_translate_ranks (peers, 1, &peer, world, &emulation->world_ranks[peer]);
  PMPI_Group_free (&peers);
  PMPI_Group_free (&world);
}

static void
finish (Emulation *emulation)
{
  for (int i = 0; i < emulation->n_receives; i++)
    PMPI_Wait (&emulation->receives[i], MPI_STATUS_IGNORE);
  if (emulation->n_terms > 0)
    combine_terms (emulation);
  free (emulation->receives);
  free (emulation->world_ranks);
  free (emulation);
}

static int
query_request (void *state, MPI_Status *status)
{
  PMPI_Status_set_elements (status, MPI_BYTE, 0);
  return PMPI_Status_set_cancelled (status, false);
}

static int
free_request (void *state)
{
  return MPI_SUCCESS;
}

static int
cancel_request (void *state, int is_complete)
{
  return MPI_SUCCESS;
}

/* In the other topologies neighbours are mutual, so they all stop on the same side. */
static bool
is_directed (MPI_Comm comm)
{
  int topology;

  PMPI_Topo_test (comm, &topology);
  return topology == MPI_DIST_GRAPH;
}

bool
clew_emulation_start (const ClewInvocation *call, int tag)
{
  static void (*const starters[CLEW_N_MPI_CALLS]) (Emulation *) = {
    [CLEW_MPI_BCAST] = broadcast,  [CLEW_MPI_IBCAST] = broadcast, [CLEW_MPI_SCATTER] = scatter,
    [CLEW_MPI_ISCATTER] = scatter, [CLEW_MPI_SCATTERV] = scatter, [CLEW_MPI_ISCATTERV] = scatter,
    [CLEW_MPI_GATHER] = gather,    [CLEW_MPI_IGATHER] = gather,   [CLEW_MPI_GATHERV] = gather,
    [CLEW_MPI_IGATHERV] = gather,  [CLEW_MPI_SCAN] = scan,        [CLEW_MPI_ISCAN] = scan,
    [CLEW_MPI_EXSCAN] = exscan,    [CLEW_MPI_IEXSCAN] = exscan,
  };
  const ClewCollectiveArguments *a = call->arguments;
  bool has_neighbours = clew_invocation_is (call, CLEW_TRAIT_NEIGHBOURS);
  Emulation *emulation;

  if (has_neighbours ? !is_directed (a->comm) : starters[call->number] == NULL)
    return false;
  emulation = clew_progress_resize (NULL, 1, sizeof *emulation);
  *emulation = (Emulation){ *a, tag };
  list_peers (emulation);
  if (has_neighbours)
    exchange_with_neighbours (emulation, clew_invocation_is (call, CLEW_TRAIT_TO_EACH));
  else
    starters[call->number](emulation);
  if (a->request == NULL)
    {
      finish (emulation);
      return true;
    }
  PMPI_Grequest_start (query_request, free_request, cancel_request, NULL, a->request);
  emulation->request = *a->request;
  pthread_mutex_lock (&mutex);
  emulation->next = unfinished;
  unfinished = emulation;
  pthread_mutex_unlock (&mutex);
  return true;
}

void
clew_emulation_finish (MPI_Request request)
{
  Emulation **link = &unfinished;
  Emulation *emulation;

  pthread_mutex_lock (&mutex);
  while (*link != NULL && (*link)->request != request)
    link = &(*link)->next;
  emulation = *link;
  if (emulation != NULL)
    *link = emulation->next;
  pthread_mutex_unlock (&mutex);
  if (emulation == NULL)
    return;
  finish (emulation);
  PMPI_Grequest_complete (request);
}
