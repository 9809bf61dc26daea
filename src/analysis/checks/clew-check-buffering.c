/* Simulates the run under the strictest MPI, which buffers no standard send and lets no collective
 * return early. Where ranks then wait for each other in a cycle, the real run went on only because
 * its MPI was more lenient. The simulation reports the cycle, waives that wait, and goes on. */

#include "clew-strict-needs.h"

#define MOST_LINKS 4

typedef struct
{
  guint32 next_call;   /* the first that it has not entered */
  guint32 need;        /* the first that is not met */
  guint32 participant; /* the first of its collective calls that it has not entered */
  guint32 next_waiter;
  guint32 previous_waiter;
} RankState;

typedef struct
{
  ClewChecker *checker;
  ClewStrictNeeds strict;
  guint32 n_calls;
  RankState *states;
  guint32 *first_waiting; /* for each condition, the first of a list of ranks */
  guint64 *is_met;
  guint32 *n_arrived; /* for each instance */
  GArray *runnable;
} Simulation;

/* Returns: (nullable): the rank's first need that is not met. */
static const ClewNeed *
need_of (const Simulation *simulation, guint32 rank)
{
  const GArray *needs = simulation->strict.needs;
  guint32 index = simulation->states[rank].need;

  if (index < needs->len
      && g_array_index (needs, ClewNeed, index).call < simulation->strict.first_call[rank + 1])
    return &g_array_index (needs, ClewNeed, index);
  return NULL;
}

static void
meet_condition (Simulation *simulation, guint32 condition)
{
  clew_bits_set (simulation->is_met, condition);
  for (guint32 rank = simulation->first_waiting[condition]; rank != CLEW_NONE;
       rank = simulation->states[rank].next_waiter)
    clew_indices_add (simulation->runnable, rank);
}

static void
wait_for (Simulation *simulation, guint32 rank, guint32 condition)
{
  simulation->states[rank].previous_waiter = CLEW_NONE;
  simulation->states[rank].next_waiter = simulation->first_waiting[condition];
  if (simulation->first_waiting[condition] != CLEW_NONE)
    simulation->states[simulation->first_waiting[condition]].previous_waiter = rank;
  simulation->first_waiting[condition] = rank;
}

static void
waive_need (Simulation *simulation, guint32 rank)
{
  RankState *state = &simulation->states[rank];

  if (state->previous_waiter != CLEW_NONE)
    simulation->states[state->previous_waiter].next_waiter = state->next_waiter;
  else
    simulation->first_waiting[need_of (simulation, rank)->condition] = state->next_waiter;
  if (state->next_waiter != CLEW_NONE)
    simulation->states[state->next_waiter].previous_waiter = state->previous_waiter;
  state->need++;
  clew_indices_add (simulation->runnable, rank);
}

static void
enter_calls_before (Simulation *simulation, guint32 rank, guint32 end)
{
  const ClewCollectiveInstances *instances = simulation->checker->instances;
  RankState *state = &simulation->states[rank];

  while (state->next_call < end)
    meet_condition (simulation, state->next_call++);
  for (; state->participant < instances->participants->len; state->participant++)
    {
      const ClewParticipant *participant =
          &g_array_index (instances->participants, ClewParticipant, state->participant);

      if (simulation->strict.first_call[participant->shape->rank] + participant->call >= end)
        break;
      if (++simulation->n_arrived[participant->instance]
          == clew_collective_instances_get (instances, participant->instance)->n_participants)
        meet_condition (simulation, simulation->n_calls + participant->instance);
    }
}

static void
run_until_stuck (Simulation *simulation, guint32 rank)
{
  for (const ClewNeed *need; (need = need_of (simulation, rank)) != NULL;
       simulation->states[rank].need++)
    {
      enter_calls_before (simulation, rank, need->call + 1);
      if (!clew_bits_get (simulation->is_met, need->condition))
        {
          wait_for (simulation, rank, need->condition);
          return;
        }
    }
  enter_calls_before (simulation, rank, simulation->strict.first_call[rank + 1]);
}

