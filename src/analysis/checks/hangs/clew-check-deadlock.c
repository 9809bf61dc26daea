/* Tells a deadlock's causes from its victims, and groups the ranks that wait alike. */

#include "clew-hang.h"

/* Returns: a rank behind @node that will never go on, one that is waiting if there is any. */
static guint32
find_stuck_rank (const ClewHang *hang, guint32 node, guint32 except)
{
  const GArray *ranks = CLEW_WAIT_NODE (hang->graph, node)->awaited;
  guint32 finished = CLEW_NONE;

  if (node < hang->checker->trace->n_ranks)
    return node;
  for (guint i = 0; i < ranks->len; i++)
    {
      const ClewWaitNode *other = CLEW_WAIT_NODE (hang->graph, CLEW_INDEX (ranks, i));

      if (clew_wait_node_is_stuck (other) && CLEW_INDEX (ranks, i) != except)
        return CLEW_INDEX (ranks, i);
      if (other->awaited == NULL && !other->is_free)
        finished = MIN (finished, CLEW_INDEX (ranks, i));
    }
  return finished;
}

static ClewHungRank
explain_rank (const ClewHang *hang, const ClewUnmatchedSends *unmatched, guint32 rank)
{
  const ClewWaitNode *waiter = CLEW_WAIT_NODE (hang->graph, rank);
  ClewHungRank own = {
    NULL, { CLEW_NEAR_MISS_KIND_NONE, CLEW_NONE }, CLEW_NONE, CLEW_HANG_VICTIM, CLEW_NONE
  };

  for (guint i = 0; clew_wait_node_is_stuck (waiter) && i < waiter->operations->len; i++)
    {
      const ClewPending *pending = &g_array_index (waiter->operations, ClewPending, i);
      ClewNearMiss near_miss = { CLEW_NEAR_MISS_KIND_NONE, CLEW_NONE };

      if (CLEW_WAIT_NODE (hang->graph, pending->node)->is_free)
        continue;
      if (pending->instance == CLEW_NONE && pending->kind == CLEW_PENDING_OPERATION
          && pending->shape->kind == CLEW_KIND_RECEIVE)
        near_miss = clew_unmatched_sends_find_near_miss (unmatched, pending->shape);
      if (own.pending == NULL || near_miss.kind < own.near_miss.kind)
        {
          own.pending = pending;
          own.near_miss = near_miss;
        }
    }
  if (own.pending != NULL)
    own.awaited = find_stuck_rank (hang, own.pending->node, rank);
  return own;
}

/* Each stuck rank waits for another, so following them ends in a cycle, or at a rank that waits
 * for one that has finished. Those are the causes. But where a cycle has near misses, its other
 * ranks are only held up by them. */
static void
find_causes (ClewHang *hang)
{
  guint32 n_ranks = hang->checker->trace->n_ranks;
  g_autofree guint32 *next = g_new (guint32, n_ranks);
  g_autoptr (GPtrArray) cycles = NULL;

  for (guint32 rank = 0; rank < n_ranks; rank++)
    {
      ClewHungRank *own = &hang->ranks[rank];
      gboolean waits_for_stuck =
          own->awaited != CLEW_NONE && hang->ranks[own->awaited].pending != NULL;

      next[rank] = waits_for_stuck ? own->awaited : CLEW_NONE;
      if (own->pending != NULL && !waits_for_stuck)
        own->role = CLEW_HANG_CAUSE;
    }
  cycles = clew_find_cycles (next, n_ranks);
  CLEW_FOREACH_POINTER (const GArray, cycle, cycles)
    {
      ClewNearMissKind likeliest = CLEW_NEAR_MISS_KIND_NONE;

      for (guint at = 0; at < cycle->len; at++)
        likeliest = MIN (likeliest, hang->ranks[CLEW_INDEX (cycle, at)].near_miss.kind);
      for (guint at = 0; at < cycle->len; at++)
        if (hang->ranks[CLEW_INDEX (cycle, at)].near_miss.kind == likeliest)
          hang->ranks[CLEW_INDEX (cycle, at)].role = CLEW_HANG_CAUSE;
    }
}

