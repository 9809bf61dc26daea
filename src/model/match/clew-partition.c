#include "clew-partition.h"

#include "clew-table.h"
#include "clew-tree.h"

ClewPartition *
clew_partition_new (const char *name)
{
  ClewPartition *partition = g_atomic_rc_box_new (ClewPartition);

  *partition = (ClewPartition){
    .name = name,
    .parents = clew_indices_new (),
    .ends = clew_indices_new (),
    .groups = clew_column_new (),
    .members = clew_indices_new (),
    .member_ends = clew_indices_new (),
  };
  return partition;
}

static void
clear_partition (gpointer data)
{
  ClewPartition *partition = data;

  g_array_unref (partition->parents);
  g_array_unref (partition->ends);
  clew_column_unref (partition->groups);
  g_array_unref (partition->members);
  g_array_unref (partition->member_ends);
}

CLEW_DEFINE_REFERENCES (ClewPartition, partition, clew_partition, clear_partition)

/* Returns: the same number for equal values, 1 and 1.0 included. */
static guint32
number_value (ClewTable *table, ClewValue value)
{
  g_autofree gint64 *key = g_new (gint64, 2 * value.length + 1);

  for (guint32 i = 0; i < value.length; i++)
    {
      ClewScalar item = value.items[i];

      if (item.type == CLEW_SCALAR_REAL && ABS (item.real) < 0x1p63
          && item.real == (double) (gint64) item.real)
        item = CLEW_INTEGER ((gint64) item.real);
      key[2 * i] = item.type;
      key[2 * i + 1] = item.type == CLEW_SCALAR_STRING ? (gintptr) item.string : item.integer;
    }
  return clew_table_add (table, key, value.length * 2 * sizeof *key);
}

typedef struct
{
  guint32 group;
  guint32 row;
} Member;

void
clew_partition_add (ClewPartition *partition, guint32 parent, const ClewColumn *values)
{
  g_autoptr (ClewTable) table = clew_table_new ();
  g_autoptr (GArray) members = g_array_new (FALSE, FALSE, sizeof (Member));

  for (guint32 row = 0; row < values->nodes->len; row++)
    {
      Member member = { number_value (table, clew_column_value (values, row)), row };

      g_array_append_val (members, member);
    }
  /* The sort is stable, and sees only the group. */
  clew_sort_by_index (members);

  for (guint i = 0; i < members->len; i++)
    {
      const Member *member = &g_array_index (members, Member, i);

      if (i == 0 || member[-1].group != member->group)
        clew_column_add (partition->groups, parent, clew_column_value (values, member->row));
      clew_indices_add (partition->members, CLEW_INDEX (values->nodes, member->row));
      if (i + 1 == members->len || member[1].group != member->group)
        clew_indices_add (partition->member_ends, partition->members->len);
    }
  clew_indices_add (partition->parents, parent);
  clew_indices_add (partition->ends, partition->member_ends->len);
}

typedef struct
{
  const ClewPartition *partition;
  const ClewTree *original;
  ClewTree *view;
  guint32 n_nodes;
} Viewer;

static guint32
open_node (Viewer *viewer, ClewNode node, guint32 parent, guint32 origin)
{
  node.parent = parent;
  viewer->view->nodes[viewer->n_nodes] = node;
  viewer->view->origins[viewer->n_nodes] = origin;
  return viewer->n_nodes++;
}

static void copy_subtree (Viewer *viewer, guint32 node, guint32 parent);

static void
copy_group (Viewer *viewer, guint32 group, guint32 parent)
{
  const ClewPartition *partition = viewer->partition;
  ClewTree *view = viewer->view;
  ClewNode node = { .type = view->types->len - 1, .datum = view->groups->nodes->len };
  guint32 copy = open_node (viewer, node, parent, CLEW_NONE);

  clew_column_add (view->groups, copy, clew_column_value (partition->groups, group));
  for (guint32 i = clew_start_of (partition->member_ends, group);
       i < CLEW_INDEX (partition->member_ends, group); i++)
    copy_subtree (viewer, CLEW_INDEX (partition->members, i), copy);
  view->nodes[copy].end = viewer->n_nodes;
}

static void
copy_subtree (Viewer *viewer, guint32 node, guint32 parent)
{
  const ClewPartition *partition = viewer->partition;
  guint32 copy = open_node (viewer, viewer->original->nodes[node], parent, node);
  guint32 entry =
      clew_count_below (CLEW_INDICES (partition->parents), partition->parents->len, node);

  viewer->view->images[node] = copy;
  if (entry < partition->parents->len && CLEW_INDEX (partition->parents, entry) == node)
    for (guint32 group = clew_start_of (partition->ends, entry);
         group < CLEW_INDEX (partition->ends, entry); group++)
      copy_group (viewer, group, copy);
  else
    CLEW_FOREACH_CHILD (child, viewer->original, node)
      copy_subtree (viewer, child, copy);
  viewer->view->nodes[copy].end = viewer->n_nodes;
}

ClewTree *
clew_partition_view (const ClewPartition *partition, ClewTree *tree)
{
  guint32 n_nodes = tree->n_nodes + partition->member_ends->len;
  ClewTree *view = clew_tree_new (tree->trace, tree->types, g_new (ClewNode, n_nodes), n_nodes);
  ClewNodeType group_type = { partition->name, CLEW_NODE_GROUP };

  g_array_append_val (view->types, group_type);
  view->original = clew_tree_ref (tree);
  view->origins = g_new (guint32, n_nodes);
  view->images = g_new (guint32, tree->n_nodes);
  view->groups = clew_column_new ();
  copy_subtree (&(Viewer){ partition, tree, view }, 0, CLEW_NONE);
  return view;
}
