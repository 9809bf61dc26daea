/* Finds the ranks that can never go on.
 *
 * Each waiting rank has an edge to whoever could complete its pending operations. It needs all of
 * them, as in MPI_Waitall, or any one, as in MPI_Waitany or a receive from any source. So a cycle
 * alone proves nothing, and the graph is reduced instead. A rank that can go on by itself is free.
 * It might do anything next, so a node is free too once enough of those that it waits for are. The
 * rest are stuck, whatever the program does.
 *
 *   rank 0   MPI_Recv from 1             0 -> 1
 *   rank 1   MPI_Recv from any source    1 -> any of 0, 1 and 2
 *   rank 2   computes
 *
 * Rank 2 is free, which frees 1 and then 0, although those two form a cycle. Were rank 2 in
 * MPI_Finalize, it would free nobody, and 0 and 1 would be deadlocked.
 *
 * A rank whose wait is not understood counts as free, so a deadlock that is reported is certain. */
#include "clew-wait-for-graph.h"

#include "clew-call-work.h"

typedef struct
{
  const ClewChecker *checker;
  GArray *graph;
  guint64 *has_progress; /* a bit for each rank with an awaited operation that can complete */
  guint32 *shared_nodes; /* one for each instance, two for each communicator; 0 until made */
} Builder;

static void
clear_waiter (gpointer data)
{
  ClewWaitNode *waiter = data;

  g_clear_pointer (&waiter->awaited, g_array_unref);
  g_clear_pointer (&waiter->operations, g_array_unref);
}

/* Returns: (transfer none) (nullable): the thread that waits in @call, or polls with it. */
static const ClewThreadStanding *
find_waiting_thread (const Builder *builder, guint32 rank, guint32 call)
{
  const ClewStanding *standing = &builder->checker->standings->ranks[rank];
  const ClewThreadStanding *thread;

  if (call == CLEW_NONE
      || (standing->state != CLEW_STANDING_WAITING && standing->state != CLEW_STANDING_UNKNOWN))
    return NULL;
  thread = clew_standing_find_thread (
      standing, clew_trace_call (builder->checker->trace, rank, call).signature->thread);
  return thread != NULL && thread->waits && call >= thread->first_call && call <= thread->call
             ? thread
             : NULL;
}

static gboolean
is_awaited (const Builder *builder, guint32 rank, guint32 call)
{
  return find_waiting_thread (builder, rank, call) != NULL;
}

static void
add_pending (Builder *builder, guint32 waiting_call, ClewPending pending)
{
  ClewWaitNode *waiter = CLEW_WAIT_NODE (builder->graph, pending.shape->rank);

  if (waiter->operations == NULL)
    {
      waiter->operations = g_array_new (FALSE, FALSE, sizeof (ClewPending));
      waiter->call = waiting_call;
    }
  pending.waiting_call = waiting_call;
  g_array_append_val (waiter->operations, pending);
}

/* Takes @awaited. */
static guint32
add_shared_node (Builder *builder, gboolean needs_any, GArray *awaited)
{
  ClewWaitNode waiter = { needs_any, .awaited = awaited };

  return g_array_append_val (builder->graph, waiter)->len - 1;
}

/* Returns: (transfer full): the ranks that can send to @rank on @comm. */
static GArray *
list_senders (const ClewTrace *trace, const ClewComm *comm, guint32 rank)
{
  GArray *senders = g_array_copy ((GArray *) clew_trace_list (trace, comm->members));

  for (guint32 i = 0; i < comm->first_group; i++)
    if (CLEW_INDEX (senders, i) == rank)
      return g_array_remove_range (senders, 0, comm->first_group);
  return comm->first_group > 0 ? g_array_set_size (senders, comm->first_group) : senders;
}

static guint32
node_of_senders (Builder *builder, const ClewShape *posted)
{
  const ClewTrace *trace = builder->checker->trace;
  const ClewComm *comm = clew_trace_comm (trace, posted->comm);
  guint32 *node = &builder->shared_nodes[builder->checker->instances->all->len + posted->comm];

  if (posted->peer != CLEW_NO_PEER)
    return posted->peer;
  /* An intercommunicator's two groups hear from different ranks, so they share no node. */
  if (*node == 0 || comm->first_group > 0)
    *node = add_shared_node (builder, TRUE, list_senders (trace, comm, posted->rank));
  return *node;
}

