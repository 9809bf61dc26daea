#include "clew-call-positions.h"

#include "clew-collective.h"

void
clew_call_positions_free (ClewCallPositions *positions)
{
  clew_trace_unref (positions->plain);
  g_free (positions->ranks);
  g_free (positions);
}

gboolean
clew_call_positions_has_done (const ClewCallPositions *positions, guint32 event)
{
  return event != CLEW_NONE
         && clew_trace_index_of (positions->plain, event)
                < positions->ranks[clew_trace_rank_of (positions->plain, event)].done;
}

static guint32
count_plain_events (const ClewTrace *trace, guint32 rank, guint32 done)
{
  guint32 count = 0;

  for (guint32 i = 0; i < done; i++)
    count += clew_trace_n_merged (trace, clew_trace_first_event (trace, rank) + i);
  return count;
}

static guint32
thread_of (const ClewTrace *plain, guint32 rank, guint32 call)
{
  return clew_trace_call (plain, rank, call).signature->thread;
}

/* Returns: the place in @call that has the first @done events of @rank behind it. */
static ClewCallPosition
position_in_call (const ClewTrace *plain, guint32 rank, guint32 call, guint32 done)
{
  guint32 first = clew_trace_first_event (plain, rank);
  ClewCallPosition position = { call, 0 };

  while (done-- > 0)
    {
      guint32 own_call = clew_trace_event (plain, first + done)->call;

      if (own_call == call)
        position.events++;
      else if (thread_of (plain, rank, own_call) == thread_of (plain, rank, call))
        break;
    }
  return position;
}

/* Returns: the first place at which @rank can stop, which is after MPI_Init. */
static ClewCallPosition
find_first_position (const ClewTrace *plain, guint32 rank)
{
  guint32 call = 0;

  while (call + 1 < clew_trace_n_calls (plain, rank)
         && clew_trace_call (plain, rank, call).signature->info->family != CLEW_FAMILY_INIT)
    call++;
  return (ClewCallPosition){ call, 1 };
}

/* Returns: the last one: before MPI_Finalize, or where the recording ends. */
static ClewCallPosition
find_last_position (const ClewTrace *plain, guint32 rank)
{
  guint32 last = clew_trace_n_calls (plain, rank) - 1;

  for (guint32 call = last; clew_trace_rank (plain, rank)->finalized && call > 0; call--)
    if (clew_trace_call (plain, rank, call).signature->info->family == CLEW_FAMILY_FINALIZE)
      return (ClewCallPosition){ call, 0 };
  return (ClewCallPosition){ last, !(clew_trace_call (plain, rank, last).signature->flags
                                     & CLEW_CALL_OPEN) };
}

/* Returns: whether a replayed rank is sure to make @call on the recorded thread, and just once. */
static gboolean
is_fixed_call (const ClewTrace *plain, guint32 rank, guint32 call, guint32 thread)
{
  const ClewSignature *signature = clew_trace_call (plain, rank, call).signature;

  return signature->thread == thread && signature->info->family != CLEW_FAMILY_PREADY
         && !(signature->flags & CLEW_CALL_FAILED_POLL);
}

/* Threads share out partitions anew in a replay, so none can stop in the MPI_Pready at @position.
 * Returns: the nearest place on the same side, on the thread that last started a request. */
static ClewCallPosition
avoid_pready (const ClewTrace *plain, guint32 rank, ClewCallPosition position, guint32 done)
{
  guint32 call = position.call;
  guint32 thread;

  while (call > 0
         && clew_trace_call (plain, rank, call).signature->info->family != CLEW_FAMILY_START)
    call--;
  thread = thread_of (plain, rank, call);
  /* That thread may have been in a call all along. */
  for (guint32 event = clew_trace_first_event (plain, rank) + done;
       event < clew_trace_events_end (plain, rank); event++)
    if ((call = clew_trace_event (plain, event)->call) < position.call
        && is_fixed_call (plain, rank, call, thread))
      return position_in_call (plain, rank, call, done);

  for (call = position.call; position.events > 0 && call < clew_trace_n_calls (plain, rank); call++)
    if (is_fixed_call (plain, rank, call, thread))
      return (ClewCallPosition){ call, 0 };
  for (call = position.call; call > 0 && !is_fixed_call (plain, rank, call, thread);)
    call--;
  return (ClewCallPosition){ call, MAX (position_in_call (plain, rank, call, done).events, 1) };
}

static ClewCallPosition
find_position (const ClewTrace *plain, guint32 rank, const ClewCallPositionsRank *own)
{
  guint32 event = clew_trace_first_event (plain, rank) + own->done - own->is_after;
  ClewCallPosition first = find_first_position (plain, rank);
  ClewCallPosition last = find_last_position (plain, rank);
  ClewCallPosition position =
      event < clew_trace_events_end (plain, rank)
          ? position_in_call (plain, rank, clew_trace_event (plain, event)->call, own->done)
          : last;

  if (clew_trace_call (plain, rank, position.call).signature->info->family == CLEW_FAMILY_PREADY
      && clew_trace_has_threads (plain, rank))
    position = avoid_pready (plain, rank, position, own->done);
  if (clew_trace_rank (plain, rank)->finalized && clew_call_position_is_before (last, position))
    return last;
  return clew_call_position_is_before (position, first) ? first : position;
}

