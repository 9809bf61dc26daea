/* Turns a rank's records of communication into events. */
#include "clew-otf2-rank.h"

typedef ClewOtf2Request Request;

/* Tracers number requests, or use their addresses. */
static Request *
place_of_request (ClewOtf2Rank *rank, guint64 id)
{
  return &rank->new_requests[(id ^ id >> 5 ^ id >> 10) % CLEW_OTF2_NEW_REQUESTS];
}

/* Returns: whether @record ends an open request, which it then puts in @closed. */
static gboolean
close_request (ClewOtf2Rank *rank, const ClewOtf2Record *record, Request *closed)
{
  Request *request = place_of_request (rank, record->request);

  if (!record->has_request)
    return FALSE;
  if (request->is_open && request->id == record->request)
    {
      *closed = *request;
      request->is_open = FALSE;
      return TRUE;
    }
  if (g_hash_table_size (rank->old_requests) == 0
      || (request = g_hash_table_lookup (rank->old_requests, &record->request)) == NULL)
    return FALSE;
  *closed = *request;
  return g_hash_table_remove (rank->old_requests, request);
}

static void
open_request (ClewOtf2Rank *rank, guint32 call, const ClewOtf2Record *record)
{
  Request *place = place_of_request (rank, record->request);
  Request namesake;

  if (close_request (rank, record, &namesake))
    g_array_append_val (rank->unended, namesake);
  if (place->is_open)
    g_hash_table_add (rank->old_requests, g_memdup2 (place, sizeof *place));
  *place = (Request){
    record->request, TRUE, record->type == CLEW_OTF2_SEND, call, clew_log_get_n_events (rank->log),
    rank->n_posts++
  };
}

void
clew_otf2_rank_end_silent_call (ClewOtf2Rank *rank, ClewOtf2Context context)
{
  const ClewMpiCallInfo *info = context.function->info;

  if (info->number == CLEW_MPI_REQUEST_FREE)
    clew_indices_add (rank->silent_frees, context.call);
  else if (clew_mpi_call_is (info, CLEW_TRAIT_PERSISTENT))
    rank->n_persistent++;
  /* Some writers have no record for the rest of a root's group on an intercommunicator. */
  else if (rank->import->has_intercomms && clew_mpi_call_is (info, CLEW_TRAIT_MULTICAST)
           && !clew_mpi_call_is (info, CLEW_TRAIT_NONBLOCKING))
    {
      clew_log_add_gap (rank->log, context.call);
      rank->flaws[CLEW_OTF2_SILENT_BYSTANDERS]++;
    }
}

static int
compare_requests (gconstpointer a, gconstpointer b)
{
  return clew_compare_indices (&((const Request *) a)->order, &((const Request *) b)->order);
}

/* Adds the requests that are still open to the rank's unended ones, and sorts those. */
static void
list_unended (ClewOtf2Rank *rank)
{
  GHashTableIter iter;
  gpointer request;

  for (guint i = 0; i < CLEW_OTF2_NEW_REQUESTS; i++)
    if (rank->new_requests[i].is_open)
      g_array_append_val (rank->unended, rank->new_requests[i]);
  g_hash_table_iter_init (&iter, rank->old_requests);
  while (g_hash_table_iter_next (&iter, &request, NULL))
    g_array_append_vals (rank->unended, request, 1);
  g_array_sort (rank->unended, compare_requests);
}

/* Score-P does not say which request MPI_Request_free frees. It is taken to be the latest one
 * before it that never ends. Returns: how many were freed. */
static guint
close_freed (ClewOtf2Rank *rank)
{
  g_autoptr (GPtrArray) candidates = g_ptr_array_new ();
  guint next = 0;

  CLEW_FOREACH_INDEX (call, rank->silent_frees)
    {
      Request *request;

      while (next < rank->unended->len && g_array_index (rank->unended, Request, next).call < call)
        g_ptr_array_add (candidates, &g_array_index (rank->unended, Request, next++));
      if (candidates->len == 0)
        continue;
      request = g_ptr_array_steal_index (candidates, candidates->len - 1);
      request->is_open = FALSE;
      if (request->is_send)
        clew_log_set_other_call (rank->log, request->position, call);
    }
  return next - candidates->len;
}