/* Ranks that called different collectives can never be released, so their node has no edges. */
static guint32
node_of_instance (Builder *builder, guint32 number)
{
  const ClewCollectiveInstances *instances = builder->checker->instances;
  const ClewCollectiveInstance *instance = clew_collective_instances_get (instances, number);

  if (builder->shared_nodes[number] == 0)
    builder->shared_nodes[number] = add_shared_node (
        builder, !instance->agreed,
        instance->agreed
            ? clew_collective_instance_absentees (instances, builder->checker->trace, instance)
            : clew_indices_new ());
  return builder->shared_nodes[number];
}

static void
add_receives (Builder *builder)
{
  const ClewTrace *trace = builder->checker->trace;

  for (guint32 i = 0; i < clew_trace_n_asides (trace); i++)
    {
      const ClewAside *aside = clew_trace_aside (trace, i);
      const ClewShape *shape = clew_trace_nth_shape (trace, aside->shape);

      if (aside->kind != CLEW_ASIDE_UNFINISHED || clew_shape_is_collective (shape)
          || !is_awaited (builder, shape->rank, aside->other_call))
        continue;
      if (shape->kind == CLEW_KIND_SEND)
        add_pending (builder, aside->other_call,
                     (ClewPending){ shape, aside->call, CLEW_NONE, CLEW_NONE, shape->rank,
                                    CLEW_PENDING_PARTITIONS });
      /* A rank of another world may send to a wildcard. */
      else if (clew_bits_get (builder->checker->unreceived->served, i)
               || (shape->peer == CLEW_NO_PEER && shape->comm != 0 && !builder->checker->has_order))
        clew_bits_set (builder->has_progress, shape->rank);
      else
        add_pending (builder, aside->other_call,
                     (ClewPending){ shape, aside->call, CLEW_NONE, CLEW_NONE,
                                    node_of_senders (builder, shape) });
    }
}

static void
add_collectives (Builder *builder)
{
  const GArray *participants = builder->checker->instances->participants;

  CLEW_FOREACH (const ClewParticipant, participant, participants)
    if (is_awaited (builder, participant->shape->rank, participant->last_call))
      add_pending (builder, participant->last_call,
                   (ClewPending){ participant->shape, participant->call, participant->event,
                                  participant->instance,
                                  node_of_instance (builder, participant->instance) });
}

/* Returns: (transfer none) (nullable): the CLEW_ASIDE_WAIT of the latest such call of @rank. */
static const ClewAside *
find_leaders_wait (const ClewTrace *trace, guint32 rank)
{
  for (guint32 i = clew_trace_first_aside (trace, rank + 1);
       i-- > clew_trace_first_aside (trace, rank);)
    {
      const ClewAside *aside = clew_trace_aside (trace, i);

      if (aside->kind == CLEW_ASIDE_WAIT
          && clew_trace_nth_shape (trace, aside->shape)->kind == CLEW_KIND_RECEIVE)
        return aside;
    }
  return NULL;
}

/* In MPI_Intercomm_create, two leaders must name each other, with one tag and communicator. */
static void
add_leaders (Builder *builder, const ClewAside *aside)
{
  const ClewTrace *trace = builder->checker->trace;
  const ClewShape *own = clew_trace_nth_shape (trace, aside->shape);
  const ClewAside *answer = own->peer != CLEW_NO_PEER ? find_leaders_wait (trace, own->peer) : NULL;
  const ClewShape *other = answer != NULL ? clew_trace_nth_shape (trace, answer->shape) : NULL;

  if (own->peer == CLEW_NO_PEER || clew_bits_get (builder->checker->instances->joined, own->rank)
      || (other != NULL && other->peer == (gint32) own->rank && other->comm == own->comm
          && other->tag == own->tag && own->tag != CLEW_NO_TAG))
    return;
  add_pending (
      builder, aside->call,
      (ClewPending){ own, aside->call, CLEW_NONE, CLEW_NONE, own->peer, CLEW_PENDING_LEADER });
}

