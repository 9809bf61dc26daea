/* A receive from any source races if another sender's message could have reached it first: one that
 * fits it, that no earlier receive has taken, and whose sending did not depend on this match.
 *
 *   rank 0   r1 = receive from any;  send to 2;  r2 = receive from any
 *   rank 1   send a to 0
 *   rank 2   receive from 0;  send b to 0
 *
 * Here r1 must get a, because b is sent only after r1 has completed. Without the message from 0 to
 * 2, r1 could get either. clew-vector-clock.h tells the two cases apart.
 *
 * All messages to a rank go into its inbox, and its receives take theirs out in posting order. One
 * sender's messages do not overtake each other, so only its first that fits can be a rival. Senders
 * are kept sorted by that message's clock, so the search ends at the first that was sent too late.
 */

#include "clew-races.h"

#include "clew-bits.h"
#include "clew-call-work.h"
#include "clew-table.h"
#include "clew-unreceived-sends.h"
#include "clew-vector-clock.h"

/* A receive or a successful probe. */
typedef struct
{
  guint32 call; /* that posted it; first, for sorting */
  guint32 send;
  const ClewShape *shape;
  guint32 matched_by; /* the index of the first event by which it had surely been matched */
  gboolean is_probe;
  gboolean is_unfinished; /* it took its message, but nothing says by when */
} Post;

/* One sender's messages that fit a wildcard, in order. */
typedef struct
{
  GArray *sends;
  guint next;
  GSequenceIter *entry; /* in the bucket; NULL once there is no message left */
} Queue;

/* The messages of one communicator and tag, or of any tag. */
typedef struct
{
  GSequence *senders; /* Queue, by the clock of their next message */
  guint32 matched_by; /* the earliest among the posts that took one, going backwards */
} Bucket;

struct _ClewRaceFinder
{
  const ClewTrace *trace;
  ClewVectorClock *vector_clock; /* made on first use */
  GArray **inboxes;              /* for each rank, the sends to it; NULL if it has no wildcard */
  guint64 *taken;
};

ClewRaceFinder *
clew_race_finder_new (const ClewTrace *plain)
{
  ClewRaceFinder *finder = g_new0 (ClewRaceFinder, 1);

  finder->trace = plain;
  finder->inboxes = g_new0 (GArray *, plain->n_ranks);
  finder->taken = clew_bits_new (plain->n_events);
  for (guint32 i = 0; i < plain->n_shapes; i++)
    {
      const ClewShape *shape = clew_trace_nth_shape (plain, i);

      if ((shape->flags & CLEW_SHAPE_ANY_SOURCE) && finder->inboxes[shape->rank] == NULL)
        finder->inboxes[shape->rank] = clew_indices_new ();
    }
  for (guint32 id = 0; id < plain->n_events; id++)
    {
      const ClewShape *shape = clew_trace_shape (plain, id);
      const GArray *destinations =
          clew_trace_list (plain, shape->kind == CLEW_KIND_MULTICAST ? shape->list : 0);

      if (shape->kind == CLEW_KIND_SEND && finder->inboxes[shape->peer] != NULL)
        clew_indices_add (finder->inboxes[shape->peer], id);
      /* One with a number is a hand-written broadcast, which any receive can take. */
      for (guint i = 0; shape->tag != CLEW_NO_TAG && i < destinations->len; i++)
        if (finder->inboxes[CLEW_INDEX (destinations, i)] != NULL)
          clew_indices_add (finder->inboxes[CLEW_INDEX (destinations, i)], id);
    }
  return finder;
}

void
clew_race_finder_free (ClewRaceFinder *finder)
{
  for (guint32 rank = 0; rank < finder->trace->n_ranks; rank++)
    g_clear_pointer (&finder->inboxes[rank], g_array_unref);
  g_clear_pointer (&finder->vector_clock, clew_vector_clock_free);
  g_free (finder->inboxes);
  g_free (finder->taken);
  g_free (finder);
}

/* The buckets and queues of the rank at hand. */
typedef struct
{
  ClewRaceFinder *finder;
  ClewTable *bucket_table;
  ClewTable *queue_table;
  GPtrArray *buckets;
  GPtrArray *queues;
} Inbox;

static void
free_bucket (gpointer bucket)
{
  g_sequence_free (((Bucket *) bucket)->senders);
  g_free (bucket);
}

static void
free_queue (gpointer queue)
{
  g_array_unref (((Queue *) queue)->sends);
  g_free (queue);
}

