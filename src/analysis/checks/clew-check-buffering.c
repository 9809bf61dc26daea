/* Plays the run again under the strictest MPI. Wherever ranks then wait for each other in a
 * cycle, the real run went on only by luck; the play reports it, grants that luck, and goes on. */

#include "clew-strict-needs.h"

#define MOST_LINKS 4

typedef struct
{
  guint32 next_call; /* the first that it has not entered */
  guint32 need;      /* the first that is not met */
  guint32 seat;      /* the first that it has not taken */
  guint32 next_waiter;
  guint32 previous_waiter;
} Player;

typedef struct
{
  ClewChecker *checker;
  ClewStrictNeeds strict;
  guint32 n_calls;
  Player *players;
  guint32 *waiters; /* for each gate, the first of a list of ranks */
  guint64 *open;
  guint32 *n_arrived; /* for each meeting */
  GArray *runnable;
} Play;

/* Returns: (nullable): the rank's first need that is not met. */
static const ClewNeed *
need_of (const Play *play, guint32 rank)
{
  const GArray *needs = play->strict.needs;
  guint32 index = play->players[rank].need;

  if (index < needs->len
      && g_array_index (needs, ClewNeed, index).call < play->strict.first_call[rank + 1])
    return &g_array_index (needs, ClewNeed, index);
  return NULL;
}

static void
open_gate (Play *play, guint32 gate)
{
  clew_bits_set (play->open, gate);
  for (guint32 rank = play->waiters[gate]; rank != CLEW_NONE;
       rank = play->players[rank].next_waiter)
    clew_indices_add (play->runnable, rank);
}

static void
wait_at (Play *play, guint32 rank, guint32 gate)
{
  play->players[rank].previous_waiter = CLEW_NONE;
  play->players[rank].next_waiter = play->waiters[gate];
  if (play->waiters[gate] != CLEW_NONE)
    play->players[play->waiters[gate]].previous_waiter = rank;
  play->waiters[gate] = rank;
}

static void
let_pass (Play *play, guint32 rank)
{
  Player *player = &play->players[rank];

  if (player->previous_waiter != CLEW_NONE)
    play->players[player->previous_waiter].next_waiter = player->next_waiter;
  else
    play->waiters[need_of (play, rank)->gate] = player->next_waiter;
  if (player->next_waiter != CLEW_NONE)
    play->players[player->next_waiter].previous_waiter = player->previous_waiter;
  player->need++;
  clew_indices_add (play->runnable, rank);
}

static void
enter_calls_before (Play *play, guint32 rank, guint32 end)
{
  const ClewCollectiveInstances *meetings = play->checker->meetings;
  Player *player = &play->players[rank];

  while (player->next_call < end)
    open_gate (play, player->next_call++);
  for (; player->seat < meetings->seats->len; player->seat++)
    {
      const ClewParticipant *seat = &g_array_index (meetings->seats, ClewParticipant, player->seat);

      if (play->strict.first_call[seat->shape->rank] + seat->call >= end)
        break;
      if (++play->n_arrived[seat->meeting]
          == clew_collective_instances_get (meetings, seat->meeting)->n_seats)
        open_gate (play, play->n_calls + seat->meeting);
    }
}

static void
run_until_stuck (Play *play, guint32 rank)
{
  for (const ClewNeed *need; (need = need_of (play, rank)) != NULL; play->players[rank].need++)
    {
      enter_calls_before (play, rank, need->call + 1);
      if (!clew_bits_get (play->open, need->gate))
        {
          wait_at (play, rank, need->gate);
          return;
        }
    }
  enter_calls_before (play, rank, play->strict.first_call[rank + 1]);
}

/* Returns: a rank that keeps @gate shut. */
static guint32
keeper_of (const Play *play, guint32 gate)
{
  const ClewCollectiveInstances *meetings = play->checker->meetings;

  if (gate < play->n_calls)
    return clew_count_below (play->strict.first_call, play->checker->trace->n_ranks, gate + 1) - 1;
  for (guint32 i = 0;; i++)
    {
      const ClewParticipant *seat = clew_collective_instance_seat (
          meetings, clew_collective_instances_get (meetings, gate - play->n_calls), i);

      if (!clew_bits_get (play->open, play->strict.first_call[seat->shape->rank] + seat->call))
        return seat->shape->rank;
    }
}

static ClewPlace
place_of (const Play *play, guint32 rank)
{
  const ClewNeed *need = need_of (play, rank);

  return (ClewPlace){ rank, need->call - play->strict.first_call[rank], need->event };
}

static const char *
name_luck (const Play *play, const GArray *cycle, ClewNeedKind luck)
{
  if (luck == CLEW_NEED_COLLECTIVE)
    return _ ("the run went on only because a collective returned before all its members had come, "
              "which MPI does not promise");
  /* Larger messages alone do not close a cycle through a rooted collective, which seldom waits. */
  for (guint i = 0; i < cycle->len; i++)
    {
      const ClewNeed *need = need_of (play, CLEW_INDEX (cycle, i));
      const ClewShape *shape =
          need->event != CLEW_NONE ? clew_trace_shape (play->checker->trace, need->event) : NULL;

      if (need->kind == CLEW_NEED_COLLECTIVE && shape != NULL
          && (shape->kind == CLEW_KIND_MULTICAST || shape->peer != CLEW_NO_PEER))
        return _ ("the run went on only because MPI buffered a standard send or let a collective "
                  "return early, and it promises neither");
    }
  return _ ("the run went on only because MPI buffered a standard send, and will hang with larger "
            "messages");
}

