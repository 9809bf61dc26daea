#include "clew-strict-needs.h"

#include "clew-collective.h"

static void
add_need (ClewStrictNeeds *strict, guint32 rank, guint32 call, ClewNeed need)
{
  need.call = strict->first_call[rank] + call;
  g_array_append_val (strict->needs, need);
}

static guint32
posting_condition (const ClewStrictNeeds *strict, const ClewTrace *trace, guint32 event)
{
  return strict->first_call[clew_trace_rank_of (trace, event)]
         + clew_trace_posting_call (trace, event);
}

/* Returns: whether the call is known to have blocked until its operations were done. */
static gboolean
waited_for_all (const ClewTrace *trace, guint32 rank, guint32 call)
{
  const ClewSignature *signature =
      call != CLEW_NONE ? clew_trace_call (trace, rank, call).signature : NULL;

  return signature != NULL && signature->name != NULL && signature->flags == 0
         && !clew_call_takes_any (signature);
}

/* Returns: (transfer full): for each rank, the call from which on all its messages are paired. */
static guint32 *
find_paired_tails (const ClewTrace *trace)
{
  guint32 *tails = g_new0 (guint32, trace->n_ranks);

  for (guint32 id = 0; id < trace->n_events; id++)
    if (!clew_trace_is_paired (trace, id))
      {
        guint32 *tail = &tails[clew_trace_rank_of (trace, id)];

        *tail = MAX (*tail, clew_trace_posting_call (trace, id) + 1);
      }
  return tails;
}

/* Returns: whether a message is paired by counting from the start, or as if from the end. */
static gboolean
is_clear_of_gaps (const ClewTrace *trace, const guint32 *paired_tails, guint32 send,
                  guint32 receive)
{
  const guint32 ends[] = { send, receive };
  gboolean precedes = TRUE;
  gboolean follows = TRUE;

  for (gsize i = 0; i < G_N_ELEMENTS (ends); i++)
    {
      guint32 rank = clew_trace_rank_of (trace, ends[i]);
      guint32 call = clew_trace_posting_call (trace, ends[i]);

      precedes &= clew_call_precedes_gaps (trace, rank, call);
      follows &= clew_call_follows_gaps (trace, rank, call) && call >= paired_tails[rank];
    }
  return precedes || follows;
}

static void
add_messages (ClewStrictNeeds *strict, const ClewTrace *trace)
{
  g_autofree guint32 *paired_tails = clew_trace_has_gaps (trace) ? find_paired_tails (trace) : NULL;

  for (guint32 receive = 0; receive < trace->n_events; receive++)
    {
      guint32 send = clew_trace_event (trace, receive)->partner;
      const ClewShape *sent;

      if (clew_trace_shape (trace, receive)->kind != CLEW_KIND_RECEIVE || send == CLEW_NONE
          || (paired_tails != NULL && !is_clear_of_gaps (trace, paired_tails, send, receive)))
        continue;
      /* The member of an empty broadcast has only the needs of any collective. */
      if (!clew_trace_may_be_empty_part (trace, receive))
        add_need (strict, clew_trace_rank_of (trace, receive),
                  clew_trace_event (trace, receive)->call,
                  (ClewNeed){ 0, posting_condition (strict, trace, send), receive });
      sent = clew_trace_shape (trace, send);
      if (sent->kind == CLEW_KIND_SEND && !(sent->flags & CLEW_SHAPE_BUFFERED)
          && waited_for_all (trace, sent->rank, clew_trace_event (trace, send)->other_call))
        add_need (strict, sent->rank, clew_trace_event (trace, send)->other_call,
                  (ClewNeed){ 0, posting_condition (strict, trace, receive), send,
                              sent->flags & CLEW_SHAPE_SYNCHRONOUS ? CLEW_NEED_CERTAIN
                                                                   : CLEW_NEED_RECEIVER });
    }
  for (guint32 i = 0; i < clew_trace_n_asides (trace); i++)
    {
      const ClewAside *aside = clew_trace_aside (trace, i);

      if (aside->kind == CLEW_ASIDE_PROBE && aside->send != CLEW_NONE && paired_tails == NULL)
        add_need (strict, clew_trace_nth_shape (trace, aside->shape)->rank, aside->call,
                  (ClewNeed){ 0, posting_condition (strict, trace, aside->send), CLEW_NONE });
    }
}

static void
add_instances (ClewStrictNeeds *strict, const ClewChecker *checker)
{
  const ClewTrace *trace = checker->trace;

  CLEW_FOREACH (const ClewParticipant, participant, checker->instances->participants)
    {
      const ClewCollectiveInstance *instance =
          clew_collective_instances_get (checker->instances, participant->instance);

      if (instance->agreed && !instance->is_out_of_step && !instance->is_guess
          && waited_for_all (trace, participant->shape->rank, participant->last_call))
        add_need (strict, participant->shape->rank, participant->last_call,
                  (ClewNeed){ 0, strict->first_call[trace->n_ranks] + participant->instance,
                              participant->event, CLEW_NEED_COLLECTIVE });
    }
}

#define MANY_SENDERS (-1)

