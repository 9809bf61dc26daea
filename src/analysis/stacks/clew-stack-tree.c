/* Sites name their callers, so they are a tree already. Main threads and the others each get a copy
 * of it, under one root.
 *
 * What is shown is the union of some whole stacks. First come the oddest, whose branch at some fork
 * is the smallest share of the largest there, and the usual one, which takes the largest branch at
 * each fork. More follow, the odd first, for as long as they fit. Siblings that are on none
 * of them are counted in one row, and so is the middle of a chain, which is a stretch where the
 * shown stacks do not part. Rows that are left over go to the chains' innermost frames.
 *
 *     main                    ranks 0..999
 *     +- solve                rank 3               the oddest
 *     +- 2 more branches      ranks 5,8,11,12
 *     `- step                 ranks 0,1,2,4 ...    the usual one
 *        ... 12 frames
 *        exchange
 *        MPI_Waitall
 */
#include "clew-stack-tree.h"

#include "clew-code-owner.h"
#include "clew-ranks.h"
#include "clew-wording.h"

#define MAX_RANK_PARTS 8
#define BRANCHES_AT_A_TIME 10

typedef struct
{
  guint32 parent;
  guint32 child; /* the first, which has the fewest threads; CLEW_NONE ends such lists */
  guint32 sibling;
  guint32 group; /* the first of those that end here */
  guint32 n_threads;
  guint32 lowest_rank;
  guint32 n_children;
  guint32 n_shown; /* of the children */
  guint32 n_uses;  /* the shown stacks that pass through it */
  float share;     /* the least that its path has of the largest branch at any fork */
  gboolean is_end; /* of a shown stack */
  gboolean is_pinned;
  gboolean is_visible; /* it has a row of its own */
  gboolean is_under_user;
} Node;

struct _ClewStackTree
{
  const ClewStackSet *set;
  guint32 n_sites;
  guint32 root; /* after the two copies of the sites */
  Node *nodes;
  guint32 *next_groups; /* for each group, the next that ends at its node */
  GArray *ends;         /* guint32: the nodes at which stacks end, the oddest first */
  guint n_kept;         /* frames of each chain, beyond those that must be seen */
};

#define FOREACH_CALLEE(each, tree, node)                                                           \
  for (guint32 each = (tree)->nodes[node].child; (each) != CLEW_NONE;                              \
       (each) = (tree)->nodes[each].sibling)

#define FOREACH_GROUP(each, tree, node)                                                            \
  for (guint32 each = (tree)->nodes[node].group; (each) != CLEW_NONE;                              \
       (each) = (tree)->next_groups[each])

static const ClewSite *
site_of (const ClewStackTree *tree, guint32 node)
{
  return clew_trace_site (tree->set->sites, node % tree->n_sites);
}

static gboolean
is_main (const ClewStackTree *tree, guint32 node)
{
  return node < tree->n_sites;
}

/* Merging */

static void
count_threads (ClewStackTree *tree)
{
  for (guint32 node = 0; node <= tree->root; node++)
    {
      guint32 site = node % tree->n_sites;

      tree->nodes[node] =
          (Node){ site == 0 ? tree->root : node - site + site_of (tree, node)->caller, CLEW_NONE,
                  CLEW_NONE, CLEW_NONE, .lowest_rank = CLEW_NONE };
    }
  for (guint i = tree->set->groups->len; i-- > 0;)
    {
      const ClewStackGroup *group = clew_stack_set_group (tree->set, i);
      Node *end =
          &tree->nodes[group->threads->site + (group->threads->thread != 0) * tree->n_sites];

      if (end->group == CLEW_NONE)
        clew_indices_add (tree->ends, end - tree->nodes);
      tree->next_groups[i] = end->group;
      end->group = i;
      end->n_threads += group->n_threads;
      end->lowest_rank = MIN (end->lowest_rank, group->threads->rank);
    }
  for (guint32 node = tree->root; node-- > 0;)
    {
      Node *parent = &tree->nodes[tree->nodes[node].parent];

      parent->n_threads += tree->nodes[node].n_threads;
      parent->lowest_rank = MIN (parent->lowest_rank, tree->nodes[node].lowest_rank);
    }
}