void
clew_otf2_rank_end_requests (ClewOtf2Rank *rank)
{
  guint32 last_pause = rank->pauses->len > 0 ? CLEW_INDEX (rank->pauses, rank->pauses->len - 1) : 0;
  guint n_freed;

  list_unended (rank);
  n_freed = close_freed (rank);
  /* Those calls may as well have freed persistent requests, and left these unfinished. */
  if (n_freed > 0 && rank->silent_frees->len < n_freed + rank->n_persistent)
    rank->flaws[CLEW_OTF2_UNSURE_FREES]++;

  /* Nothing tells which message a receive took unseen, so the rank has a gap at its post. */
  CLEW_FOREACH (const Request, request, rank->unended)
    {
      if (request->is_send)
        continue;
      if (request->is_open && request->call >= last_pause)
        rank->flaws[CLEW_OTF2_LOST_COMPLETIONS]++;
      else
        clew_log_add_gap (rank->log, request->call);
      rank->flaws[CLEW_OTF2_FREED_RECEIVES] += !request->is_open;
    }
}

/* MPI_COMM_SELF is defined once, and is another communicator on each rank. */
static guint32
get_comm_index (ClewOtf2Rank *rank, const ClewOtf2Comm *comm)
{
  ClewBuilder *builder = rank->import->builder;
  guint32 index;

  if (comm->index != CLEW_NONE)
    return comm->index;
  index = GPOINTER_TO_UINT (g_hash_table_lookup (rank->own_comms, comm));
  if (index == 0)
    {
      ClewComm own = { comm->id + rank->number, clew_builder_add_list (builder, &rank->number, 1) };

      index = clew_builder_add_comm (builder, &own);
      g_hash_table_insert (rank->own_comms, (gpointer) comm, GUINT_TO_POINTER (index));
    }
  return index;
}

static guint32
find_member (const guint32 *members, guint32 n_members, guint32 rank)
{
  for (guint32 i = 0; i < n_members; i++)
    if (members[i] == rank)
      return i;
  return CLEW_NONE;
}

/* Returns: (transfer none): the ranks that this one can address on @comm. */
static const guint32 *
get_peers (const ClewOtf2Rank *rank, const ClewOtf2Comm *comm, guint32 *n_peers)
{
  const guint32 *members = CLEW_INDICES (comm->members);

  *n_peers = comm->index == CLEW_NONE ? 1 : comm->members->len;
  if (comm->index == CLEW_NONE)
    return &rank->number;
  if (comm->first_group == 0)
    return members;
  if (find_member (members, comm->first_group, rank->number) == CLEW_NONE)
    {
      *n_peers = comm->first_group;
      return members;
    }
  *n_peers -= comm->first_group;
  return members + comm->first_group;
}

static gint32
to_world (const ClewOtf2Rank *rank, const ClewOtf2Comm *comm, guint32 peer)
{
  guint32 n_peers;
  const guint32 *peers = get_peers (rank, comm, &n_peers);

  if (comm->has_world_peers)
    return peer < rank->import->n_ranks ? (gint32) peer : CLEW_NO_PEER;
  return peer < n_peers ? (gint32) peers[peer] : CLEW_NO_PEER;
}

static void
add_aside (ClewOtf2Rank *rank, ClewAsideKind kind, const ClewShape *shape, const Request *post,
           guint32 other_call)
{
  clew_log_add_aside (rank->log,
                      &(ClewAside){ kind, clew_log_add_shape (rank->log, shape), post->call,
                                    other_call, post->position, post->order });
}

/* Returns: the post of what completes in @call: its request, or else that call itself. */
static Request
find_post (ClewOtf2Rank *rank, guint32 call, const ClewOtf2Record *record)
{
  Request post = { .call = call, .position = clew_log_get_n_events (rank->log) };

  if (record->type == CLEW_OTF2_SEND || !close_request (rank, record, &post))
    post.order = rank->n_posts++;
  return post;
}

static ClewShapeFlags
send_mode_of (const ClewMpiCallInfo *info)
{
  return (clew_mpi_call_is (info, CLEW_TRAIT_SYNCHRONOUS) ? CLEW_SHAPE_SYNCHRONOUS : 0)
         | (clew_mpi_call_is (info, CLEW_TRAIT_BUFFERED) ? CLEW_SHAPE_BUFFERED : 0)
         | (clew_mpi_call_is (info, CLEW_TRAIT_READY) ? CLEW_SHAPE_READY : 0);
}

