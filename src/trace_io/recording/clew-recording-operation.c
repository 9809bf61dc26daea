#include "clew-recording-operation.h"

#include "clew-collective-pattern.h"

/* In Open MPI, MPICH and the standard ABI alike, the error classes up to this one are about a
 * call's own arguments, and MPI_ERR_TRUNCATE and MPI_ERR_OTHER come after it. */
#define LAST_ARGUMENT_ERROR 13

static inline gint32
world_rank (const ClewLocalComm *comm, ClewWord peer)
{
  G_STATIC_ASSERT (CLEW_OUTSIDER == CLEW_NO_PEER);
  return (guint64) peer < comm->n_peers ? comm->peers[peer] : CLEW_NO_PEER;
}

static inline gint32
tag_of (ClewWord tag)
{
  return (guint64) tag <= G_MAXINT32 ? tag : CLEW_NO_TAG;
}

static inline guint16
flags_of (const ClewMpiCallInfo *info)
{
  return (info->traits & CLEW_TRAIT_SYNCHRONOUS ? CLEW_SHAPE_SYNCHRONOUS : 0)
         | (info->traits & CLEW_TRAIT_BUFFERED ? CLEW_SHAPE_BUFFERED : 0)
         | (info->traits & CLEW_TRAIT_READY ? CLEW_SHAPE_READY : 0)
         | (info->traits & (CLEW_TRAIT_NONBLOCKING | CLEW_TRAIT_PERSISTENT) ? CLEW_SHAPE_NONBLOCKING
                                                                            : 0);
}

static inline ClewOperationKind
init_transfer (ClewShape *shape, const ClewLocalComm *comm, ClewItemKind kind, ClewWord peer,
               ClewWord tag)
{
  gboolean sends = kind == CLEW_ITEM_SEND;

  shape->kind = sends ? CLEW_KIND_SEND : CLEW_KIND_RECEIVE;
  shape->tag = tag_of (tag);
  if (!sends)
    shape->flags |= (peer == CLEW_PEER_ANY ? CLEW_SHAPE_ANY_SOURCE : 0)
                    | (tag == CLEW_TAG_ANY ? CLEW_SHAPE_ANY_TAG : 0);
  if (peer == CLEW_PEER_NULL)
    return CLEW_OPERATION_KIND_NULL;
  if (shape->peer == CLEW_NO_PEER && !(shape->flags & CLEW_SHAPE_ANY_SOURCE))
    return (guint64) peer < comm->n_peers ? CLEW_OPERATION_KIND_NONE : CLEW_OPERATION_KIND_INVALID;
  if (shape->tag == CLEW_NO_TAG && !(shape->flags & CLEW_SHAPE_ANY_TAG))
    return CLEW_OPERATION_KIND_INVALID;
  return sends                     ? CLEW_OPERATION_KIND_SEND
         : kind == CLEW_ITEM_PROBE ? CLEW_OPERATION_KIND_PROBE
                                   : CLEW_OPERATION_KIND_RECEIVE;
}

static guint32
list_others (ClewLogSink *sink, ClewLocalComm *comm)
{
  g_autoptr (GArray) ranks = NULL;

  if (comm->others != CLEW_NONE)
    return comm->others;
  ranks = clew_indices_new ();
  for (guint32 i = 0; i < comm->n_peers; i++)
    if (comm->peers[i] != CLEW_OUTSIDER && (guint32) comm->peers[i] != sink->source->rank)
      clew_indices_add (ranks, comm->peers[i]);
  clew_indices_sort_unique (ranks);
  return comm->others = clew_builder_add_list (sink->builder, CLEW_INDICES (ranks), ranks->len);
}

/* A recording of version 1 has one size for each call, which is in @shape. For a reduction it is
 * that of the result, and is set right where that is possible. */