/* It starts at the rank that had the luck. */
static void
describe_cycle (const Play *play, ClewFinding *finding, const GArray *cycle, ClewNeedKind luck)
{
  const ClewTrace *trace = play->checker->trace;
  guint first = 0;

  while (need_of (play, CLEW_INDEX (cycle, first))->kind != luck)
    first++;
  for (guint i = first; i < first + MIN (cycle->len, MOST_LINKS); i++)
    {
      ClewPlace place = place_of (play, CLEW_INDEX (cycle, i % cycle->len));
      g_autofree char *at = clew_finding_cite (finding, trace, place);

      /* Translators: the strings are an MPI call, and " at FILE:LINE" or nothing. */
      clew_finding_say (finding, _ ("rank %u would wait in %s%s for rank %u"), place.rank,
                        clew_call_name (trace, place.rank, place.call), at,
                        CLEW_INDEX (cycle, (i + 1) % cycle->len));
      if (i == first)
        g_string_append_printf (finding->text, ": %s", name_luck (play, cycle, luck));
    }
  if (cycle->len > MOST_LINKS)
    clew_finding_say (finding, _ ("and so on, round a cycle of %u"), cycle->len);
}

static void
report_cycle (const Play *play, const GArray *cycle, ClewNeedKind luck)
{
  const ClewTrace *trace = play->checker->trace;
  g_autoptr (GArray) sites = clew_indices_new ();
  ClewFinding *finding;

  for (guint i = 0; i < cycle->len; i++)
    {
      ClewPlace place = place_of (play, CLEW_INDEX (cycle, i));

      /* Without the luck, that rank might just have gone another way. */
      if (clew_bits_get (play->strict.has_choice, need_of (play, place.rank)->call)
          || clew_call_takes_any (clew_trace_call (trace, place.rank, place.call).signature))
        return;
      clew_indices_add (sites, clew_place_site (trace, place));
    }
  clew_indices_sort_unique (sites);
  finding = clew_checker_count (play->checker, CLEW_FINDING_NEEDS_BUFFERING, CLEW_INDICES (sites),
                                sites->len, CLEW_INDEX (cycle, 0));
  g_array_append_vals (finding->ranks, cycle->data, cycle->len);
  if (finding->ranks->len > 2 * trace->n_ranks)
    clew_indices_sort_unique (finding->ranks);
  if (finding->count == 1)
    describe_cycle (play, finding, cycle, luck);
}

static void
break_cycle (Play *play, const GArray *cycle)
{
  ClewNeedKind luck = CLEW_NEED_CERTAIN;

  for (guint i = 0; i < cycle->len; i++)
    luck = MAX (luck, need_of (play, CLEW_INDEX (cycle, i))->kind);
  if (luck != CLEW_NEED_CERTAIN)
    report_cycle (play, cycle, luck);
  for (guint i = 0; i < cycle->len; i++)
    if (need_of (play, CLEW_INDEX (cycle, i))->kind == luck)
      let_pass (play, CLEW_INDEX (cycle, i));
}

/* Every rank is stuck or through. A stuck one waits for another that is, so there is a cycle. */
static void
break_cycles (Play *play)
{
  guint32 n_ranks = play->checker->trace->n_ranks;
  g_autofree guint32 *awaited = g_new (guint32, n_ranks);
  g_autoptr (GPtrArray) cycles = NULL;

  for (guint32 rank = 0; rank < n_ranks; rank++)
    awaited[rank] =
        need_of (play, rank) != NULL ? keeper_of (play, need_of (play, rank)->gate) : CLEW_NONE;
  cycles = clew_find_cycles (awaited, n_ranks);
  for (guint i = 0; i < cycles->len; i++)
    break_cycle (play, g_ptr_array_index (cycles, i));
}

static void
seat_players (Play *play)
{
  const GArray *needs = play->strict.needs;
  const GArray *seats = play->checker->meetings->seats;
  Player player = { 0 };

  for (guint32 rank = 0; rank < play->checker->trace->n_ranks; rank++)
    {
      player.next_call = play->strict.first_call[rank];
      while (player.need < needs->len
             && g_array_index (needs, ClewNeed, player.need).call < player.next_call)
        player.need++;
      while (player.seat < seats->len
             && g_array_index (seats, ClewParticipant, player.seat).shape->rank < rank)
        player.seat++;
      play->players[rank] = player;
      clew_indices_add (play->runnable, rank);
    }
}

void
clew_check_buffering (ClewChecker *checker)
{
  ClewStrictNeeds strict = clew_strict_needs_find (checker);
  guint32 n_calls = strict.first_call[checker->trace->n_ranks];
  guint32 n_gates = n_calls + checker->meetings->meetings->len;
  g_autofree Player *players = g_new0 (Player, checker->trace->n_ranks);
  g_autofree guint32 *waiters = g_new (guint32, n_gates + 1);
  g_autofree guint64 *open = clew_bits_new (n_gates);
  g_autofree guint32 *n_arrived = g_new0 (guint32, checker->meetings->meetings->len + 1);
  g_autoptr (GArray) runnable = clew_indices_new ();
  Play play = { checker, strict, n_calls, players, waiters, open, n_arrived, runnable };

  memset (waiters, 0xFF, n_gates * sizeof *waiters);
  seat_players (&play);
  while (runnable->len > 0)
    {
      guint32 rank = CLEW_INDEX (runnable, runnable->len - 1);

      g_array_set_size (runnable, runnable->len - 1);
      run_until_stuck (&play, rank);
      if (runnable->len == 0)
        break_cycles (&play);
    }
  clew_strict_needs_clear (&strict);
}