static void
add_message (ClewOtf2Rank *rank, ClewOtf2Context context, const ClewOtf2Comm *comm,
             const ClewOtf2Record *record)
{
  gboolean is_send = record->type == CLEW_OTF2_SEND;
  Request post = find_post (rank, context.call, record);
  ClewShape shape = {
    .kind = is_send ? CLEW_KIND_SEND : CLEW_KIND_RECEIVE,
    .flags = record->flags,
    .peer = to_world (rank, comm, record->peer),
    .tag = record->tag <= G_MAXINT32 ? (gint32) record->tag : CLEW_NO_TAG,
    .comm = get_comm_index (rank, comm),
    .size = is_send ? record->sent : record->received,
  };

  if (record->has_request && (is_send || post.call != context.call))
    shape.flags |= CLEW_SHAPE_NONBLOCKING;
  if (is_send && context.function != NULL)
    shape.flags |= send_mode_of (context.function->info);
  if (!is_send && !rank->import->is_own)
    shape.flags |= CLEW_SHAPE_MAYBE_WILDCARD;
  /* MPI_PROC_NULL is negative in every MPI. */
  if (record->peer > G_MAXINT32)
    add_aside (rank, CLEW_ASIDE_NULL_PEER, &shape, &post, context.call);
  else if (shape.peer == CLEW_NO_PEER || shape.tag == CLEW_NO_TAG)
    rank->flaws[CLEW_OTF2_BAD_RECORDS]++;
  else
    {
      if (is_send && record->has_request)
        {
          open_request (rank, context.call, record);
          post.call = CLEW_NONE;
        }
      clew_log_add_event (rank->log, clew_log_add_shape (rank->log, &shape), context.call,
                          post.call, post.order);
    }
}

/* Returns: (nullable): the collective's name, or NULL if it is no event. */
static const char *
name_collective (const ClewOtf2Rank *rank, const ClewOtf2Function *function,
                 const ClewOtf2Record *record)
{
  const char *word = clew_otf2_operation_word (record->tag);
  g_autofree char *nonblocking = NULL;

  if (rank->import->is_own)
    return record->word != NULL ? record->word : g_intern_static_string (word);
  if (word != NULL)
    {
      /* Some tracers write MPI_Ibarrier and its like as if they were blocking. */
      if (function != NULL && !record->has_request
          && (g_str_equal (function->word, word) || g_str_has_prefix (function->word, "neighbor_")
              || (function->word[0] == 'i' && g_str_equal (function->word + 1, word))))
        return function->word;
      return g_intern_string (record->has_request ? nonblocking = g_strconcat ("i", word, NULL)
                                                  : word);
    }
  if (record->tag != OTF2_COLLECTIVE_OP_CREATE_HANDLE
      && record->tag != OTF2_COLLECTIVE_OP_CREATE_HANDLE_AND_ALLOCATE)
    return NULL;
  if (record->has_request || function == NULL)
    return g_intern_static_string (record->has_request ? "comm_idup" : "comm_create");
  return function->info->family == CLEW_FAMILY_INIT ? NULL : function->word;
}

/* Makes a broadcast's or a scatter's @shape the root's M or a member's R. */
static void
make_multicast (ClewOtf2Rank *rank, const ClewOtf2Comm *comm, const ClewOtf2Record *record,
                ClewShape *shape)
{
  g_autoptr (GArray) others = NULL;
  const guint32 *peers;
  guint32 n_peers;

  /* Score-P counts what a root sends once for each member. */
  shape->size = record->received > 0 ? record->received : record->sent;
  shape->kind = CLEW_KIND_RECEIVE;
  if (shape->peer != (gint32) rank->number)
    return;
  others = clew_indices_new ();
  peers = get_peers (rank, comm, &n_peers);
  for (guint32 i = 0; i < n_peers; i++)
    if (peers[i] != rank->number)
      clew_indices_add (others, peers[i]);
  clew_indices_sort_unique (others);
  shape->kind = CLEW_KIND_MULTICAST;
  shape->peer = CLEW_NO_PEER;
  shape->list = clew_builder_add_list (rank->import->builder, CLEW_INDICES (others), others->len);
}

