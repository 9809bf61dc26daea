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

/* Returns: whether another receive has taken @race's rival by the time that its own is posted. */
static gboolean
is_rival_gone (const ClewTrace *plain, const ClewRace *race)
{
  guint32 other =
      clew_trace_receive_on (plain, race->rival, clew_trace_rank_of (plain, race->receive));

  return other != CLEW_NONE
         && clew_trace_posting_call (plain, other) < clew_trace_posting_call (plain, race->receive);
}

/* Of a message's probes and its receive, the last decides what is received. The flip starts at the
 * first that could have had the same rival, so that the program sees them agree. */
static gboolean
find_race (const ClewTrace *trace, guint32 event, ClewRace *found)
{
  const ClewTrace *plain = trace->plain;
  guint32 rank = clew_trace_rank_of (trace, event);
  g_autoptr (ClewRaceFinder) finder = clew_race_finder_new (plain);
  g_autoptr (GArray) races = clew_race_finder_find (finder, rank);
  gboolean is_found = FALSE;

  for (guint i = races->len; i-- > 0;)
    {
      const ClewRace *race = &g_array_index (races, ClewRace, i);

      if (race->receive == CLEW_NONE || clew_trace_event_from_plain (trace, race->receive) != event)
        {
          if (is_found)
            break;
          continue;
        }
      if (is_found ? race->rival != found->rival : is_rival_gone (plain, race))
        break;
      *found = *race;
      is_found = TRUE;
      /* A probe cannot pass its message on to a persistent receive. */
      if (clew_trace_call (plain, rank, race->call).signature->info->family == CLEW_FAMILY_START)
        break;
    }
  return is_found;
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

  for (guint32 event = clew_trace_first_event (plain, taken->rank); event < race->receive; event++)
    {
      const ClewShape *shape = clew_trace_shape (plain, event);

      turn.n_alike += clew_trace_event (plain, event)->other_call == race->call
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

  for (; n < clew_trace_n_calls (plain, rank); n++)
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
        guint32 n_calls = clew_trace_event (plain, CLEW_INDEX (past, i))->call + !sends;

        n_forced[shape->rank] = MAX (n_forced[shape->rank], n_calls);
      }
}

/* The order of events does not show all that depends on a match, such as a test of a large send.
 * Time does: what had returned before the match could be made is safe to force. */