static guint32
find_bucket (Inbox *inbox, const ClewShape *shape, gboolean any_tag)
{
  gintptr key[] = { shape->comm, any_tag ? CLEW_NO_TAG : shape->tag,
                    any_tag ? 0 : (gintptr) shape->word };
  guint32 index = clew_table_add (inbox->bucket_table, key, sizeof key);

  if (index == inbox->buckets->len)
    g_ptr_array_add (inbox->buckets,
                     g_memdup2 (&(Bucket){ g_sequence_new (NULL), CLEW_NONE }, sizeof (Bucket)));
  return index;
}

static Bucket *
get_bucket (Inbox *inbox, const ClewShape *shape, gboolean any_tag)
{
  guint32 index = find_bucket (inbox, shape, any_tag);

  return g_ptr_array_index (inbox->buckets, index);
}

static Queue *
get_queue (Inbox *inbox, guint32 send, gboolean any_tag)
{
  const ClewShape *shape = clew_trace_shape (inbox->finder->trace, send);
  guint32 key[] = { find_bucket (inbox, shape, any_tag), shape->rank };
  guint32 index = clew_table_add (inbox->queue_table, key, sizeof key);

  if (index == inbox->queues->len)
    g_ptr_array_add (inbox->queues, g_memdup2 (&(Queue){ clew_indices_new () }, sizeof (Queue)));
  return g_ptr_array_index (inbox->queues, index);
}

static guint32
head_of (const Queue *queue)
{
  return CLEW_INDEX (queue->sends, queue->next);
}

static int
compare_queues (gconstpointer a, gconstpointer b, gpointer vector_clock)
{
  guint32 left = clew_vector_clock_of_events (vector_clock, head_of (a));
  guint32 right = clew_vector_clock_of_events (vector_clock, head_of (b));

  return left != right               ? clew_compare_indices (&left, &right)
         : head_of (a) < head_of (b) ? -1
                                     : head_of (a) > head_of (b);
}

static void
deliver (Inbox *inbox, guint32 send)
{
  clew_bits_clear (inbox->finder->taken, send);
  for (gboolean any_tag = FALSE; any_tag <= TRUE; any_tag++)
    {
      Queue *queue = get_queue (inbox, send, any_tag);

      clew_indices_add (queue->sends, send);
      if (queue->entry == NULL)
        queue->entry = g_sequence_insert_sorted (
            get_bucket (inbox, clew_trace_shape (inbox->finder->trace, send), any_tag)->senders,
            queue, compare_queues, inbox->finder->vector_clock);
    }
}

static void
take (Inbox *inbox, guint32 send)
{
  clew_bits_set (inbox->finder->taken, send);
  for (gboolean any_tag = FALSE; any_tag <= TRUE; any_tag++)
    {
      Queue *queue = get_queue (inbox, send, any_tag);

      while (queue->next < queue->sends->len
             && clew_bits_get (inbox->finder->taken, head_of (queue)))
        queue->next++;
      if (queue->next == queue->sends->len)
        g_clear_pointer (&queue->entry, g_sequence_remove);
      else
        g_sequence_sort_changed (queue->entry, compare_queues, inbox->finder->vector_clock);
    }
}

static guint32
find_rival (Inbox *inbox, const Post *post)
{
  const ClewRaceFinder *finder = inbox->finder;
  GSequence *senders =
      get_bucket (inbox, post->shape, post->shape->flags & CLEW_SHAPE_ANY_TAG)->senders;

  for (GSequenceIter *at = g_sequence_get_begin_iter (senders); !g_sequence_iter_is_end (at);
       at = g_sequence_iter_next (at))
    {
      guint32 send = head_of (g_sequence_get (at));

      if (clew_vector_clock_of_events (finder->vector_clock, send) > post->matched_by)
        break;
      if (clew_trace_rank_of (finder->trace, send) != clew_trace_rank_of (finder->trace, post->send)
          && clew_vector_clock_of_matches (finder->vector_clock, send) <= post->call)
        return send;
    }
  return CLEW_NONE;
}