/* MPI_Comm_disconnect waits for the other members to call it. */
static guint32
node_of_disconnect (Builder *builder, guint32 comm)
{
  const ClewTrace *trace = builder->checker->trace;
  guint32 *node = &builder->shared_nodes[builder->checker->instances->all->len
                                         + clew_trace_n_comms (trace) + comm];
  const GArray *members = clew_trace_list (trace, clew_trace_comm (trace, comm)->members);
  g_autofree guint64 *has_come = NULL;
  GArray *absent;

  if (*node != 0)
    return *node;
  has_come = clew_bits_new (trace->n_ranks);
  for (guint32 i = 0; i < clew_trace_n_asides (trace); i++)
    {
      const ClewShape *shape = clew_trace_nth_shape (trace, clew_trace_aside (trace, i)->shape);

      if (clew_trace_aside (trace, i)->kind == CLEW_ASIDE_WAIT
          && shape->kind == CLEW_KIND_COLLECTIVE && shape->comm == comm)
        clew_bits_set (has_come, shape->rank);
    }
  absent = clew_indices_new ();
  for (guint i = 0; i < members->len; i++)
    if (!clew_bits_get (has_come, CLEW_INDEX (members, i)))
      clew_indices_add (absent, CLEW_INDEX (members, i));
  clew_indices_sort_unique (absent);
  return *node = add_shared_node (builder, FALSE, absent);
}

/* It also waits for the receives that are still pending on its communicator. */
static void
add_disconnect (Builder *builder, const ClewAside *wait)
{
  const ClewTrace *trace = builder->checker->trace;
  const ClewShape *own = clew_trace_nth_shape (trace, wait->shape);

  add_pending (builder, wait->call,
               (ClewPending){ own, wait->call, CLEW_NONE, CLEW_NONE,
                              node_of_disconnect (builder, own->comm), CLEW_PENDING_MEMBERS });
  for (guint32 i = clew_trace_first_aside (trace, own->rank);
       i < clew_trace_first_aside (trace, own->rank + 1); i++)
    {
      const ClewAside *aside = clew_trace_aside (trace, i);
      const ClewShape *shape = clew_trace_nth_shape (trace, aside->shape);

      if (aside->kind == CLEW_ASIDE_UNFINISHED && shape->comm == own->comm
          && aside->other_call == CLEW_NONE && !clew_shape_is_collective (shape)
          && !clew_bits_get (builder->checker->unreceived->served, i))
        add_pending (builder, wait->call,
                     (ClewPending){ shape, aside->call, CLEW_NONE, CLEW_NONE,
                                    node_of_senders (builder, shape) });
    }
}

static void
add_other_waits (Builder *builder)
{
  const ClewTrace *trace = builder->checker->trace;

  for (guint32 i = 0; i < clew_trace_n_asides (trace); i++)
    {
      const ClewAside *aside = clew_trace_aside (trace, i);
      const ClewShape *shape = clew_trace_nth_shape (trace, aside->shape);

      if (aside->kind == CLEW_ASIDE_WAIT && is_awaited (builder, shape->rank, aside->call))
        (shape->kind == CLEW_KIND_RECEIVE ? add_leaders : add_disconnect) (builder, aside);
    }
}

/* A thread that goes on may do anything, and so may a rank that polls for several things. */
static gboolean
needs_any (const Builder *builder, guint32 rank, guint32 call)
{
  const ClewMpiCallInfo *info =
      clew_trace_call (builder->checker->trace, rank, call).signature->info;
  guint n_waiting = 0;

  CLEW_FOREACH_THREAD (thread, &builder->checker->standings->ranks[rank])
    n_waiting += !thread->waits ? 0 : thread->first_call == thread->call ? 1 : 2;
  return n_waiting > 1 || clew_mpi_call_is (info, CLEW_TRAIT_DRAINS | CLEW_TRAIT_ANY)
         || (clew_mpi_call_is (info, CLEW_TRAIT_POLL) && !clew_mpi_call_is (info, CLEW_TRAIT_MANY));
}

/* Detaching or flushing a buffer waits for its messages to be received. MPI may have sent any of
 * them on already, so the rank is stuck only if none can be. */
static void
add_detach (Builder *builder, guint32 rank, guint32 call)
{
  const ClewTrace *trace = builder->checker->trace;

  for (guint32 id = clew_trace_first_event (trace, rank); id < clew_trace_events_end (trace, rank);
       id++)
    {
      const ClewShape *shape = clew_trace_shape (trace, id);

      if (shape->kind != CLEW_KIND_SEND || !(shape->flags & CLEW_SHAPE_BUFFERED)
          || clew_trace_event (trace, id)->partner != CLEW_NONE)
        continue;
      if (clew_bits_get (builder->checker->unreceived->claimed, id))
        clew_bits_set (builder->has_progress, rank);
      else
        add_pending (
            builder, call,
            (ClewPending){ shape, clew_trace_event (trace, id)->call, id, CLEW_NONE, shape->peer });
    }
}