static gboolean
is_member (const ClewOtf2Rank *rank, const ClewOtf2Comm *comm)
{
  return comm->index == 0 || comm->index == CLEW_NONE
         || find_member (CLEW_INDICES (comm->members), comm->members->len, rank->number)
                != CLEW_NONE;
}

static const ClewSizes *
get_sizes (const ClewOtf2Import *import, const ClewOtf2Record *record)
{
  const char *text =
      record->sizes > 0 ? clew_otf2_look_up (import->strings, record->sizes - 1) : NULL;

  return text != NULL ? clew_sizes_pool_parse (clew_builder_peek (import->builder)->sizes, text)
                      : NULL;
}

static void
add_collective (ClewOtf2Rank *rank, ClewOtf2Context context, const ClewOtf2Comm *comm,
                const ClewOtf2Record *record)
{
  Request post = find_post (rank, context.call, record);
  ClewShape shape = {
    .kind = CLEW_KIND_COLLECTIVE,
    .flags = post.call != context.call ? CLEW_SHAPE_NONBLOCKING : 0,
    .peer = record->peer == OTF2_COLLECTIVE_ROOT_SELF ? (gint32) rank->number
                                                      : to_world (rank, comm, record->peer),
    .tag = CLEW_NO_TAG,
    .comm = get_comm_index (rank, comm),
    .size = record->sent,
    .word = name_collective (rank, context.function, record),
    .sizes = get_sizes (rank->import, record),
  };

  if (shape.word == NULL)
    return;
  if (!is_member (rank, comm))
    {
      rank->flaws[CLEW_OTF2_BAD_RECORDS]++;
      return;
    }
  if (record->word == NULL && shape.word[0] != 'i' && clew_otf2_is_multicast (record->tag))
    {
      make_multicast (rank, comm, record, &shape);
      /* On an intercommunicator, the rest of the root's group make the call and get nothing. */
      if (shape.kind == CLEW_KIND_RECEIVE && shape.peer == CLEW_NO_PEER)
        {
          if (comm->first_group > 0)
            add_aside (rank, CLEW_ASIDE_NULL_PEER, &shape, &post, context.call);
          else
            rank->flaws[CLEW_OTF2_BAD_RECORDS]++;
          return;
        }
    }
  else if (shape.flags & CLEW_SHAPE_NONBLOCKING)
    add_aside (rank, CLEW_ASIDE_STARTED, &shape, &post, context.call);
  clew_log_add_event (rank->log, clew_log_add_shape (rank->log, &shape), context.call, post.call,
                      post.order);
}

static void
end_request (ClewOtf2Rank *rank, guint32 call, const ClewOtf2Record *record)
{
  static const ClewShape unknown = { CLEW_KIND_RECEIVE, CLEW_SHAPE_NONBLOCKING,
                                     .peer = CLEW_NO_PEER, .tag = CLEW_NO_TAG };
  gboolean is_cancelled = record->type == CLEW_OTF2_CANCELLED;
  Request request;

  if (!close_request (rank, record, &request))
    return;
  if (request.is_send)
    (is_cancelled ? clew_log_cancel_send : clew_log_set_other_call) (rank->log, request.position,
                                                                     call);
  else if (is_cancelled)
    add_aside (rank, CLEW_ASIDE_CANCELLED, &unknown, &request, call);
}

void
clew_otf2_rank_communicate (ClewOtf2Rank *rank, ClewOtf2Context context,
                            const ClewOtf2Record *record)
{
  const ClewOtf2Comm *comm;

  if (record->type == CLEW_OTF2_POST)
    open_request (rank, context.call, record);
  else if (record->type == CLEW_OTF2_SEND_COMPLETE || record->type == CLEW_OTF2_CANCELLED)
    end_request (rank, context.call, record);
  else if ((comm = clew_otf2_recall (&rank->comms, rank->import->comms, record->subject)) == NULL)
    rank->flaws[CLEW_OTF2_BAD_RECORDS]++;
  else if (record->type == CLEW_OTF2_COLLECTIVE)
    add_collective (rank, context, comm, record);
  else
    add_message (rank, context, comm, record);
}
