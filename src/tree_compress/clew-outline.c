/* The user's folds, scroll positions and selection. */
#include "clew-outline-private.h"

const char *const clew_fold_names[CLEW_N_FOLDS] = { "automatic", "closed", "classes", "open" };

ClewFold
clew_usual_fold (const ClewTree *tree, guint32 node)
{
  gboolean has_behaviours = clew_tree_kind (tree, node) == CLEW_NODE_INSTANCE
                            && clew_tree_kind (tree, node + 1) == CLEW_NODE_BEHAVIOUR;

  return has_behaviours ? CLEW_FOLD_CLASSES : CLEW_FOLD_OPEN;
}

ClewOutline *
clew_outline_new (ClewScene *scene)
{
  ClewOutline *outline = g_new (ClewOutline, 1);

  *outline = (ClewOutline){
    .scene = clew_scene_ref (scene),
    .selected = CLEW_NONE,
    .states = g_hash_table_new_full (NULL, NULL, NULL, g_free),
    .families = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) clew_family_free),
  };
  return outline;
}

void
clew_outline_free (ClewOutline *outline)
{
  g_hash_table_unref (outline->families);
  g_hash_table_unref (outline->states);
  clew_scene_unref (outline->scene);
  g_free (outline);
}

ClewScene *
clew_outline_get_scene (const ClewOutline *outline)
{
  return outline->scene;
}

const ClewFamily *
clew_outline_get_family (ClewOutline *outline, guint32 node)
{
  ClewFamily *family = g_hash_table_lookup (outline->families, GUINT_TO_POINTER (node));

  if (family == NULL)
    {
      family = clew_family_new (outline->scene->tree, node);
      g_hash_table_insert (outline->families, GUINT_TO_POINTER (node), family);
    }
  return family;
}

static ClewFoldState
get_state (const ClewOutline *outline, guint32 node)
{
  const ClewFoldState *state = g_hash_table_lookup (outline->states, GUINT_TO_POINTER (node));

  return state != NULL ? *state : (ClewFoldState){ node, CLEW_FOLD_AUTOMATIC, 0, CLEW_NONE };
}

static void
set_state (ClewOutline *outline, ClewFoldState state)
{
  gpointer key = GUINT_TO_POINTER (state.node);

  if (state.fold == CLEW_FOLD_AUTOMATIC && state.position == CLEW_NONE)
    g_hash_table_remove (outline->states, key);
  else
    g_hash_table_insert (outline->states, key, g_memdup2 (&state, sizeof state));
}

ClewFoldState
clew_outline_resolve (const ClewOutline *outline, guint32 node, guint32 parent_levels)
{
  ClewFoldState state = get_state (outline, node);

  if (state.fold != CLEW_FOLD_AUTOMATIC || parent_levels == 0)
    return state;
  state.levels = parent_levels - 1;
  state.fold = state.levels > 0 ? clew_usual_fold (outline->scene->tree, node) : CLEW_FOLD_CLOSED;
  return state;
}

/* Returns: the levels that @node's parent shows. */
static guint32
open_ancestors (ClewOutline *outline, guint32 node)
{
  guint32 parent = outline->scene->tree->nodes[node].parent;
  ClewFoldState state;

  if (parent == CLEW_NONE)
    return 0;
  state = clew_outline_resolve (outline, parent, open_ancestors (outline, parent));
  if (state.fold == CLEW_FOLD_CLOSED
      || clew_family_position (clew_outline_get_family (outline, parent), state.fold, node)
             == CLEW_NONE)
    set_state (outline, (ClewFoldState){ parent, CLEW_FOLD_OPEN, state.levels, CLEW_NONE });
  return state.levels;
}

void
clew_outline_select (ClewOutline *outline, guint32 node)
{
  g_return_if_fail (node == CLEW_NONE || node < outline->scene->tree->n_nodes);

  outline->selected = node;
  if (node != CLEW_NONE)
    open_ancestors (outline, node);
}

guint32
clew_outline_get_selected (const ClewOutline *outline)
{
  return outline->selected;
}