static int
compare_sizes (gconstpointer a, gconstpointer b, gpointer data)
{
  const ClewStackTree *tree = data;
  const Node *first = &tree->nodes[*(const guint32 *) a];
  const Node *second = &tree->nodes[*(const guint32 *) b];

  if (is_main (tree, first - tree->nodes) != is_main (tree, second - tree->nodes))
    return clew_compare_indices (a, b);
  if (first->n_threads != second->n_threads)
    return clew_compare_indices (&first->n_threads, &second->n_threads);
  return clew_compare_indices (&first->lowest_rank, &second->lowest_rank);
}

static int
compare_oddness (gconstpointer a, gconstpointer b, gpointer data)
{
  const ClewStackTree *tree = data;
  guint32 first = *(const guint32 *) a;
  guint32 second = *(const guint32 *) b;

  if (is_main (tree, first) == is_main (tree, second)
      && tree->nodes[first].share != tree->nodes[second].share)
    return tree->nodes[first].share < tree->nodes[second].share ? -1 : 1;
  return compare_sizes (a, b, data);
}

static void
link_nodes (ClewStackTree *tree)
{
  g_autoptr (GArray) used = clew_indices_new ();

  for (guint32 node = 0; node < tree->root; node++)
    if (tree->nodes[node].n_threads > 0)
      clew_indices_add (used, node);
  g_array_sort_with_data (used, compare_sizes, tree);
  for (guint i = used->len; i-- > 0;)
    {
      Node *node = &tree->nodes[CLEW_INDEX (used, i)];
      Node *parent = &tree->nodes[node->parent];

      node->sibling = parent->child;
      parent->child = CLEW_INDEX (used, i);
      parent->n_children++;
    }
}

/* Returns: the largest branch at @node, or CLEW_NONE. */
static guint32
find_largest (const ClewStackTree *tree, guint32 node)
{
  guint32 largest = CLEW_NONE;

  FOREACH_CALLEE (child, tree, node)
    largest = child;
  return largest;
}

static void
weigh_nodes (ClewStackTree *tree)
{
  tree->nodes[0].share = tree->nodes[tree->n_sites].share = 1;
  for (guint32 node = 0; node < tree->root; node++)
    {
      const Node *parent = &tree->nodes[node];
      guint32 largest = find_largest (tree, node);

      FOREACH_CALLEE (each, tree, node)
        {
          Node *child = &tree->nodes[each];

          child->share = MIN (parent->share,
                              (float) child->n_threads / (float) tree->nodes[largest].n_threads);
          child->is_under_user = parent->is_under_user || clew_site_is_users (site_of (tree, node));
        }
    }
  g_array_sort_with_data (tree->ends, compare_oddness, tree);
}

/* Choosing what to show */

static void
set_shown (ClewStackTree *tree, guint32 end, gboolean is_shown)
{
  if (tree->nodes[end].is_end == is_shown)
    return;
  tree->nodes[end].is_end = is_shown;
  for (guint32 node = end; node != tree->root; node = tree->nodes[node].parent)
    {
      Node *own = &tree->nodes[node];

      if (is_shown && own->n_uses++ == 0)
        tree->nodes[own->parent].n_shown++;
      else if (!is_shown && --own->n_uses == 0)
        tree->nodes[own->parent].n_shown--;
    }
}

/* Returns: the first shown child of @node, which must have one. */
static guint32
find_shown (const ClewStackTree *tree, guint32 node)
{
  guint32 child = tree->nodes[node].child;

  while (tree->nodes[child].n_uses == 0)
    child = tree->nodes[child].sibling;
  return child;
}

/* Of a library that the user's code has called, only the entry tells much. */
static gboolean
is_minor (const ClewStackTree *tree, guint32 node)
{
  const ClewSite *site = site_of (tree, node);

  if (tree->n_kept == CLEW_ALL_ROWS || site->module == NULL || clew_site_is_users (site))
    return FALSE;
  return site->function == NULL
         || (tree->nodes[node].is_under_user
             && !clew_site_is_users (site_of (tree, tree->nodes[node].parent)));
}

