#include "clew-collective.h"

#include "clew-collective-match.h"
#include "clew-trace-private.h"

typedef struct
{
  ClewMpiCall call;
  ClewFlow flow;
} Operation;

/* Every operation that has a nonblocking form, which is its name after an "i". */
static const Operation operations[] = {
  { CLEW_MPI_ALLREDUCE, CLEW_FLOW_ALL },
  { CLEW_MPI_BARRIER, CLEW_FLOW_ALL },
  { CLEW_MPI_REDUCE, CLEW_FLOW_TO_ROOT },
  { CLEW_MPI_ALLGATHER, CLEW_FLOW_ALL },
  { CLEW_MPI_ALLGATHERV, CLEW_FLOW_ALL },
  { CLEW_MPI_ALLTOALL, CLEW_FLOW_ALL },
  { CLEW_MPI_ALLTOALLV, CLEW_FLOW_ALL },
  { CLEW_MPI_ALLTOALLW, CLEW_FLOW_ALL },
  { CLEW_MPI_REDUCE_SCATTER, CLEW_FLOW_ALL },
  { CLEW_MPI_REDUCE_SCATTER_BLOCK, CLEW_FLOW_ALL },
  { CLEW_MPI_GATHER, CLEW_FLOW_TO_ROOT },
  { CLEW_MPI_GATHERV, CLEW_FLOW_TO_ROOT },
  { CLEW_MPI_BCAST, CLEW_FLOW_FROM_ROOT },
  { CLEW_MPI_SCATTER, CLEW_FLOW_FROM_ROOT },
  { CLEW_MPI_SCATTERV, CLEW_FLOW_FROM_ROOT },
  { CLEW_MPI_SCAN, CLEW_FLOW_UPWARD },
  { CLEW_MPI_EXSCAN, CLEW_FLOW_UPWARD },
  { CLEW_MPI_NEIGHBOR_ALLGATHER, CLEW_FLOW_NEIGHBOURS },
  { CLEW_MPI_NEIGHBOR_ALLGATHERV, CLEW_FLOW_NEIGHBOURS },
  { CLEW_MPI_NEIGHBOR_ALLTOALL, CLEW_FLOW_NEIGHBOURS },
  { CLEW_MPI_NEIGHBOR_ALLTOALLV, CLEW_FLOW_NEIGHBOURS },
  { CLEW_MPI_NEIGHBOR_ALLTOALLW, CLEW_FLOW_NEIGHBOURS },
};

/* Returns: (nullable): the operation whose blocking or nonblocking form is @word (nullable). */
static const Operation *
find_operation (const char *word)
{
  for (gsize i = 0; word != NULL && i < G_N_ELEMENTS (operations); i++)
    if (g_str_equal (word + (word[0] == 'i'), clew_mpi_calls[operations[i].call].word))
      return &operations[i];
  return NULL;
}

const ClewMpiCallInfo *
clew_collective_find_call (const char *word)
{
  const Operation *operation = find_operation (word);

  return operation != NULL ? &clew_mpi_calls[operation->call] : &clew_unlisted_call;
}

gboolean
clew_trace_may_be_empty_part (const ClewTrace *trace, guint32 event)
{
  const ClewShape *shape = clew_trace_shape (trace, event);

  return shape->size == 0 && shape->kind == CLEW_KIND_RECEIVE
         && (shape->sizes != NULL
             || clew_mpi_call_is (clew_trace_event_call (trace, event).signature->info,
                                  CLEW_TRAIT_MULTICAST));
}

/* An intercommunicator's rooted collective has bystanders, who are not told the root. */
static gboolean
is_bystander (const ClewTrace *trace, const ClewShape *shape)
{
  return shape->peer == CLEW_NO_PEER && clew_trace_comm (trace, shape->comm)->first_group > 0;
}

