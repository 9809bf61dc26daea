#include "clew-tree.h"

#include "clew-lexer.h"
#include "clew-stack.h"
#include "clew-table.h"

/* Below a node with no more descendants than this, ordinals are counted when they are asked for. */
#define FEW_DESCENDANTS 64

/* Nodes of one name are counted from the last multiple of this. */
#define BLOCK_SIZE 4096

/* Those of the other nodes' children. */
typedef struct _ClewOrdinals
{
  ClewIndexStack nodes; /* ascending */
  ClewIndexStack ordinals;

  /* By Sort.name, for other nodes and for events: how many lie before each block so far. */
  GHashTable *counts[2];
  GMutex mutex;
} Ordinals;

static void
free_ordinals (Ordinals *known)
{
  g_free (known->nodes.items);
  g_free (known->ordinals.items);
  g_hash_table_unref (known->counts[FALSE]);
  g_hash_table_unref (known->counts[TRUE]);
  g_mutex_clear (&known->mutex);
  g_free (known);
}

ClewTree *
clew_tree_new (ClewTrace *trace, GArray *types, ClewNode *nodes, guint32 n_nodes)
{
  ClewTree *tree = g_atomic_rc_box_new0 (ClewTree);

  tree->trace = clew_trace_ref (trace);
  tree->types = g_array_copy (types);
  tree->nodes = nodes;
  tree->n_nodes = n_nodes;
  return tree;
}

static void
clear_tree (gpointer data)
{
  ClewTree *tree = data;

  clew_trace_unref (tree->trace);
  g_array_unref (tree->types);
  g_clear_pointer (&tree->original, clew_tree_unref);
  g_clear_pointer (&tree->groups, clew_column_unref);
  g_free (tree->nodes);
  g_free (tree->origins);
  g_free (tree->images);
  g_free (tree->shapes);
  g_clear_pointer (&tree->ordinals, free_ordinals);
}

CLEW_DEFINE_REFERENCES (ClewTree, tree, clew_tree, clear_tree)

void
clew_tree_collect_events (const ClewTree *tree, guint32 node, GArray *events)
{
  guint32 length = events->len;

  g_array_set_size (events, length + tree->nodes[node].end - node);
  for (guint32 below = node; below < tree->nodes[node].end; below++)
    if (tree->nodes[below].type == 0)
      CLEW_INDEX (events, length++) = tree->nodes[below].datum;
  g_array_set_size (events, length);
}

/* A node's name follows from its type or its event's shape. These number the types, then the
 * shapes. */
static guint32
count_name_sources (const ClewTree *tree)
{
  return tree->types->len + tree->trace->n_shapes;
}

static inline guint32
find_name_source (const ClewTree *tree, guint32 node)
{
  const ClewNode *own = &tree->nodes[node];

  return own->type != 0 ? own->type
                        : tree->types->len + clew_trace_event (tree->trace, own->datum)->shape;
}

void
clew_tree_collect_names (const ClewTree *tree, GHashTable *names)
{
  g_autofree guint8 *is_met = g_new0 (guint8, count_name_sources (tree));

  for (guint32 node = 0; node < tree->n_nodes; node++)
    if (!is_met[find_name_source (tree, node)])
      {
        is_met[find_name_source (tree, node)] = TRUE;
        g_hash_table_add (names, (gpointer) clew_tree_name (tree, node));
      }
}

/* Returns: (transfer full): for each node, the number of its name in @table. */
static guint32 *
number_names (const ClewTree *tree, ClewTable *table)
{
  /* One past the number, for each source; 0 until it is met. */
  g_autofree guint32 *known = g_new0 (guint32, count_name_sources (tree));
  guint32 *numbers = g_new0 (guint32, tree->n_nodes);

  for (guint32 node = 0; node < tree->n_nodes; node++)
    {
      guint32 *slot = &known[find_name_source (tree, node)];

      if (*slot == 0)
        {
          const char *name = clew_tree_name (tree, node);

          *slot = clew_table_add (table, name, strlen (name)) + 1;
        }
      numbers[node] = *slot - 1;
    }
  return numbers;
}

