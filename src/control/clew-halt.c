#include "clew-halt.h"

#include "clew-collective.h"

void
clew_halt_free (ClewHalt *halt)
{
  clew_trace_unref (halt->plain);
  g_free (halt->ranks);
  g_free (halt);
}

gboolean
clew_halt_has_done (const ClewHalt *halt, guint32 event)
{
  return event != CLEW_NONE
         && clew_trace_index_of (halt->plain, event)
                < halt->ranks[clew_trace_rank_of (halt->plain, event)].done;
}

static guint32
count_plain_events (const ClewTrace *trace, guint32 rank, guint32 done)
{
  guint32 count = 0;

  for (guint32 i = 0; i < done; i++)
    count += clew_trace_n_merged (trace, trace->first_event[rank] + i);
  return count;
}

static guint32
thread_of (const ClewTrace *plain, guint32 rank, guint32 call)
{
  return clew_trace_call (plain, rank, call).signature->thread;
}

/* Returns: the place in @call that has the first @done events of @rank behind it. */
static ClewSpot
spot_in_call (const ClewTrace *plain, guint32 rank, guint32 call, guint32 done)
{
  const ClewEvent *events = plain->events + plain->first_event[rank];
  ClewSpot spot = { call, 0 };

  while (done-- > 0)
    if (events[done].call == call)
      spot.events++;
    else if (thread_of (plain, rank, events[done].call) == thread_of (plain, rank, call))
      break;
  return spot;
}

/* Returns: the first place at which @rank can stop, which is after MPI_Init. */
static ClewSpot
find_first_spot (const ClewTrace *plain, guint32 rank)
{
  guint32 call = 0;

  while (call + 1 < plain->ranks[rank].n_calls
         && clew_trace_call (plain, rank, call).signature->info->family != CLEW_FAMILY_INIT)
    call++;
  return (ClewSpot){ call, 1 };
}

/* Returns: the last one: before MPI_Finalize, or where the recording ends. */
static ClewSpot
find_last_spot (const ClewTrace *plain, guint32 rank)
{
  guint32 last = plain->ranks[rank].n_calls - 1;

  for (guint32 call = last; plain->ranks[rank].finalized && call > 0; call--)
    if (clew_trace_call (plain, rank, call).signature->info->family == CLEW_FAMILY_FINALIZE)
      return (ClewSpot){ call, 0 };
  return (ClewSpot){ last,
                     !(clew_trace_call (plain, rank, last).signature->flags & CLEW_CALL_OPEN) };
}

static ClewSpot
find_spot (const ClewTrace *plain, guint32 rank, const ClewHaltRank *own)
{
  guint32 event = plain->first_event[rank] + own->done - own->is_after;
  ClewSpot first = find_first_spot (plain, rank);
  ClewSpot last = find_last_spot (plain, rank);
  ClewSpot spot = event < plain->first_event[rank + 1]
                      ? spot_in_call (plain, rank, plain->events[event].call, own->done)
                      : last;

  if (plain->ranks[rank].finalized && clew_spot_is_before (last, spot))
    return last;
  return clew_spot_is_before (spot, first) ? first : spot;
}

/* Returns: (transfer none) (nullable): the aside @i, if it is a probe that found a message before
 * its rank stops. */
static const ClewAside *
get_passed_probe (const ClewHalt *halt, guint i, guint32 *rank)
{
  const ClewAside *aside = clew_trace_aside (halt->plain, i);

  *rank = halt->plain->shapes[aside->shape].rank;
  return aside->kind == CLEW_ASIDE_PROBE && aside->send != CLEW_NONE
                 && clew_halt_has_passed (halt, *rank, aside->call)
                 && thread_of (halt->plain, *rank, aside->call)
                        == thread_of (halt->plain, *rank, halt->ranks[*rank].spot.call)
             ? aside
             : NULL;
}

/* Before a receive is before its probe, and no probe can find what has not been sent. */
static void
lower_to_probes (ClewHalt *halt)
{
  const ClewTrace *plain = halt->plain;

  for (guint i = 0; i < plain->asides->len; i++)
    {
      guint32 rank;
      const ClewAside *probe = get_passed_probe (halt, i, &rank);
      guint32 next = plain->first_event[rank] + halt->ranks[rank].done;

      if (probe != NULL && probe->position == halt->ranks[rank].done
          && (!clew_halt_has_done (halt, probe->send)
              || clew_trace_receive_on (plain, probe->send, rank) == next))
        halt->ranks[rank].spot = (ClewSpot){ probe->call, 0 };
    }
}

static void
raise_to_start (ClewHalt *halt, const ClewPart *part)
{
  const ClewAside *start =
      part->aside != CLEW_NONE ? clew_trace_aside (halt->plain, part->aside) : NULL;
  guint32 rank = clew_part_shape (halt->plain, part)->rank;

  if (start != NULL && start->position <= halt->ranks[rank].done
      && !clew_halt_has_passed (halt, rank, start->call))
    halt->ranks[rank].spot = (ClewSpot){ start->call, 1 };
}

static void
raise_source (const ClewPart *from, const ClewPart *to, gpointer halt)
{
  if (clew_halt_has_done (halt, to->event))
    raise_to_start (halt, from);
}

