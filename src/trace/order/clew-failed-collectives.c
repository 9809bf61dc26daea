#include "clew-failed-collectives.h"

/* Where one rank stands among its attempts on a communicator. */
typedef struct
{
  ClewCollectiveCall *next; /* the first that was not refused and has no place yet, or .end */
  ClewCollectiveCall *end;
  GQueue refused; /* earlier ones, which may yet stand for a collective of the others */
} Member;

gboolean
clew_aside_was_refused (const ClewTrace *trace, const ClewAside *aside)
{
  return aside->kind == CLEW_ASIDE_CANCELLED
         && (clew_trace_call (trace, trace->shapes[aside->shape].rank, aside->call).signature->flags
             & CLEW_CALL_ERROR);
}

static int
compare_attempts (gconstpointer a, gconstpointer b)
{
  const ClewCollectiveCall *left = a;
  const ClewCollectiveCall *right = b;

  if (left->shape->comm != right->shape->comm)
    return clew_compare_indices (&left->shape->comm, &right->shape->comm);
  if (left->shape->rank != right->shape->rank)
    return clew_compare_indices (&left->shape->rank, &right->shape->rank);
  return clew_compare_indices (&left->call, &right->call);
}

static int
compare_word (gconstpointer attempt, gconstpointer word)
{
  return ((const ClewCollectiveCall *) attempt)->shape->word != word;
}

/* Returns: (nullable): the operation that @member calls next. */
static const char *
next_word (const Member *member)
{
  return member->next < member->end ? member->next->shape->word : NULL;
}

/* Returns: (nullable): the link of a refused call of @word that @member does not now repeat. */
static GList *
find_stand_in (Member *member, const char *word)
{
  return next_word (member) != word ? g_queue_find_custom (&member->refused, word, compare_word)
                                    : NULL;
}

/* Returns: (nullable): the operation of the next collective, where a refused call must stand in. */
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
        if (find_stand_in (&members[other], word) != NULL)
          return word;
    }
  return NULL;
}

static void
take_place (Member *member, const char *missed_word, guint32 place)
{
  GList *link = missed_word != NULL ? find_stand_in (member, missed_word) : NULL;
  const ClewCollectiveCall *oldest;

  if (link != NULL)
    {
      ((ClewCollectiveCall *) link->data)->place = place;
      g_queue_delete_link (&member->refused, link);
      return;
    }
  if (member->next == member->end)
    return;
  /* In a loop of one operation, each call meets the others' one before, until the loop ends. */
  while ((oldest = g_queue_peek_head (&member->refused)) != NULL
         && oldest->shape->word != next_word (member))
    g_queue_pop_head (&member->refused);
  member->next++->place = place;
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

void
clew_attempts_match (GArray *attempts)
{
  g_autoptr (GArray) members = g_array_new (FALSE, FALSE, sizeof (Member));
  ClewCollectiveCall *all = (void *) attempts->data;
  guint first = 0;

  g_array_sort (attempts, compare_attempts);
  for (guint i = 0; i < attempts->len; i++)
    {
      gboolean ends_comm = i + 1 == attempts->len || all[i + 1].shape->comm != all[i].shape->comm;

      all[i].place = CLEW_NONE;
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