/* Ranks that wait for the very same thing share a role, though the cycle passed only one. */
static void
share_causes (ClewHang *hang)
{
  guint32 n_ranks = hang->checker->trace->n_ranks;
  g_autofree guint64 *is_cause = clew_bits_new (hang->graph->len);

  for (guint32 rank = 0; rank < n_ranks; rank++)
    if (hang->ranks[rank].role == CLEW_HANG_CAUSE && hang->ranks[rank].pending->node >= n_ranks)
      clew_bits_set (is_cause, hang->ranks[rank].pending->node);
  for (guint32 rank = 0; rank < n_ranks; rank++)
    if (hang->ranks[rank].pending != NULL
        && clew_bits_get (is_cause, hang->ranks[rank].pending->node))
      hang->ranks[rank].role = CLEW_HANG_CAUSE;
}

/* Returns: whether fewer ranks are in the collective that @pending is of than stay away from it. */
static gboolean
is_minority (const ClewHang *hang, const ClewPending *pending)
{
  const ClewTrace *trace = hang->checker->trace;
  guint n_members =
      clew_trace_list (trace, clew_trace_comm (trace, pending->shape->comm)->members)->len;

  return 2 * CLEW_WAIT_NODE (hang->graph, pending->node)->awaited->len > n_members;
}

/* Where a collective and messages wait for each other, the odd ones out are to blame: the few that
 * have entered the collective, or else the few that have not. A near miss outweighs that. */
static void
weigh_collectives (ClewHang *hang)
{
  guint32 n_ranks = hang->checker->trace->n_ranks;
  gboolean has_odd_collective = FALSE;

  for (guint32 rank = 0; rank < n_ranks; rank++)
    {
      ClewHungRank *own = &hang->ranks[rank];
      const ClewHungRank *other = own->awaited != CLEW_NONE ? &hang->ranks[own->awaited] : NULL;

      if (other == NULL || other->pending == NULL || !clew_pending_is_collective (own->pending)
          || clew_pending_is_collective (other->pending))
        continue;
      if (own->role == CLEW_HANG_CAUSE && is_minority (hang, own->pending))
        has_odd_collective = TRUE;
      else if (other->role == CLEW_HANG_CAUSE)
        own->role = CLEW_HANG_VICTIM;
    }
  /* Those that wait for an odd collective's ranks, and then those that wait for them. */
  while (has_odd_collective)
    {
      has_odd_collective = FALSE;
      for (guint32 rank = 0; rank < n_ranks; rank++)
        {
          ClewHungRank *own = &hang->ranks[rank];
          const ClewHungRank *other = own->awaited != CLEW_NONE ? &hang->ranks[own->awaited] : NULL;

          if (own->role != CLEW_HANG_CAUSE || other == NULL || other->pending == NULL
              || clew_pending_is_collective (own->pending)
              || own->near_miss.kind != CLEW_NEAR_MISS_KIND_NONE)
            continue;
          if (other->is_behind_odd
              || (other->role == CLEW_HANG_CAUSE && clew_pending_is_collective (other->pending)
                  && is_minority (hang, other->pending)))
            {
              own->role = CLEW_HANG_VICTIM;
              own->is_behind_odd = has_odd_collective = TRUE;
            }
        }
    }
}

static void
clear_group (gpointer data)
{
  ClewHangGroup *group = data;

  g_array_unref (group->ranks);
  g_array_unref (group->awaited);
}

