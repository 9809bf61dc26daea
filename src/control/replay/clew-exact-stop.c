/* A cut is exact if it keeps some rules, each of the form "if this rank is past here, that one must
 * be past there":
 *
 * - Once a member has finished a collective that cannot be split, all have finished it, or all
 *   have started it if it is nonblocking.
 * - The same goes for the neighbours that a member could hear from, even if they send it nothing.
 * - Once a rank has freed a communicator, what it sent on that has been received.
 * - Once a rank is past a call of clew-call-needs.h, the other can pass the call that it needs.
 *
 * A broken rule is mended by moving the second rank on, with all that it depends on, or the first
 * one back, with all that depends on it. That may break other rules, so the search repeats. It only
 * ever moves one way, and no further than it must, so it ends at the nearest exact cut that way. */
#include "clew-exact-stop.h"

#include "clew-order.h"
#include "clew-wording.h"

typedef struct
{
  ClewSplitting *splitting;
  const ClewTrace *trace;
  ClewDirection direction; /* in which the cut moves */
  ClewCutRank *cut;
  const ClewCollective *collective; /* whose neighbours are being checked */
  guint32 *scratch;                 /* a number for each rank */
  GArray *seeds;                    /* guint32: events that must cross the cut */
  gboolean has_changed;             /* in this round */
  gboolean is_stuck;                /* a rule asks for what never happened */

  /* The first rule that was broken. */
  ClewObstacle obstacle;
  guint32 culprit; /* the event that needed others */
} Search;

static gboolean
is_done (const Search *search, guint32 event)
{
  return event != CLEW_NONE
         && clew_trace_index_of (search->trace, event)
                < search->cut[clew_trace_rank_of (search->trace, event)].done;
}

static void
note_obstacle (Search *search, ClewObstacle obstacle, guint32 culprit)
{
  search->has_changed = TRUE;
  if (search->obstacle != CLEW_OBSTACLE_NONE)
    return;
  search->obstacle = obstacle;
  search->culprit = culprit;
}

/* @event is CLEW_NONE if it never happened. */
static void
add_seed (Search *search, guint32 event)
{
  if (event == CLEW_NONE)
    search->is_stuck = TRUE;
  else
    clew_indices_add (search->seeds, event);
}

/* Returns: whether @part is as far as the other members need it. If not, it will be once
 * *@lacking is done. */
static gboolean
has_come (const Search *search, const ClewCollective *collective, const ClewPart *part,
          guint32 *lacking)
{
  guint32 rank = clew_part_shape (search->trace, part)->rank;

  *lacking = part->event;
  if (clew_part_stands_by (search->trace, collective, part))
    return TRUE;
  if (collective->nonblocking && part->aside != CLEW_NONE)
    {
      const ClewAside *start = clew_trace_aside (search->trace, part->aside);
      guint32 next = clew_trace_first_event (search->trace, rank) + start->position;

      /* Within MPI_Startall, a rank can stand only after a send. */
      if (next < clew_trace_events_end (search->trace, rank)
          && clew_trace_event (search->trace, next)->call == start->call)
        next++;
      *lacking = next - 1;
      return next - clew_trace_first_event (search->trace, rank) <= search->cut[rank].done;
    }
  /* A job that is killed leaves some members inside a call that others have left. */
  return is_done (search, part->event)
         || (part->event == CLEW_NONE && collective->flow == CLEW_FLOW_ALL);
}

/* Keeps the rank of @event, which is done, from freeing its communicator before @needed is. */
static void
check_freeing (Search *search, guint32 event, guint32 needed)
{
  const ClewTrace *trace = search->trace;
  const ClewShape *shape = clew_trace_shape (trace, event);
  ClewCutRank *own = &search->cut[shape->rank];
  guint32 standing = clew_trace_first_event (trace, shape->rank) + own->done - own->is_after;
  guint32 end = clew_trace_events_end (trace, shape->rank);
  guint32 freeing;

  if (needed == CLEW_NONE || is_done (search, needed))
    return;
  freeing = clew_splitting_find_freeing (search->splitting, shape->rank,
                                         clew_trace_event (trace, event)->call, shape->comm);
  if (freeing == CLEW_NONE
      || (standing < end && clew_trace_event (trace, standing)->call < freeing))
    return;
  note_obstacle (search, CLEW_OBSTACLE_FREEING, event);
  while (event < end && clew_trace_event (trace, event)->call < freeing)
    event++;
  if (search->direction == CLEW_FUTURE)
    add_seed (search, needed);
  else if (is_done (search, event < end ? event : CLEW_NONE))
    add_seed (search, event);
  else
    own->is_after = TRUE;
}