/* Finds the shape that stands for all. Returns: whether the completed parts agree with it. */
static gboolean
find_common_shape (const ClewTrace *trace, ClewCollective *collective)
{
  const ClewShape *common = NULL;
  gboolean agreed = TRUE;

  for (guint32 i = 0; i < collective->n_parts; i++)
    {
      const ClewShape *shape = clew_part_shape (trace, &collective->parts[i]);

      if (collective->parts[i].event == CLEW_NONE)
        continue;
      if (common != NULL && shape->word != common->word)
        agreed = FALSE;
      if (common == NULL || is_bystander (trace, common))
        common = shape;
      else if (shape->peer != common->peer && !is_bystander (trace, shape))
        agreed = FALSE;
    }
  collective->shape = common != NULL ? common : clew_part_shape (trace, collective->parts);
  return agreed;
}

ClewCollective
clew_trace_collective (const ClewTrace *trace, guint32 collective)
{
  guint32 first = CLEW_INDEX (trace->collectives, collective);
  ClewCollective found = {
    .parts = &g_array_index (trace->parts, ClewPart, first),
    .n_parts = CLEW_INDEX (trace->collectives, collective + 1) - first,
  };
  gboolean agreed = find_common_shape (trace, &found);
  const Operation *operation = find_operation (found.shape->word);

  found.nonblocking = (operation != NULL && found.shape->word[0] == 'i')
                      || (found.shape->flags & CLEW_SHAPE_NONBLOCKING);
  found.pattern =
      operation != NULL ? clew_collective_pattern (operation->call) : CLEW_COLLECTIVE_PATTERN_NONE;
  found.flow = operation != NULL ? operation->flow : CLEW_FLOW_ALL;
  /* A blocking broadcast is an M and its Rs. As a C it is just any other collective. */
  if (found.flow == CLEW_FLOW_FROM_ROOT && !found.nonblocking)
    found.flow = CLEW_FLOW_ALL;
  if (!agreed)
    found.flow = CLEW_FLOW_MISMATCH;
  return found;
}

/* @part_of_rank is never cleared, so an entry counts only if it leads back to its rank. */
static const ClewPart *
find_part (const ClewTrace *trace, const ClewCollective *collective, const guint32 *part_of_rank,
           guint32 rank)
{
  guint32 part = rank < trace->n_ranks ? part_of_rank[rank] : CLEW_NONE;

  if (part < collective->n_parts && clew_part_shape (trace, &collective->parts[part])->rank == rank)
    return &collective->parts[part];
  return NULL;
}

void
clew_collective_foreach_pair (const ClewTrace *trace, const ClewCollective *collective,
                              guint32 *scratch, ClewFlowFunc func, gpointer data)
{
  const ClewPart *parts = collective->parts;
  const ClewPart *root;

  for (guint32 i = 0; i < collective->n_parts; i++)
    scratch[clew_part_shape (trace, &parts[i])->rank] = i;
  root = find_part (trace, collective, scratch, collective->shape->peer);

  for (const ClewPart *part = parts; part < parts + collective->n_parts; part++)
    {
      const ClewShape *shape = clew_part_shape (trace, part);
      const GArray *neighbours = clew_trace_list (trace, shape->list);
      gboolean meets_root = root != NULL && part != root && shape->peer != CLEW_NO_PEER;

      if (collective->flow == CLEW_FLOW_TO_ROOT && meets_root)
        func (part, root, data);
      if (collective->flow == CLEW_FLOW_FROM_ROOT && meets_root)
        func (root, part, data);
      for (guint i = 0; collective->flow == CLEW_FLOW_NEIGHBOURS && i < neighbours->len; i++)
        {
          const ClewPart *from = find_part (trace, collective, scratch, CLEW_INDEX (neighbours, i));

          if (from != NULL && from != part)
            func (from, part, data);
        }
    }
}

/* Returns: (transfer full): every part, by rank, with the place that pairing gave it. */
static ClewParts
list_parts (const ClewTrace *trace)
{
  ClewParts parts = { NULL };
  guint32 next_aside = 0;

  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    {
      for (guint32 event = trace->first_event[rank]; event < trace->first_event[rank + 1]; event++)
        if (clew_trace_shape (trace, event)->kind == CLEW_KIND_COLLECTIVE)
          CLEW_PUSH (parts, ((ClewPart){ trace->events[event].partner, event, CLEW_NONE }));
      for (; next_aside < trace->asides->len; next_aside++)
        {
          const ClewAside *aside = clew_trace_aside (trace, next_aside);
          const ClewShape *shape = &trace->shapes[aside->shape];
          ClewPart part = { aside->order, CLEW_NONE, next_aside };

          if (shape->rank != rank)
            break;
          if (shape->kind == CLEW_KIND_COLLECTIVE
              && (aside->kind == CLEW_ASIDE_UNFINISHED || aside->kind == CLEW_ASIDE_STARTED
                  || clew_part_was_refused (trace, &part)))
            CLEW_PUSH (parts, part);
        }
    }
  return parts;
}