/* A chain always shows its ends, and the user's innermost line with what that called. */
static void
choose_visible (ClewStackTree *tree, guint32 first)
{
  guint32 last = first;
  guint32 callee = CLEW_NONE;
  guint n_left = tree->n_kept;
  gboolean wants_user;

  while (tree->nodes[last].n_shown == 1 && !tree->nodes[last].is_end)
    last = find_shown (tree, last);
  wants_user = tree->nodes[last].is_end;
  for (guint32 node = last; callee != first; callee = node, node = tree->nodes[node].parent)
    {
      Node *own = &tree->nodes[node];

      own->is_visible = node == first || node == last || own->is_pinned;
      if (wants_user && clew_site_is_users (site_of (tree, node)))
        {
          wants_user = FALSE;
          own->is_visible = tree->nodes[callee != CLEW_NONE ? callee : node].is_visible = TRUE;
        }
      if (!own->is_visible && n_left > 0 && !is_minor (tree, node))
        {
          own->is_visible = TRUE;
          n_left--;
        }
      /* Counting a single frame would save nothing. */
      if (own->is_visible && node != last && tree->nodes[callee].n_children == 1
          && tree->nodes[tree->nodes[callee].child].is_visible)
        tree->nodes[callee].is_visible = TRUE;
    }
}

static void
add_row (const ClewStackTree *tree, GArray *rows, ClewStackRow row)
{
  row.site = row.node % tree->n_sites;
  g_array_append_val (rows, row);
}

static void lay_out_callees (ClewStackTree *tree, guint32 node, guint depth, GArray *rows);

static void
lay_out_branch (ClewStackTree *tree, guint32 first, guint depth, GArray *rows)
{
  for (guint32 node = first;; node = find_shown (tree, node))
    {
      const Node *own = &tree->nodes[node];
      const Node *parent = &tree->nodes[own->parent];

      if (own->parent == tree->root || parent->n_shown > 1 || parent->is_end)
        choose_visible (tree, node);
      if (own->is_visible || parent->is_visible)
        add_row (tree, rows,
                 (ClewStackRow){ own->is_visible ? CLEW_STACK_ROW_FRAME : CLEW_STACK_ROW_FRAMES,
                                 depth, node == first, node });
      if (own->is_visible && (own->n_children != 1 || own->n_shown != 1))
        {
          lay_out_callees (tree, node, depth + 1, rows);
          return;
        }
    }
}

static void
lay_out_callees (ClewStackTree *tree, guint32 node, guint depth, GArray *rows)
{
  ClewStackRow hidden = { CLEW_STACK_ROW_BRANCHES, depth, TRUE, node };
  gboolean has_hidden = tree->nodes[node].n_shown < tree->nodes[node].n_children;

  FOREACH_CALLEE (child, tree, node)
    {
      if (has_hidden && tree->nodes[child].sibling == CLEW_NONE)
        add_row (tree, rows, hidden);
      if (tree->nodes[child].n_uses > 0)
        lay_out_branch (tree, child, depth, rows);
    }
}

/* Returns: (transfer full): the rows, with no texts yet. */
static GArray *
lay_out (ClewStackTree *tree)
{
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (ClewStackRow));

  lay_out_callees (tree, tree->root, 0, rows);
  return rows;
}

static gboolean
fits (ClewStackTree *tree, guint max_rows)
{
  g_autoptr (GArray) rows = lay_out (tree);

  return rows->len <= max_rows;
}

static gboolean
show_if_it_fits (ClewStackTree *tree, guint32 end, guint max_rows)
{
  if (tree->nodes[end].is_end)
    return TRUE;
  set_shown (tree, end, TRUE);
  set_shown (tree, end, fits (tree, max_rows));
  return tree->nodes[end].is_end;
}

static guint32
find_usual_end (const ClewStackTree *tree, guint32 node)
{
  while (tree->nodes[node].child != CLEW_NONE)
    node = find_largest (tree, node);
  return node;
}

