#include "clew-label.h"
#include "clew-series.h"
#include "clew-tree-text.h"
#include "scenes.h"

#define GAUSS                                                                                      \
  "tag pivot = 1 multicast; ch pivot = M_pivot @ R_pivot; pch iter = pivot onsome {0..7};"         \
  "match gauss = < iter^7 >;"

/* Returns: (transfer full): the items on one line, as "run (a[0] +3 a[4])". */
static char *
sketch (ClewOutline *outline, guint columns)
{
  g_autoptr (GArray) items = clew_outline_compress (outline, columns);
  GString *out = g_string_new (NULL);

  for (guint i = 0; i < items->len; i++)
    {
      const ClewOutlineItem *item = CLEW_OUTLINE_ITEM (items, i);
      guint32 next_depth = i + 1 < items->len ? item[1].depth : 0;
      g_auto (ClewLabel) label = { 0 };

      clew_label_init (&label, clew_outline_get_scene (outline), item, FALSE);
      if (item->kind == CLEW_OUTLINE_ITEM_HIDDEN)
        g_string_append_printf (out, "+%u", item->count);
      else
        g_string_append_printf (out, "%s%s", label.name, label.ordinal);
      if (item->kind == CLEW_OUTLINE_ITEM_NODE && item->count > 1)
        g_string_append_printf (out, "*%u", item->count);
      for (guint32 depth = item->depth; depth > next_depth; depth--)
        g_string_append (out, ")");
      g_string_append (out, next_depth > item->depth ? " (" : " ");
    }
  return g_strchomp (g_string_free (out, FALSE));
}

#define ASSERT_SKETCH(outline, columns, expected)                                                  \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_autofree char *actual = sketch (outline, columns);                                           \
    g_assert_cmpstr (actual, ==, expected);                                                        \
  }                                                                                                \
  G_STMT_END

static gboolean
step_first_run (ClewOutline *outline, guint columns, int steps)
{
  g_autoptr (GArray) items = clew_outline_compress (outline, columns);
  guint32 run = 0;

  while (CLEW_OUTLINE_ITEM (items, run)->kind != CLEW_OUTLINE_ITEM_HIDDEN)
    run++;
  return clew_outline_step (outline, items, run, steps);
}

static void
test_opens_down_to_instances (void)
{
  g_autoptr (ClewScene) scene = scene_of_steps ("erabrabrabrab", SCENE_NESTED);
  g_autoptr (ClewOutline) outline = clew_outline_new (scene);

  ASSERT_SKETCH (outline, 20,
                 "run (epoch (e round[0] (r a b) round[1] (r a b) round[2] (r a b) "
                 "round[3] (r a b)))");
  ASSERT_SKETCH (outline, 8, "run (epoch (e round[0] (r a b) +2 round[3] (r a b)))");
}

static void
test_long_run_keeps_its_odd_step (void)
{
  g_autoptr (ClewScene) scene = scene_of_long_run (100000, 61803, SCENE_FLAT);
  g_autofree char *text = clew_scene_to_text (scene, FALSE);

  g_assert_cmpstr (text, ==,
                   "run (precedes)\n"
                   "|- a[0]  4,1\n"
                   "|- a[1]  4,1\n"
                   "|- ... 61801 more\n"
                   "|- a[61803]  4,2  <- rare: 1 of 100000\n"
                   "|- ... 38195 more\n"
                   "`- a[99999]  4,1\n");
}

static void
test_one_assertion_does_not_crowd_out_another (void)
{
  g_autoptr (ClewScene) scene =
      scene_of_long_run (1000, CLEW_NONE,
                         SCENE_FLAT "with run foreach a assert ordinal > 500;"
                                    "with run foreach a assert ordinal != 900;");
  g_autoptr (ClewOutline) outline = clew_outline_new (scene);

  ASSERT_SKETCH (outline, 7, "run (a[0] a[1] a[2] +897 a[900] +98 a[999])");
}

