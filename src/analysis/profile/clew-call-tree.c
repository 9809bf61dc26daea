#include "clew-call-tree.h"

#include "clew-table.h"
#include "clew-wording.h"

/* A node is major if it has one part in so many of the time. */
#define MAJOR_PARTS 50

/* The tree is walked by recursion. Of a deeper path, the outermost frames are left out. */
#define DEEPEST 256

static ClewCallNode *
new_node (const char *callee, guint32 site, gboolean is_outermost)
{
  ClewCallNode *node = g_new (ClewCallNode, 1);

  *node = (ClewCallNode){ callee, site, is_outermost,
                          .children = g_ptr_array_new_with_free_func (
                              (GDestroyNotify) clew_call_node_free) };
  return node;
}

void
clew_call_node_free (ClewCallNode *node)
{
  g_ptr_array_unref (node->children);
  g_free (node);
}

static void
add_times (ClewCallNode *node, const ClewLineTimes *line)
{
  node->n_calls += line->n_calls;
  node->times.compute += line->times.compute;
  node->times.overhead += line->times.overhead;
  node->times.idle += line->times.idle;
  for (int kind = 0; kind < CLEW_N_DELAYS; kind++)
    node->times.delays[kind] += line->times.delays[kind];
}

typedef struct
{
  const ClewWaits *waits;
  ClewCallNode *root;
  ClewTable *table;
  GPtrArray *nodes; /* in step with the table */
} Tree;

/* Adds @line to the node for the call of @callee at the end of @path, and to those above it. */
static ClewCallNode *
add_line (Tree *tree, const ClewLineTimes *line, guint32 path, const char *callee, guint height)
{
  const ClewTrace *trace = tree->waits->trace;
  guint32 site = clew_call_paths_get_site (tree->waits->paths, path);
  guint32 caller = clew_call_paths_get_caller (tree->waits->paths, path);
  ClewCallNode *parent = tree->root;
  guint32 index;

  if (caller != 0 && height < DEEPEST)
    parent = add_line (tree, line, caller, clew_trace_site (trace, site)->function, height + 1);
  index = clew_table_add (tree->table,
                          (gintptr[]){ (gintptr) parent, clew_trace_line_of (trace, site),
                                       (gintptr) callee, height == 0 },
                          4 * sizeof (gintptr));
  if (index == tree->nodes->len)
    {
      g_ptr_array_add (tree->nodes, new_node (callee, site, parent == tree->root));
      g_ptr_array_add (parent->children, tree->nodes->pdata[index]);
    }
  add_times (tree->nodes->pdata[index], line);
  return tree->nodes->pdata[index];
}

static gint64
time_in_mpi (const ClewCallNode *node)
{
  return node->times.idle + node->times.overhead;
}

static int
longest_first (gconstpointer a, gconstpointer b)
{
  gint64 left = time_in_mpi (*(const ClewCallNode *const *) a);
  gint64 right = time_in_mpi (*(const ClewCallNode *const *) b);

  return (left < right) - (left > right);
}

ClewCallNode *
clew_call_tree_new (const ClewWaits *waits)
{
  g_autoptr (ClewTable) table = clew_table_new ();
  g_autoptr (GPtrArray) nodes = g_ptr_array_new ();
  Tree tree = { waits, new_node (NULL, 0, FALSE), table, nodes };

  for (guint i = 0; i < waits->lines->len; i++)
    {
      const ClewLineTimes *line = clew_waits_line (waits, i);

      add_line (&tree, line, line->path, line->call, 0);
      add_times (tree.root, line);
    }
  g_ptr_array_add (nodes, tree.root);
  for (guint i = 0; i < nodes->len; i++)
    g_ptr_array_sort (((ClewCallNode *) nodes->pdata[i])->children, longest_first);
  return tree.root;
}

void
clew_call_node_append_site (GString *out, const ClewTrace *trace, const ClewCallNode *node)
{
  const ClewSite *site = clew_trace_site (trace, node->site);

  if (node->is_outermost || site->line != 0 || site->entry != NULL)
    clew_site_append (out, site);
}

gboolean
clew_call_node_is_major (const ClewCallNode *node, const ClewCallNode *root)
{
  return time_in_mpi (node) > 0 && time_in_mpi (node) >= time_in_mpi (root) / MAJOR_PARTS;
}
