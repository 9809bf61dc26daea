/* MPI gives a message to the first posted receive that fits it, and a sender's messages do not
 * overtake each other. So the receives are gone through in posting order. A wildcard can have
 * taken only a spare message, one that leaves enough for the receives that were seen to complete.
 * Its message is certain if only one sender has any such, or if there are no more of them than
 * alike wildcards were posted in a row.
 *
 * Say that rank 1 sends A and B with tag 5, and rank 0 frees a receive of any tag and then receives
 * tag 5. The wildcard took A, and the other receive B.
 *
 * Where it is not certain, the wildcard gets nothing. Later receives then meet the earliest message
 * that they can have got, so all the order that follows from their pairs is true. */
#include "clew-wildcards.h"

/* The order of a receive that was cancelled, and never asked whether that worked. */
#define RECALLED (CLEW_NONE - 1)

typedef struct
{
  const ClewSpareChannel *channel;
  guint n_applied; /* of its posts */
  guint32 next;    /* its first message that is not taken */
  guint32 n_taken; /* by wildcards */
  gboolean is_doubtful;
} Queue;

typedef struct
{
  guint32 send; /* first, for sorting */
  guint32 place;
  Queue *queue;
} Message;

/* The messages that fit one kind of wildcard, by sender and then in order. */
typedef struct
{
  GArray *messages;
  guint first; /* none outside these is still spare */
  guint end;
  gboolean is_doubtful;
} Pool;

typedef struct
{
  guint32 call; /* first, for sorting */
  guint32 pool;
  ClewAside *aside;
} Wildcard;

gboolean
clew_aside_is_unseen_wildcard (const ClewTrace *trace, const ClewAside *aside)
{
  const ClewShape *shape = &trace->shapes[aside->shape];

  /* A blocking one has nothing after it to disturb. */
  return aside->kind == CLEW_ASIDE_UNFINISHED && shape->kind == CLEW_KIND_RECEIVE
         && (shape->flags & CLEW_SHAPE_NONBLOCKING)
         && (shape->flags & (CLEW_SHAPE_ANY_SOURCE | CLEW_SHAPE_ANY_TAG));
}

guint32
clew_number_receive_pattern (ClewTable *table, guint32 receiver, gint32 sender,
                             const ClewShape *shape, guint flags)
{
  gboolean has_tag = !(flags & CLEW_SHAPE_ANY_TAG);
  gintptr key[] = { receiver,
                    shape->comm,
                    flags & CLEW_SHAPE_ANY_SOURCE ? CLEW_NO_PEER : sender,
                    has_tag,
                    has_tag ? shape->tag : 0,
                    has_tag && shape->tag == CLEW_NO_TAG ? (gintptr) shape->word : 0 };

  return clew_table_add (table, key, sizeof key);
}

/* Applies the posts of @queue's channel that came before @call. */
static void
catch_up (Queue *queue, guint32 call)
{
  const GArray *posts = queue->channel->posts;

  for (; queue->n_applied < posts->len; queue->n_applied++)
    {
      const ClewChannelPost *post = &g_array_index (posts, ClewChannelPost, queue->n_applied);

      if (post->call >= call)
        return;
      *post->place += post->is_placed ? 0 : queue->n_taken;
      queue->next = MAX (queue->next, *post->place + post->takes_place);
    }
}

/* Returns: whether no wildcard that is posted in @call or later can take @message. */
static gboolean
is_gone (const Message *message, guint32 call)
{
  catch_up (message->queue, call);
  return message->place < message->queue->next
         || message->queue->n_taken == message->queue->channel->n_spare;
}

static Message *
message_at (const Pool *pool, guint index)
{
  return &g_array_index (pool->messages, Message, index);
}

/* Returns: whether any wildcard is left a choice, if the @row of them takes from @pool. */
static gboolean
has_choice (Pool *pool, const Wildcard *row, guint length)
{
  guint n_spare = 0;

  while (pool->first < pool->end && is_gone (message_at (pool, pool->end - 1), row->call))
    pool->end--;
  while (pool->first < pool->end && is_gone (message_at (pool, pool->first), row->call))
    pool->first++;
  if (pool->first == pool->end
      || message_at (pool, pool->first)->queue->channel->shape->rank
             == message_at (pool, pool->end - 1)->queue->channel->shape->rank)
    return FALSE;
  for (guint i = pool->first; i < pool->end && n_spare <= length; i++)
    {
      const Message *message = message_at (pool, i);
      const Queue *queue = message->queue;

      n_spare += !is_gone (message, row->call)
                 && message->place - queue->next < queue->channel->n_spare - queue->n_taken;
    }
  return n_spare > length;
}

static void
mark_uncertain (Pool *pool, guint32 call)
{
  pool->is_doubtful = TRUE;
  for (guint i = pool->first; i < pool->end; i++)
    message_at (pool, i)->queue->is_doubtful |= !is_gone (message_at (pool, i), call);
}

