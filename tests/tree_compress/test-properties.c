/* Seeded random trees, budgets and folds, checked against brute force. */
#include "clew-outline.h"
#include "clew-series.h"
#include "scenes.h"

#define N_SEEDS (300 / SEEDS_DIVISOR)

static guint
below (GRand *rand, guint limit)
{
  return g_rand_int_range (rand, 0, limit);
}

/* Mostly regular, so that there are rare shapes; sometimes with a broken relation or a step that
 * the model lacks. */
static char *
random_steps (GRand *rand)
{
  static const char *const oddities[] = { "A", "B", "b", "aa", "axya", "A", "B", "z" };
  guint n_rounds = 1 + below (rand, 30);
  guint rarity = 2 << below (rand, 8);
  GString *steps = g_string_new (NULL);

  for (guint epochs = 1 + below (rand, 8); epochs > 0; epochs--)
    {
      g_string_append (steps, "e");
      for (guint i = below (rand, 4) == 0 ? below (rand, 5) : n_rounds; i > 0; i--)
        {
          g_string_append (steps, "ra");
          if (below (rand, rarity) == 0)
            g_string_append (steps, oddities[below (rand, G_N_ELEMENTS (oddities))]);
        }
    }
  return g_string_free (steps, FALSE);
}

static ClewScene *
random_scene (GRand *rand)
{
  static const char *const queries[] = {
    "",
    "with run foreach a assert max(step) mod 37 != 5;",
    "with run foreach proc assert step mod 11 + pid > 0;",
    "with run foreach proc print pid; with run show max(step) mod 17 wrt round;",
    "with run foreach a assert classes == 1; view run through partition default;",
    ("with run foreach round compute third = ordinal mod 3; with run show step wrt a;"
     "with run foreach epoch create partition thirds wrt third;"
     "view run through partition thirds;"),
  };
  g_autofree char *steps = random_steps (rand);
  g_autofree char *model =
      g_strconcat (SCENE_NESTED, queries[below (rand, G_N_ELEMENTS (queries))], NULL);

  return scene_of_steps (steps, model);
}

static guint32
size_of (const ClewTree *tree, guint32 node)
{
  return tree->nodes[node].end - node;
}

/* Checks that the items below @index stand for each of its node's children once, in order.
 * Returns: the nodes that they show, count or fold away. */
static guint32 account_for_item (const ClewTree *tree, const GArray *items, guint32 index);

static guint32
account_for_children (const ClewTree *tree, const GArray *items, guint32 index)
{
  const ClewOutlineItem *item = CLEW_OUTLINE_ITEM (items, index);
  guint32 next = item->node + 1;
  guint32 total = 0;

  CLEW_FOREACH_ITEM (i, items, index)
    {
      const ClewOutlineItem *child = CLEW_OUTLINE_ITEM (items, i);
      guint32 last = CLEW_NONE;

      g_assert_cmpuint (child->parent, ==, index);
      g_assert_cmpuint (child->node, ==, next);
      g_assert_cmpuint (child->count, >, 0);
      for (guint32 j = 0; j < child->count; j++)
        {
          total += child->kind == CLEW_OUTLINE_ITEM_HIDDEN ? size_of (tree, next)
                                                           : account_for_item (tree, items, i);
          last = next;
          next = tree->nodes[next].end;
        }
      g_assert_cmpuint (child->last, ==, last);
    }
  g_assert_cmpuint (next, ==, tree->nodes[item->node].end);
  return total;
}

static guint32
account_for_classes (const ClewTree *tree, const GArray *items, guint32 index)
{
  g_autoptr (GPtrArray) classes = clew_tree_classes (tree, CLEW_OUTLINE_ITEM (items, index)->node);
  guint32 number = 0;
  guint32 total = 0;

  CLEW_FOREACH_ITEM (i, items, index)
    {
      const ClewOutlineItem *child = CLEW_OUTLINE_ITEM (items, i);
      guint32 members = 0;

      g_assert_cmpuint (child->node, ==, CLEW_INDEX ((GArray *) classes->pdata[number], 0));
      for (guint32 j = 0; j < child->n_positions; j++)
        {
          const GArray *class = classes->pdata[number++];

          members += class->len;
          total +=
              class->len
              * (child->kind == CLEW_OUTLINE_ITEM_HIDDEN ? size_of (tree, CLEW_INDEX (class, 0))
                                                         : account_for_item (tree, items, i));
        }
      g_assert_cmpuint (child->count, ==, members);
    }
  g_assert_cmpuint (number, ==, classes->len);
  return total;
}

