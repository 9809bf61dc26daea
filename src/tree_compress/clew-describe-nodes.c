/* Nodes and their classes in sentences. */
#include "clew-family.h"
#include "clew-label.h"
#include "clew-ranks.h"
#include "clew-series.h"
#include "clew-shape-census.h"
#include "clew-tree-text.h"
#include "clew-wording.h"

#define MAX_CLASSES 24
#define MAX_EVENTS 6
#define MAX_RANK_PARTS 8
#define MAX_SHAPE_LENGTH 120
#define MAX_VALUE_ITEMS 16

/* A group has no place of its own, so it goes by its parent's. */
static void
append_place (GString *out, const ClewTree *tree, guint32 node)
{
  g_autofree char *place = NULL;

  if (clew_tree_kind (tree, node) == CLEW_NODE_GROUP)
    {
      append_place (out, tree, tree->nodes[node].parent);
      g_string_append (out, ", ");
      clew_append_node_name (out, tree, node);
      return;
    }
  place = tree->original != NULL ? clew_tree_place (tree->original, tree->origins[node])
                                 : clew_tree_place (tree, node);
  g_string_append (out, place);
}

static void
append_action (GString *out, const ClewTrace *trace, const ClewShape *shape)
{
  g_autofree char *receivers = NULL;
  const GArray *list;

  switch (shape->kind)
    {
    case CLEW_KIND_SEND:
      g_string_append_printf (out, _ ("rank %u sent %s to rank %d"), shape->rank, shape->name,
                              shape->peer);
      break;
    case CLEW_KIND_RECEIVE:
      g_string_append_printf (out, _ ("rank %u received %s from rank %d"), shape->rank, shape->name,
                              shape->peer);
      break;
    case CLEW_KIND_MULTICAST:
      list = clew_trace_list (trace, shape->list);
      receivers = clew_ranks_to_text (list, MAX_RANK_PARTS);
      g_string_append_printf (out,
                              ngettext ("rank %u sent the broadcast %s to rank %s",
                                        "rank %u sent the broadcast %s to ranks %s", list->len),
                              shape->rank, shape->name, receivers);
      break;
    case CLEW_KIND_COLLECTIVE:
      g_string_append_printf (out, _ ("rank %u took part in %s"), shape->rank, shape->name);
      break;
    default:
      g_string_append_printf (out, _ ("rank %u signalled %s"), shape->rank, shape->name);
    }
}

static void
append_event (GString *out, const ClewTrace *trace, guint32 event)
{
  g_autoptr (GString) site = g_string_new (NULL);

  append_action (out, trace, clew_trace_shape (trace, event));
  if (clew_append_site (site, trace, clew_trace_event_call (trace, event).signature->site))
    g_string_append_printf (out, " (%s)", site->str);
  g_string_append_c (out, '\n');
}

/* Describes the first events below @node, leaving out the receives of a send that was just
 * described. */
static void
append_events (GString *out, const ClewTree *tree, guint32 node)
{
  guint32 told = CLEW_NONE;
  guint n_told = 0;

  for (guint32 leaf = node; leaf < tree->nodes[node].end; leaf++)
    {
      guint32 event = tree->nodes[leaf].datum;

      if (clew_tree_kind (tree, leaf) != CLEW_NODE_EVENT
          || (clew_trace_shape (tree->trace, event)->kind == CLEW_KIND_RECEIVE && n_told > 0
              && clew_trace_event (tree->trace, event)->partner == told))
        continue;
      g_string_append (out, "  ");
      if (n_told++ == MAX_EVENTS)
        {
          g_string_append (out, "…\n");
          return;
        }
      append_event (out, tree->trace, event);
      told = event;
    }
}

static void
append_class (GString *out, const ClewTree *tree, const ClewFamily *family, guint32 number)
{
  const GArray *members = family->classes->pdata[number];
  g_autoptr (GArray) ranks = clew_ranks_of_nodes (tree, members);

  g_string_append_printf (out, _ ("Class %u: %u of %u"), number, members->len,
                          family->children->len);
  if (ranks != NULL)
    {
      g_autofree char *list = clew_ranks_name (ranks, MAX_RANK_PARTS);

      g_string_append_printf (out, ", %s", list);
    }
  if (clew_is_odd (members->len, family->largest))
    g_string_append (out, _ (" (odd one out)"));
  g_string_append (out, "\n  ");
  clew_tree_append_shape (out, tree, CLEW_INDEX (members, 0), MAX_SHAPE_LENGTH);
  g_string_append_c (out, '\n');
  append_events (out, tree, CLEW_INDEX (members, 0));
}