gboolean
clew_halt_can_split (const ClewHalt *halt, const ClewCollective *collective)
{
  if (halt->splitting == NULL)
    return collective->flow != CLEW_FLOW_ALL;
  return clew_splitting_judge (halt->splitting, halt->plain, collective) == CLEW_OBSTACLE_NONE;
}

/* Starting a nonblocking collective is no event, yet others may need it to finish theirs. */
static void
raise_to_starts (ClewHalt *halt)
{
  g_autofree guint32 *scratch = g_new0 (guint32, halt->plain->n_ranks);

  for (guint32 i = 0; i < clew_trace_n_collectives (halt->plain); i++)
    {
      ClewCollective collective = clew_trace_collective (halt->plain, i);
      gboolean is_finished = FALSE;
      guint32 n_needed = 0;

      if (!collective.nonblocking)
        continue;
      clew_collective_foreach_pair (halt->plain, &collective, scratch, raise_source, halt);
      for (guint32 part = 0; part < collective.n_parts; part++)
        if (clew_halt_has_done (halt, collective.parts[part].event))
          {
            is_finished = TRUE;
            n_needed = collective.flow == CLEW_FLOW_UPWARD ? part : 0;
          }
      if (is_finished && !clew_halt_can_split (halt, &collective))
        n_needed = collective.n_parts;
      for (guint32 part = 0; part < n_needed; part++)
        raise_to_start (halt, &collective.parts[part]);
    }
}

static gboolean
check_probes (const ClewHalt *halt, GError **error)
{
  for (guint i = 0; i < halt->plain->asides->len; i++)
    {
      guint32 rank;
      const ClewAside *probe = get_passed_probe (halt, i, &rank);

      if (probe == NULL || clew_halt_has_done (halt, probe->send))
        continue;
      g_set_error (
          error, CLEW_ERROR, CLEW_ERROR_USAGE,
          _ ("no run can stop there: on its way, rank %u probes for a message that rank %u "
             "sends only after the breakpoint"),
          rank, clew_trace_rank_of (halt->plain, probe->send));
      return FALSE;
    }
  return TRUE;
}

/* With no event between them, two spots are the same cut, and a rank cannot go back. */
static void
keep_places (ClewHalt *halt, const ClewHalt *previous)
{
  for (guint32 rank = 0; rank < halt->plain->n_ranks; rank++)
    {
      ClewHaltRank *own = &halt->ranks[rank];
      const ClewHaltRank *was = &previous->ranks[rank];

      if (own->done == was->done && (own->is_after || clew_spot_is_before (own->spot, was->spot)))
        own->spot = was->spot;
    }
}

ClewHalt *
clew_halt_new (const ClewStop *stop, const ClewHalt *previous, ClewSplitting *splitting,
               GError **error)
{
  g_autoptr (ClewHalt) halt = g_new (ClewHalt, 1);

  *halt = (ClewHalt){ clew_trace_ref (stop->trace->plain),
                      g_new0 (ClewHaltRank, stop->trace->n_ranks), splitting };
  for (guint32 rank = 0; rank < stop->trace->n_ranks; rank++)
    {
      ClewHaltRank *own = &halt->ranks[rank];

      own->done = count_plain_events (stop->trace, rank, stop->cut[rank].done);
      own->is_after = stop->cut[rank].is_after;
      own->spot = find_spot (halt->plain, rank, own);
    }
  lower_to_probes (halt);
  if (previous != NULL)
    keep_places (halt, previous);
  raise_to_starts (halt);
  return check_probes (halt, error) ? g_steal_pointer (&halt) : NULL;
}

ClewHaltOrder
clew_halt_compare (const ClewHalt *halt, const ClewHalt *next, GError **error)
{
  guint32 ahead = CLEW_NONE;
  guint32 behind = CLEW_NONE;
  gboolean moves_on = FALSE;
  gboolean moves_back = FALSE;

  for (guint32 rank = halt->plain->n_ranks; rank-- > 0;)
    {
      ahead = next->ranks[rank].done > halt->ranks[rank].done ? rank : ahead;
      behind = next->ranks[rank].done < halt->ranks[rank].done ? rank : behind;
      moves_on |= clew_spot_is_before (halt->ranks[rank].spot, next->ranks[rank].spot);
      moves_back |= clew_spot_is_before (next->ranks[rank].spot, halt->ranks[rank].spot);
    }
  if (ahead == CLEW_NONE)
    return behind != CLEW_NONE || (moves_back && !moves_on) ? CLEW_HALT_EARLIER : CLEW_HALT_LATER;
  if (behind == CLEW_NONE)
    return CLEW_HALT_LATER;
  g_set_error (error, CLEW_ERROR, CLEW_ERROR_USAGE,
               _ ("the cuts cross, so no run passes through both: from one to the other, rank %u "
                  "would go on from %u events to %u, and rank %u back from %u to %u"),
               ahead, halt->ranks[ahead].done, next->ranks[ahead].done, behind,
               halt->ranks[behind].done, next->ranks[behind].done);
  return CLEW_HALT_CROSSING;
}