static guint32
account_for_item (const ClewTree *tree, const GArray *items, guint32 index)
{
  const ClewOutlineItem *item = CLEW_OUTLINE_ITEM (items, index);

  if (item->end == index + 1)
    {
      g_assert_cmpint (item->boxed, ==, size_of (tree, item->node) > 1);
      return size_of (tree, item->node);
    }
  return 1
         + (item->fold == CLEW_FOLD_CLASSES ? account_for_classes (tree, items, index)
                                            : account_for_children (tree, items, index));
}

static gboolean
shows (const GArray *items, guint32 node)
{
  for (guint i = 0; i < items->len; i++)
    if (CLEW_OUTLINE_ITEM (items, i)->kind == CLEW_OUTLINE_ITEM_NODE
        && CLEW_OUTLINE_ITEM (items, i)->node == node)
      return TRUE;
  return FALSE;
}

static guint
count_columns (const GArray *items)
{
  guint columns = 0;

  for (guint i = 0; i < items->len; i++)
    columns += CLEW_OUTLINE_ITEM (items, i)->end == i + 1;
  return columns;
}

static void
assert_nothing_lost (const ClewScene *scene, const GArray *items)
{
  guint32 failures = 0;

  g_assert_cmpuint (account_for_item (scene->tree, items, 0), ==, scene->tree->n_nodes);
  for (guint i = 0; i < items->len; i++)
    failures += CLEW_OUTLINE_ITEM (items, i)->hidden_failures
                + ((CLEW_OUTLINE_ITEM (items, i)->marks & CLEW_MARK_FAILED) != 0);
  g_assert_cmpuint (failures, ==, scene->failures->len);
}

static void
act_at_random (GRand *rand, ClewOutline *outline, const GArray *items)
{
  guint32 index = below (rand, items->len);
  const ClewOutlineItem *item = CLEW_OUTLINE_ITEM (items, index);

  if (item->kind == CLEW_OUTLINE_ITEM_HIDDEN)
    clew_outline_step (outline, items, index, (1 + below (rand, 3)) * (below (rand, 2) ? 1 : -1));
  else
    clew_outline_fold (outline, item->node, below (rand, CLEW_N_FOLDS), below (rand, 4));
}

static void
test_shown_plus_counted_is_all (void)
{
  for (guint seed = 0; seed < N_SEEDS; seed++)
    {
      g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
      g_autoptr (ClewScene) scene = random_scene (rand);
      g_autoptr (ClewOutline) outline = clew_outline_new (scene);

      for (int round = 0; round < 12; round++)
        {
          guint32 selected = below (rand, 3) == 0 ? below (rand, scene->tree->n_nodes) : CLEW_NONE;
          g_autoptr (GArray) items = NULL;

          clew_outline_select (outline, selected);
          items = clew_outline_compress_deeper (outline, 1 + below (rand, 40), round % 4 * 3);
          assert_nothing_lost (scene, items);
          g_assert_true (selected == CLEW_NONE || shows (items, selected));
          act_at_random (rand, outline, items);
        }
    }
}

static void
assert_failures_shown (const ClewScene *scene, const GArray *items)
{
  const ClewMatch *match = scene->match;
  const ClewResult *assertion = scene->assertions->len > 0 ? scene->assertions->pdata[0] : NULL;

  if (match->broken != CLEW_ASSERTS_NOTHING)
    {
      g_assert_true (shows (items, clew_scene_to_shown (scene, match->earlier)));
      g_assert_true (shows (items, clew_scene_to_shown (scene, match->later)));
    }
  if (match->status == CLEW_SEARCH_FAILED)
    g_assert_true (shows (items, clew_scene_to_shown (scene, match->last_instance)));
  if (assertion != NULL && assertion->failed_at->len > 0)
    {
      guint32 node = CLEW_INDEX (assertion->values->nodes, CLEW_INDEX (assertion->failed_at, 0));

      g_assert_true (shows (items, clew_scene_to_shown (scene, node)));
    }
}