static void
compress (ClewStackTree *tree, guint max_rows)
{
  FOREACH_CALLEE (top, tree, tree->root)
    {
      guint oddest = 0;

      while (is_main (tree, CLEW_INDEX (tree->ends, oddest)) != is_main (tree, top))
        oddest++;
      show_if_it_fits (tree, CLEW_INDEX (tree->ends, oddest), max_rows);
      show_if_it_fits (tree, find_usual_end (tree, top), max_rows);
    }
  for (guint i = 0; i < tree->ends->len; i++)
    if (!show_if_it_fits (tree, CLEW_INDEX (tree->ends, i), max_rows))
      break;
  do
    tree->n_kept++;
  while (tree->n_kept <= MIN (max_rows, tree->n_sites) && fits (tree, max_rows));
  tree->n_kept--;
}

ClewStackTree *
clew_stack_tree_new (const ClewStackSet *set, guint max_rows)
{
  ClewStackTree *tree = g_new (ClewStackTree, 1);
  guint32 n_sites = clew_trace_n_sites (set->sites);

  *tree = (ClewStackTree){
    .set = set,
    .n_sites = n_sites,
    .root = 2 * n_sites,
    .nodes = g_new (Node, 2 * n_sites + 1),
    .next_groups = g_new (guint32, set->groups->len),
    .ends = clew_indices_new (),
  };
  count_threads (tree);
  link_nodes (tree);
  weigh_nodes (tree);
  if (max_rows != CLEW_ALL_ROWS)
    {
      compress (tree, max_rows);
      return tree;
    }
  tree->n_kept = CLEW_ALL_ROWS;
  for (guint i = 0; i < tree->ends->len; i++)
    set_shown (tree, CLEW_INDEX (tree->ends, i), TRUE);
  return tree;
}

void
clew_stack_tree_free (ClewStackTree *tree)
{
  g_free (tree->nodes);
  g_free (tree->next_groups);
  g_array_unref (tree->ends);
  g_free (tree);
}

void
clew_stack_tree_open (ClewStackTree *tree, const ClewStackRow *row)
{
  guint n_opened = 0;

  if (row->kind == CLEW_STACK_ROW_FRAMES)
    for (guint32 node = row->node; !tree->nodes[node].is_visible; node = find_shown (tree, node))
      tree->nodes[node].is_pinned = TRUE;
  if (row->kind != CLEW_STACK_ROW_BRANCHES)
    return;
  tree->nodes[row->node].is_pinned = TRUE;
  FOREACH_CALLEE (child, tree, row->node)
    if (tree->nodes[child].n_uses == 0 && n_opened++ < BRANCHES_AT_A_TIME)
      set_shown (tree, find_usual_end (tree, child), TRUE);
}

/* What the rows say */

GArray *
clew_stack_tree_list_groups (const ClewStackTree *tree, const ClewStackRow *row)
{
  g_autoptr (GArray) nodes = clew_indices_new ();
  GArray *groups = clew_indices_new ();

  if (row->kind != CLEW_STACK_ROW_BRANCHES)
    clew_indices_add (nodes, row->node);
  else
    FOREACH_CALLEE (child, tree, row->node)
      if (tree->nodes[child].n_uses == 0)
        clew_indices_add (nodes, child);
  for (guint i = 0; i < nodes->len; i++)
    {
      FOREACH_GROUP (group, tree, CLEW_INDEX (nodes, i))
        clew_indices_add (groups, group);
      FOREACH_CALLEE (child, tree, CLEW_INDEX (nodes, i))
        clew_indices_add (nodes, child);
    }
  clew_indices_sort_unique (groups);
  return groups;
}

static char *
describe_ranks (const ClewStackTree *tree, const ClewStackRow *row)
{
  g_autoptr (GArray) groups = clew_stack_tree_list_groups (tree, row);
  g_autoptr (GArray) ranks = clew_indices_new ();
  g_autofree char *name = NULL;
  guint n_threads;

  for (guint i = 0; i < groups->len; i++)
    clew_stack_group_list_ranks (clew_stack_set_group (tree->set, CLEW_INDEX (groups, i)),
                                 CLEW_N_STACK_STATES, ranks);
  n_threads = ranks->len;
  clew_indices_sort_unique (ranks);
  name = clew_ranks_name (ranks, MAX_RANK_PARTS);
  if (n_threads == ranks->len)
    return g_steal_pointer (&name);
  return g_strdup_printf (ngettext ("%u thread of %s", "%u threads of %s", n_threads), n_threads,
                          name);
}