static void
check_sends (Search *search, guint32 rank)
{
  const ClewTrace *trace = search->trace;
  guint32 first = clew_trace_first_event (trace, rank);

  for (guint32 event = first; event < first + search->cut[rank].done; event++)
    {
      const ClewShape *shape = clew_trace_shape (trace, event);
      guint32 n_receives = 0;
      const guint32 *receives = NULL;

      /* A broadcast has no tag, and its substitute does not use the communicator. */
      if (clew_shape_sends (shape) && shape->tag != CLEW_NO_TAG && shape->comm != 0)
        receives = clew_trace_receives (trace, event, &n_receives);
      for (guint32 i = 0; i < n_receives; i++)
        check_freeing (search, event, receives[i]);
    }
}

/* Only directed topologies are emulated. In the others, this keeps connected members together. */
static void
check_neighbour (const ClewPart *from, const ClewPart *to, gpointer data)
{
  Search *search = data;
  guint32 lacking;

  if (!is_done (search, to->event) || has_come (search, search->collective, from, &lacking)
      || lacking == CLEW_NONE)
    return;
  note_obstacle (search, CLEW_OBSTACLE_WAITING, to->event);
  add_seed (search, search->direction == CLEW_FUTURE ? lacking : to->event);
}

static void
check_collective (Search *search, const ClewCollective *collective)
{
  const ClewPart *end = collective->parts + collective->n_parts;
  guint32 ahead = CLEW_NONE;
  guint32 behind = CLEW_NONE;
  gboolean is_whole = TRUE;
  ClewObstacle obstacle;
  guint32 lacking;

  for (const ClewPart *part = collective->parts; part < end; part++)
    if (!has_come (search, collective, part, &lacking))
      {
        is_whole = FALSE;
        behind = lacking != CLEW_NONE ? lacking : behind;
      }
    else if (is_done (search, part->event)
             && !clew_part_stands_by (search->trace, collective, part))
      ahead = part->event;
  if (is_whole || ahead == CLEW_NONE || collective->flow == CLEW_FLOW_MISMATCH)
    return;
  if (collective->flow == CLEW_FLOW_NEIGHBOURS
      && !clew_collective_is_persistent (search->trace, collective))
    {
      search->collective = collective;
      clew_collective_foreach_pair (search->trace, collective, search->scratch, check_neighbour,
                                    search);
      return;
    }
  obstacle = clew_splitting_judge (search->splitting, search->trace, collective);
  if (obstacle != CLEW_OBSTACLE_NONE)
    note_obstacle (search, obstacle, ahead);
  for (const ClewPart *part = collective->parts; part < end; part++)
    {
      gboolean is_ahead =
          is_done (search, part->event) && !clew_part_stands_by (search->trace, collective, part);

      if (obstacle == CLEW_OBSTACLE_NONE)
        {
          if (is_ahead && clew_collective_is_reduction (collective))
            check_freeing (search, part->event, behind);
        }
      else if (search->direction == CLEW_PAST && is_ahead)
        add_seed (search, part->event);
      else if (search->direction == CLEW_FUTURE && !has_come (search, collective, part, &lacking))
        add_seed (search, lacking);
    }
}

static gboolean
is_plain_event_done (gpointer data, guint32 event)
{
  const Search *search = data;

  return is_done (search, clew_trace_event_from_plain (search->trace, event));
}

static void
mend_call_need (gpointer data, guint32 ahead, guint32 lacking)
{
  Search *search = data;

  ahead = clew_trace_event_from_plain (search->trace, ahead);
  lacking = clew_trace_event_from_plain (search->trace, lacking);
  note_obstacle (search, CLEW_OBSTACLE_CALL_NEED, ahead);
  add_seed (search, search->direction == CLEW_FUTURE ? lacking : ahead);
}

/* Takes the seeds across the cut, and with them all that keeps it consistent. */
static void
move_cut (Search *search)
{
  const ClewTrace *trace = search->trace;
  gboolean moves_on = search->direction == CLEW_FUTURE;

  clew_order_close_over (trace->order, moves_on ? CLEW_PAST : CLEW_FUTURE, search->seeds);
  CLEW_FOREACH_INDEX (event, search->seeds)
    {
      ClewCutRank *own;

      if (event >= trace->n_events || is_done (search, event) == moves_on)
        continue;
      own = &search->cut[clew_trace_rank_of (trace, event)];
      own->done = clew_trace_index_of (trace, event) + moves_on;
      own->is_after = moves_on;
      own->lowered = !moves_on;
    }
  g_array_set_size (search->seeds, 0);
}

/* Returns: (transfer full) (nullable): the nearest exact cut to @start in the search's direction.
 */