static void
test_failures_stay_within_any_budget (void)
{
  guint n_with_status[CLEW_SEARCH_FAILED + 1] = { 0 };

  for (guint seed = 0; seed < N_SEEDS; seed++)
    {
      g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
      g_autoptr (ClewScene) scene = random_scene (rand);
      g_autoptr (ClewOutline) outline = clew_outline_new (scene);
      g_autoptr (GArray) least = clew_outline_compress (outline, 1);
      guint budget = 1 + below (rand, 40);
      g_autoptr (GArray) items = clew_outline_compress (outline, budget);
      /* A path takes at most two columns at each of its levels. */
      g_autoptr (GArray) roomy = clew_outline_compress (outline, 40 + 16 * scene->failures->len);

      assert_failures_shown (scene, least);
      assert_failures_shown (scene, items);
      g_assert_cmpuint (count_columns (items), <=, MAX (budget, count_columns (least)));
      for (guint i = 0; i < scene->shown_failures->len; i++)
        g_assert_true (shows (roomy, CLEW_INDEX (scene->shown_failures, i)));
      n_with_status[scene->match->status]++;
    }
  for (gsize i = 0; i < G_N_ELEMENTS (n_with_status); i++)
    g_assert_cmpuint (n_with_status[i], >, N_SEEDS / 20);
}

static gboolean
shows_step (const ClewTree *tree, const GArray *items, guint32 step)
{
  for (guint32 node = 0; node < tree->n_nodes; node++)
    if (clew_tree_kind (tree, node) == CLEW_NODE_INSTANCE && step-- == 0)
      return shows (items, node);
  return FALSE;
}

/* Epochs of different lengths are all unlike, so the odd step cannot be found from the top. */
static void
test_a_planted_step_stays_in_sight (void)
{
  for (guint seed = 0; seed < N_SEEDS; seed++)
    {
      g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
      g_autoptr (GString) steps = g_string_new (NULL);
      g_autoptr (ClewScene) scene = NULL;
      g_autoptr (ClewOutline) outline = NULL;
      g_autoptr (GArray) items = NULL;
      guint planted;

      for (guint epochs = 1 + below (rand, 20); epochs > 0; epochs--)
        {
          g_string_append (steps, "e");
          for (guint rounds = 3 + below (rand, 30); rounds > 0; rounds--)
            g_string_append (steps, "rab");
        }
      do
        planted = below (rand, steps->len);
      while (steps->str[planted] > 'b');
      steps->str[planted] = g_ascii_toupper (steps->str[planted]);

      scene = scene_of_steps (steps->str, SCENE_NESTED);
      outline = clew_outline_new (scene);
      items = clew_outline_compress (outline, 1 + below (rand, 20));
      g_assert_true (shows_step (scene->tree, items, planted));
    }
}

static void
assert_span (const ClewSeries *series, guint32 first, guint32 end)
{
  ClewSpan span = clew_series_span (series, first, end);
  guint32 highest = first;
  double low = G_MAXDOUBLE;
  double high = -G_MAXDOUBLE;

  for (guint32 point = first; point < end; point++)
    {
      ClewValue value = clew_series_value (series, point);

      for (guint32 i = 0; i < value.length; i++)
        {
          double level = clew_scalar_to_real (value.items[i]);

          highest = level > high ? point : highest;
          low = MIN (low, level);
          high = MAX (high, level);
        }
    }
  g_assert_cmpfloat (span.low, ==, low);
  g_assert_cmpfloat (span.high, ==, high);
  g_assert_cmpuint (clew_series_find_extreme (series, first, end, TRUE), ==, highest);
}

static void
test_spans_equal_a_scan (void)
{
  guint n_checked = 0;

  for (guint seed = 0; seed < N_SEEDS; seed++)
    {
      g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
      g_autoptr (ClewScene) scene = random_scene (rand);
      guint n_points = scene->colours != NULL ? scene->colours->nodes->len : 0;

      for (int i = 0; i < 20 && n_points > 0; i++, n_checked++)
        {
          guint32 first = below (rand, n_points);

          assert_span (scene->colours, first, first + 1 + below (rand, n_points - first));
        }
    }
  g_assert_cmpuint (n_checked, >, N_SEEDS);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/compress/shown-plus-counted-is-all", test_shown_plus_counted_is_all);
  g_test_add_func ("/compress/failures-stay", test_failures_stay_within_any_budget);
  g_test_add_func ("/compress/planted-step-stays", test_a_planted_step_stays_in_sight);
  g_test_add_func ("/series/spans", test_spans_equal_a_scan);
  return g_test_run ();
}