static guint32 *
choose_cut (const ClewTrace *plain, guint32 rank, const ClewRace *race)
{
  const ClewEvent *receive = clew_trace_event (plain, race->receive);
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

/* Failed polls are left out, since their number depends on the program's call sites. */
static gboolean
is_counted (const ClewSignature *signature, guint32 thread)
{
  return signature->thread == thread && (signature->flags & CLEW_CALL_FAILED_POLL) == 0;
}

/* Returns: how many calls its own thread made before @rank's @call. */
static guint32
count_own_calls (const ClewTrace *plain, guint32 rank, guint32 call)
{
  guint32 thread = clew_trace_call (plain, rank, call).signature->thread;
  guint32 n = 0;

  while (call-- > 0)
    n += is_counted (clew_trace_call (plain, rank, call).signature, thread);
  return n;
}

static int
compare_postings (gconstpointer a, gconstpointer b, gpointer plain)
{
  guint32 first = clew_trace_posting_call (plain, *(const guint32 *) a);
  guint32 second = clew_trace_posting_call (plain, *(const guint32 *) b);

  return clew_compare_indices (&first, &second);
}

/* Returns: (transfer full) (element-type guint32): the receives that the thread of @rank's @call
 * posted in that call or later, in that order. */
static GArray *
list_receives_from (const ClewTrace *plain, guint32 rank, guint32 call)
{
  guint32 thread = clew_trace_call (plain, rank, call).signature->thread;
  GArray *receives = clew_indices_new ();

  for (guint32 event = clew_trace_first_event (plain, rank);
       event < clew_trace_events_end (plain, rank); event++)
    {
      guint32 posting = clew_trace_posting_call (plain, event);

      if (clew_trace_shape (plain, event)->kind == CLEW_KIND_RECEIVE && posting >= call
          && clew_trace_call (plain, rank, posting).signature->thread == thread)
        clew_indices_add (receives, event);
    }
  g_array_sort_with_data (receives, compare_postings, (gpointer) plain);
  return receives;
}

static ClewFlipTarget
describe_target (const ClewTrace *plain, guint32 rank, const ClewRace *race)
{
  g_autoptr (GArray) receives = list_receives_from (plain, rank, race->call);
  const ClewSignature *signature = clew_trace_call (plain, rank, race->call).signature;
  ClewFlipTarget target = { signature->info, signature->thread == 0,
                            count_own_calls (plain, rank, race->call) };

  while (target.n_receives < receives->len
         && CLEW_INDEX (receives, target.n_receives) != race->receive)
    target.n_receives++;
  target.sender = clew_trace_rank_of (plain, race->rival);
  return target;
}

/* Threads are numbered as they come, so any but the first may be the one.
 * Returns: the sender of what the target received in @plain, or CLEW_NO_PEER. */
static gint32
find_sender (const ClewTrace *plain, guint32 rank, const ClewFlipTarget *target)
{
  g_autoptr (GArray) counts = g_array_new (FALSE, TRUE, sizeof (guint32));
  gint32 sender = CLEW_NO_PEER;

  for (guint32 call = 0; call < clew_trace_n_calls (plain, rank) && sender != target->sender;
       call++)
    {
      const ClewSignature *signature = clew_trace_call (plain, rank, call).signature;
      g_autoptr (GArray) receives = NULL;

      g_array_set_size (counts, MAX (counts->len, signature->thread + 1));
      if (!is_counted (signature, signature->thread)
          || CLEW_INDEX (counts, signature->thread)++ != target->n_calls
          || signature->info != target->info || (signature->thread == 0) != target->is_first_thread)
        continue;
      receives = list_receives_from (plain, rank, call);
      if (target->n_receives < receives->len)
        sender = clew_trace_shape (plain, CLEW_INDEX (receives, target->n_receives))->peer;
    }
  return sender;
}

gboolean
clew_flip_check (const ClewFlip *flip, const ClewTrace *trace, GError **error)
{
  gint32 sender = flip->rank < trace->n_ranks
                      ? find_sender (trace->plain, flip->rank, &flip->target)
                      : CLEW_NO_PEER;

  if (sender == flip->target.sender)
    return TRUE;
  if (sender == CLEW_NO_PEER)
    g_set_error (error, CLEW_ERROR, CLEW_ERROR_TRACE,
                 _ ("the flip did not happen: in the new run, event %u:%u got no message"),
                 flip->rank, flip->index);
  else
    g_set_error (error, CLEW_ERROR, CLEW_ERROR_TRACE,
                 _ ("the flip did not happen: in the new run, event %u:%u got rank %d's message "
                    "and not rank %d's"),
                 flip->rank, flip->index, sender, flip->target.sender);
  return FALSE;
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
  shape = clew_trace_shape (trace, clew_trace_first_event (trace, rank) + index);
  if (!find_race (trace, clew_trace_first_event (trace, rank) + index, &race))
    {
      g_set_error (error, CLEW_ERROR, CLEW_ERROR_USAGE, _ ("event %u:%u (%s) does not race: %s"),
                   rank, index, shape->name, why_no_race (shape));
      return NULL;
    }
  flip = g_new (ClewFlip, 1);
  *flip = (ClewFlip){ rank, index, describe_turn (plain, &race),
                      describe_target (plain, rank, &race), choose_cut (plain, rank, &race) };
  flip->text = g_strdup_printf (_ ("event %u:%u will get rank %u's message in place of rank %d's"),
                                rank, index, clew_trace_rank_of (plain, race.rival), shape->peer);
  return flip;
}
