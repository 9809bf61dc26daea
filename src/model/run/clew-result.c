#include "clew-result.h"

static void
clear_result (gpointer data)
{
  ClewResult *result = data;

  g_free (result->statement);
  g_free (result->expression);
  clew_match_unref (result->match);
  g_clear_pointer (&result->values, clew_column_unref);
  g_clear_pointer (&result->failed_at, g_array_unref);
  g_clear_pointer (&result->evidence, g_ptr_array_unref);
  g_clear_pointer (&result->partition, clew_partition_unref);
  g_clear_pointer (&result->view, clew_tree_unref);
  g_clear_pointer (&result->stop, clew_stop_report_unref);
}

CLEW_DEFINE_REFERENCES (ClewResult, result, clew_result, clear_result)

gboolean
clew_result_fails (const ClewResult *result, gboolean strict)
{
  const ClewMatch *match = result->match;

  if (result->kind == CLEW_RESULT_ASSERT)
    return !result->holds;
  return result->kind == CLEW_RESULT_MATCH
         && (match->status != CLEW_MATCHED || (strict && match->unmatched + match->unpaired > 0));
}

static gboolean
has_events (const ClewTree *tree, guint32 node)
{
  guint32 below = node;

  while (below < tree->nodes[node].end && clew_tree_kind (tree, below) != CLEW_NODE_EVENT)
    below++;
  return below < tree->nodes[node].end;
}

char *
clew_result_write_step (const ClewResult *result)
{
  static const char *const words[] = {
    [CLEW_BREAK_BEFORE] = "before",
    [CLEW_BREAK_AFTER] = "after",
    [CLEW_BREAK_THROUGH] = "through",
  };
  const ClewTree *tree = result->match->tree;
  guint32 next = tree->nodes[result->node].end;
  g_autofree char *place = NULL;

  while (next < tree->n_nodes && !has_events (tree, next))
    next = tree->nodes[next].end;
  if (next == tree->n_nodes)
    return NULL;
  place = clew_tree_place (tree, next);
  return g_strdup_printf ("select %s; break %s select;", place, words[result->break_kind]);
}