static ClewSizes
derive_sizes (ClewShape *shape, const ClewLocalComm *comm, ClewWord root, gboolean is_root,
              const ClewMpiCallInfo *info)
{
  ClewCollectivePattern pattern = clew_collective_pattern (info->number);
  ClewSizes sizes = { CLEW_UNKNOWN_SIZE, CLEW_UNKNOWN_SIZE };
  guint64 size = shape->size;

  if (pattern == CLEW_COLLECTIVE_PATTERN_NONE || root == CLEW_PEER_NULL)
    return sizes;
  if (clew_mpi_call_is (info, CLEW_TRAIT_MULTICAST))
    {
      if (!is_root)
        sizes.expected = size;
      else if (pattern != CLEW_COLLECTIVE_PATTERN_SCATTERV)
        sizes.sent = size;
    }
  else if (pattern == CLEW_COLLECTIVE_PATTERN_REDUCE_SCATTER)
    {
      sizes.expected = size;
      if (!comm->is_inter
          && (info->number == CLEW_MPI_REDUCE_SCATTER_BLOCK
              || info->number == CLEW_MPI_IREDUCE_SCATTER_BLOCK))
        sizes.sent = shape->size = size * comm->n_peers;
    }
  else if (root == CLEW_PEER_ROOT)
    {
      sizes.expected = pattern == CLEW_COLLECTIVE_PATTERN_REDUCTION ? size : CLEW_UNKNOWN_SIZE;
      shape->size = 0;
    }
  else if (pattern != CLEW_COLLECTIVE_PATTERN_ALLTOALL || size == 0)
    sizes.sent = size;
  else if (!clew_mpi_call_is (info, CLEW_TRAIT_NEIGHBOURS))
    sizes.sent = size / MAX (comm->n_peers, 1);
  return sizes;
}

static void
read_sizes (ClewShape *shape, ClewLogSink *sink, const ClewLocalComm *comm, const ClewItem *item,
            const ClewMpiCallInfo *info)
{
  const guint64 *words = (const guint64 *) item->arguments;
  const ClewSizes **recent;
  ClewSizes sizes;

  G_STATIC_ASSERT ((guint64) CLEW_NO_SIZE == CLEW_UNKNOWN_SIZE);
  if (item->length < 6)
    sizes = derive_sizes (shape, comm, item->arguments[1],
                          shape->peer == (gint32) sink->source->rank, info);
  else if (item->length == 6)
    sizes = (ClewSizes){ words[4], words[5] };
  else
    sizes = (ClewSizes){ words[4], words[5], words[6], item->length - 7, words + 7 };

  /* Checksums and lists count peers that the trace does not have. */
  if (comm->has_outsiders && item->length > 6)
    sizes = (ClewSizes){ CLEW_UNKNOWN_SIZE, CLEW_UNKNOWN_SIZE };
  /* A barrier has no sizes to tell, but on an intercommunicator they bring in its two groups. */
  if (sink->stream != NULL
      || (clew_collective_pattern (info->number) == CLEW_COLLECTIVE_PATTERN_NONE
          && !comm->is_inter))
    return;
  recent = &sink->recent_sizes[clew_sizes_hash (&sizes) % G_N_ELEMENTS (sink->recent_sizes)];
  if (*recent == NULL || !clew_sizes_equal (*recent, &sizes))
    *recent = clew_sizes_pool_add (clew_builder_peek (sink->builder)->sizes, &sizes);
  shape->sizes = *recent;
}

static ClewOperationKind
init_collective (ClewShape *shape, ClewLogSink *sink, ClewLocalComm *comm, const ClewItem *item,
                 const ClewMpiCallInfo *info)
{
  ClewWord root = item->arguments[1];
  gint32 me = sink->source->rank;

  shape->kind = CLEW_KIND_COLLECTIVE;
  shape->word = clew_log_sink_word (sink, info);
  shape->peer = root == CLEW_PEER_ROOT ? me : shape->peer;
  if (info->family == CLEW_FAMILY_COLLECTIVE)
    read_sizes (shape, sink, comm, item, info);
  if (clew_mpi_call_is (info, CLEW_TRAIT_NEIGHBOURS))
    shape->list = comm->neighbours;
  if (comm->has_outsiders && (comm->is_inter || (root >= 0 && shape->peer == CLEW_NO_PEER)))
    return CLEW_OPERATION_KIND_NONE;
  if (!clew_mpi_call_is (info, CLEW_TRAIT_MULTICAST) || (shape->flags & CLEW_SHAPE_NONBLOCKING))
    return CLEW_OPERATION_KIND_COLLECTIVE;

  shape->kind = CLEW_KIND_RECEIVE;
  if (shape->peer == CLEW_NO_PEER)
    return root == CLEW_PEER_NULL ? CLEW_OPERATION_KIND_NULL : CLEW_OPERATION_KIND_INVALID;
  if (shape->peer != me)
    return CLEW_OPERATION_KIND_RECEIVE;
  shape->kind = CLEW_KIND_MULTICAST;
  shape->peer = CLEW_NO_PEER;
  shape->list = list_others (sink, comm);
  return CLEW_OPERATION_KIND_SEND;
}

