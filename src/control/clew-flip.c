#include "clew-flip.h"

#include "clew-order.h"
#include "clew-races.h"

void
clew_flip_free (ClewFlip *flip)
{
  g_free (flip->n_forced);
  g_free (flip->text);
  g_free (flip);
}

/* Of a message's probes and its receive, the last decides what is received. */
static gboolean
find_race (const ClewTrace *trace, guint32 event, ClewRace *found)
{
  g_autoptr (ClewRaceFinder) finder = clew_race_finder_new (trace->plain);
  g_autoptr (GArray) races = clew_race_finder_find (finder, clew_trace_rank_of (trace, event));

  for (guint i = races->len; i > 0; i--)
    {
      *found = g_array_index (races, ClewRace, i - 1);
      if (found->receive != CLEW_NONE
          && clew_trace_event_from_plain (trace, found->receive) == event)
        return TRUE;
    }
  return FALSE;
}

static const char *
why_no_race (const ClewShape *shape)
{
  if (shape->kind != CLEW_KIND_RECEIVE)
    return _ ("it is not a receive");
  if ((shape->flags & (CLEW_SHAPE_ANY_SOURCE | CLEW_SHAPE_PROBED_WILDCARD)) == 0)
    return _ ("it names its source, so only one message can match it");
  return _ ("no message from another rank could have matched it");
}

/* Returns: the rank of @world_rank in its own group of @comm. */
static gint32
local_rank (const ClewTrace *plain, guint32 comm, guint32 world_rank)
{
  guint32 first_group = clew_trace_comm (plain, comm)->first_group;
  const GArray *members = clew_trace_list (plain, clew_trace_comm (plain, comm)->members);
  guint32 place = 0;

  while (place < members->len && CLEW_INDEX (members, place) != world_rank)
    place++;
  return place >= first_group ? place - first_group : place;
}

static ClewTurn
describe_turn (const ClewTrace *plain, const ClewRace *race)
{
  const ClewShape *taken = clew_trace_shape (plain, race->receive);
  const ClewShape *rival = clew_trace_shape (plain, race->rival);
  ClewTurn turn = {
    .call = race->call,
    .source = local_rank (plain, taken->comm, taken->peer),
    .tag = taken->tag,
    .new_source = local_rank (plain, taken->comm, rival->rank),
    .new_tag = rival->tag,
  };

  for (guint32 event = plain->first_event[taken->rank]; event < race->receive; event++)
    {
      const ClewShape *shape = clew_trace_shape (plain, event);

      turn.n_alike += plain->events[event].other_call == race->call
                      && (shape->flags & CLEW_SHAPE_ANY_SOURCE) != 0 && shape->peer == taken->peer
                      && shape->tag == taken->tag;
    }
  return turn;
}

/* Returns: how many of @rank's first calls had returned by @time. */
static guint32
count_calls_before (const ClewTrace *plain, guint32 rank, gint64 time)
{
  guint32 n = 0;

  for (; n < plain->ranks[rank].n_calls; n++)
    {
      ClewCall call = clew_trace_call (plain, rank, n);

      if (call.duration == CLEW_NO_TIME || (call.signature->flags & CLEW_CALL_OPEN) != 0
          || call.begin + call.duration >= time)
        break;
    }
  return n;
}

/* Raises @n_forced to hold all that led to @send. */
static void
force_past (const ClewTrace *plain, guint32 send, guint32 *n_forced)
{
  g_autoptr (GArray) past = clew_indices_new ();

  clew_indices_add (past, send);
  clew_order_close_over (plain->order, CLEW_PAST, past);
  for (guint i = 0; i < past->len; i++)
    if (CLEW_INDEX (past, i) < plain->n_events)
      {
        const ClewShape *shape = clew_trace_shape (plain, CLEW_INDEX (past, i));
        /* A send's call need only be entered: its return may depend on the flip. */
        gboolean sends = shape->kind == CLEW_KIND_SEND || shape->kind == CLEW_KIND_MULTICAST;
        guint32 n_calls = plain->events[CLEW_INDEX (past, i)].call + !sends;

        n_forced[shape->rank] = MAX (n_forced[shape->rank], n_calls);
      }
}

/* The order of events does not show all that depends on a match, such as a test of a large send.
 * Time does: what had returned before the match could be made is safe to force. */
static guint32 *
choose_cut (const ClewTrace *plain, guint32 rank, const ClewRace *race)
{
  const ClewEvent *receive = &plain->events[race->receive];
  gint64 time = MAX (clew_trace_call (plain, rank, race->call).begin,
                     clew_trace_event_call (plain, race->send).begin);
  guint32 *n_forced = g_new (guint32, plain->n_ranks);
  gboolean is_nonblocking = receive->other_call == race->call && receive->call != race->call;

  for (guint32 each = 0; each < plain->n_ranks; each++)
    n_forced[each] = count_calls_before (plain, each, time);
  force_past (plain, race->rival, n_forced);
  n_forced[rank] = is_nonblocking ? CLAMP (n_forced[rank], race->call, receive->call) : race->call;
  return n_forced;
}

ClewFlip *
clew_flip_new (const ClewTrace *trace, guint32 rank, guint32 index, GError **error)
{
  const ClewTrace *plain = trace->plain;
  const ClewShape *shape;
  ClewFlip *flip;
  ClewRace race;

  if (rank >= trace->n_ranks || index >= clew_trace_n_events_on (trace, rank))
    {
      g_set_error (error, CLEW_ERROR, CLEW_ERROR_USAGE,
                   _ ("there is no event %u:%u; \"clew events\" lists them"), rank, index);
      return NULL;
    }
  shape = clew_trace_shape (trace, trace->first_event[rank] + index);
  if (!find_race (trace, trace->first_event[rank] + index, &race))
    {
      g_set_error (error, CLEW_ERROR, CLEW_ERROR_USAGE, _ ("event %u:%u (%s) does not race: %s"),
                   rank, index, shape->name, why_no_race (shape));
      return NULL;
    }
  flip = g_new (ClewFlip, 1);
  *flip = (ClewFlip){ rank, describe_turn (plain, &race), choose_cut (plain, rank, &race) };
  flip->text = g_strdup_printf (_ ("event %u:%u will get rank %u's message in place of rank %d's"),
                                rank, index, clew_trace_rank_of (plain, race.rival), shape->peer);
  return flip;
}