typedef struct
{
  const ClewTrace *trace;
  guint32 comm;
  guint32 *positions; /* of each rank in .comm */
} MemberOrder;

static int
compare_members (gconstpointer a, gconstpointer b, gpointer data)
{
  const MemberOrder *order = data;

  return clew_compare_indices (&order->positions[clew_part_shape (order->trace, a)->rank],
                               &order->positions[clew_part_shape (order->trace, b)->rank]);
}

/* The parts come by world rank. The sort is stable, so a start stays just after its C. */
static void
sort_members (MemberOrder *order, ClewPart *parts, guint32 n_parts)
{
  guint32 comm = clew_part_shape (order->trace, parts)->comm;
  const GArray *members =
      clew_trace_list (order->trace, clew_trace_comm (order->trace, comm)->members);

  if (comm == 0)
    return;
  for (guint i = 0; comm != order->comm && i < members->len; i++)
    order->positions[CLEW_INDEX (members, i)] = i;
  order->comm = comm;
  g_qsort_with_data (parts, n_parts, sizeof *parts, compare_members, order);
}

/* @parts are among the trace's own, and move down to follow the last collective's. */
static void
append_collective (ClewTrace *trace, const ClewPart *parts, guint32 n_parts)
{
  guint32 collective = trace->collectives->len - 1;
  guint32 next = CLEW_INDEX (trace->collectives, collective);

  for (guint32 i = 0; i < n_parts; i++)
    {
      ClewPart part = parts[i];

      if (i + 1 < n_parts && part.event != CLEW_NONE && parts[i + 1].event == CLEW_NONE
          && clew_part_shape (trace, &parts[i + 1])->rank == clew_trace_rank_of (trace, part.event))
        part.aside = parts[++i].aside;
      if (part.event != CLEW_NONE)
        trace->events[part.event].partner = next;
      part.collective = collective;
      g_array_index (trace->parts, ClewPart, next++) = part;
    }
  clew_indices_add (trace->collectives, next);
}

gboolean
clew_trace_gather_collectives (ClewTrace *trace, GError **error)
{
  ClewParts parts = list_parts (trace);
  g_autofree ClewPart *listed = parts.items;
  g_autoptr (ClewCollectiveMatch) match = clew_collective_match_new (trace, &parts);
  g_autofree guint32 *positions = g_new0 (guint32, trace->n_ranks);
  MemberOrder order = { .trace = trace, .positions = positions };

  if (match == NULL)
    return clew_fail_with (error, CLEW_ERROR_TRACE,
                           _ ("a collective's \"seq\" is beyond the number of collectives"));

  trace->parts = g_array_sized_new (FALSE, FALSE, sizeof (ClewPart), parts.length + 1);
  g_array_set_size (trace->parts, parts.length);
  trace->collectives = clew_indices_new ();
  clew_indices_add (trace->collectives, 0);
  for (guint32 instance = 0; instance < match->n_instances; instance++)
    {
      ClewPart *members = &g_array_index (trace->parts, ClewPart, match->first_part[instance]);
      guint32 n_members = 0;

      for (guint32 i = match->first_part[instance]; i < match->first_part[instance + 1]; i++)
        if (!clew_part_was_refused (trace, &listed[match->parts[i]]))
          members[n_members++] = listed[match->parts[i]];
      if (n_members == 0)
        continue;
      sort_members (&order, members, n_members);
      append_collective (trace, members, n_members);
    }
  g_array_set_size (trace->parts, CLEW_INDEX (trace->collectives, trace->collectives->len - 1));
  return TRUE;
}
