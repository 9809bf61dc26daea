/* A match tree: one array of nodes in pre-order, so a subtree is a range and node 0 the root.
 * A finished tree never changes, and any thread may read it. */
#pragma once

#include "clew-trace.h"
#include "clew-value.h"

typedef enum
{
  CLEW_NODE_EVENT,
  CLEW_NODE_CHAIN,
  CLEW_NODE_BEHAVIOUR,
  CLEW_NODE_INSTANCE,
  CLEW_NODE_PHASE, /* the root, a named pt-chain, or a bracket */
  CLEW_NODE_GROUP, /* a partition's node, in a view */
} ClewNodeKind;

typedef enum
{
  CLEW_ASSERTS_NOTHING,
  CLEW_ASSERTS_PRECEDES,
  CLEW_ASSERTS_PARALLEL,
} ClewAssertion;

typedef struct
{
  const char *name; /* interned; NULL for events, which have their own */
  ClewNodeKind kind;
  ClewAssertion asserts; /* between its children */
} ClewNodeType;

typedef struct
{
  guint32 parent; /* CLEW_NONE for the root */
  guint32 end;    /* one past its last descendant, and so its next sibling if it has one */
  guint32 type;
  guint32 datum; /* an event; the rank of a chain or behaviour; a group's row in .groups */
} ClewNode;

typedef struct _ClewTree ClewTree;

struct _ClewTree
{
  ClewTrace *trace; /* as the script's tags name and number it */
  guint32 n_nodes;
  ClewNode *nodes;
  GArray *types; /* ClewNodeType; type 0 is the event */

  /* Only in a view through a partition, and NULL otherwise. */
  ClewTree *original;
  guint32 *origins;   /* each node's number in .original; CLEW_NONE for a group */
  guint32 *images;    /* the reverse: each original node's number here */
  ClewColumn *groups; /* each group's value */

  /*< private >*/
  guint32 *shapes;
  struct _ClewOrdinals *ordinals;
};

ClewTree *clew_tree_ref (ClewTree *tree);
void clew_tree_unref (ClewTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewTree, clew_tree_unref)

#define CLEW_FOREACH_CHILD(child, tree, node)                                                      \
  for (guint32 child = (node) + 1; (child) < (tree)->nodes[node].end;                              \
       (child) = (tree)->nodes[child].end)

static inline const ClewNodeType *
clew_tree_type (const ClewTree *tree, guint32 node)
{
  return &g_array_index (tree->types, ClewNodeType, tree->nodes[node].type);
}

static inline ClewNodeKind
clew_tree_kind (const ClewTree *tree, guint32 node)
{
  return clew_tree_type (tree, node)->kind;
}

/* Returns: (transfer none): the interned full name, such as "iter" or "R_pivot". */
static inline const char *
clew_tree_name (const ClewTree *tree, guint32 node)
{
  if (tree->nodes[node].type == 0)
    return clew_trace_shape (tree->trace, tree->nodes[node].datum)->name;
  return clew_tree_type (tree, node)->name;
}

/* Appends the events at and below @node to @events (element-type guint32), in pre-order. */
void clew_tree_collect_events (const ClewTree *tree, guint32 node, GArray *events);

/* Adds the interned names of all nodes to the set @names. */
void clew_tree_collect_names (const ClewTree *tree, GHashTable *names);

/* Returns: (transfer none): a small number for each node, the same for two nodes just when their
 * subtrees are alike. The first call takes time linear in the tree. */
const guint32 *clew_tree_get_shapes (const ClewTree *tree);

/* Returns: @node's place among its siblings of the same name. The first call takes time linear in
 * the tree's large families. In a view, ask the original for the language's `ordinal`. */
guint32 clew_tree_ordinal (const ClewTree *tree, guint32 node);

/* Groups the children of @node, which for an instance are its behaviours, into alike ones.
 * Returns: (transfer full) (element-type GArray): the nodes (guint32) of each class, classes in
 * order of first appearance. Their number is the k of the label n,k. */
GPtrArray *clew_tree_classes (const ClewTree *tree, guint32 node);

/* Returns: (transfer full): a place, such as "gauss.iter[2]", that `select` resolves to @node.
 * The tree must not be a view. */
char *clew_tree_place (const ClewTree *tree, guint32 node);

/* Appends the shape of the subtree on one line, as "pivot (M_pivot R_pivot^7)", cut short at
 * about @max_length characters. */
void clew_tree_append_shape (GString *out, const ClewTree *tree, guint32 node, guint max_length);

/* Returns: (transfer full): a tree that owns @nodes, with a copy of @types. */
ClewTree *clew_tree_new (ClewTrace *trace, GArray *types, ClewNode *nodes, guint32 n_nodes);

/* Returns: (transfer full): for each node, the nearest earlier sibling with the same name, or
 * CLEW_NONE. */
guint32 *clew_tree_find_namesakes (const ClewTree *tree);