/* A standard send may have been buffered long ago, so it counts only where nothing else can
 * explain the wait. */
static void
add_sends (Builder *builder, guint32 rank)
{
  const ClewTrace *trace = builder->checker->trace;
  gboolean is_explained = CLEW_WAIT_NODE (builder->graph, rank)->operations != NULL;

  for (guint32 id = clew_trace_first_event (trace, rank); id < clew_trace_events_end (trace, rank);
       id++)
    {
      const ClewEvent *event = clew_trace_event (trace, id);
      const ClewShape *shape = clew_trace_nth_shape (trace, event->shape);

      if (shape->kind != CLEW_KIND_SEND || !is_awaited (builder, rank, event->other_call))
        continue;
      if (event->partner != CLEW_NONE || clew_bits_get (builder->checker->unreceived->claimed, id)
          || (shape->flags & CLEW_SHAPE_BUFFERED))
        clew_bits_set (builder->has_progress, rank);
      else if (!is_explained || (shape->flags & CLEW_SHAPE_SYNCHRONOUS)
               || needs_any (builder, rank, event->other_call))
        add_pending (builder, event->other_call,
                     (ClewPending){ shape, event->call, id, CLEW_NONE, shape->peer });
    }
}

/* Returns: whether the graph has all that @thread waits for. */
static gboolean
is_understood (const Builder *builder, guint32 rank, const ClewThreadStanding *thread)
{
  const GArray *operations = CLEW_WAIT_NODE (builder->graph, rank)->operations;

  for (guint32 call = thread->first_call; call <= thread->call; call++)
    {
      const ClewSignature *signature =
          clew_trace_call (builder->checker->trace, rank, call).signature;

      if (signature->thread == thread->thread && signature->info->number == CLEW_MPI_WIN_TEST)
        return FALSE;
    }
  for (guint i = 0; i < operations->len; i++)
    if (find_waiting_thread (builder, rank, g_array_index (operations, ClewPending, i).waiting_call)
        == thread)
      return TRUE;
  return FALSE;
}

static void
add_edges (Builder *builder, guint32 rank)
{
  const ClewStanding *standing = &builder->checker->standings->ranks[rank];
  ClewWaitNode *waiter = CLEW_WAIT_NODE (builder->graph, rank);

  if (waiter->operations != NULL)
    waiter->needs_any = needs_any (builder, rank, waiter->call);
  if (waiter->operations == NULL
      || (waiter->needs_any && clew_bits_get (builder->has_progress, rank)))
    {
      waiter->is_free = !clew_standings_has_finished (builder->checker->standings, rank);
      return;
    }
  waiter->is_free = standing->state != CLEW_STANDING_WAITING;
  CLEW_FOREACH_THREAD (thread, standing)
    waiter->is_free |= thread->waits && !is_understood (builder, rank, thread);
  waiter->awaited = clew_indices_new ();
  for (guint i = 0; i < waiter->operations->len; i++)
    clew_indices_add (waiter->awaited, g_array_index (waiter->operations, ClewPending, i).node);
  clew_indices_sort_unique (waiter->awaited);
}

/* The graph's edges, turned round. */
typedef struct
{
  guint32 *first; /* for each node, and one past the last */
  guint32 *nodes;
} Waiting;

static void
waiting_clear (Waiting *waiting)
{
  g_free (waiting->first);
  g_free (waiting->nodes);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Waiting, waiting_clear)

static Waiting
find_waiting (const GArray *graph)
{
  Waiting waiting = { g_new0 (guint32, graph->len + 1) };

  for (guint32 node = 0; node < graph->len; node++)
    for (guint i = 0; i < clew_wait_node_n_awaited (CLEW_WAIT_NODE (graph, node)); i++)
      waiting.first[CLEW_INDEX (CLEW_WAIT_NODE (graph, node)->awaited, i)]++;
  for (guint32 node = 0; node < graph->len; node++)
    waiting.first[node + 1] += waiting.first[node];
  waiting.nodes = g_new0 (guint32, waiting.first[graph->len] + 1);
  for (guint32 node = 0; node < graph->len; node++)
    for (guint i = 0; i < clew_wait_node_n_awaited (CLEW_WAIT_NODE (graph, node)); i++)
      waiting.nodes[--waiting.first[CLEW_INDEX (CLEW_WAIT_NODE (graph, node)->awaited, i)]] = node;
  return waiting;
}

