/* Chooses the nodes to show in a given number of columns, the most important first. Each step adds
 * some nodes to the visible set, and takes them back if they do not fit. */
#include "clew-series.h"
#include "clew-shape-census.h"
#include "clew-visible-set.h"

/* So many children are shown outright when the user opens their parent; and so many classes of
 * one family are shown before other families have their turn. */
#define FEW_CHILDREN 8

typedef struct
{
  ClewVisibleSet *visible;
  const ClewScene *scene;
  guint budget;
  GHashTable *opened_shapes;
} Chooser;

typedef struct
{
  guint n_shown;
  guint columns;
} Checkpoint;

typedef void (*Pass) (Chooser *chooser, ClewShown *shown);

static Checkpoint
checkpoint (const Chooser *chooser)
{
  return (Checkpoint){ chooser->visible->shown->len, chooser->visible->columns };
}

static gboolean
fits (const Chooser *chooser, Checkpoint start)
{
  return chooser->visible->columns <= MAX (chooser->budget, start.columns);
}

/* Returns: whether what was added since @start fits, and so stays. */
static gboolean
settle (Chooser *chooser, Checkpoint start)
{
  if (fits (chooser, start))
    return TRUE;
  clew_visible_set_truncate (chooser->visible, start.n_shown);
  return FALSE;
}

static gboolean
try_reveal (Chooser *chooser, guint32 node)
{
  Checkpoint start = checkpoint (chooser);

  clew_visible_set_reveal (chooser->visible, node);
  return settle (chooser, start);
}

static gboolean
try_add (Chooser *chooser, ClewShown *parent, guint32 position)
{
  Checkpoint start = checkpoint (chooser);

  clew_visible_set_add (chooser->visible, parent, position);
  return settle (chooser, start);
}

static void
add_ends (ClewVisibleSet *visible, ClewShown *shown)
{
  clew_visible_set_add (visible, shown, 0);
  clew_visible_set_add (visible, shown, shown->n_positions - 1);
}

static void
add_few_or_ends (ClewVisibleSet *visible, ClewShown *shown)
{
  add_ends (visible, shown);
  if (shown->n_positions <= FEW_CHILDREN)
    for (guint32 position = 1; position < shown->n_positions; position++)
      clew_visible_set_add (visible, shown, position);
}

/* What is shown whatever the budget */

static void
show_user_choices (Chooser *chooser)
{
  g_autoptr (GArray) folds = clew_outline_get_folds (chooser->visible->outline);

  CLEW_FOREACH (const ClewFoldState, state, folds)
    {
      ClewShown *shown;

      if (state->fold == CLEW_FOLD_CLOSED)
        continue;
      shown = clew_visible_set_reveal (chooser->visible, state->node);
      if (shown == NULL || shown->n_positions == 0)
        continue;
      if (state->fold != CLEW_FOLD_AUTOMATIC)
        add_few_or_ends (chooser->visible, shown);
      if (state->position < shown->n_positions)
        clew_visible_set_add (chooser->visible, shown, state->position);
    }
  if (chooser->visible->outline->selected != CLEW_NONE)
    clew_visible_set_reveal (chooser->visible, chooser->visible->outline->selected);
}

/* Returns: the first node at which an assertion failed, or CLEW_NONE if it had nothing to test. */
static guint32
first_failed (const ClewScene *scene, guint index)
{
  const ClewResult *assertion = scene->assertions->pdata[index];

  if (assertion->failed_at->len == 0)
    return CLEW_NONE;
  return clew_scene_to_shown (
      scene, CLEW_INDEX (assertion->values->nodes, CLEW_INDEX (assertion->failed_at, 0)));
}

static void
show_first_failures (Chooser *chooser)
{
  const ClewScene *scene = chooser->scene;

  if (scene->match->broken != CLEW_ASSERTS_NOTHING)
    {
      clew_visible_set_reveal (chooser->visible,
                               clew_scene_to_shown (scene, scene->match->earlier));
      clew_visible_set_reveal (chooser->visible, clew_scene_to_shown (scene, scene->match->later));
    }
  if (scene->stopped != CLEW_NONE)
    clew_visible_set_reveal (chooser->visible, clew_scene_to_shown (scene, scene->stopped));
  for (guint i = 0; i < scene->assertions->len; i++)
    if (first_failed (scene, i) != CLEW_NONE)
      {
        clew_visible_set_reveal (chooser->visible, first_failed (scene, i));
        break;
      }
}

/* A lone setup phase may be the most unusual node; go on to the first that is truly rare. */
static void
show_rarest (Chooser *chooser)
{
  const GPtrArray *odd = chooser->scene->census->odd;

  if (odd->len > 0)
    clew_visible_set_reveal (chooser->visible, ((const ClewShapeCount *) odd->pdata[0])->first);
  if (chooser->scene->census->rarest != NULL)
    clew_visible_set_reveal (chooser->visible, chooser->scene->census->rarest->first);
}

/* Single nodes, as far as there is room */