static void
join_group (ClewHang *hang, GArray *groups, ClewTable *table, guint32 rank, ClewHangRole role)
{
  const ClewTrace *trace = hang->checker->trace;
  ClewHungRank *own = &hang->ranks[rank];
  const ClewWaitNode *waiter = CLEW_WAIT_NODE (hang->graph, rank);
  ClewHangGroup group = { role, .call = clew_mpi_calls[CLEW_MPI_FINALIZE].name };
  gintptr key[5] = { role };

  if (own->pending != NULL)
    {
      group.site = clew_place_site (trace, (ClewPlace){ rank, own->pending->waiting_call });
      group.call = clew_call_name (trace, rank, own->pending->waiting_call);
      group.needs_any = waiter->operations->len > 1
                            ? waiter->needs_any
                            : CLEW_WAIT_NODE (hang->graph, own->pending->node)->needs_any;
      key[2] = (gintptr) group.call;
      key[3] = own->pending->instance;
      key[4] = role == CLEW_HANG_CAUSE ? own->near_miss.kind : 0;
    }
  else
    group.site = clew_place_site (
        trace, (ClewPlace){ rank, hang->checker->standings->ranks[rank].finalize });
  key[1] = clew_trace_line_of (trace, group.site);
  own->group = clew_table_add (table, key, sizeof key);
  if (own->group == groups->len)
    {
      group.ranks = clew_indices_new ();
      group.awaited = clew_indices_new ();
      g_array_append_val (groups, group);
    }
  clew_indices_add (g_array_index (groups, ClewHangGroup, own->group).ranks, rank);
}

/* Returns: (transfer full): the ranks that @group waits for in vain. */
static GArray *
find_awaited (const ClewHang *hang, const ClewHangGroup *group)
{
  g_autoptr (GArray) nodes = clew_indices_new ();
  GArray *ranks = clew_indices_new ();

  for (guint i = 0; group->role != CLEW_HANG_FINISHED && i < group->ranks->len; i++)
    {
      const GArray *own = CLEW_WAIT_NODE (hang->graph, CLEW_INDEX (group->ranks, i))->awaited;

      g_array_append_vals (nodes, own->data, own->len);
    }
  clew_indices_sort_unique (nodes);
  for (guint i = 0; i < nodes->len; i++)
    {
      guint32 node = CLEW_INDEX (nodes, i);
      const ClewWaitNode *waiter = CLEW_WAIT_NODE (hang->graph, node);

      /* A shared node's ranks join the end of the list. */
      if (!waiter->is_free && node >= hang->checker->trace->n_ranks)
        g_array_append_vals (nodes, waiter->awaited->data, waiter->awaited->len);
      else if (!waiter->is_free)
        clew_indices_add (ranks, node);
    }
  clew_indices_sort_unique (ranks);
  return ranks;
}

/* Returns: (transfer full): @stuck with the causes first, and of those the ranks at the rarest
 * line. */
static GArray *
put_odd_first (const ClewHang *hang, const GArray *stuck)
{
  const ClewTrace *trace = hang->checker->trace;
  g_autofree guint32 *n_at_line = g_new0 (guint32, clew_trace_n_sites (trace));
  g_autoptr (GArray) pairs = g_array_new (FALSE, FALSE, 2 * sizeof (guint32));
  GArray *order = clew_indices_new ();

  for (guint i = 0; i < stuck->len; i++)
    n_at_line[clew_place_line (trace, clew_hang_place_of (hang, CLEW_INDEX (stuck, i)))]++;
  CLEW_FOREACH_INDEX (rank, stuck)
    {
      guint32 n_alike = n_at_line[clew_place_line (trace, clew_hang_place_of (hang, rank))];

      g_array_append_vals (
          pairs,
          ((guint32[]){ hang->ranks[rank].role == CLEW_HANG_CAUSE ? n_alike : CLEW_NONE, rank }),
          1);
    }
  clew_sort_by_index (pairs);
  for (guint i = 0; i < pairs->len; i++)
    clew_indices_add (order, CLEW_INDEX (pairs, 2 * i + 1));
  return order;
}

