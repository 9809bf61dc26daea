#include "clew-visible-set.h"

#include "clew-shape-census.h"

static void
free_shown (gpointer data)
{
  ClewShown *shown = data;

  g_ptr_array_unref (shown->children);
  g_free (shown);
}

static ClewShown *
create_shown (ClewVisibleSet *visible, ClewShown *parent, guint32 position, guint32 node)
{
  ClewShown *shown = g_new0 (ClewShown, 1);

  shown->state = clew_outline_resolve (visible->outline, node, parent ? parent->state.levels : 0);
  shown->explored = shown->state.fold != CLEW_FOLD_AUTOMATIC || (parent && parent->explored);
  shown->parent = parent;
  shown->position = position;
  shown->depth = parent != NULL ? parent->depth + 1 : 0;
  shown->children = g_ptr_array_new ();
  if (visible->outline->scene->tree->nodes[node].end > node + 1)
    shown->family = clew_outline_get_family (visible->outline, node);
  if (shown->family != NULL && shown->state.fold != CLEW_FOLD_CLOSED)
    shown->n_positions = clew_family_candidates (shown->family, shown->state.fold)->len;
  g_ptr_array_add (visible->shown, shown);
  return shown;
}

/* What the user has opened never looks closed. */
static void
obey_fold (ClewVisibleSet *visible, ClewShown *shown)
{
  if (shown->state.fold != CLEW_FOLD_AUTOMATIC && shown->n_positions > 0)
    clew_visible_set_add (visible, shown, 0);
}

ClewVisibleSet *
clew_visible_set_new (ClewOutline *outline)
{
  ClewVisibleSet *visible = g_new (ClewVisibleSet, 1);

  *visible = (ClewVisibleSet){ outline, g_ptr_array_new_with_free_func (free_shown), 1 };
  obey_fold (visible, create_shown (visible, NULL, 0, 0));
  return visible;
}

void
clew_visible_set_free (ClewVisibleSet *visible)
{
  g_ptr_array_unref (visible->shown);
  g_free (visible);
}

/* Returns: the runs that border on the child at @index. It took the column of one run, or of its
 * closed parent, so these are the columns that it added. */
static guint
count_runs_beside (const ClewShown *parent, guint index)
{
  guint32 position = clew_shown_child (parent, index)->position;
  guint32 from = index > 0 ? clew_shown_child (parent, index - 1)->position + 1 : 0;
  guint32 end = index + 1 < parent->children->len ? clew_shown_child (parent, index + 1)->position
                                                  : parent->n_positions;

  return (from < position) + (position + 1 < end);
}

/* Searches from the end, where children are mostly added. */
static guint
count_shown_before (const ClewShown *parent, guint32 position)
{
  guint index = parent->children->len;

  while (index > 0 && clew_shown_child (parent, index - 1)->position >= position)
    index--;
  return index;
}

static guint32
node_at (const ClewShown *parent, guint32 position)
{
  return CLEW_INDEX (clew_family_candidates (parent->family, parent->state.fold), position);
}

ClewShown *
clew_visible_set_add (ClewVisibleSet *visible, ClewShown *parent, guint32 position)
{
  guint index = count_shown_before (parent, position);
  ClewShown *child;

  g_assert (position < parent->n_positions);
  if (index < parent->children->len && clew_shown_child (parent, index)->position == position)
    return clew_shown_child (parent, index);

  child = create_shown (visible, parent, position, node_at (parent, position));
  g_ptr_array_insert (parent->children, index, child);
  visible->columns += count_runs_beside (parent, index);
  obey_fold (visible, child);
  return child;
}

ClewShown *
clew_visible_set_reveal (ClewVisibleSet *visible, guint32 node)
{
  ClewShown *parent;
  guint32 position;

  if (node == 0)
    return visible->shown->pdata[0];
  parent = clew_visible_set_reveal (visible, visible->outline->scene->tree->nodes[node].parent);
  if (parent == NULL || parent->n_positions == 0)
    return NULL;
  position = clew_family_position (parent->family, parent->state.fold, node);
  return position != CLEW_NONE ? clew_visible_set_add (visible, parent, position) : NULL;
}

void
clew_visible_set_truncate (ClewVisibleSet *visible, guint n_shown)
{
  while (visible->shown->len > n_shown)
    {
      const ClewShown *last = visible->shown->pdata[visible->shown->len - 1];
      guint index = count_shown_before (last->parent, last->position);

      visible->columns -= count_runs_beside (last->parent, index);
      g_ptr_array_remove_index (last->parent->children, index);
      g_ptr_array_set_size (visible->shown, visible->shown->len - 1);
    }
}

static guint32
count_failures (const ClewScene *scene, guint32 first, guint32 end)
{
  const GArray *failures = scene->shown_failures;

  return clew_count_below (CLEW_INDICES (failures), failures->len, end)
         - clew_count_below (CLEW_INDICES (failures), failures->len, first);
}

