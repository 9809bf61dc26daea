#include "clew-collective.h"

#include "clew-stack.h"
#include "clew-trace-private.h"

typedef struct
{
  const char *name;
  ClewFlow flow;
} Operation;

/* Every operation that has a nonblocking form, which is its name after an "i". */
static const Operation operations[] = {
  { "allreduce", CLEW_FLOW_ALL },
  { "barrier", CLEW_FLOW_ALL },
  { "reduce", CLEW_FLOW_TO_ROOT },
  { "allgather", CLEW_FLOW_ALL },
  { "allgatherv", CLEW_FLOW_ALL },
  { "alltoall", CLEW_FLOW_ALL },
  { "alltoallv", CLEW_FLOW_ALL },
  { "alltoallw", CLEW_FLOW_ALL },
  { "reduce_scatter", CLEW_FLOW_ALL },
  { "reduce_scatter_block", CLEW_FLOW_ALL },
  { "gather", CLEW_FLOW_TO_ROOT },
  { "gatherv", CLEW_FLOW_TO_ROOT },
  { "bcast", CLEW_FLOW_FROM_ROOT },
  { "scatter", CLEW_FLOW_FROM_ROOT },
  { "scatterv", CLEW_FLOW_FROM_ROOT },
  { "scan", CLEW_FLOW_UPWARD },
  { "exscan", CLEW_FLOW_UPWARD },
  { "neighbor_allgather", CLEW_FLOW_NEIGHBOURS },
  { "neighbor_allgatherv", CLEW_FLOW_NEIGHBOURS },
  { "neighbor_alltoall", CLEW_FLOW_NEIGHBOURS },
  { "neighbor_alltoallv", CLEW_FLOW_NEIGHBOURS },
  { "neighbor_alltoallw", CLEW_FLOW_NEIGHBOURS },
};

static const Operation *
find_operation (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (operations); i++)
    if (g_str_equal (name, operations[i].name))
      return &operations[i];
  return NULL;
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
  const char *name = found.shape->word != NULL ? found.shape->word : "";
  const Operation *started = name[0] == 'i' ? find_operation (name + 1) : NULL;
  const Operation *operation = started != NULL ? started : find_operation (name);

  found.nonblocking = started != NULL || (found.shape->flags & CLEW_SHAPE_NONBLOCKING);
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
  g_autoptr (GArray) starts = number_parts (trace, parts);
  g_autofree guint32 *positions = g_new0 (guint32, trace->n_ranks);
  MemberOrder order = { .trace = trace, .positions = positions };
  guint32 first = 0;
  ClewPart *sorted;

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