static gint32 *
sender_slot (ClewTable *table, GArray *senders, guint32 receiver, guint32 comm, gint32 tag)
{
  guint32 key[] = { receiver, comm, tag };
  guint32 index = clew_table_add (table, key, sizeof key);

  if (index == senders->len)
    g_array_set_size (senders, index + 1);
  return &g_array_index (senders, gint32, index);
}

/* Returns: (transfer full): a bit for each shape that is, or may be, a wildcard, and that more than
 * one rank sends to. */
static guint64 *
find_contested (const ClewTrace *trace)
{
  g_autoptr (ClewTable) table = clew_table_new ();
  g_autoptr (GArray) senders = g_array_new (FALSE, TRUE, sizeof (gint32)); /* one past the rank */
  guint64 *contested = clew_bits_new (trace->n_shapes);

  for (guint32 i = 0; i < trace->n_shapes; i++)
    for (int any_tag = 0; clew_trace_nth_shape (trace, i)->kind == CLEW_KIND_SEND && any_tag < 2;
         any_tag++)
      {
        const ClewShape *shape = clew_trace_nth_shape (trace, i);
        gint32 *sender = sender_slot (table, senders, shape->peer, shape->comm,
                                      any_tag ? CLEW_NO_TAG : shape->tag);

        *sender = *sender == 0 || *sender == (gint32) shape->rank + 1 ? (gint32) shape->rank + 1
                                                                      : MANY_SENDERS;
      }
  for (guint32 i = 0; i < trace->n_shapes; i++)
    {
      const ClewShape *shape = clew_trace_nth_shape (trace, i);
      gboolean takes_any_tag = shape->flags & (CLEW_SHAPE_ANY_TAG | CLEW_SHAPE_MAYBE_WILDCARD);

      if ((shape->flags & (CLEW_SHAPE_ANY_SOURCE | CLEW_SHAPE_MAYBE_WILDCARD))
          && *sender_slot (table, senders, shape->rank, shape->comm,
                           takes_any_tag ? CLEW_NO_TAG : shape->tag)
                 == MANY_SENDERS)
        clew_bits_set (contested, i);
    }
  return contested;
}

/* Returns: (transfer full): for each call, one past the last call of the contested wildcards that
 * it posts, or 0. */
static guint32 *
find_wildcard_ends (const ClewStrictNeeds *strict, const ClewChecker *checker)
{
  const ClewTrace *trace = checker->trace;
  g_autofree guint64 *contested = find_contested (trace);
  guint32 *ends = g_new0 (guint32, strict->first_call[trace->n_ranks] + 1);

  for (guint32 id = 0; id < trace->n_events; id++)
    if (clew_bits_get (contested, clew_trace_event (trace, id)->shape))
      {
        guint32 *end = &ends[posting_condition (strict, trace, id)];

        *end = MAX (*end, strict->first_call[clew_trace_rank_of (trace, id)]
                              + clew_trace_event (trace, id)->call + 1);
      }
  for (guint32 i = 0; i < clew_trace_n_asides (trace); i++)
    {
      const ClewAside *aside = clew_trace_aside (trace, i);
      const ClewShape *shape = clew_trace_nth_shape (trace, aside->shape);
      guint32 call = strict->first_call[shape->rank] + aside->call;

      if (aside->kind == CLEW_ASIDE_PROBE && clew_bits_get (contested, aside->shape))
        ends[call] = MAX (ends[call], call + 1);
      /* A wildcard that was freed took an unknown message, so later pairs are only guesses. */
      if ((shape->flags & CLEW_SHAPE_WILDCARD) && clew_bits_get (checker->unreceived->served, i))
        ends[call] = strict->first_call[shape->rank + 1];
    }
  return ends;
}

static void
mark_choices (ClewStrictNeeds *strict, const ClewChecker *checker)
{
  const ClewTrace *trace = checker->trace;
  g_autofree guint32 *wildcard_ends = find_wildcard_ends (strict, checker);
  guint32 open_until = 0;

  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    {
      gboolean has_threads = clew_trace_has_threads (trace, rank);

      for (guint32 id = strict->first_call[rank]; id < strict->first_call[rank + 1]; id++)
        {
          open_until = MAX (open_until, wildcard_ends[id]);
          if (has_threads || id < open_until)
            clew_bits_set (strict->has_choice, id);
        }
    }
}

ClewStrictNeeds
clew_strict_needs_find (const ClewChecker *checker)
{
  const ClewTrace *trace = checker->trace;
  ClewStrictNeeds strict = { g_new0 (guint32, trace->n_ranks + 1),
                             g_array_new (FALSE, FALSE, sizeof (ClewNeed)) };

  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    strict.first_call[rank + 1] = strict.first_call[rank] + clew_trace_n_calls (trace, rank);
  strict.has_choice = clew_bits_new (strict.first_call[trace->n_ranks]);
  add_messages (&strict, trace);
  add_instances (&strict, checker);
  clew_sort_by_index (strict.needs);
  mark_choices (&strict, checker);
  return strict;
}

void
clew_strict_needs_clear (ClewStrictNeeds *strict)
{
  g_free (strict->first_call);
  g_array_unref (strict->needs);
  g_free (strict->has_choice);
}