static GArray *
group_ranks (ClewHang *hang, const GArray *stuck)
{
  g_autoptr (GArray) order = put_odd_first (hang, stuck);
  GArray *groups = g_array_new (FALSE, FALSE, sizeof (ClewHangGroup));
  g_autoptr (ClewTable) table = clew_table_new ();

  g_array_set_clear_func (groups, clear_group);
  for (guint i = 0; i < order->len; i++)
    join_group (hang, groups, table, CLEW_INDEX (order, i),
                hang->ranks[CLEW_INDEX (order, i)].role);

  for (guint i = 0; i < groups->len; i++)
    {
      g_autoptr (GArray) awaited = find_awaited (hang, &g_array_index (groups, ClewHangGroup, i));

      CLEW_FOREACH_INDEX (rank, awaited)
        {
          if (hang->ranks[rank].group == CLEW_NONE)
            join_group (hang, groups, table, rank, CLEW_HANG_FINISHED);
          clew_indices_add (g_array_index (groups, ClewHangGroup, i).awaited,
                            hang->ranks[rank].group);
        }
      clew_indices_sort_unique (g_array_index (groups, ClewHangGroup, i).awaited);
      clew_indices_sort_unique (g_array_index (groups, ClewHangGroup, i).ranks);
    }
  return groups;
}

/* Returns: (transfer none) (nullable): the mismatch that all the causes are stuck in, or that put
 * some of the stuck ranks out of step. */
static ClewFinding *
find_mismatch (const ClewHang *hang, const GArray *stuck)
{
  ClewFinding *found = NULL;

  for (guint i = 0; i < stuck->len; i++)
    {
      ClewFinding *mismatch = clew_checker_find_mismatch (
          hang->checker, clew_hang_place_of (hang, CLEW_INDEX (stuck, i)));

      if (mismatch != NULL && mismatch->is_parting)
        return mismatch;
    }
  for (guint i = 0; i < stuck->len; i++)
    if (hang->ranks[CLEW_INDEX (stuck, i)].role == CLEW_HANG_CAUSE)
      {
        ClewFinding *mismatch = clew_checker_find_mismatch (
            hang->checker, clew_hang_place_of (hang, CLEW_INDEX (stuck, i)));

        if (mismatch == NULL)
          return NULL;
        found = found != NULL ? found : mismatch;
      }
  return found;
}

void
clew_check_deadlock (ClewChecker *checker)
{
  guint32 n_ranks = checker->trace->n_ranks;
  const GArray *graph = checker->graph;
  g_autoptr (GArray) stuck = clew_indices_new ();
  g_autoptr (ClewUnmatchedSends) unmatched = NULL;
  g_autofree ClewHungRank *ranks = NULL;
  ClewFinding *mismatch;
  ClewFinding *finding;
  ClewHang hang;

  for (guint32 rank = 0; rank < n_ranks; rank++)
    if (clew_wait_node_is_stuck (CLEW_WAIT_NODE (graph, rank)))
      clew_indices_add (stuck, rank);
  if (stuck->len == 0)
    return;

  g_assert (n_ranks > 0);
  unmatched = clew_unmatched_sends_new (checker);
  hang = (ClewHang){ checker, graph, ranks = g_new0 (ClewHungRank, n_ranks) };
  for (guint32 rank = 0; rank < n_ranks; rank++)
    ranks[rank] = explain_rank (&hang, unmatched, rank);
  find_causes (&hang);
  share_causes (&hang);
  weigh_collectives (&hang);

  mismatch = find_mismatch (&hang, stuck);
  /* The mismatch was itself only the result of a death. */
  if (mismatch != NULL && (mismatch->count == 0 || mismatch->ended_run))
    return;
  finding = mismatch != NULL ? mismatch
                             : clew_checker_count (checker, CLEW_FINDING_DEADLOCK, NULL, 0,
                                                   CLEW_INDEX (stuck, 0));
  finding->ended_run = TRUE;
  g_array_append_vals (finding->ranks, stuck->data, stuck->len);
  for (guint i = 0; i < stuck->len; i++)
    if (mismatch != NULL || ranks[CLEW_INDEX (stuck, i)].role == CLEW_HANG_VICTIM)
      clew_indices_add (finding->victims, CLEW_INDEX (stuck, i));
  finding->groups = group_ranks (&hang, stuck);
  clew_hang_describe (&hang, finding, mismatch != NULL);
}