static void
test_folds (void)
{
  g_autoptr (ClewScene) scene = scene_of_steps ("aAa", SCENE_FLAT);
  g_autoptr (ClewOutline) outline = clew_outline_new (scene);
  guint32 odd = nth_child (scene->tree, 0, 1);

  clew_outline_fold (outline, odd, CLEW_FOLD_CLASSES, 0);
  ASSERT_SKETCH (outline, 20, "run (a[0] a[1] (proc*3 (U_a) proc (U_a U_extra)) a[2])");
  clew_outline_fold (outline, odd, CLEW_FOLD_OPEN, 1);
  ASSERT_SKETCH (outline, 20, "run (a[0] a[1] (proc proc proc proc) a[2])");
  clew_outline_fold (outline, 0, CLEW_FOLD_OPEN, 2);
  ASSERT_SKETCH (outline, 20, "run (a[0] (proc*4) a[1] (proc*3 proc) a[2] (proc*4))");
  clew_outline_fold (outline, 0, CLEW_FOLD_CLOSED, 0);
  ASSERT_SKETCH (outline, 20, "run");
  clew_outline_select (outline, odd);
  ASSERT_SKETCH (outline, 20, "run (a[0] a[1] a[2])");
}

static void
test_scrolling_meets_every_sibling (void)
{
  g_autoptr (ClewScene) scene = scene_of_long_run (50, CLEW_NONE, SCENE_FLAT);
  g_autoptr (ClewOutline) outline = clew_outline_new (scene);

  ASSERT_SKETCH (outline, 8, "run (a[0] a[1] +47 a[49])");
  for (guint32 position = 2; position < 48; position++)
    {
      g_autofree char *name = g_strdup_printf (" a[%u] ", position);
      g_autofree char *before = sketch (outline, 8);
      g_autofree char *after = NULL;

      if (strstr (before, name) == NULL)
        g_assert_true (step_first_run (outline, 8, 1));
      after = sketch (outline, 8);
      g_assert_nonnull (strstr (after, name));
    }
  ASSERT_SKETCH (outline, 8, "run (a[0] a[1] +45 a[47] a[48] a[49])");
  g_assert_false (step_first_run (outline, 8, 1));
  g_assert_true (step_first_run (outline, 8, -10));
  ASSERT_SKETCH (outline, 8, "run (a[0] a[1] +35 a[37] +11 a[49])");
}

static void
test_folds_are_restored (void)
{
  g_autoptr (ClewScene) scene = scene_of_long_run (50, CLEW_NONE, SCENE_FLAT);
  g_autoptr (ClewOutline) outline = clew_outline_new (scene);
  g_autoptr (ClewOutline) restored = clew_outline_new (scene);
  g_autoptr (GArray) folds = NULL;
  const ClewFoldState misfits[] = {
    { scene->tree->n_nodes, CLEW_FOLD_OPEN, 0, 0 },
    { 1, CLEW_N_FOLDS, 0, 0 },
    { nth_child (scene->tree, 0, 49), CLEW_FOLD_AUTOMATIC, 7, 4 },
  };

  clew_outline_scroll (outline, 0, 20);
  clew_outline_fold (outline, nth_child (scene->tree, 0, 30), CLEW_FOLD_CLASSES, 1);
  folds = clew_outline_get_folds (outline);
  g_array_append_vals (folds, misfits, G_N_ELEMENTS (misfits));
  clew_outline_set_folds (restored, folds);
  ASSERT_SKETCH (restored, 9, "run (a[0] a[1] +18 a[20] +9 a[30] (proc*4) +18 a[49])");
}

static void
test_view_opens_to_its_groups (void)
{
  g_autoptr (ClewScene) scene =
      scene_of_steps ("A", SCENE_FLAT "view run through partition default;");
  g_autoptr (ClewOutline) outline = clew_outline_new (scene);
  g_autofree char *text = clew_scene_to_text (scene, FALSE);

  g_assert_nonnull (strstr (text, "- a  4,2\n"));
  ASSERT_SKETCH (outline, 20, "run (a (default = 0 (proc proc proc) default = 1 (proc)))");
}