/* "stands", or where the threads of @node differ, "moves: 3; stands: 0,1,2". */
static char *
describe_states (const ClewStackTree *tree, guint32 node)
{
  GString *text = g_string_new (NULL);

  for (ClewStackState state = 0; state < CLEW_N_STACK_STATES; state++)
    {
      g_autoptr (GArray) ranks = clew_indices_new ();

      FOREACH_GROUP (group, tree, node)
        clew_stack_group_list_ranks (clew_stack_set_group (tree->set, group), state, ranks);
      if (ranks->len == 0)
        continue;
      g_string_append_printf (text, "%s%s", text->len > 0 ? "; " : "",
                              clew_stack_state_get_title (state));
      if (ranks->len == tree->nodes[node].n_threads)
        continue;
      clew_indices_sort_unique (ranks);
      g_string_append (text, ": ");
      clew_ranks_append_folded (text, CLEW_INDICES (ranks), ranks->len, MAX_RANK_PARTS / 2);
    }
  return g_string_free (text, FALSE);
}

/* Returns: (transfer full): "solver.c:88", or else the module. */
static char *
describe_place (ClewSite site)
{
  GString *text = g_string_new (NULL);

  site.function = NULL;
  clew_site_append (text, &site);
  return g_string_free (text, FALSE);
}

static void
describe_frame (const ClewStackTree *tree, ClewStackRow *row)
{
  const ClewSite *site = site_of (tree, row->node);

  if (row->site == 0)
    row->label = g_strdup (is_main (tree, row->node) ? _ ("main threads") : _ ("other threads"));
  else if (clew_site_is_cut (site))
    row->label = g_strdup (_ ("(callers unknown)"));
  else
    row->label = g_strdup (site->function != NULL ? site->function : "?");
  row->place = describe_place (*site);
  row->state = describe_states (tree, row->node);
}

static void
describe_frames (const ClewStackTree *tree, ClewStackRow *row)
{
  const char *module = site_of (tree, row->node)->module;
  guint32 node = row->node;
  guint n_frames = 0;
  guint n_gone;

  for (; !tree->nodes[node].is_visible; node = find_shown (tree, node))
    {
      n_frames++;
      if (site_of (tree, node)->module != module)
        module = NULL;
    }
  row->label = g_strdup_printf (ngettext ("... %u frame", "... %u frames", n_frames), n_frames);
  row->place = describe_place ((ClewSite){ .module = module });
  n_gone = tree->nodes[row->node].n_threads - tree->nodes[node].n_threads;
  row->state = n_gone > 0
                   ? g_strdup_printf (ngettext ("%u branches off", "%u branch off", n_gone), n_gone)
                   : g_strdup ("");
}

static void
describe_branches (const ClewStackTree *tree, ClewStackRow *row)
{
  guint n_hidden = tree->nodes[row->node].n_children - tree->nodes[row->node].n_shown;

  row->label =
      g_strdup_printf (ngettext ("... %u more branch", "... %u more branches", n_hidden), n_hidden);
  row->place = g_strdup ("");
  row->state = g_strdup ("");
}

static void
clear_row (gpointer data)
{
  ClewStackRow *row = data;

  g_free (row->label);
  g_free (row->place);
  g_free (row->ranks);
  g_free (row->state);
}

GArray *
clew_stack_tree_list_rows (ClewStackTree *tree)
{
  static void (*const describe[]) (const ClewStackTree *, ClewStackRow *) = {
    [CLEW_STACK_ROW_FRAME] = describe_frame,
    [CLEW_STACK_ROW_FRAMES] = describe_frames,
    [CLEW_STACK_ROW_BRANCHES] = describe_branches,
  };
  GArray *rows = lay_out (tree);

  g_array_set_clear_func (rows, clear_row);
  CLEW_FOREACH (ClewStackRow, row, rows)
    {
      gboolean has_own_ranks =
          row->starts_branch
          || tree->nodes[row->node].n_threads != tree->nodes[row[-1].node].n_threads;

      describe[row->kind](tree, row);
      row->ranks = has_own_ranks ? describe_ranks (tree, row) : g_strdup ("");
    }
  return rows;
}