static void
show_subjects (Chooser *chooser)
{
  const ClewScene *scene = chooser->scene;
  const ClewSeries *colours = scene->colours;
  guint32 node = 0;

  for (guint i = 0; i < scene->assertions->len; i++)
    if (first_failed (scene, i) != CLEW_NONE)
      try_reveal (chooser, first_failed (scene, i));
  if (scene->groups->len > 0)
    try_reveal (chooser, CLEW_INDEX (scene->groups, 0));
  if (scene->numbers != NULL && scene->numbers->nodes->len > 0)
    try_reveal (chooser, CLEW_INDEX (scene->numbers->nodes, 0));
  if (colours != NULL && !clew_span_is_empty (colours->whole))
    try_reveal (chooser, CLEW_INDEX (colours->nodes, clew_series_find_extreme (
                                                         colours, 0, colours->nodes->len, TRUE)));

  while (node + 1 < scene->tree->n_nodes
         && clew_tree_kind (scene->tree, node) != CLEW_NODE_INSTANCE)
    node++;
  try_reveal (chooser, node);
}

/* Takes failures and odd shapes in turn. Nodes that are in sight already cost nothing, and the
 * limit on rounds keeps a long list of those from costing time. */
static void
show_oddities (Chooser *chooser)
{
  const GArray *failures = chooser->scene->shown_failures;
  const GPtrArray *odd = chooser->scene->census->odd;
  guint rounds = 4 * chooser->budget;

  for (guint i = 0; i < rounds; i++)
    {
      if (i < failures->len)
        try_reveal (chooser, CLEW_INDEX (failures, i));
      if (i < odd->len)
        try_reveal (chooser, ((const ClewShapeCount *) odd->pdata[i])->first);
    }
}

static void
show_repeated_oddities (Chooser *chooser)
{
  const GPtrArray *odd = chooser->scene->census->odd;

  for (guint i = 0; i < MIN (odd->len, chooser->budget); i++)
    {
      const GArray *others = ((const ClewShapeCount *) odd->pdata[i])->others;

      for (guint j = 0; others != NULL && j < others->len; j++)
        try_reveal (chooser, CLEW_INDEX (others, j));
    }
}

/* Passes over the shown nodes */

static gboolean
is_open (const ClewShown *shown)
{
  return shown->children->len > 0;
}

static gboolean
has_any_below (const ClewTree *tree, guint32 node, const GArray *nodes)
{
  guint32 next = clew_count_below (CLEW_INDICES (nodes), nodes->len, node + 1);

  return next < nodes->len && CLEW_INDEX (nodes, next) < tree->nodes[node].end;
}

static gboolean
should_open (const Chooser *chooser, const ClewShown *shown)
{
  const ClewScene *scene = chooser->scene;
  guint32 node = shown->state.node;
  ClewNodeKind kind = clew_tree_kind (scene->tree, node);

  if (shown->n_positions == 0)
    return FALSE;
  return is_open (shown) || kind == CLEW_NODE_PHASE || kind == CLEW_NODE_GROUP
         || (shown->explored && kind != CLEW_NODE_INSTANCE)
         || has_any_below (scene->tree, node, scene->groups)
         || (scene->numbers != NULL && has_any_below (scene->tree, node, scene->numbers->nodes));
}

static void
show_ends (Chooser *chooser, ClewShown *shown)
{
  if (!is_open (shown))
    return;
  try_add (chooser, shown, 0);
  try_add (chooser, shown, shown->n_positions - 1);
}

/* Opens @shown to its ends and one child of each of its smallest classes. */
static void
show_classes (Chooser *chooser, ClewShown *shown, guint limit)
{
  const ClewFamily *family = shown->family;
  Checkpoint start = checkpoint (chooser);

  add_ends (chooser->visible, shown);
  if (!settle (chooser, start))
    return;
  for (guint i = 0; i < MIN (family->by_size->len, limit); i++)
    {
      guint32 child = CLEW_INDEX (family->representatives, CLEW_INDEX (family->by_size, i));

      try_add (chooser, shown, clew_family_position (family, shown->state.fold, child));
    }
}

static void
open_any (Chooser *chooser, ClewShown *shown)
{
  if (should_open (chooser, shown))
    show_classes (chooser, shown, FEW_CHILDREN);
}

static void
open_if_closed (Chooser *chooser, ClewShown *shown)
{
  if (!is_open (shown))
    open_any (chooser, shown);
}

static void
fill_if_open (Chooser *chooser, ClewShown *shown)
{
  if (is_open (shown))
    open_any (chooser, shown);
}

static void
open_explored (Chooser *chooser, ClewShown *shown)
{
  if (shown->explored)
    open_any (chooser, shown);
}

/* The odd children mean little unless a usual one is open beside them. */
static void
open_usual_child (Chooser *chooser, ClewShown *shown)
{
  const ClewFamily *family = shown->family;
  guint32 usual;

  if (!is_open (shown) || family->largest == 1)
    return;
  usual =
      CLEW_INDEX (family->representatives, CLEW_INDEX (family->by_size, family->by_size->len - 1));
  if (try_reveal (chooser, usual))
    open_any (chooser, clew_visible_set_reveal (chooser->visible, usual));
}

