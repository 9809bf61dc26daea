#include "clew-collective-match.h"

#include "clew-bits.h"

/* A part on a communicator where MPI has refused a call. */
typedef struct
{
  const ClewShape *shape;
  guint32 call;
  gboolean was_refused;
  ClewPart *part;
} Attempt;

/* Where one rank stands among its attempts on a communicator. */
typedef struct
{
  Attempt *next; /* the first that was not refused and has no place yet, or .end */
  Attempt *end;
  GQueue refused; /* earlier ones, which may yet stand for a collective of the others */
} Member;

gboolean
clew_part_was_refused (const ClewTrace *trace, const ClewPart *part)
{
  const ClewAside *aside = part->event == CLEW_NONE ? clew_trace_aside (trace, part->aside) : NULL;

  return aside != NULL && aside->kind == CLEW_ASIDE_CANCELLED
         && (clew_trace_call (trace, trace->shapes[aside->shape].rank, aside->call).signature->flags
             & CLEW_CALL_ERROR);
}

static int
compare_attempts (gconstpointer a, gconstpointer b)
{
  const Attempt *left = a;
  const Attempt *right = b;

  if (left->shape->comm != right->shape->comm)
    return clew_compare_indices (&left->shape->comm, &right->shape->comm);
  if (left->shape->rank != right->shape->rank)
    return clew_compare_indices (&left->shape->rank, &right->shape->rank);
  return clew_compare_indices (&left->call, &right->call);
}

static int
compare_word (gconstpointer attempt, gconstpointer word)
{
  return ((const Attempt *) attempt)->shape->word != word;
}

/* Returns: (nullable): the operation that @member calls next. */
static const char *
next_word (const Member *member)
{
  return member->next < member->end ? member->next->shape->word : NULL;
}

/* Returns: (nullable): the link of a refused call of @word that @member does not now repeat. */
static GList *
find_refused (Member *member, const char *word)
{
  return next_word (member) != word ? g_queue_find_custom (&member->refused, word, compare_word)
                                    : NULL;
}

/* Returns: (nullable): the operation of the next collective, if a refused call must count for it.
 */
static const char *
find_missed_word (Member *members, guint n_members)
{
  const char *tried = NULL;

  for (guint i = 0; i < n_members; i++)
    {
      const char *word = next_word (&members[i]);

      if (word == NULL || word == tried)
        continue;
      tried = word;
      for (guint other = 0; other < n_members; other++)
        if (find_refused (&members[other], word) != NULL)
          return word;
    }
  return NULL;
}

static void
take_place (Member *member, const char *missed_word, guint32 place)
{
  GList *link = missed_word != NULL ? find_refused (member, missed_word) : NULL;
  const Attempt *oldest;

  if (link != NULL)
    {
      ((Attempt *) link->data)->part->collective = place;
      g_queue_delete_link (&member->refused, link);
      return;
    }
  if (member->next == member->end)
    return;
  /* In a loop of one operation, each call meets the others' one before, until the loop ends. */
  while ((oldest = g_queue_peek_head (&member->refused)) != NULL
         && oldest->shape->word != next_word (member))
    g_queue_pop_head (&member->refused);
  member->next++->part->collective = place;
}

/* Returns: whether any member has a call left that was not refused. */
static gboolean
pass_refused (Member *members, guint n_members)
{
  gboolean has_more = FALSE;

  for (Member *member = members; member < members + n_members; member++)
    {
      while (member->next < member->end && member->next->was_refused)
        g_queue_push_tail (&member->refused, member->next++);
      has_more |= member->next < member->end;
    }
  return has_more;
}

static void
match_members (Member *members, guint n_members)
{
  for (guint32 place = 0; pass_refused (members, n_members); place++)
    {
      const char *missed_word = find_missed_word (members, n_members);

      for (guint i = 0; i < n_members; i++)
        take_place (&members[i], missed_word, place);
    }
  for (guint i = 0; i < n_members; i++)
    g_queue_clear (&members[i].refused);
}

static void
place_attempts (GArray *attempts)
{
  g_autoptr (GArray) members = g_array_new (FALSE, FALSE, sizeof (Member));
  Attempt *all = (void *) attempts->data;
  guint first = 0;

  g_array_sort (attempts, compare_attempts);
  for (guint i = 0; i < attempts->len; i++)
    {
      gboolean ends_comm = i + 1 == attempts->len || all[i + 1].shape->comm != all[i].shape->comm;

      all[i].part->collective = CLEW_NONE;
      if (ends_comm || all[i + 1].shape->rank != all[i].shape->rank)
        {
          g_array_append_vals (members, (&(Member){ all + first, all + i + 1, G_QUEUE_INIT }), 1);
          first = i + 1;
        }
      if (ends_comm)
        {
          match_members ((Member *) (void *) members->data, members->len);
          g_array_set_size (members, 0);
        }
    }
}