/* Returns: a rank that @condition still waits for. */
static guint32
find_blocker (const Simulation *simulation, guint32 condition)
{
  const ClewCollectiveInstances *instances = simulation->checker->instances;

  if (condition < simulation->n_calls)
    return clew_count_below (simulation->strict.first_call, simulation->checker->trace->n_ranks,
                             condition + 1)
           - 1;
  for (guint32 i = 0;; i++)
    {
      const ClewParticipant *participant = clew_collective_instance_participant (
          instances, clew_collective_instances_get (instances, condition - simulation->n_calls), i);

      if (!clew_bits_get (simulation->is_met,
                          simulation->strict.first_call[participant->shape->rank]
                              + participant->call))
        return participant->shape->rank;
    }
}

static ClewPlace
place_of (const Simulation *simulation, guint32 rank)
{
  const ClewNeed *need = need_of (simulation, rank);

  return (ClewPlace){ rank, need->call - simulation->strict.first_call[rank], need->event };
}

static const char *
name_leniency (const Simulation *simulation, const GArray *cycle, ClewNeedKind leniency)
{
  if (leniency == CLEW_NEED_COLLECTIVE)
    return _ ("the run went on only because a collective returned before all its members had come, "
              "which MPI does not promise");
  /* Larger messages alone do not close a cycle through a rooted collective, which seldom waits. */
  for (guint i = 0; i < cycle->len; i++)
    {
      const ClewNeed *need = need_of (simulation, CLEW_INDEX (cycle, i));
      const ClewShape *shape = need->event != CLEW_NONE
                                   ? clew_trace_shape (simulation->checker->trace, need->event)
                                   : NULL;

      if (need->kind == CLEW_NEED_COLLECTIVE && shape != NULL
          && (shape->kind == CLEW_KIND_MULTICAST || shape->peer != CLEW_NO_PEER))
        return _ ("the run went on only because MPI buffered a standard send or let a collective "
                  "return early, and it promises neither");
    }
  return _ ("the run went on only because MPI buffered a standard send, and will hang with larger "
            "messages");
}

/* It starts at the rank that MPI did not make wait. */
static void
describe_cycle (const Simulation *simulation, ClewFinding *finding, const GArray *cycle,
                ClewNeedKind leniency)
{
  const ClewTrace *trace = simulation->checker->trace;
  guint first = 0;

  while (need_of (simulation, CLEW_INDEX (cycle, first))->kind != leniency)
    first++;
  for (guint i = first; i < first + MIN (cycle->len, MOST_LINKS); i++)
    {
      ClewPlace place = place_of (simulation, CLEW_INDEX (cycle, i % cycle->len));
      g_autofree char *at = clew_finding_cite (finding, trace, place);

      /* Translators: the strings are an MPI call, and " at FILE:LINE" or nothing. */
      clew_finding_say (finding, _ ("rank %u would wait in %s%s for rank %u"), place.rank,
                        clew_call_name (trace, place.rank, place.call), at,
                        CLEW_INDEX (cycle, (i + 1) % cycle->len));
      if (i == first)
        g_string_append_printf (finding->text, ": %s", name_leniency (simulation, cycle, leniency));
    }
  if (cycle->len > MOST_LINKS)
    clew_finding_say (finding, _ ("and so on, round a cycle of %u"), cycle->len);
}

static void
report_cycle (const Simulation *simulation, const GArray *cycle, ClewNeedKind leniency)
{
  const ClewTrace *trace = simulation->checker->trace;
  g_autoptr (GArray) sites = clew_indices_new ();
  ClewFinding *finding;

  for (guint i = 0; i < cycle->len; i++)
    {
      ClewPlace place = place_of (simulation, CLEW_INDEX (cycle, i));

      /* Had it been made to wait, that rank might just have gone another way. */
      if (clew_bits_get (simulation->strict.has_choice, need_of (simulation, place.rank)->call)
          || clew_call_takes_any (clew_trace_call (trace, place.rank, place.call).signature))
        return;
      clew_indices_add (sites, clew_place_line (trace, place));
    }
  clew_indices_sort_unique (sites);
  finding = clew_checker_count (simulation->checker, CLEW_FINDING_NEEDS_BUFFERING,
                                CLEW_INDICES (sites), sites->len, CLEW_INDEX (cycle, 0));
  g_array_append_vals (finding->ranks, cycle->data, cycle->len);
  for (guint i = 0; i < cycle->len; i++)
    clew_finding_note_site (finding, CLEW_INDEX (cycle, i),
                            clew_place_site (trace, place_of (simulation, CLEW_INDEX (cycle, i))));
  if (finding->ranks->len > 2 * trace->n_ranks)
    clew_indices_sort_unique (finding->ranks);
  if (finding->count == 1)
    describe_cycle (simulation, finding, cycle, leniency);
}