static guint32 *
find_shapes (const ClewTree *tree)
{
  g_autoptr (ClewTable) names = clew_table_new ();
  g_autoptr (ClewTable) subtrees = clew_table_new ();
  guint32 *shapes = number_names (tree, names);
  guint32 n_names = clew_table_size (names);
  /* Only as much of it as the largest family needs is ever touched. */
  g_autofree guint32 *key = g_new (guint32, tree->n_nodes);

  for (guint32 node = tree->n_nodes; node-- > 0;)
    if (tree->nodes[node].type != 0)
      {
        guint32 length = 0;

        key[length++] = shapes[node];
        CLEW_FOREACH_CHILD (child, tree, node)
          key[length++] = shapes[child];
        shapes[node] = n_names + clew_table_add (subtrees, key, length * sizeof *key);
      }
  return shapes;
}

const guint32 *
clew_tree_get_shapes (const ClewTree *tree)
{
  guint32 **shapes = (guint32 **) &tree->shapes;

  if (g_once_init_enter (shapes))
    g_once_init_leave (shapes, find_shapes (tree));
  return *shapes;
}

guint32 *
clew_tree_find_namesakes (const ClewTree *tree)
{
  g_autoptr (ClewTable) names = clew_table_new ();
  guint32 *namesakes = number_names (tree, names);
  /* The root is nobody's sibling, so it can stand for "none yet". */
  g_autofree guint32 *latest = g_new0 (guint32, clew_table_size (names) + 1);

  for (guint32 node = 0; node < tree->n_nodes; node++)
    CLEW_FOREACH_CHILD (child, tree, node)
      {
        guint32 *before = &latest[namesakes[child]];

        namesakes[child] = tree->nodes[*before].parent == node ? *before : CLEW_NONE;
        *before = child;
      }
  namesakes[0] = CLEW_NONE;
  return namesakes;
}

static gboolean
is_large (const ClewTree *tree, guint32 node)
{
  return tree->nodes[node].end - node > FEW_DESCENDANTS;
}

static void
list_ordinals (const ClewTree *tree, guint32 node, Ordinals *known)
{
  g_autoptr (ClewTable) names = clew_table_new ();
  g_autoptr (GArray) counts = clew_indices_new ();

  CLEW_FOREACH_CHILD (child, tree, node)
    {
      const char *name = clew_tree_name (tree, child);
      guint32 number = clew_table_add (names, &name, sizeof name);

      if (number == counts->len)
        clew_indices_add (counts, 0);
      CLEW_PUSH (known->nodes, child);
      CLEW_PUSH (known->ordinals, CLEW_INDEX (counts, number)++);
      if (is_large (tree, child))
        list_ordinals (tree, child, known);
    }
}

static Ordinals *
get_ordinals (const ClewTree *tree)
{
  Ordinals **known = (Ordinals **) &tree->ordinals;

  if (g_once_init_enter (known))
    {
      Ordinals *found = g_new0 (Ordinals, 1);

      for (gsize i = 0; i < G_N_ELEMENTS (found->counts); i++)
        found->counts[i] = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_array_unref);
      g_mutex_init (&found->mutex);
      list_ordinals (tree, 0, found);
      g_once_init_leave (known, found);
    }
  return *known;
}

guint32
clew_tree_ordinal (const ClewTree *tree, guint32 node)
{
  const Ordinals *known = get_ordinals (tree);
  guint32 parent = tree->nodes[node].parent;
  guint32 ordinal = 0;

  if (parent == CLEW_NONE)
    return 0;
  if (is_large (tree, parent))
    return known->ordinals.items[clew_count_below (known->nodes.items, known->nodes.length, node)];
  for (guint32 sibling = parent + 1; sibling < node; sibling = tree->nodes[sibling].end)
    ordinal += clew_tree_name (tree, sibling) == clew_tree_name (tree, node);
  return ordinal;
}

GPtrArray *
clew_tree_classes (const ClewTree *tree, guint32 node)
{
  const guint32 *shapes = clew_tree_get_shapes (tree);
  g_autoptr (GHashTable) by_shape = g_hash_table_new (g_int_hash, g_int_equal);
  GPtrArray *classes = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);

  CLEW_FOREACH_CHILD (child, tree, node)
    {
      GArray *members = g_hash_table_lookup (by_shape, &shapes[child]);

      if (members == NULL)
        {
          g_ptr_array_add (classes, members = clew_indices_new ());
          g_hash_table_insert (by_shape, (gpointer) &shapes[child], members);
        }
      clew_indices_add (members, child);
    }
  return classes;
}

