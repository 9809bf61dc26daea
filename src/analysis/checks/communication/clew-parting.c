#include "clew-parting.h"

/* Each candidate costs a pass over the collectives after it. */
#define MOST_CANDIDATES 64

typedef struct
{
  const char *word;
  gint32 root;
  guint32 path;
} Step;

/* One rank's collectives, up to the one at which the fault shows. */
typedef struct
{
  const Step *steps;
  guint32 length;
  gboolean has_finalized;
} Side;

static GArray *
list_steps (const ClewTrace *trace, const ClewCollectiveInstances *instances,
            const ClewCollectiveInstance *last, ClewCallPaths *paths, guint32 rank)
{
  GArray *steps = g_array_new (FALSE, FALSE, sizeof (Step));

  for (guint i = 0; i < instances->participants->len && steps->len <= last->number; i++)
    {
      const ClewParticipant *own = &g_array_index (instances->participants, ClewParticipant, i);
      Step step = { own->shape->word, clew_participant_root (own) };

      if (own->shape->rank != rank || own->shape->comm != last->comm)
        continue;
      step.path =
          clew_call_paths_add (paths, clew_trace_call (trace, rank, own->call).signature->site);
      g_array_append_val (steps, step);
    }
  return steps;
}

static gboolean
could_pair (Step a, Step b)
{
  return a.word == b.word && (a.root == b.root || a.root == CLEW_NO_PEER || b.root == CLEW_NO_PEER);
}

/* A set of pairs of differing paths, whichever rank has which. */
static gint64
name_pair (Step a, Step b)
{
  return (gint64) ((guint64) MIN (a.path, b.path) << 32 | MAX (a.path, b.path));
}

static void
add_pair (GHashTable *pairs, Step a, Step b)
{
  gint64 pair = name_pair (a, b);

  g_hash_table_add (pairs, g_memdup2 (&pair, sizeof pair));
}

static gboolean
is_known (GHashTable *pairs, Step a, Step b)
{
  return a.path == b.path || g_hash_table_contains (pairs, &(gint64){ name_pair (a, b) });
}

/* Returns: (transfer full): the pairs before @end. @firsts (nullable) gets where each came first.
 */
static GHashTable *
collect_pairs (Side a, Side b, guint32 end, GArray *firsts)
{
  GHashTable *pairs = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);

  for (guint32 i = 0; i < end; i++)
    if (!is_known (pairs, a.steps[i], b.steps[i]))
      {
        add_pair (pairs, a.steps[i], b.steps[i]);
        if (firsts != NULL)
          clew_indices_add (firsts, i);
      }
  return pairs;
}

/* Returns: the end of the extra calls that @ahead makes from @first on. That is where it comes to
 * the call that @behind made in their place, unless the two meet before. */
static guint32
find_end_of_extra (Side ahead, Side behind, guint32 first, GHashTable *pairs)
{
  for (guint32 i = first + 1; i < ahead.length; i++)
    if (is_known (pairs, ahead.steps[i], behind.steps[first]))
      return i;
    else if (i < behind.length && ahead.steps[i].path == behind.steps[i].path)
      break;
  return first + 1;
}

/* Takes the call of @ahead at @first for extra, and so also later ones from the same place.
 * Returns: how many distinct pairs that leaves, or CLEW_NONE if the calls could not pair so. */
static guint32
count_pairs_without (Side ahead, Side behind, guint32 first)
{
  g_autoptr (GHashTable) pairs = collect_pairs (ahead, behind, first, NULL);
  g_autoptr (GHashTable) extra = g_hash_table_new (NULL, NULL);
  guint32 end = find_end_of_extra (ahead, behind, first, pairs);
  guint32 next = first;

  for (guint32 i = first; i < end; i++)
    g_hash_table_add (extra, GUINT_TO_POINTER (ahead.steps[i].path));
  for (guint32 i = end; i < ahead.length; i++)
    {
      Step own = ahead.steps[i];
      Step other = behind.steps[next];

      if (!is_known (pairs, own, other)
          && g_hash_table_contains (extra, GUINT_TO_POINTER (own.path)))
        continue;
      if (!could_pair (own, other))
        return CLEW_NONE;
      if (!is_known (pairs, own, other))
        add_pair (pairs, own, other);
      next++;
    }
  /* Calls that are all extra explain nothing. */
  return next > first ? g_hash_table_size (pairs) : CLEW_NONE;
}