/* Returns: (transfer none) (nullable): the aside @i, if it is a probe that found a message before
 * its rank stops. */
static const ClewAside *
get_passed_probe (const ClewCallPositions *positions, guint i, guint32 *rank)
{
  const ClewAside *aside = clew_trace_aside (positions->plain, i);

  *rank = clew_trace_nth_shape (positions->plain, aside->shape)->rank;
  return aside->kind == CLEW_ASIDE_PROBE && aside->send != CLEW_NONE
                 && clew_call_positions_has_passed (positions, *rank, aside->call)
                 && thread_of (positions->plain, *rank, aside->call)
                        == thread_of (positions->plain, *rank,
                                      positions->ranks[*rank].position.call)
             ? aside
             : NULL;
}

/* A rank that stops before a receive must also stop before the probe for it, if the message has not
 * been sent by then. */
static void
lower_to_probes (ClewCallPositions *positions)
{
  const ClewTrace *plain = positions->plain;

  for (guint i = 0; i < clew_trace_n_asides (plain); i++)
    {
      guint32 rank;
      const ClewAside *probe = get_passed_probe (positions, i, &rank);
      guint32 next = clew_trace_first_event (plain, rank) + positions->ranks[rank].done;

      if (probe != NULL && probe->position == positions->ranks[rank].done
          && (!clew_call_positions_has_done (positions, probe->send)
              || clew_trace_receive_on (plain, probe->send, rank) == next))
        positions->ranks[rank].position = (ClewCallPosition){ probe->call, 0 };
    }
}

/* Returns: whether the ranks' positions leave @need waiting. */
static gboolean
is_unmet (const ClewCallPositions *positions, const ClewCallNeed *need)
{
  return clew_call_positions_has_passed (positions, need->waiting.rank, need->waiting.call)
         && !clew_call_positions_has_done (positions, need->awaited.event)
         && !clew_call_positions_has_passed (positions, need->awaited.rank, need->awaited.call);
}

static gboolean
is_event_done (gpointer positions, guint32 event)
{
  return clew_call_positions_has_done (positions, event);
}

/* A rank passes the calls that the done events of others need. It stops before any other call that
 * would wait in vain. */
static void
meet_call_needs (ClewCallPositions *positions, const GArray *needs)
{
  guint32 n_ranks = positions->plain->n_ranks;
  g_autofree guint32 *n_passed =
      clew_call_needs_follow (needs, n_ranks, (ClewCallNeedsCut){ is_event_done, NULL, positions });

  for (guint32 rank = 0; rank < n_ranks; rank++)
    if (n_passed[rank] > 0 && !clew_call_positions_has_passed (positions, rank, n_passed[rank] - 1))
      positions->ranks[rank].position = (ClewCallPosition){ n_passed[rank] - 1, 1 };
  for (gboolean has_changed = TRUE; has_changed;)
    {
      has_changed = FALSE;
      CLEW_FOREACH (const ClewCallNeed, need, needs)
        {
          if (!is_unmet (positions, need)
              || clew_call_positions_has_done (positions, need->waiting.event))
            continue;
          positions->ranks[need->waiting.rank].position = (ClewCallPosition){ need->waiting.call };
          has_changed = TRUE;
        }
    }
}

static gboolean
check_call_needs (const ClewCallPositions *positions, const GArray *needs, GError **error)
{
  CLEW_FOREACH (const ClewCallNeed, need, needs)
    {
      if (!is_unmet (positions, need))
        continue;
      return clew_fail_with (
          error, CLEW_ERROR_USAGE,
          _ ("no run can stop there: on its way, rank %u waits for a call that rank %u "
             "makes only after the breakpoint"),
          need->waiting.rank, need->awaited.rank);
    }
  return TRUE;
}

static void
raise_to_start (ClewCallPositions *positions, const ClewPart *part)
{
  const ClewAside *start =
      part->aside != CLEW_NONE ? clew_trace_aside (positions->plain, part->aside) : NULL;
  guint32 rank = clew_part_shape (positions->plain, part)->rank;

  if (start != NULL && start->position <= positions->ranks[rank].done
      && !clew_call_positions_has_passed (positions, rank, start->call))
    positions->ranks[rank].position = (ClewCallPosition){ start->call, 1 };
}

static void
raise_source (const ClewPart *from, const ClewPart *to, gpointer positions)
{
  if (clew_call_positions_has_done (positions, to->event))
    raise_to_start (positions, from);
}

gboolean
clew_call_positions_can_split (const ClewCallPositions *positions, const ClewCollective *collective)
{
  if (positions->splitting == NULL)
    return collective->flow != CLEW_FLOW_ALL;
  return clew_splitting_judge (positions->splitting, positions->plain, collective)
         == CLEW_OBSTACLE_NONE;
}