/* One open example of each shape says more than several of one. */
static void
open_example (Chooser *chooser, ClewShown *shown)
{
  guint32 shape = clew_tree_get_shapes (chooser->scene->tree)[shown->state.node];

  if (should_open (chooser, shown)
      && (g_hash_table_add (chooser->opened_shapes, GUINT_TO_POINTER (shape)) || is_open (shown)))
    show_classes (chooser, shown, FEW_CHILDREN);
}

static void
open_to_all_classes (Chooser *chooser, ClewShown *shown)
{
  if (should_open (chooser, shown))
    show_classes (chooser, shown, chooser->budget);
}

/* Adds children of @parent, each opened all the way, or else none of them. */
static void
try_add_opened (Chooser *chooser, ClewShown *parent, guint32 first, guint32 end)
{
  Checkpoint start = checkpoint (chooser);
  GPtrArray *all = chooser->visible->shown;

  for (guint32 position = first; position < end && fits (chooser, start); position++)
    clew_visible_set_add (chooser->visible, parent, position);
  for (guint i = start.n_shown; i < all->len && fits (chooser, start); i++)
    if (should_open (chooser, all->pdata[i]))
      add_few_or_ends (chooser->visible, all->pdata[i]);
  settle (chooser, start);
}

static void
show_all_children (Chooser *chooser, ClewShown *shown)
{
  if (is_open (shown) && shown->n_positions <= chooser->budget)
    try_add_opened (chooser, shown, 0, shown->n_positions);
}

/* The second child shows that the first is repeated. */
static void
show_second_child (Chooser *chooser, ClewShown *shown)
{
  if (is_open (shown) && shown->n_positions > 1)
    try_add_opened (chooser, shown, 1, 2);
}

/* A run of one hidden sibling takes the same room as the node that it hides. */
static void
replace_runs_of_one (Chooser *chooser, ClewShown *shown)
{
  guint32 next = 0;

  for (guint i = 0; is_open (shown) && i <= shown->children->len; i++)
    {
      guint32 end =
          i < shown->children->len ? clew_shown_child (shown, i)->position : shown->n_positions;

      if (end == next + 1 && try_add (chooser, shown, next))
        i++;
      next = end + 1;
    }
}

/* The pass also meets the nodes that it adds. */
static void
run_pass (Chooser *chooser, Pass pass)
{
  for (guint i = 0; i < chooser->visible->shown->len; i++)
    pass (chooser, chooser->visible->shown->pdata[i]);
}

/* Runs @pass on the nodes @height rows above the lowest. */
static void
run_pass_near_bottom (Chooser *chooser, Pass pass, guint32 height)
{
  const GPtrArray *all = chooser->visible->shown;
  guint32 lowest = 0;

  for (guint i = 0; i < all->len; i++)
    lowest = MAX (lowest, ((const ClewShown *) all->pdata[i])->depth);
  for (guint i = 0; i < all->len; i++)
    if (((const ClewShown *) all->pdata[i])->depth + height == lowest)
      pass (chooser, all->pdata[i]);
}

/* The lowest rows are the emptiest, so they grow first. */
static void
deepen (Chooser *chooser)
{
  run_pass_near_bottom (chooser, open_any, 0);
  run_pass_near_bottom (chooser, fill_if_open, 1);
  run_pass (chooser, open_if_closed);
}

GArray *
clew_outline_compress_deeper (ClewOutline *outline, guint columns, guint extra)
{
  static const Pass fillers[] = {
    open_any, show_all_children, open_to_all_classes, show_second_child, replace_runs_of_one,
  };
  g_autoptr (ClewVisibleSet) visible = clew_visible_set_new (outline);
  g_autoptr (GHashTable) opened_shapes = g_hash_table_new (NULL, NULL);
  Chooser chooser = { visible, outline->scene, columns, opened_shapes };
  ClewShown *root = visible->shown->pdata[0];

  show_user_choices (&chooser);
  show_first_failures (&chooser);
  show_rarest (&chooser);
  if (root->n_positions > 0)
    add_ends (visible, root);
  run_pass (&chooser, open_explored);
  show_subjects (&chooser);

  /* However much is odd, leave some room for what surrounds it. */
  chooser.budget = columns - columns / 4;
  show_oddities (&chooser);
  chooser.budget = columns;
  run_pass (&chooser, open_usual_child);
  run_pass (&chooser, show_ends);
  run_pass (&chooser, open_example);
  show_oddities (&chooser);
  show_repeated_oddities (&chooser);

  for (gsize i = 0; i < G_N_ELEMENTS (fillers); i++)
    run_pass (&chooser, fillers[i]);

  if (extra > 0)
    {
      chooser.budget = visible->columns + extra;
      deepen (&chooser);
    }
  return clew_visible_set_to_items (visible);
}

GArray *
clew_outline_compress (ClewOutline *outline, guint columns)
{
  return clew_outline_compress_deeper (outline, columns, 0);
}