void
clew_operation_init (ClewRecordedOperation *operation, ClewLogSink *sink, const ClewItem *item,
                     const ClewMpiCallInfo *info)
{
  GArray *comms = sink->source->comms;
  const ClewWord *arguments = item->arguments;
  ClewShape *shape = &operation->shape;
  ClewLocalComm *comm;

  operation->role = CLEW_OPERATION_KIND_NONE;
  operation->is_pending = operation->is_recalled = FALSE;
  operation->order = operation->send = CLEW_NONE;
  operation->n_partitions = operation->n_unready = 0;
  if ((guint64) arguments[0] >= comms->len)
    return;
  operation->comm = comm = &g_array_index (comms, ClewLocalComm, arguments[0]);
  if (comm->index == CLEW_NONE)
    return;
  *shape = (ClewShape){
    .flags = flags_of (info),
    .peer = world_rank (comm, arguments[1]),
    .tag = CLEW_NO_TAG,
    .comm = comm->index,
    .size = MAX (arguments[3], 0),
  };
  operation->role = item->kind == CLEW_ITEM_COLLECTIVE
                        ? init_collective (shape, sink, comm, item, info)
                        : init_transfer (shape, comm, item->kind, arguments[1], arguments[2]);
}

/* MPI may wait there for the other members, but as a rule does not. So it has the sizes of an empty
 * collective, which orders nothing. */
void
clew_operation_init_creation (ClewRecordedOperation *operation, ClewLogSink *sink,
                              const ClewItem *item, const ClewMpiCallInfo *info)
{
  clew_operation_init (operation, sink, item, &clew_mpi_calls[info->operation]);
  operation->shape.word = clew_log_sink_word (sink, info);
  operation->shape.flags = operation->shape.list = operation->shape.size = 0;
  if (sink->stream == NULL)
    operation->shape.sizes =
        clew_sizes_pool_add (clew_builder_peek (sink->builder)->sizes, &(ClewSizes){ 0 });
}

static inline guint32
take_order (ClewRecordedOperation *operation, ClewLogSink *sink)
{
  if (operation->order == CLEW_NONE)
    operation->order = sink->next_order++;
  return operation->order;
}

static void
add_aside (ClewRecordedOperation *operation, ClewLogSink *sink, ClewAsideKind kind,
           guint32 other_call)
{
  clew_log_sink_add_aside (sink, &operation->shape,
                           (ClewAside){
                               .kind = kind,
                               .call = operation->call,
                               .other_call = other_call,
                               .position = operation->position,
                               .order = take_order (operation, sink),
                           });
}

void
clew_operation_post (ClewRecordedOperation *operation, ClewLogSink *sink, guint32 call)
{
  gboolean blocks = !(operation->shape.flags & CLEW_SHAPE_NONBLOCKING);

  operation->is_pending = operation->role != CLEW_OPERATION_KIND_NONE;
  operation->is_recalled = FALSE;
  operation->call = call;
  operation->awaited = CLEW_NONE;
  operation->n_unready = operation->n_partitions;
  if (operation->role == CLEW_OPERATION_KIND_SEND && operation->n_unready == 0)
    {
      operation->position =
          clew_log_sink_add_event (sink, &operation->shape, call, blocks ? call : CLEW_NONE, 0);
      return;
    }
  operation->position = sink->n_events;
  /* A blocking call takes its place when it ends. On one thread that comes to the same; among
   * threads it is the better guess, and can never pair a receive with a later send. */
  if (!blocks && !(sink->by_completion && operation->role == CLEW_OPERATION_KIND_RECEIVE))
    take_order (operation, sink);
}

void
clew_operation_mark_ready (ClewRecordedOperation *operation, ClewLogSink *sink, guint32 call,
                           ClewWord first, ClewWord last)
{
  /* MPI refuses these. */
  if (!operation->is_pending || operation->n_unready == 0 || first < 0 || last < first
      || last >= operation->n_partitions)
    return;
  operation->n_unready -= MIN (last - first + 1, operation->n_unready);
  if (operation->n_unready > 0)
    return;
  operation->call = call;
  operation->position = clew_log_sink_add_event (sink, &operation->shape, call, CLEW_NONE, 0);
}

/* The request of MPI_Isendrecv ends its send together with its receive. */
static inline void
end_shared_send (ClewRecordedOperation *operation, ClewLogSink *sink, guint32 call)
{
  if (operation->is_pending && operation->send != CLEW_NONE)
    clew_log_sink_complete_send (sink, operation->send, call);
}