static ClewCutRank *
find_cut (Search *search, const ClewCutRank *start)
{
  g_autofree ClewCutRank *cut = g_memdup2 (start, search->trace->n_ranks * sizeof *start);
  g_autoptr (GArray) seeds = clew_indices_new ();
  const GArray *needs = clew_splitting_get_call_needs (search->splitting);

  search->cut = cut;
  search->seeds = seeds;
  search->is_stuck = FALSE;
  do
    {
      search->has_changed = FALSE;
      for (guint32 i = 0; i < clew_trace_n_collectives (search->trace); i++)
        {
          ClewCollective collective = clew_trace_collective (search->trace, i);

          check_collective (search, &collective);
        }
      for (guint32 rank = 0; rank < search->trace->n_ranks; rank++)
        check_sends (search, rank);
      g_free (clew_call_needs_follow (
          needs, search->trace->n_ranks,
          (ClewCallNeedsCut){ is_plain_event_done, mend_call_need, search }));
      if (seeds->len > 0)
        move_cut (search);
    }
  while (search->has_changed && !search->is_stuck);
  return search->is_stuck ? NULL : g_steal_pointer (&cut);
}

/* Returns: (transfer full): the call that posted @event, and its line. */
static char *
name_call (const ClewTrace *trace, guint32 event)
{
  const ClewSignature *signature = clew_trace_call (trace, clew_trace_rank_of (trace, event),
                                                    clew_trace_posting_call (trace, event))
                                       .signature;
  GString *text = g_string_new (signature->name != NULL ? signature->name : "MPI");

  clew_append_at_site (text, trace, signature->site);
  return g_string_free (text, FALSE);
}

/* Returns: (transfer full) */
static char *
explain (const Search *search)
{
  static const char *const reasons[] = {
    [CLEW_OBSTACLE_NONE] = N_ ("the ranks have already gone past the breakpoint"),
    [CLEW_OBSTACLE_WAITING] = N_ ("the breakpoint splits %s, in which MPI may wait for all ranks"),
    [CLEW_OBSTACLE_OWN_OPERATOR] = N_ ("the breakpoint splits %s, whose operator or type is the "
                                       "program's own, and that could change its result"),
    [CLEW_OBSTACLE_ROUNDING] = N_ ("the breakpoint splits %s, and that could change its rounding"),
    [CLEW_OBSTACLE_UNKNOWN_OPERATOR] = N_ ("the breakpoint splits %s, whose operator the recording "
                                           "does not tell, and that could change its result"),
    [CLEW_OBSTACLE_FREEING] = N_ ("at the breakpoint, a communicator could be freed while %s is "
                                  "still under way"),
    [CLEW_OBSTACLE_CALL_NEED] =
        N_ ("on its way to %s, a rank needs a partitioned transfer, or others to initialize or "
            "finalize MPI, beyond the breakpoint"),
  };
  g_autoptr (GString) reason = g_string_new (_ (reasons[search->obstacle]));

  if (search->obstacle != CLEW_OBSTACLE_NONE)
    {
      g_autofree char *call = name_call (search->trace, search->culprit);

      g_string_replace (reason, "%s", call, 1);
    }
  return g_strdup_printf (search->direction == CLEW_FUTURE
                              ? _ ("%s; the ranks stop at the nearest later cut that is exact")
                              : _ ("%s; the ranks stop at the nearest earlier cut that is exact"),
                          reason->str);
}

static gboolean
is_break_before (const ClewStopReport *stop)
{
  for (guint32 rank = 0; rank < stop->trace->n_ranks; rank++)
    if (stop->cut[rank].core && stop->cut[rank].is_after)
      return FALSE;
  return TRUE;
}

/* Returns: whether that has raised @cut. */
static gboolean
raise_to_floor (const ClewTrace *trace, ClewCutRank *cut, const ClewStopReport *floor)
{
  gboolean is_raised = FALSE;

  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    if (floor->cut[rank].done > cut[rank].done)
      {
        cut[rank] = floor->cut[rank];
        is_raised = TRUE;
      }
  return is_raised;
}

ClewStopReport *
clew_exact_stop_find (ClewSplitting *splitting, ClewStopReport *stop, const ClewStopReport *floor,
                      char **notice)
{
  ClewTrace *trace = stop->trace;
  g_autofree ClewCutRank *start = g_memdup2 (stop->cut, trace->n_ranks * sizeof *start);
  gboolean is_raised = floor != NULL && raise_to_floor (trace, start, floor);
  g_autofree guint32 *scratch = g_new0 (guint32, trace->n_ranks);
  Search search = { splitting, trace, is_break_before (stop) ? CLEW_PAST : CLEW_FUTURE,
                    .scratch = scratch };
  g_autofree ClewCutRank *cut = find_cut (&search, start);

  if (cut == NULL)
    {
      search.direction = CLEW_PAST;
      cut = find_cut (&search, start);
    }
  if (search.obstacle == CLEW_OBSTACLE_NONE && !is_raised)
    return clew_stop_report_ref (stop);
  search.direction = search.obstacle == CLEW_OBSTACLE_NONE ? CLEW_FUTURE : search.direction;
  *notice = explain (&search);
  return clew_stop_report_new_at_cut (trace, g_steal_pointer (&cut));
}
