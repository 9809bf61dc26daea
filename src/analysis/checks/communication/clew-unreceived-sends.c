#include "clew-unreceived-sends.h"

#include "clew-wildcards.h"

/* The unreceived sends that fit one pattern of receive. */
typedef struct
{
  GArray *sends;
  guint n_receives; /* of this pattern so far */
  guint next;       /* the first send that no receive was given */
} Pool;

typedef struct
{
  ClewTable *patterns;
  GArray *all; /* Pool */
} Pools;

static void
clear_pool (gpointer pool)
{
  g_array_unref (((Pool *) pool)->sends);
}

static int
compare_destinations (gconstpointer a, gconstpointer b, gpointer trace)
{
  return clew_trace_shape (trace, *(const guint32 *) a)->peer
         - clew_trace_shape (trace, *(const guint32 *) b)->peer;
}

/* @shape gives the communicator and the tag. Returns: (transfer none) */
static Pool *
get_pool (Pools *pools, guint32 receiver, gint32 sender, const ClewShape *shape, guint flags)
{
  guint32 index = clew_number_receive_pattern (pools->patterns, receiver, sender, shape, flags);

  if (index == pools->all->len)
    g_array_append_vals (pools->all, &(Pool){ clew_indices_new () }, 1);
  return &g_array_index (pools->all, Pool, index);
}

static void
fill_pools (Pools *pools, const ClewTrace *trace, const GArray *sends)
{
  static const guint patterns[] = { CLEW_SHAPE_ANY_SOURCE, CLEW_SHAPE_ANY_TAG,
                                    CLEW_SHAPE_ANY_SOURCE | CLEW_SHAPE_ANY_TAG };

  for (guint i = 0; i < sends->len; i++)
    {
      const ClewShape *shape = clew_trace_shape (trace, CLEW_INDEX (sends, i));

      for (gsize j = 0; j < G_N_ELEMENTS (patterns); j++)
        clew_indices_add (get_pool (pools, shape->peer, shape->rank, shape, patterns[j])->sends,
                          CLEW_INDEX (sends, i));
    }
}

static void
drop_sends (GArray *sends, const guint64 *dropped)
{
  guint kept = 0;

  for (guint i = 0; i < sends->len; i++)
    if (!clew_bits_get (dropped, CLEW_INDEX (sends, i)))
      CLEW_INDEX (sends, kept++) = CLEW_INDEX (sends, i);
  g_array_set_size (sends, kept);
}

/* Returns: whether the rank of @aside completed a receive that it posted later. */
static gboolean
is_followed (const ClewTrace *trace, const ClewAside *aside)
{
  const ClewShape *posted = clew_trace_nth_shape (trace, aside->shape);

  for (guint32 id = clew_trace_first_event (trace, posted->rank) + aside->position;
       id < clew_trace_events_end (trace, posted->rank); id++)
    if (clew_trace_shape (trace, id)->kind == CLEW_KIND_RECEIVE
        && clew_trace_posting_call (trace, id) > aside->call)
      return TRUE;
  return FALSE;
}

/* Serves the wildcard at @index, whose message pairing could not tell. It may have any that fits,
 * so all of those are claimed. But it takes only one, which joins @given. */
static void
serve_wildcard (ClewUnreceivedSends *unreceived, const ClewTrace *trace, Pool *pool, guint32 index,
                guint64 *given)
{
  const ClewAside *aside = clew_trace_aside (trace, index);
  const GArray *sends = pool->sends;

  if (pool->n_receives++ >= sends->len)
    return;
  clew_bits_set (unreceived->served, index);
  for (guint i = 0; pool->n_receives == 1 && i < sends->len; i++)
    clew_bits_set (unreceived->claimed, CLEW_INDEX (sends, i));
  if (pool->n_receives == 1 && !unreceived->has_guesses
      && clew_aside_is_unseen_wildcard (trace, aside))
    unreceived->has_guesses = is_followed (trace, aside);
  while (pool->next < sends->len && clew_bits_get (given, CLEW_INDEX (sends, pool->next)))
    pool->next++;
  if (pool->next < sends->len)
    clew_bits_set (given, CLEW_INDEX (sends, pool->next));
}

/* The choosier wildcards come first, so that as few sends as possible are left over. */
static void
serve_wildcards (ClewUnreceivedSends *unreceived, const ClewTrace *trace)
{
  static const guint kinds[] = { CLEW_SHAPE_ANY_TAG, CLEW_SHAPE_ANY_SOURCE,
                                 CLEW_SHAPE_ANY_SOURCE | CLEW_SHAPE_ANY_TAG };
  g_autoptr (ClewTable) patterns = clew_table_new ();
  g_autoptr (GArray) all = g_array_new (FALSE, FALSE, sizeof (Pool));
  g_autofree guint64 *given = clew_bits_new (trace->n_events);
  Pools pools = { patterns, all };

  g_array_set_clear_func (all, clear_pool);
  for (gsize kind = 0; kind < G_N_ELEMENTS (kinds); kind++)
    for (guint32 i = 0; i < clew_trace_n_asides (trace); i++)
      {
        const ClewAside *aside = clew_trace_aside (trace, i);
        const ClewShape *posted = clew_trace_nth_shape (trace, aside->shape);

        if (aside->kind != CLEW_ASIDE_UNFINISHED || posted->kind != CLEW_KIND_RECEIVE
            || aside->send != CLEW_NONE
            || (posted->flags & (CLEW_SHAPE_ANY_SOURCE | CLEW_SHAPE_ANY_TAG)) != kinds[kind])
          continue;
        /* Few traces have such a receive, so the first one pays. */
        if (all->len == 0)
          fill_pools (&pools, trace, unreceived->sends);
        serve_wildcard (unreceived, trace,
                        get_pool (&pools, posted->rank, posted->peer, posted, posted->flags), i,
                        given);
      }
  drop_sends (unreceived->sends, given);
}

ClewUnreceivedSends *
clew_unreceived_sends_new (const ClewTrace *trace)
{
  ClewUnreceivedSends *unreceived = g_new (ClewUnreceivedSends, 1);

  *unreceived = (ClewUnreceivedSends){ clew_indices_new (), clew_bits_new (trace->n_events),
                                       clew_bits_new (clew_trace_n_asides (trace)) };
  for (guint32 event = 0; event < trace->n_events; event++)
    if (clew_trace_event (trace, event)->partner == CLEW_NONE
        && clew_trace_shape (trace, event)->kind == CLEW_KIND_SEND)
      clew_indices_add (unreceived->sends, event);
  g_array_sort_with_data (unreceived->sends, compare_destinations, (gpointer) trace);
  for (guint32 i = 0; i < clew_trace_n_asides (trace); i++)
    {
      const ClewAside *aside = clew_trace_aside (trace, i);

      if (aside->kind == CLEW_ASIDE_UNFINISHED && aside->send != CLEW_NONE
          && clew_trace_nth_shape (trace, aside->shape)->kind == CLEW_KIND_RECEIVE)
        {
          clew_bits_set (unreceived->claimed, aside->send);
          clew_bits_set (unreceived->served, i);
        }
    }
  drop_sends (unreceived->sends, unreceived->claimed);
  if (unreceived->sends->len > 0)
    serve_wildcards (unreceived, trace);
  return unreceived;
}

void
clew_unreceived_sends_free (ClewUnreceivedSends *unreceived)
{
  g_array_unref (unreceived->sends);
  g_free (unreceived->claimed);
  g_free (unreceived->served);
  g_free (unreceived);
}