/* Returns: whether the message is from this world. */
static inline gboolean
apply_status (ClewShape *shape, const ClewLocalComm *comm, const ClewWord *status)
{
  if (status != NULL)
    {
      shape->peer = world_rank (comm, status[0]);
      shape->tag = tag_of (status[1]);
      shape->size = MAX (status[2], 0);
    }
  return shape->peer != CLEW_NO_PEER && (shape->tag != CLEW_NO_TAG || shape->word != NULL);
}

static void
complete_probe (ClewRecordedOperation *operation, ClewLogSink *sink, guint32 call,
                const ClewWord *status)
{
  operation->role = CLEW_OPERATION_KIND_NONE;
  if (!apply_status (&operation->shape, operation->comm, status))
    return;
  operation->position = sink->n_events;
  add_aside (operation, sink, CLEW_ASIDE_PROBE, call);
  operation->role = CLEW_OPERATION_KIND_RECEIVE;
  operation->shape.flags = 0;
}

void
clew_operation_complete (ClewRecordedOperation *operation, ClewLogSink *sink, guint32 call,
                         const ClewWord *status)
{
  ClewShape shape;

  if (!operation->is_pending)
    return;
  end_shared_send (operation, sink, call);
  /* Partitions were marked in calls that the recording lacks. */
  if (operation->n_unready > 0)
    clew_operation_mark_ready (operation, sink, call, 0, operation->n_partitions - 1);
  operation->is_pending = FALSE;
  switch (operation->role)
    {
    case CLEW_OPERATION_KIND_SEND:
      clew_log_sink_complete_send (sink, operation->position, call);
      return;
    case CLEW_OPERATION_KIND_NULL:
      add_aside (operation, sink, CLEW_ASIDE_NULL_PEER, call);
      return;
    case CLEW_OPERATION_KIND_PROBE:
      complete_probe (operation, sink, call, status);
      return;
    case CLEW_OPERATION_KIND_RECEIVE:
      shape = operation->shape;
      if (!apply_status (&shape, operation->comm, status))
        return;
      break;
    case CLEW_OPERATION_KIND_COLLECTIVE:
      shape = operation->shape;
      if (shape.flags & CLEW_SHAPE_NONBLOCKING)
        add_aside (operation, sink, CLEW_ASIDE_STARTED, call);
      break;
    default:
      return;
    }
  clew_log_sink_add_event (sink, &shape, call, operation->call, take_order (operation, sink));
}

void
clew_operation_fail (ClewRecordedOperation *operation, ClewLogSink *sink, guint32 call,
                     const ClewMpiCallInfo *info, gint32 error)
{
  gboolean moves_data = info->family == CLEW_FAMILY_COLLECTIVE
                        || (info->family == CLEW_FAMILY_FILE
                            && !clew_mpi_call_is (info, CLEW_TRAIT_COPY | CLEW_TRAIT_FREES));
  gboolean ends_it =
      info->family == CLEW_FAMILY_COMPLETE
          ? operation->role == CLEW_OPERATION_KIND_COLLECTIVE
                && !clew_mpi_call_is (info, CLEW_TRAIT_MANY)
          : moves_data && !clew_mpi_call_is (info, CLEW_TRAIT_NONBLOCKING | CLEW_TRAIT_PERSISTENT);

  if (ends_it && error > LAST_ARGUMENT_ERROR)
    clew_operation_complete (operation, sink, call, NULL);
}

void
clew_operation_cancel (ClewRecordedOperation *operation, ClewLogSink *sink, guint32 call)
{
  end_shared_send (operation, sink, call);
  if (operation->is_pending && operation->role == CLEW_OPERATION_KIND_SEND
      && operation->n_unready == 0)
    clew_log_sink_cancel_send (sink, operation->position, operation->call, call);
  else if (operation->is_pending)
    add_aside (operation, sink, CLEW_ASIDE_CANCELLED, call);
  operation->is_pending = FALSE;
}

void
clew_operation_abandon (ClewRecordedOperation *operation, ClewLogSink *sink, guint32 call)
{
  /* Nothing tells whether the cancel worked, so the receive gets only a message that is left. */
  if (operation->is_recalled && operation->role == CLEW_OPERATION_KIND_RECEIVE)
    operation->order = CLEW_NONE - 1;
  end_shared_send (operation, sink, call);
  if ((operation->role == CLEW_OPERATION_KIND_SEND && operation->n_unready == 0)
      || operation->role == CLEW_OPERATION_KIND_NULL)
    clew_operation_complete (operation, sink, call, NULL);
  else if (operation->is_pending)
    add_aside (operation, sink, CLEW_ASIDE_UNFINISHED, call);
  operation->is_pending = FALSE;
}