static GArray *
list_posts (const ClewRaceFinder *finder, guint32 rank)
{
  const ClewTrace *trace = finder->trace;
  GArray *posts = g_array_new (FALSE, FALSE, sizeof (Post));

  for (guint32 id = clew_trace_first_event (trace, rank); id < clew_trace_events_end (trace, rank);
       id++)
    {
      Post post = { clew_trace_posting_call (trace, id), clew_trace_event (trace, id)->partner,
                    clew_trace_shape (trace, id), id - clew_trace_first_event (trace, rank) };

      if (post.shape->kind == CLEW_KIND_RECEIVE && post.send != CLEW_NONE
          && (post.shape->tag != CLEW_NO_TAG
              || clew_trace_shape (trace, post.send)->kind == CLEW_KIND_SEND))
        g_array_append_val (posts, post);
    }
  for (guint32 i = clew_trace_first_aside (trace, rank),
               end = clew_trace_first_aside (trace, rank + 1);
       i < end; i++)
    {
      const ClewAside *aside = clew_trace_aside (trace, i);
      Post post = { aside->call, aside->send, clew_trace_nth_shape (trace, aside->shape),
                    aside->position, TRUE };

      if (aside->kind == CLEW_ASIDE_PROBE && post.send != CLEW_NONE)
        g_array_append_val (posts, post);
      if (aside->kind == CLEW_ASIDE_UNFINISHED && post.send != CLEW_NONE
          && (post.shape->flags & CLEW_SHAPE_NONBLOCKING)
          && clew_trace_shape (trace, post.send)->kind == CLEW_KIND_SEND)
        g_array_append_vals (
            posts, (&(Post){ post.call, post.send, post.shape, CLEW_NONE, FALSE, TRUE }), 1);
    }
  clew_sort_by_index (posts);
  return posts;
}

/* MPI serves receives in posting order. So once a later one has a message that would have fitted
 * this one, this one has been matched too, whether or not it has been waited for. */
static void
tighten_matches (Inbox *inbox, GArray *posts)
{
  for (guint i = posts->len; i-- > 0;)
    {
      Post *post = &g_array_index (posts, Post, i);
      Bucket *own = get_bucket (inbox, post->shape, FALSE);
      Bucket *any = get_bucket (inbox, post->shape, TRUE);
      guint32 later = (post->shape->flags & CLEW_SHAPE_ANY_TAG ? any : own)->matched_by;

      own->matched_by = MIN (own->matched_by, post->matched_by);
      any->matched_by = MIN (any->matched_by, post->matched_by);
      post->matched_by = MIN (post->matched_by, later);
    }
}

static gboolean
takes_message (const ClewTrace *trace, const Post *post)
{
  return !post->is_probe
         || clew_call_takes_message (
             clew_trace_call (trace, post->shape->rank, post->call).signature);
}

static void
find_races (ClewRaceFinder *finder, guint32 rank, GArray *races)
{
  const GArray *sends = finder->inboxes[rank];
  g_autoptr (GArray) posts = list_posts (finder, rank);
  g_autoptr (ClewTable) bucket_table = clew_table_new ();
  g_autoptr (ClewTable) queue_table = clew_table_new ();
  g_autoptr (GPtrArray) buckets = g_ptr_array_new_with_free_func (free_bucket);
  g_autoptr (GPtrArray) queues = g_ptr_array_new_with_free_func (free_queue);
  Inbox inbox = { finder, bucket_table, queue_table, buckets, queues };

  for (guint i = 0; i < sends->len; i++)
    deliver (&inbox, CLEW_INDEX (sends, i));
  tighten_matches (&inbox, posts);
  CLEW_FOREACH (const Post, post, posts)
    {
      ClewRace race = { post->call, post->send };

      if ((post->shape->flags & CLEW_SHAPE_ANY_SOURCE) && !post->is_unfinished
          && (race.rival = find_rival (&inbox, post)) != CLEW_NONE)
        {
          race.receive = clew_trace_receive_on (finder->trace, post->send, rank);
          g_array_append_val (races, race);
        }
      if (takes_message (finder->trace, post))
        take (&inbox, post->send);
    }
}

GArray *
clew_race_finder_find (ClewRaceFinder *finder, guint32 rank)
{
  const GArray *sends = finder->inboxes[rank];
  GArray *races = g_array_new (FALSE, FALSE, sizeof (ClewRace));

  /* The sends come by rank, so this asks whether there are two senders. */
  if (sends == NULL || sends->len == 0
      || clew_trace_rank_of (finder->trace, CLEW_INDEX (sends, 0))
             == clew_trace_rank_of (finder->trace, CLEW_INDEX (sends, sends->len - 1)))
    return races;
  if (finder->vector_clock == NULL)
    finder->vector_clock = clew_vector_clock_new (finder->trace);
  clew_vector_clock_follow (finder->vector_clock, rank);
  find_races (finder, rank, races);
  return races;
}
