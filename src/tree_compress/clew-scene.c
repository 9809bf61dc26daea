#include "clew-scene.h"

#include "clew-series.h"
#include "clew-shape-census.h"

static ClewMatch *
find_last_drawn (GPtrArray *results)
{
  for (guint i = results->len; i-- > 0;)
    {
      const ClewResult *result = results->pdata[i];

      if (result->kind == CLEW_RESULT_MATCH || result->kind == CLEW_RESULT_VIEW)
        return result->match;
    }
  return NULL;
}

/* Returns: (transfer full) (nullable) */
static ClewResult *
find_latest (GPtrArray *results, const ClewMatch *match, ClewResultKind kind)
{
  for (guint i = results->len; i-- > 0;)
    {
      ClewResult *result = results->pdata[i];

      if (result->kind == kind && result->match == match)
        return clew_result_ref (result);
    }
  return NULL;
}

static void
collect_assertions (ClewScene *scene, GPtrArray *results)
{
  scene->assertions = g_ptr_array_new_with_free_func ((GDestroyNotify) clew_result_unref);
  CLEW_FOREACH_POINTER (ClewResult, result, results)
    if (result->kind == CLEW_RESULT_ASSERT && result->match == scene->match && !result->holds)
      g_ptr_array_add (scene->assertions, clew_result_ref (result));
}

static void
collect_failures (ClewScene *scene)
{
  const ClewMatch *match = scene->match;

  scene->failures = clew_indices_new ();
  if (match->broken != CLEW_ASSERTS_NOTHING)
    {
      clew_indices_add (scene->failures, match->earlier);
      clew_indices_add (scene->failures, match->later);
    }

  scene->stopped = CLEW_NONE;
  if (match->attempts != NULL || match->status == CLEW_SEARCH_FAILED)
    {
      scene->stopped = match->last_instance != CLEW_NONE ? match->last_instance : 0;
      clew_indices_add (scene->failures, scene->stopped);
    }

  CLEW_FOREACH_POINTER (const ClewResult, assertion, scene->assertions)
    for (guint j = 0; j < assertion->failed_at->len; j++)
      clew_indices_add (scene->failures, CLEW_INDEX (assertion->values->nodes,
                                                     CLEW_INDEX (assertion->failed_at, j)));
  clew_indices_sort_unique (scene->failures);
}

static void
survey_shown_tree (ClewScene *scene)
{
  scene->shown_failures = clew_indices_new ();
  for (guint i = 0; i < scene->failures->len; i++)
    clew_indices_add (scene->shown_failures,
                      clew_scene_to_shown (scene, CLEW_INDEX (scene->failures, i)));
  clew_sort_by_index (scene->shown_failures);

  scene->groups = clew_indices_new ();
  if (scene->view != NULL)
    for (guint32 node = 0; node < scene->tree->n_nodes; node++)
      if (clew_tree_kind (scene->tree, node) == CLEW_NODE_GROUP)
        clew_indices_add (scene->groups, node);

  scene->census = clew_shape_census_new (scene->tree);
  /* Ask now, so that drawing never has to wait for them. */
  clew_tree_ordinal (scene->match->tree, 0);
}

static void
lay_out_values (ClewScene *scene)
{
  if (scene->print != NULL)
    scene->numbers = clew_series_new (scene->print->values, scene->tree);
  if (scene->show == NULL)
    return;
  scene->plot = clew_series_new (scene->show->values, scene->match->tree);
  scene->colours = scene->view != NULL ? clew_series_new (scene->show->values, scene->tree)
                                       : clew_series_ref (scene->plot);
}

ClewScene *
clew_scene_new (GPtrArray *results, ClewMatch *match, ClewSceneParts parts)
{
  g_autoptr (ClewResult) verdict = NULL;
  g_autoptr (ClewResult) select = NULL;
  ClewScene *scene;

  if (match == NULL)
    match = find_last_drawn (results);
  verdict = find_latest (results, match, CLEW_RESULT_MATCH);
  if (verdict == NULL)
    return NULL;

  scene = g_atomic_rc_box_new0 (ClewScene);
  scene->match = verdict->match;
  scene->verdict = g_steal_pointer (&verdict);
  if (parts & CLEW_SCENE_VIEW)
    scene->view = find_latest (results, match, CLEW_RESULT_VIEW);
  if (parts & CLEW_SCENE_NUMBERS)
    scene->print = find_latest (results, match, CLEW_RESULT_PRINT);
  if (parts & CLEW_SCENE_COLOURS)
    scene->show = find_latest (results, match, CLEW_RESULT_SHOW);
  select = find_latest (results, match, CLEW_RESULT_SELECT);
  scene->selected = select != NULL ? select->node : CLEW_NONE;
  scene->tree = scene->view != NULL ? scene->view->view : scene->match->tree;

  collect_assertions (scene, results);
  collect_failures (scene);
  survey_shown_tree (scene);
  lay_out_values (scene);
  return scene;
}

ClewScene *
clew_scene_new_for_result (const GPtrArray *results, guint index)
{
  g_autoptr (GPtrArray) relevant = g_ptr_array_new ();

  for (guint i = 0; i < results->len; i++)
    if (i == index || ((const ClewResult *) results->pdata[i])->kind != CLEW_RESULT_VIEW)
      g_ptr_array_add (relevant, results->pdata[i]);
  return clew_scene_new (relevant, ((const ClewResult *) results->pdata[index])->match,
                         CLEW_SCENE_VIEW);
}

static void
clear_scene (gpointer data)
{
  ClewScene *scene = data;

  g_clear_pointer (&scene->plot, clew_series_unref);
  g_clear_pointer (&scene->colours, clew_series_unref);
  g_clear_pointer (&scene->numbers, clew_series_unref);
  clew_shape_census_free (scene->census);
  g_array_unref (scene->groups);
  g_array_unref (scene->shown_failures);
  g_array_unref (scene->failures);
  g_ptr_array_unref (scene->assertions);
  g_clear_pointer (&scene->show, clew_result_unref);
  g_clear_pointer (&scene->print, clew_result_unref);
  g_clear_pointer (&scene->view, clew_result_unref);
  clew_result_unref (scene->verdict);
}

CLEW_DEFINE_REFERENCES (ClewScene, scene, clew_scene, clear_scene)

guint32
clew_scene_next_failure (const ClewScene *scene, guint32 node, gboolean backwards)
{
  const guint32 *failures = CLEW_INDICES (scene->failures);
  guint32 n = scene->failures->len;

  if (n == 0)
    return CLEW_NONE;
  if (node == CLEW_NONE)
    return failures[backwards ? n - 1 : 0];
  if (backwards)
    return failures[(clew_count_below (failures, n, node) + n - 1) % n];
  return failures[clew_count_below (failures, n, node + 1) % n];
}

const ClewResult *
clew_scene_find_assertion (const ClewScene *scene, guint32 node)
{
  CLEW_FOREACH_POINTER (const ClewResult, assertion, scene->assertions)
    {
      guint32 row = clew_column_find (assertion->values, node);

      if (g_array_binary_search (assertion->failed_at, &row, clew_compare_indices, NULL))
        return assertion;
    }
  return NULL;
}
