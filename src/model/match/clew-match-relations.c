/* Checks the relations that a tree's brackets assert. */

#include "clew-search.h"

typedef struct
{
  const ClewTree *tree;
  ClewRelater *relater; /* one for all brackets, so that none closes over the whole past again */
  GArray *earlier;
  GArray *later;
  GCancellable *cancellable;
  guint32 n_asked;
} Checker;

static GArray *
events_of (const ClewTree *tree, guint32 node, GArray *events)
{
  clew_tree_collect_events (tree, node, g_array_set_size (events, 0));
  return events;
}

/* Each of these finds the first pair of children that breaks its relation. */

static gboolean
find_unordered (Checker *checker, guint32 bracket, guint32 *earlier, guint32 *later)
{
  *earlier = CLEW_NONE;
  CLEW_FOREACH_CHILD (child, checker->tree, bracket)
    {
      GArray *spare = checker->earlier;

      if (checker->n_asked++ % 64 == 0 && !clew_meter_reach (checker->cancellable, child))
        return FALSE;
      checker->earlier = checker->later;
      checker->later = events_of (checker->tree, *later = child, spare);
      if (*earlier != CLEW_NONE
          && clew_relater_relate (checker->relater, checker->earlier, checker->later)
                 != CLEW_PRECEDES)
        return TRUE;
      *earlier = child;
    }
  return FALSE;
}

static gboolean
find_ordered (Checker *checker, guint32 bracket, guint32 *earlier, guint32 *later)
{
  g_autoptr (GArray) children = clew_indices_new ();
  g_autoptr (GArray) events = clew_indices_new ();
  g_autoptr (GArray) ends = clew_indices_new ();
  guint32 low = 0;
  guint32 high;

  CLEW_FOREACH_CHILD (child, checker->tree, bracket)
    {
      clew_tree_collect_events (checker->tree, child, events);
      clew_indices_add (children, child);
      clew_indices_add (ends, events->len);
    }
  if (ends->len < 2
      || (high = clew_relater_first_ordered (checker->relater, events, ends)) == CLEW_NONE)
    return FALSE;
  *later = CLEW_INDEX (children, high);
  events_of (checker->tree, *later, checker->later);

  /* Its earliest partner ends the shortest run of first siblings that is not parallel to it. */
  for (high--; low < high;)
    {
      guint32 middle = low + (high - low) / 2;

      g_array_append_vals (g_array_set_size (checker->earlier, 0), events->data,
                           CLEW_INDEX (ends, middle));
      if (clew_relater_relate (checker->relater, checker->earlier, checker->later) == CLEW_PARALLEL)
        low = middle + 1;
      else
        high = middle;
    }
  *earlier = CLEW_INDEX (children, low);
  return TRUE;
}

static gboolean
finishes_before (const ClewTree *tree, guint32 a, guint32 b)
{
  return tree->nodes[a].end != tree->nodes[b].end ? tree->nodes[a].end < tree->nodes[b].end : a > b;
}

/* Inner brackets go first: that is the order of the run, in which the relater is quick. */
static void
check_below (Checker *checker, ClewMatch *match, guint32 node)
{
  const ClewTree *tree = checker->tree;
  ClewAssertion asserts = clew_tree_type (tree, node)->asserts;
  guint32 earlier, later;

  CLEW_FOREACH_CHILD (child, tree, node)
    if (clew_tree_kind (tree, child) == CLEW_NODE_PHASE && match->broken == CLEW_ASSERTS_NOTHING)
      check_below (checker, match, child);
  if (asserts == CLEW_ASSERTS_NOTHING || g_cancellable_is_cancelled (checker->cancellable))
    return;

  if (checker->relater == NULL)
    checker->relater = clew_relater_new (tree->trace);
  if ((asserts == CLEW_ASSERTS_PRECEDES ? find_unordered : find_ordered) (checker, node, &earlier,
                                                                          &later)
      && (match->broken == CLEW_ASSERTS_NOTHING || finishes_before (tree, later, match->later)))
    {
      match->broken = asserts;
      match->earlier = earlier;
      match->later = later;
    }
}

static void
find_blame (Checker *checker, ClewMatch *match)
{
  const GArray *a = events_of (checker->tree, match->earlier, checker->earlier);
  const GArray *b = events_of (checker->tree, match->later, checker->later);

  match->found = clew_relater_relate (checker->relater, a, b);
  if (match->broken == CLEW_ASSERTS_PARALLEL && match->found & CLEW_PRECEDES)
    match->path = clew_shortest_path (checker->tree->trace, a, b);
  else if (match->found & CLEW_FOLLOWS)
    match->path = clew_shortest_path (checker->tree->trace, b, a);
}

gboolean
clew_match_check_relations (ClewMatch *match, GCancellable *cancellable)
{
  Checker checker = { match->tree, NULL, clew_indices_new (), clew_indices_new (), cancellable };

  clew_meter_begin (cancellable, _ ("Checking the relations"), match->tree->n_nodes);
  match->earlier = match->later = CLEW_NONE;
  check_below (&checker, match, 0);
  if (match->broken != CLEW_ASSERTS_NOTHING)
    find_blame (&checker, match);
  g_clear_pointer (&checker.relater, clew_relater_free);
  g_array_unref (checker.earlier);
  g_array_unref (checker.later);
  return !g_cancellable_is_cancelled (cancellable);
}