/* Whoever can go on may supply all that wait for it, and so free them in turn. */
static void
reduce_graph (GArray *graph)
{
  g_auto (Waiting) waiting = find_waiting (graph);
  g_autoptr (GArray) freed = clew_indices_new ();
  g_autofree guint32 *n_missing = g_new0 (guint32, graph->len);

  for (guint32 node = 0; node < graph->len; node++)
    {
      ClewWaitNode *waiter = CLEW_WAIT_NODE (graph, node);

      if (waiter->awaited != NULL)
        waiter->is_free |= (n_missing[node] = waiter->needs_any ? 1 : waiter->awaited->len) == 0;
      if (waiter->is_free)
        clew_indices_add (freed, node);
    }
  for (guint at = 0; at < freed->len; at++)
    for (guint32 i = waiting.first[CLEW_INDEX (freed, at)];
         i < waiting.first[CLEW_INDEX (freed, at) + 1]; i++)
      {
        guint32 node = waiting.nodes[i];

        if (!CLEW_WAIT_NODE (graph, node)->is_free && --n_missing[node] == 0)
          {
            CLEW_WAIT_NODE (graph, node)->is_free = TRUE;
            clew_indices_add (freed, node);
          }
      }
}

GArray *
clew_wait_for_graph_new (const ClewChecker *checker)
{
  const ClewTrace *trace = checker->trace;
  g_autofree guint64 *has_progress = clew_bits_new (trace->n_ranks);
  g_autofree guint32 *shared_nodes =
      g_new0 (guint32, checker->instances->all->len + 2 * clew_trace_n_comms (trace));
  Builder builder = { checker, g_array_new (FALSE, TRUE, sizeof (ClewWaitNode)), has_progress,
                      shared_nodes };

  g_array_set_clear_func (builder.graph, clear_waiter);
  g_array_set_size (builder.graph, trace->n_ranks);
  add_receives (&builder);
  add_collectives (&builder);
  add_other_waits (&builder);
  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    {
      CLEW_FOREACH_THREAD (thread, &checker->standings->ranks[rank])
        if (is_awaited (&builder, rank, thread->call)
            && clew_mpi_call_is (clew_trace_call (trace, rank, thread->call).signature->info,
                                 CLEW_TRAIT_DRAINS))
          add_detach (&builder, rank, thread->call);
      if (!clew_trace_rank (trace, rank)->finalized)
        add_sends (&builder, rank);
      add_edges (&builder, rank);
    }
  reduce_graph (builder.graph);
  return builder.graph;
}

static void
reach (GArray *queue, guint64 *is_reached, const guint32 *nodes, guint n_nodes)
{
  for (guint i = 0; i < n_nodes; i++)
    if (!clew_bits_get (is_reached, nodes[i]))
      {
        clew_bits_set (is_reached, nodes[i]);
        clew_indices_add (queue, nodes[i]);
      }
}

guint64 *
clew_wait_for_graph_find_awaited (const GArray *graph, const GArray *ranks)
{
  g_autoptr (GArray) queue = g_array_copy ((GArray *) ranks);
  guint64 *is_reached = clew_bits_new (graph->len);

  for (guint at = 0; at < queue->len; at++)
    {
      const GArray *awaited = CLEW_WAIT_NODE (graph, CLEW_INDEX (queue, at))->awaited;

      if (awaited != NULL)
        reach (queue, is_reached, CLEW_INDICES (awaited), awaited->len);
    }
  return is_reached;
}

guint64 *
clew_wait_for_graph_find_waiting (const GArray *graph, const GArray *ranks)
{
  g_auto (Waiting) waiting = find_waiting (graph);
  g_autoptr (GArray) queue = g_array_copy ((GArray *) ranks);
  guint64 *is_reached = clew_bits_new (graph->len);

  for (guint at = 0; at < queue->len; at++)
    {
      const guint32 *first = &waiting.first[CLEW_INDEX (queue, at)];

      reach (queue, is_reached, waiting.nodes + first[0], first[1] - first[0]);
    }
  return is_reached;
}