static void
test_classes_in_words (void)
{
  g_autoptr (ClewScene) gauss = scene_of_trace ("gauss-race.xml", GAUSS);
  g_autoptr (ClewScene) odd = scene_of_steps ("A", SCENE_FLAT);
  g_autofree char *broadcast = clew_describe_classes (gauss->tree, 1);
  g_autofree char *classes = clew_describe_classes (odd->tree, 1);
  g_autofree char *culprit = clew_describe_node (gauss, gauss->match->earlier);

  g_assert_true (g_str_has_prefix (broadcast, "gauss.iter[0]: 1 behaviour in 1 class\n"));
  g_assert_nonnull (strstr (broadcast, "rank 0 sent the broadcast M_pivot to ranks 1..7"));
  g_assert_nonnull (strstr (classes, "Class 0: 3 of 4, ranks 0,1,2\n"));
  g_assert_nonnull (strstr (classes, "Class 1: 1 of 4, rank 3 (odd one out)\n"));
  g_assert_nonnull (strstr (culprit, "It should precede gauss.iter["));
}

static void
test_scene_takes_the_latest_of_its_match (void)
{
  g_autoptr (GPtrArray) results =
      results_of_steps ("aAab", SCENE_FLAT "with run foreach a print 1; match other = a;"
                                           "with run foreach a print 2;"
                                           "with run show kind wrt any;"
                                           "view run through partition default;"
                                           "with other foreach a print 3;");
  const ClewResult *other = results->pdata[2];
  g_autoptr (ClewScene) scene = clew_scene_new (results, NULL, CLEW_SCENE_ALL);
  g_autoptr (ClewScene) bare = clew_scene_new (results, NULL, 0);
  g_autoptr (ClewScene) chosen = clew_scene_new (results, other->match, CLEW_SCENE_ALL);
  g_autoptr (GPtrArray) none = g_ptr_array_new ();

  g_assert_cmpstr (scene->match->name, ==, "run");
  g_assert_true (scene->print == results->pdata[3]);
  g_assert_true (scene->tree->original == scene->match->tree);
  g_assert_cmpstr (scene->colours->categories->pdata[0], ==, "U");
  g_assert_true (bare->tree == bare->match->tree && bare->print == NULL && bare->plot == NULL);
  g_assert_true (chosen->print == results->pdata[6] && chosen->show == NULL);
  g_assert_null (clew_scene_new (none, NULL, CLEW_SCENE_ALL));
}

static void
test_failures_go_round (void)
{
  g_autoptr (ClewScene) scene =
      scene_of_steps ("aAaAa", SCENE_FLAT "with run foreach a assert classes == 1;");
  guint32 first = nth_child (scene->tree, 0, 1);
  guint32 second = nth_child (scene->tree, 0, 3);

  g_assert_cmpuint (clew_scene_next_failure (scene, CLEW_NONE, FALSE), ==, first);
  g_assert_cmpuint (clew_scene_next_failure (scene, first, FALSE), ==, second);
  g_assert_cmpuint (clew_scene_next_failure (scene, second, FALSE), ==, first);
  g_assert_cmpuint (clew_scene_next_failure (scene, first, TRUE), ==, second);
  g_assert_cmpuint (clew_scene_next_failure (scene, second - 1, TRUE), ==, first);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/outline/opens-down-to-instances", test_opens_down_to_instances);
  g_test_add_func ("/outline/long-run", test_long_run_keeps_its_odd_step);
  g_test_add_func ("/outline/assertions", test_one_assertion_does_not_crowd_out_another);
  g_test_add_func ("/outline/folds", test_folds);
  g_test_add_func ("/outline/scrolling", test_scrolling_meets_every_sibling);
  g_test_add_func ("/outline/folds-are-restored", test_folds_are_restored);
  g_test_add_func ("/outline/view", test_view_opens_to_its_groups);
  g_test_add_func ("/describe/classes", test_classes_in_words);
  g_test_add_func ("/scene/latest", test_scene_takes_the_latest_of_its_match);
  g_test_add_func ("/scene/failures", test_failures_go_round);
  return g_test_run ();
}
