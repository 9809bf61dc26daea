#include "clew-search.h"

#include "clew-tree.h"

void
clew_search_init (ClewSearch *search, ClewScope *scope, const ClewTree *within,
                  GCancellable *cancellable, ClewFault *fault)
{
  *search = (ClewSearch){
    .scope = scope,
    .progress.open_node = CLEW_NONE,
    .positions = clew_indices_new (),
    .cancellable = cancellable,
    .fault = fault,
  };
  clew_match_state_init (&search->state, scope->trace, within, scope->diagnostics);
  clew_retries_init (&search->retries, &search->state);
}

void
clew_search_clear (ClewSearch *search)
{
  clew_retries_clear (&search->retries);
  clew_match_state_clear (&search->state);
  g_free (search->nodes.items);
  g_free (search->heads.items);
  g_free (search->waiting.items);
  g_free (search->old_cursors.items);
  g_array_unref (search->positions);
  g_clear_pointer (&search->attempts, g_array_unref);
  g_clear_pointer (&search->partial_tree, clew_tree_unref);
}

void
clew_search_release (ClewSearch *search, const ClewCheckpoint *mark, gboolean kept)
{
  while (search->nodes.length > mark->n_nodes)
    {
      const ClewNode *node = &search->nodes.items[--search->nodes.length];

      if (node->type != 0)
        continue;
      clew_match_state_release (&search->state, node->datum);
      if (kept)
        clew_retries_note_released (&search->retries, node->datum);
    }
  while (search->old_cursors.length > mark->n_old_cursors)
    {
      const ClewOldCursor *old = &search->old_cursors.items[--search->old_cursors.length];

      search->state.cursors[old->rank] = old->cursor;
      clew_retries_note_cursor (&search->retries, old->rank);
    }
  search->heads.length = mark->n_heads;
  search->progress = mark->progress;
}

ClewTree *
clew_search_copy_tree (const ClewSearch *search)
{
  guint32 n_nodes = search->nodes.length;
  ClewNode *nodes = g_memdup2 (search->nodes.items, n_nodes * sizeof *nodes);

  for (guint32 open = search->progress.open_node; open != CLEW_NONE; open = nodes[open].parent)
    {
      n_nodes -= open > 0 && open + 1 == n_nodes;
      nodes[open].end = n_nodes;
    }
  return clew_tree_new (search->scope->trace, search->scope->types, nodes, n_nodes);
}