static gboolean
have_shared (Side a, Side b, guint32 end, guint32 path)
{
  for (guint32 i = 0; i < end; i++)
    if (a.steps[i].path == path && b.steps[i].path == path)
      return TRUE;
  return FALSE;
}

/* Returns: whether @own, from @at to the fault at @end, keeps to calls that it shared with @other
 * before @start. If it goes on to new ones too, the other's last iteration may just differ. */
static gboolean
stays_behind (Side own, Side other, guint32 start, guint32 at, guint32 end)
{
  return have_shared (own, other, start, own.steps[at].path)
         && (end < own.length ? have_shared (own, other, start, own.steps[end].path)
                              : !own.has_finalized);
}

/* For ranks that do not meet again before the fault at @end. Returns: the first of the @candidates
 * since their last meeting at which one of them stays behind; or CLEW_NONE.
 */
static guint32
find_last_departure (Side a, Side b, guint32 end, const GArray *candidates)
{
  guint32 start = end;

  while (start > 0 && a.steps[start - 1].path != b.steps[start - 1].path)
    start--;
  for (guint i = candidates->len - MIN (candidates->len, MOST_CANDIDATES); i < candidates->len; i++)
    {
      guint32 at = CLEW_INDEX (candidates, i);

      if (at >= start
          && (stays_behind (a, b, start, at, end) || stays_behind (b, a, start, at, end)))
        return at;
    }
  return CLEW_NONE;
}

gboolean
clew_find_parting (const ClewTrace *trace, const ClewCollectiveInstances *instances,
                   const ClewCollectiveInstance *instance, ClewCallPaths *paths,
                   const guint32 ranks[2], ClewParting *parting)
{
  g_autoptr (GArray) first = list_steps (trace, instances, instance, paths, ranks[0]);
  g_autoptr (GArray) second = list_steps (trace, instances, instance, paths, ranks[1]);
  Side sides[] = { { (void *) first->data, first->len, trace->ranks[ranks[0]].finalized },
                   { (void *) second->data, second->len, trace->ranks[ranks[1]].finalized } };
  g_autoptr (GArray) candidates = clew_indices_new ();
  g_autoptr (GHashTable) pairs = NULL;
  guint32 fewest;

  if (MIN (first->len, second->len) < instance->number)
    return FALSE;
  pairs = collect_pairs (sides[0], sides[1], instance->number, candidates);
  fewest = candidates->len;
  /* Of equally good ones, the latest claims least. */
  for (guint i = candidates->len; i-- > 0 && candidates->len - i <= MOST_CANDIDATES;)
    for (guint ahead = 0; ahead < 2; ahead++)
      {
        guint32 number = CLEW_INDEX (candidates, i);
        guint32 n_pairs = sides[ahead].length > instance->number
                              ? count_pairs_without (sides[ahead], sides[!ahead], number)
                              : CLEW_NONE;

        if (n_pairs < fewest)
          {
            fewest = n_pairs;
            *parting = (ClewParting){ number, ranks[ahead] };
          }
      }
  if (fewest < candidates->len)
    return TRUE;
  /* Ranks that are at one call again when the fault shows have not parted for good. */
  if (MIN (first->len, second->len) > instance->number
      && sides[0].steps[instance->number].path == sides[1].steps[instance->number].path)
    return FALSE;
  *parting = (ClewParting){ find_last_departure (sides[0], sides[1], instance->number, candidates),
                            ranks[0] };
  return parting->number != CLEW_NONE;
}