/* Starting a nonblocking collective is no event, yet others may need it to finish theirs. */
static void
raise_to_starts (ClewCallPositions *positions)
{
  g_autofree guint32 *scratch = g_new0 (guint32, positions->plain->n_ranks);

  for (guint32 i = 0; i < clew_trace_n_collectives (positions->plain); i++)
    {
      ClewCollective collective = clew_trace_collective (positions->plain, i);
      gboolean is_finished = FALSE;
      guint32 n_needed = 0;

      if (!collective.nonblocking)
        continue;
      clew_collective_foreach_pair (positions->plain, &collective, scratch, raise_source,
                                    positions);
      for (guint32 part = 0; part < collective.n_parts; part++)
        if (clew_call_positions_has_done (positions, collective.parts[part].event))
          {
            is_finished = TRUE;
            n_needed = collective.flow == CLEW_FLOW_UPWARD ? part : 0;
          }
      if (is_finished && !clew_call_positions_can_split (positions, &collective))
        n_needed = collective.n_parts;
      for (guint32 part = 0; part < n_needed; part++)
        raise_to_start (positions, &collective.parts[part]);
    }
}

static gboolean
check_probes (const ClewCallPositions *positions, GError **error)
{
  for (guint i = 0; i < clew_trace_n_asides (positions->plain); i++)
    {
      guint32 rank;
      const ClewAside *probe = get_passed_probe (positions, i, &rank);

      if (probe == NULL || clew_call_positions_has_done (positions, probe->send))
        continue;
      g_set_error (
          error, CLEW_ERROR, CLEW_ERROR_USAGE,
          _ ("no run can stop there: on its way, rank %u probes for a message that rank %u "
             "sends only after the breakpoint"),
          rank, clew_trace_rank_of (positions->plain, probe->send));
      return FALSE;
    }
  return TRUE;
}

/* With no event between them, two call positions are the same cut, and a rank cannot go back. */
static void
keep_places (ClewCallPositions *positions, const ClewCallPositions *previous)
{
  for (guint32 rank = 0; rank < positions->plain->n_ranks; rank++)
    {
      ClewCallPositionsRank *own = &positions->ranks[rank];
      const ClewCallPositionsRank *was = &previous->ranks[rank];

      if (own->done == was->done
          && (own->is_after || clew_call_position_is_before (own->position, was->position)))
        own->position = was->position;
    }
}

ClewCallPositions *
clew_call_positions_new (const ClewStopReport *stop, const ClewCallPositions *previous,
                         ClewSplitting *splitting, GError **error)
{
  g_autoptr (ClewCallPositions) positions = g_new (ClewCallPositions, 1);

  *positions =
      (ClewCallPositions){ clew_trace_ref (stop->trace->plain),
                           g_new0 (ClewCallPositionsRank, stop->trace->n_ranks), splitting };
  for (guint32 rank = 0; rank < stop->trace->n_ranks; rank++)
    {
      ClewCallPositionsRank *own = &positions->ranks[rank];

      own->done = count_plain_events (stop->trace, rank, stop->cut[rank].done);
      own->is_after = stop->cut[rank].is_after;
      own->position = find_position (positions->plain, rank, own);
    }
  lower_to_probes (positions);
  if (previous != NULL)
    keep_places (positions, previous);
  if (splitting != NULL)
    meet_call_needs (positions, clew_splitting_get_call_needs (splitting));
  raise_to_starts (positions);
  if (splitting != NULL
      && !check_call_needs (positions, clew_splitting_get_call_needs (splitting), error))
    return NULL;
  return check_probes (positions, error) ? g_steal_pointer (&positions) : NULL;
}

ClewCallPositionsOrder
clew_call_positions_compare (const ClewCallPositions *positions, const ClewCallPositions *next,
                             GError **error)
{
  guint32 ahead = CLEW_NONE;
  guint32 behind = CLEW_NONE;
  gboolean moves_on = FALSE;
  gboolean moves_back = FALSE;

  for (guint32 rank = positions->plain->n_ranks; rank-- > 0;)
    {
      ahead = next->ranks[rank].done > positions->ranks[rank].done ? rank : ahead;
      behind = next->ranks[rank].done < positions->ranks[rank].done ? rank : behind;
      moves_on |= clew_call_position_is_before (positions->ranks[rank].position,
                                                next->ranks[rank].position);
      moves_back |= clew_call_position_is_before (next->ranks[rank].position,
                                                  positions->ranks[rank].position);
    }
  if (ahead == CLEW_NONE)
    return behind != CLEW_NONE || (moves_back && !moves_on) ? CLEW_CALL_POSITIONS_EARLIER
                                                            : CLEW_CALL_POSITIONS_LATER;
  if (behind == CLEW_NONE)
    return CLEW_CALL_POSITIONS_LATER;
  g_set_error (error, CLEW_ERROR, CLEW_ERROR_USAGE,
               _ ("the cuts cross, so no run passes through both: from one to the other, rank %u "
                  "would go on from %u events to %u, and rank %u back from %u to %u"),
               ahead, positions->ranks[ahead].done, next->ranks[ahead].done, behind,
               positions->ranks[behind].done, next->ranks[behind].done);
  return CLEW_CALL_POSITIONS_CROSSING;
}