void
clew_outline_fold (ClewOutline *outline, guint32 node, ClewFold fold, guint32 levels)
{
  gboolean opens = fold == CLEW_FOLD_OPEN || fold == CLEW_FOLD_CLASSES;
  GHashTableIter iter;
  gpointer key;

  g_return_if_fail (node < outline->scene->tree->n_nodes);

  g_hash_table_iter_init (&iter, outline->states);
  while (g_hash_table_iter_next (&iter, &key, NULL))
    if (GPOINTER_TO_UINT (key) > node
        && GPOINTER_TO_UINT (key) < outline->scene->tree->nodes[node].end)
      g_hash_table_iter_remove (&iter);
  set_state (outline, (ClewFoldState){ node, fold, opens ? levels : 0, CLEW_NONE });
}

void
clew_outline_scroll (ClewOutline *outline, guint32 node, guint32 position)
{
  ClewFoldState state = get_state (outline, node);

  state.position = position;
  set_state (outline, state);
}

guint32
clew_outline_get_position (const ClewOutline *outline, guint32 node)
{
  return get_state (outline, node).position;
}

/* Returns: the nearest hidden position after or before @position under @parent, or CLEW_NONE. */
static guint32
find_hidden (const GArray *items, guint32 parent, guint32 position, gboolean after)
{
  guint32 found = CLEW_NONE;

  CLEW_FOREACH_ITEM (i, items, parent)
    {
      const ClewOutlineItem *item = CLEW_OUTLINE_ITEM (items, i);

      if (item->kind != CLEW_OUTLINE_ITEM_HIDDEN)
        continue;
      if (after && item->position > position)
        return item->position;
      if (!after && item->position < position)
        found = item->position + item->n_positions - 1;
    }
  return found;
}

gboolean
clew_outline_step (ClewOutline *outline, const GArray *items, guint32 run, int steps)
{
  const ClewOutlineItem *item = CLEW_OUTLINE_ITEM (items, run);
  guint32 parent = CLEW_OUTLINE_ITEM (items, item->parent)->node;
  guint32 current = clew_outline_get_position (outline, parent);
  guint32 last = item->position + item->n_positions - 1;
  gint64 next;

  g_return_val_if_fail (item->kind == CLEW_OUTLINE_ITEM_HIDDEN && steps != 0, FALSE);

  /* Go on from the last position only if this run borders on it. */
  if (current != CLEW_NONE
      && (find_hidden (items, item->parent, current, TRUE) == item->position
          || find_hidden (items, item->parent, current, FALSE) == last))
    next = find_hidden (items, item->parent, current, steps > 0);
  else
    next = steps > 0 ? item->position : last;
  if (next == CLEW_NONE)
    return FALSE;

  next += steps > 0 ? steps - 1 : steps + 1;
  clew_outline_scroll (outline, parent, CLAMP (next, 0, (gint64) item->n_siblings - 1));
  return TRUE;
}

GArray *
clew_outline_get_folds (const ClewOutline *outline)
{
  GArray *folds = g_array_new (FALSE, FALSE, sizeof (ClewFoldState));
  GHashTableIter iter;
  gpointer state;

  g_hash_table_iter_init (&iter, outline->states);
  while (g_hash_table_iter_next (&iter, NULL, &state))
    g_array_append_vals (folds, state, 1);
  G_STATIC_ASSERT (G_STRUCT_OFFSET (ClewFoldState, node) == 0);
  clew_sort_by_index (folds);
  return folds;
}

void
clew_outline_set_folds (ClewOutline *outline, const GArray *folds)
{
  g_hash_table_remove_all (outline->states);
  for (guint i = 0; i < folds->len; i++)
    {
      ClewFoldState state = g_array_index (folds, ClewFoldState, i);

      if (state.fold != CLEW_FOLD_OPEN && state.fold != CLEW_FOLD_CLASSES)
        state.levels = 0;
      if (state.node < outline->scene->tree->n_nodes && state.fold < CLEW_N_FOLDS)
        set_state (outline, state);
    }
}