/* The nodes among which a step of a place counts. */
typedef struct
{
  gboolean is_event;
  const char *name; /* NULL for any event */
} Sort;

static guint32
count_one_by_one (const ClewTree *tree, Sort sort, guint32 first, guint32 end)
{
  guint32 count = 0;

  for (guint32 node = first; node < end; node++)
    count += (tree->nodes[node].type == 0) == sort.is_event
             && (sort.name == NULL || clew_tree_name (tree, node) == sort.name);
  return count;
}

/* A view names nodes all the time, and must not walk a large tree for each. */
static guint32
count_before (const ClewTree *tree, Sort sort, guint32 end)
{
  Ordinals *known = get_ordinals (tree);
  GArray *counts;
  guint32 count;

  g_mutex_lock (&known->mutex);
  counts = g_hash_table_lookup (known->counts[sort.is_event], sort.name);
  if (counts == NULL)
    {
      g_hash_table_insert (known->counts[sort.is_event], (gpointer) sort.name,
                           counts = clew_indices_new ());
      clew_indices_add (counts, 0);
    }
  for (guint32 last = counts->len - 1; last < end / BLOCK_SIZE; last++)
    clew_indices_add (
        counts, CLEW_INDEX (counts, last)
                    + count_one_by_one (tree, sort, last * BLOCK_SIZE, (last + 1) * BLOCK_SIZE));
  count = CLEW_INDEX (counts, end / BLOCK_SIZE);
  g_mutex_unlock (&known->mutex);
  return count + count_one_by_one (tree, sort, end - end % BLOCK_SIZE, end);
}

static guint32
count_between (const ClewTree *tree, Sort sort, guint32 first, guint32 end)
{
  return end - first < BLOCK_SIZE
             ? count_one_by_one (tree, sort, first, end)
             : count_before (tree, sort, end) - count_before (tree, sort, first);
}

/* Prepends the step that picks @node among its parent's descendants. */
static void
prepend_step (GString *place, const ClewTree *tree, guint32 node)
{
  const char *name = clew_tree_name (tree, node);
  gboolean is_event = tree->nodes[node].type == 0;
  gboolean as_any = is_event && !clew_is_word (name);
  g_autofree char *step = NULL;

  /* A definition hides the events of the same name. */
  for (guint type = 1; is_event && type < tree->types->len; type++)
    as_any |= g_array_index (tree->types, ClewNodeType, type).name == name;
  step = g_strdup_printf (".%s[%u]", as_any ? "any" : name,
                          count_between (tree, (Sort){ is_event, as_any ? NULL : name },
                                         tree->nodes[node].parent + 1, node));
  g_string_prepend (place, step);
}

char *
clew_tree_place (const ClewTree *tree, guint32 node)
{
  GString *place = g_string_new (NULL);

  for (; node != 0; node = tree->nodes[node].parent)
    prepend_step (place, tree, node);
  return g_string_free (g_string_prepend (place, clew_tree_name (tree, 0)), FALSE);
}

static void
append_shape (GString *out, const ClewTree *tree, guint32 node, gsize limit)
{
  const guint32 *shapes = clew_tree_get_shapes (tree);
  guint32 end = tree->nodes[node].end;

  g_string_append (out, clew_tree_name (tree, node));
  if (tree->nodes[node].type == 0)
    return;
  g_string_append (out, " (");
  for (guint32 child = node + 1, next; child < end; child = next)
    {
      guint32 run = 0;

      if (child > node + 1)
        g_string_append_c (out, ' ');
      if (out->len >= limit)
        {
          g_string_append (out, "...");
          break;
        }
      for (next = child; next < end && shapes[next] == shapes[child]; next = tree->nodes[next].end)
        run++;
      append_shape (out, tree, child, limit);
      if (run > 1)
        g_string_append_printf (out, "^%u", run);
    }
  g_string_append_c (out, ')');
}

void
clew_tree_append_shape (GString *out, const ClewTree *tree, guint32 node, guint max_length)
{
  append_shape (out, tree, node, out->len + max_length);
}