/* The @row is of alike wildcards with no other post between them. */
static void
serve_row (Pool *pool, const Wildcard *row, guint length)
{
  if (!pool->is_doubtful && has_choice (pool, row, length))
    mark_uncertain (pool, row->call);
  for (guint n_served = 0; n_served < length && !pool->is_doubtful && pool->first < pool->end;)
    {
      const Message *message = message_at (pool, pool->first);

      if (is_gone (message, row->call))
        pool->first++;
      else if (message->queue->is_doubtful)
        mark_uncertain (pool, row->call);
      else
        {
          row[n_served++].aside->send = message->send;
          message->queue->n_taken++;
          message->queue->next++;
        }
    }
}

static void
add_to_pools (Pool *pools, guint32 n_pools, ClewTable *table, Queue *queue)
{
  static const guint patterns[] = { CLEW_SHAPE_ANY_SOURCE, CLEW_SHAPE_ANY_TAG,
                                    CLEW_SHAPE_ANY_SOURCE | CLEW_SHAPE_ANY_TAG };
  const ClewSpareChannel *channel = queue->channel;

  for (gsize i = 0; i < G_N_ELEMENTS (patterns); i++)
    {
      guint32 pool = clew_number_receive_pattern (
          table, channel->shape->peer, (gint32) channel->shape->rank, channel->shape, patterns[i]);

      for (guint32 place = 0; pool < n_pools && place < channel->n_sends; place++)
        g_array_append_vals (pools[pool].messages,
                             (&(Message){ channel->sends[place], place, queue }), 1);
    }
}

/* Returns: (transfer full) (element-type Wildcard): by rank, and then in posting order. */
static GArray *
list_wildcards (ClewTrace *trace, ClewTable *table)
{
  GArray *wildcards = g_array_new (FALSE, FALSE, sizeof (Wildcard));
  g_autoptr (GArray) own = g_array_new (FALSE, FALSE, sizeof (Wildcard));

  for (guint32 i = 0; i < trace->asides->len; i++)
    {
      ClewAside *aside = clew_trace_aside (trace, i);
      const ClewShape *shape = &trace->shapes[aside->shape];

      if (clew_aside_is_unseen_wildcard (trace, aside) && aside->order != RECALLED)
        {
          Wildcard wildcard = { aside->call,
                                clew_number_receive_pattern (table, shape->rank, shape->peer, shape,
                                                             shape->flags),
                                aside };

          g_array_append_val (own, wildcard);
        }
      if (i + 1 < trace->asides->len && trace->shapes[aside[1].shape].rank == shape->rank)
        continue;
      clew_sort_by_index (own);
      g_array_append_vals (wildcards, own->data, own->len);
      g_array_set_size (own, 0);
    }
  return wildcards;
}

/* Returns: whether nothing but MPI_Request_free came between the posts of @before and @after. */
static gboolean
are_in_a_row (const ClewTrace *trace, const Wildcard *before, const Wildcard *after)
{
  guint32 rank = trace->shapes[before->aside->shape].rank;

  if (before->pool != after->pool)
    return FALSE;
  for (guint32 call = before->call + 1; call < after->call; call++)
    if (clew_trace_call (trace, rank, call).signature->info->family != CLEW_FAMILY_ABANDON)
      return FALSE;
  return TRUE;
}

void
clew_pair_unseen_wildcards (ClewTrace *trace, const GArray *channels)
{
  g_autoptr (ClewTable) table = clew_table_new ();
  g_autoptr (GArray) wildcards = list_wildcards (trace, table);
  const Wildcard *all = (void *) wildcards->data;
  guint32 n_pools = clew_table_size (table);
  g_autofree Pool *pools = g_new0 (Pool, n_pools + 1);
  g_autofree Queue *queues = g_new0 (Queue, channels->len + 1);

  for (guint32 i = 0; i < n_pools; i++)
    pools[i].messages = g_array_new (FALSE, FALSE, sizeof (Message));
  for (guint i = 0; i < channels->len; i++)
    {
      queues[i].channel = &g_array_index (channels, ClewSpareChannel, i);
      add_to_pools (pools, n_pools, table, &queues[i]);
    }
  for (guint32 i = 0; i < n_pools; i++)
    {
      clew_sort_by_index (pools[i].messages);
      pools[i].end = pools[i].messages->len;
    }

  for (guint first = 0, end = 1; first < wildcards->len; first = end++)
    {
      while (end < wildcards->len && are_in_a_row (trace, &all[end - 1], &all[end]))
        end++;
      serve_row (&pools[all[first].pool], &all[first], end - first);
    }

  for (guint i = 0; i < channels->len; i++)
    catch_up (&queues[i], CLEW_NONE);
  for (guint32 i = 0; i < n_pools; i++)
    g_array_unref (pools[i].messages);
}