static gboolean
is_start (const ClewTrace *trace, const ClewPart *part)
{
  return part->event == CLEW_NONE
         && clew_trace_aside (trace, part->aside)->kind == CLEW_ASIDE_STARTED;
}

/* Corrects the places on the communicators where MPI has refused a call. */
static void
allow_for_refused_calls (const ClewTrace *trace, ClewParts *parts)
{
  g_autoptr (GArray) attempts = g_array_new (FALSE, FALSE, sizeof (Attempt));
  g_autoptr (GArray) starts = g_array_new (FALSE, FALSE, sizeof (Attempt));
  g_autofree guint64 *has_refused = clew_bits_new (trace->comms->len);
  guint32 kept = 0;

  for (guint32 i = 0; i < parts->length; i++)
    if (clew_part_was_refused (trace, &parts->items[i]))
      clew_bits_set (has_refused, clew_part_shape (trace, &parts->items[i])->comm);
  for (guint32 i = 0; i < parts->length; i++)
    {
      ClewPart *part = &parts->items[i];
      Attempt attempt = { clew_part_shape (trace, part), .part = part };

      if (!clew_bits_get (has_refused, attempt.shape->comm))
        continue;
      attempt.call = clew_part_call (trace, part);
      attempt.was_refused = clew_part_was_refused (trace, part);
      g_array_append_val (is_start (trace, part) ? starts : attempts, attempt);
    }
  if (attempts->len == 0)
    return;
  place_attempts (attempts);

  /* The start of a nonblocking collective goes where its end goes, and they share their call. */
  CLEW_FOREACH (const Attempt, start, starts)
    {
      const Attempt *end =
          bsearch (start, attempts->data, attempts->len, sizeof (Attempt), compare_attempts);

      if (end != NULL)
        start->part->collective = end->part->collective;
    }
  for (guint32 i = 0; i < parts->length; i++)
    if (parts->items[i].collective != CLEW_NONE)
      parts->items[kept++] = parts->items[i];
  parts->length = kept;
}

/* Returns: whether the places leave no more instances than there are parts. */
static gboolean
count_instances (ClewCollectiveMatch *match, const ClewTrace *trace, const ClewParts *parts)
{
  guint32 *first = match->first_instance = g_new0 (guint32, trace->comms->len + 1);

  for (guint32 i = 0; i < parts->length; i++)
    {
      guint32 *count = &first[clew_part_shape (trace, &parts->items[i])->comm + 1];

      if (parts->items[i].collective >= parts->length)
        return FALSE;
      *count = MAX (*count, parts->items[i].collective + 1);
    }
  for (guint32 comm = 0; comm < trace->comms->len; comm++)
    {
      if (first[comm + 1] > parts->length - first[comm])
        return FALSE;
      first[comm + 1] += first[comm];
    }
  match->n_instances = first[trace->comms->len];
  return TRUE;
}

ClewCollectiveMatch *
clew_collective_match_new (const ClewTrace *trace, ClewParts *parts)
{
  g_autoptr (ClewCollectiveMatch) match = g_new0 (ClewCollectiveMatch, 1);

  allow_for_refused_calls (trace, parts);
  if (!count_instances (match, trace, parts))
    return NULL;

  /* A counting sort, which fills each instance from its end. */
  match->first_part = g_new0 (guint32, match->n_instances + 1);
  match->parts = g_new0 (guint32, parts->length + 1);
  for (guint32 i = 0; i < parts->length; i++)
    {
      ClewPart *part = &parts->items[i];

      part->collective += match->first_instance[clew_part_shape (trace, part)->comm];
      match->first_part[part->collective]++;
    }
  for (guint32 i = 0; i < match->n_instances; i++)
    match->first_part[i + 1] += match->first_part[i];
  for (guint32 i = parts->length; i-- > 0;)
    match->parts[--match->first_part[parts->items[i].collective]] = i;
  return g_steal_pointer (&match);
}

void
clew_collective_match_free (ClewCollectiveMatch *match)
{
  g_free (match->first_instance);
  g_free (match->first_part);
  g_free (match->parts);
  g_free (match);
}