static ClewMarks
find_marks (const ClewScene *scene, guint32 node)
{
  const ClewMatch *match = scene->match;
  guint32 origin = clew_scene_to_match (scene, node);
  ClewMarks marks = clew_shape_census_find (scene->census, node) != NULL ? CLEW_MARK_RARE : 0;

  if (origin == CLEW_NONE)
    return 0;
  if (match->broken != CLEW_ASSERTS_NOTHING && (origin == match->earlier || origin == match->later))
    marks |= CLEW_MARK_BROKEN;
  if (origin == scene->stopped)
    marks |= CLEW_MARK_STOPPED;
  if (clew_scene_find_assertion (scene, origin) != NULL)
    marks |= CLEW_MARK_ASSERTION;
  return marks;
}

/* Returns: an item for the children of @parent from @first up to, but without, @end. */
static ClewOutlineItem
item_for_positions (const ClewShown *parent, guint32 first, guint32 end)
{
  return (ClewOutlineItem){
    .node = node_at (parent, first),
    .last = node_at (parent, end - 1),
    .count = clew_family_count (parent->family, parent->state.fold, first, end),
    .ordinal = CLEW_NONE,
    .position = first,
    .n_positions = end - first,
    .n_siblings = parent->n_positions,
  };
}

static ClewOutlineItem
item_for_child (const ClewScene *scene, const ClewShown *shown)
{
  const ClewFamily *family = shown->parent->family;
  ClewOutlineItem item = item_for_positions (shown->parent, shown->position, shown->position + 1);
  guint32 origin = clew_scene_to_match (scene, item.node);

  if (origin != CLEW_NONE)
    {
      guint32 ordinal = clew_tree_ordinal (scene->match->tree, origin);
      const char *name = clew_tree_name (scene->tree, item.node);

      /* A group may have separated it from the siblings with its name. */
      if (ordinal > 0 || clew_tree_kind (scene->tree, shown->parent->state.node) == CLEW_NODE_GROUP
          || g_hash_table_contains (family->repeated, name))
        item.ordinal = ordinal;
    }
  if (shown->parent->state.fold == CLEW_FOLD_CLASSES)
    {
      item.alike = family->classes->pdata[shown->position];
      item.marks = clew_is_odd (item.count, family->largest) ? CLEW_MARK_RARE : 0;
    }
  return item;
}

static void
describe_children (ClewOutlineItem *item, const ClewScene *scene, const ClewShown *shown)
{
  if (shown->children->len == 0)
    item->fold = CLEW_FOLD_CLOSED;
  else
    item->fold = shown->state.fold == CLEW_FOLD_CLASSES ? CLEW_FOLD_CLASSES : CLEW_FOLD_OPEN;
  item->boxed = item->fold != CLEW_FOLD_OPEN
                || clew_tree_kind (scene->tree, item->node) == CLEW_NODE_INSTANCE;
  item->n = shown->family->n;
  item->k = shown->family->k;
}

static void
append_item (GArray *items, ClewOutlineItem item, guint32 parent)
{
  item.parent = parent;
  item.end = items->len + 1;
  item.depth = parent != CLEW_NONE ? CLEW_OUTLINE_ITEM (items, parent)->depth + 1 : 0;
  g_array_append_val (items, item);
}

/* Returns: the failures that it counts. */
static guint32
append_run (GArray *items, const ClewScene *scene, const ClewShown *shown, guint32 index,
            guint32 first, guint32 end)
{
  ClewOutlineItem run;

  if (first == end)
    return 0;
  run = item_for_positions (shown, first, end);
  run.kind = CLEW_OUTLINE_ITEM_HIDDEN;
  /* A class's members are not consecutive nodes, so their parent stands in for them. */
  if (shown->state.fold != CLEW_FOLD_CLASSES)
    run.hidden_failures = count_failures (scene, run.node, scene->tree->nodes[run.last].end);
  append_item (items, run, index);
  return run.hidden_failures;
}

static void
append_shown (GArray *items, const ClewScene *scene, const ClewShown *shown, guint32 parent)
{
  ClewOutlineItem item = { .count = 1, .ordinal = CLEW_NONE, .n_positions = 1, .n_siblings = 1 };
  const ClewNode *nodes = scene->tree->nodes;
  guint32 index = items->len;
  guint32 next = 0;
  guint32 failures;

  if (shown->parent != NULL)
    item = item_for_child (scene, shown);
  item.marks |= find_marks (scene, item.node);
  append_item (items, item, parent);
  if (shown->family == NULL)
    return;
  describe_children (CLEW_OUTLINE_ITEM (items, index), scene, shown);

  failures = count_failures (scene, item.node + 1, nodes[item.node].end);
  for (guint i = 0; i < shown->children->len; i++)
    {
      const ClewShown *child = clew_shown_child (shown, i);

      failures -= append_run (items, scene, shown, index, next, child->position);
      failures -= count_failures (scene, child->state.node, nodes[child->state.node].end);
      append_shown (items, scene, child, index);
      next = child->position + 1;
    }
  if (next > 0)
    failures -= append_run (items, scene, shown, index, next, shown->n_positions);
  CLEW_OUTLINE_ITEM (items, index)->end = items->len;
  CLEW_OUTLINE_ITEM (items, index)->hidden_failures = failures;
}

GArray *
clew_visible_set_to_items (const ClewVisibleSet *visible)
{
  GArray *items = g_array_new (FALSE, FALSE, sizeof (ClewOutlineItem));

  append_shown (items, visible->outline->scene, visible->shown->pdata[0], CLEW_NONE);
  return items;
}