static void
break_cycle (Simulation *simulation, const GArray *cycle)
{
  ClewNeedKind leniency = CLEW_NEED_CERTAIN;

  for (guint i = 0; i < cycle->len; i++)
    leniency = MAX (leniency, need_of (simulation, CLEW_INDEX (cycle, i))->kind);
  if (leniency != CLEW_NEED_CERTAIN)
    report_cycle (simulation, cycle, leniency);
  for (guint i = 0; i < cycle->len; i++)
    if (need_of (simulation, CLEW_INDEX (cycle, i))->kind == leniency)
      waive_need (simulation, CLEW_INDEX (cycle, i));
}

/* Every rank is stuck or through. A stuck one waits for another that is, so there is a cycle. */
static void
break_cycles (Simulation *simulation)
{
  guint32 n_ranks = simulation->checker->trace->n_ranks;
  g_autofree guint32 *awaited = g_new (guint32, n_ranks);
  g_autoptr (GPtrArray) cycles = NULL;

  for (guint32 rank = 0; rank < n_ranks; rank++)
    awaited[rank] = need_of (simulation, rank) != NULL
                        ? find_blocker (simulation, need_of (simulation, rank)->condition)
                        : CLEW_NONE;
  cycles = clew_find_cycles (awaited, n_ranks);
  for (guint i = 0; i < cycles->len; i++)
    break_cycle (simulation, g_ptr_array_index (cycles, i));
}

static void
start_ranks (Simulation *simulation)
{
  const GArray *needs = simulation->strict.needs;
  const GArray *participants = simulation->checker->instances->participants;
  RankState state = { 0 };

  for (guint32 rank = 0; rank < simulation->checker->trace->n_ranks; rank++)
    {
      state.next_call = simulation->strict.first_call[rank];
      while (state.need < needs->len
             && g_array_index (needs, ClewNeed, state.need).call < state.next_call)
        state.need++;
      while (state.participant < participants->len
             && g_array_index (participants, ClewParticipant, state.participant).shape->rank < rank)
        state.participant++;
      simulation->states[rank] = state;
      clew_indices_add (simulation->runnable, rank);
    }
}

void
clew_check_buffering (ClewChecker *checker)
{
  ClewStrictNeeds strict = clew_strict_needs_find (checker);
  guint32 n_calls = strict.first_call[checker->trace->n_ranks];
  guint32 n_conditions = n_calls + checker->instances->all->len;
  g_autofree RankState *states = g_new0 (RankState, checker->trace->n_ranks);
  g_autofree guint32 *first_waiting = g_new (guint32, n_conditions + 1);
  g_autofree guint64 *is_met = clew_bits_new (n_conditions);
  g_autofree guint32 *n_arrived = g_new0 (guint32, checker->instances->all->len + 1);
  g_autoptr (GArray) runnable = clew_indices_new ();
  Simulation simulation = { checker,       strict, n_calls,   states,
                            first_waiting, is_met, n_arrived, runnable };

  memset (first_waiting, 0xFF, n_conditions * sizeof *first_waiting);
  start_ranks (&simulation);
  while (runnable->len > 0)
    {
      guint32 rank = CLEW_INDEX (runnable, runnable->len - 1);

      g_array_set_size (runnable, runnable->len - 1);
      run_until_stuck (&simulation, rank);
      if (runnable->len == 0)
        break_cycles (&simulation);
    }
  clew_strict_needs_clear (&strict);
}
