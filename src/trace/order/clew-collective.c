#include "clew-collective.h"

#include "clew-bits.h"
#include "clew-failed-collectives.h"
#include "clew-stack.h"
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

typedef CLEW_STACK (ClewPart) Parts;

/* Returns: (transfer full): every completed or unfinished part, with its place as .collective. */
static Parts
list_parts (const ClewTrace *trace)
{
  Parts parts = { NULL };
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

          if (shape->rank != rank)
            break;
          if (shape->kind == CLEW_KIND_COLLECTIVE
              && (aside->kind == CLEW_ASIDE_UNFINISHED || aside->kind == CLEW_ASIDE_STARTED))
            CLEW_PUSH (parts, ((ClewPart){ aside->order, CLEW_NONE, next_aside }));
        }
    }
  return parts;
}

static gboolean
is_start (const ClewTrace *trace, const ClewPart *part)
{
  return part->event == CLEW_NONE
         && clew_trace_aside (trace, part->aside)->kind == CLEW_ASIDE_STARTED;
}

/* A start goes where its C goes, and they share their posting call. */
static void
take_places (const ClewTrace *trace, Parts parts, const GArray *attempts)
{
  g_autoptr (GHashTable) by_call = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < attempts->len; i++)
    {
      const ClewCollectiveCall *attempt = &g_array_index (attempts, ClewCollectiveCall, i);

      if (attempt->was_refused)
        continue;
      parts.items[attempt->item].collective = attempt->place;
      if (attempt->shape->flags & CLEW_SHAPE_NONBLOCKING)
        g_hash_table_insert (by_call, &trace->ranks[attempt->shape->rank].calls[attempt->call],
                             (gpointer) attempt);
    }
  for (guint32 i = 0; i < parts.length; i++)
    {
      ClewPart *part = &parts.items[i];
      const ClewRank *rank = &trace->ranks[clew_part_shape (trace, part)->rank];
      const ClewCollectiveCall *attempt =
          g_hash_table_lookup (by_call, &rank->calls[clew_part_call (trace, part)]);

      if (attempt != NULL && is_start (trace, part))
        part->collective = attempt->place;
    }
}

/* Corrects the places of @parts on the communicators where MPI has refused a call. */
static void
allow_for_refused_calls (const ClewTrace *trace, Parts parts)
{
  g_autoptr (GArray) attempts = g_array_new (FALSE, FALSE, sizeof (ClewCollectiveCall));
  g_autofree guint64 *has_refused = clew_bits_new (trace->comms->len);

  for (guint32 i = 0; i < trace->asides->len; i++)
    {
      const ClewAside *aside = clew_trace_aside (trace, i);
      ClewCollectiveCall attempt = { &trace->shapes[aside->shape], aside->call, TRUE };

      if (attempt.shape->kind != CLEW_KIND_COLLECTIVE || !clew_aside_was_refused (trace, aside))
        continue;
      clew_bits_set (has_refused, attempt.shape->comm);
      g_array_append_val (attempts, attempt);
    }
  if (attempts->len == 0 || parts.items == NULL)
    return;
  for (guint32 i = 0; i < parts.length; i++)
    {
      const ClewPart *part = &parts.items[i];
      ClewCollectiveCall attempt = { clew_part_shape (trace, part), clew_part_call (trace, part),
                                     FALSE, i };

      if (clew_bits_get (has_refused, attempt.shape->comm) && !is_start (trace, part))
        g_array_append_val (attempts, attempt);
    }
  clew_attempts_match (attempts);
  take_places (trace, parts, attempts);
}

/* Turns each part's place into a number that is the same for the parts of one collective.
 * Returns: (transfer full): where each number's parts start, or NULL if the places are absurd. */
static GArray *
number_parts (const ClewTrace *trace, Parts parts)
{
  g_autofree guint64 *first_of_comm = g_new0 (guint64, trace->comms->len + 1);
  ClewPart *all = parts.items;
  GArray *starts;

  for (guint i = 0; i < parts.length; i++)
    {
      guint64 *count = &first_of_comm[clew_part_shape (trace, &all[i])->comm + 1];

      *count = MAX (*count, (guint64) all[i].collective + 1);
    }
  for (guint comm = 0; comm < trace->comms->len; comm++)
    first_of_comm[comm + 1] += first_of_comm[comm];
  if (first_of_comm[trace->comms->len] > parts.length)
    return NULL;

  starts = g_array_new (FALSE, TRUE, sizeof (guint32));
  g_array_set_size (starts, first_of_comm[trace->comms->len] + 1);
  for (guint i = 0; i < parts.length; i++)
    {
      all[i].collective += first_of_comm[clew_part_shape (trace, &all[i])->comm];
      CLEW_INDEX (starts, all[i].collective + 1)++;
    }
  for (guint i = 1; i < starts->len; i++)
    CLEW_INDEX (starts, i) += CLEW_INDEX (starts, i - 1);
  return starts;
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
  Parts parts = list_parts (trace);
  g_autofree ClewPart *listed = parts.items;
  g_autoptr (GArray) starts = NULL;
  g_autofree guint32 *positions = g_new0 (guint32, trace->n_ranks);
  MemberOrder order = { .trace = trace, .positions = positions };
  guint32 first = 0;
  ClewPart *sorted;

  allow_for_refused_calls (trace, parts);
  starts = number_parts (trace, parts);
  if (starts == NULL)
    {
      g_set_error_literal (error, CLEW_ERROR, CLEW_ERROR_TRACE,
                           _ ("a collective's \"seq\" is beyond the number of collectives"));
      return FALSE;
    }

  trace->parts = g_array_sized_new (FALSE, FALSE, sizeof (ClewPart), parts.length + 1);
  sorted = (ClewPart *) g_array_set_size (trace->parts, parts.length)->data;
  /* A counting sort, which leaves each start at its collective's end. */
  for (guint i = 0; i < parts.length; i++)
    sorted[CLEW_INDEX (starts, listed[i].collective)++] = listed[i];

  trace->collectives = clew_indices_new ();
  clew_indices_add (trace->collectives, 0);
  for (guint i = 0; i < starts->len && first < parts.length; first = CLEW_INDEX (starts, i++))
    if (CLEW_INDEX (starts, i) > first)
      {
        sort_members (&order, sorted + first, CLEW_INDEX (starts, i) - first);
        append_collective (trace, sorted + first, CLEW_INDEX (starts, i) - first);
      }
  g_array_set_size (trace->parts, CLEW_INDEX (trace->collectives, trace->collectives->len - 1));
  return TRUE;
}