/* Returns: (transfer full) (element-type guint32): all classes, or the largest and smallest. */
static GArray *
choose_classes (const ClewFamily *family)
{
  GArray *chosen = g_array_copy (family->by_size);

  if (chosen->len > MAX_CLASSES)
    g_array_remove_range (chosen, MAX_CLASSES - 1, chosen->len - MAX_CLASSES);
  clew_sort_by_index (chosen);
  return chosen;
}

static char *
describe_classes (const ClewTree *tree, guint32 node)
{
  g_autoptr (ClewFamily) family = clew_family_new (tree, node);
  g_autoptr (GArray) chosen = choose_classes (family);
  guint n = family->children->len;
  guint k = family->classes->len;
  GString *out = g_string_new (NULL);

  append_place (out, tree, node);
  if (clew_tree_kind (tree, node) == CLEW_NODE_INSTANCE)
    g_string_append_printf (out, ngettext (": %u behaviour", ": %u behaviours", n), n);
  else
    g_string_append_printf (out, ngettext (": %u child", ": %u children", n), n);
  g_string_append_printf (out, ngettext (" in %u class\n", " in %u classes\n", k), k);

  for (guint i = 0; i < chosen->len; i++)
    append_class (out, tree, family, CLEW_INDEX (chosen, i));
  k -= chosen->len;
  if (k > 0)
    g_string_append_printf (out, ngettext ("and %u more class\n", "and %u more classes\n", k), k);
  return g_string_free (out, FALSE);
}

char *
clew_describe_classes (const ClewTree *tree, guint32 node)
{
  if (tree->original != NULL && clew_tree_kind (tree, node) == CLEW_NODE_INSTANCE)
    return describe_classes (tree->original, tree->origins[node]);
  return describe_classes (tree, node);
}

static void
append_broken_relation (GString *out, const ClewMatch *match, guint32 node)
{
  g_autofree char *other = NULL;

  if (match->broken == CLEW_ASSERTS_NOTHING || (node != match->earlier && node != match->later))
    return;
  other = clew_tree_place (match->tree, node == match->earlier ? match->later : match->earlier);
  if (match->broken == CLEW_ASSERTS_PARALLEL)
    g_string_append_printf (out, _ ("It should be parallel to %s, and is not.\n"), other);
  else if (node == match->earlier)
    g_string_append_printf (out, _ ("It should precede %s, and does not.\n"), other);
  else
    g_string_append_printf (out, _ ("It should follow %s, and does not.\n"), other);
}

static void
append_failures (GString *out, const ClewScene *scene, guint32 node)
{
  const ClewResult *assertion = clew_scene_find_assertion (scene, node);

  append_broken_relation (out, scene->match, node);
  if (node == scene->stopped)
    g_string_append (out, node == 0 ? _ ("The search stopped before the first instance.\n")
                                    : _ ("The search stopped after it.\n"));
  if (assertion != NULL)
    g_string_append_printf (out, _ ("Assertion failed: %s\n"), assertion->expression);
}

static void
append_value (GString *out, const ClewResult *result, guint32 node)
{
  guint32 row = result != NULL ? clew_column_find (result->values, node) : CLEW_NONE;

  if (row == CLEW_NONE)
    return;
  g_string_append_printf (out, "%s: ", result->expression);
  clew_value_append (out, clew_column_value (result->values, row), MAX_VALUE_ITEMS);
  g_string_append_c (out, '\n');
}

char *
clew_describe_node (const ClewScene *scene, guint32 node)
{
  const ClewTree *tree = scene->tree;
  const ClewShapeCount *entry = clew_shape_census_find (scene->census, node);
  guint32 origin = clew_scene_to_match (scene, node);
  GString *out = g_string_new (NULL);

  append_place (out, tree, node);
  g_string_append_c (out, '\n');
  if (clew_tree_kind (tree, node) == CLEW_NODE_EVENT)
    append_event (out, tree->trace, tree->nodes[node].datum);
  if (origin == CLEW_NONE)
    return g_string_free (out, FALSE);

  append_failures (out, scene, origin);
  if (entry != NULL)
    g_string_append_printf (out,
                            ngettext ("Only %u of the %u nodes named %s has this shape.\n",
                                      "Only %u of the %u nodes named %s have this shape.\n",
                                      entry->count),
                            entry->count, entry->n_namesakes, clew_tree_name (tree, node));
  append_value (out, scene->print, origin);
  append_value (out, scene->show, origin);
  return g_string_free (out, FALSE);
}
