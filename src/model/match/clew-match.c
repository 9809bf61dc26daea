#include "clew-search.h"
#include "clew-tree.h"

static void
clear_match (gpointer data)
{
  ClewMatch *match = data;

  g_clear_pointer (&match->tree, clew_tree_unref);
  g_clear_pointer (&match->path, g_array_unref);
  g_clear_pointer (&match->attempts, g_array_unref);
}

CLEW_DEFINE_REFERENCES (ClewMatch, match, clew_match, clear_match)

static void
count_leftovers (ClewMatch *match, ClewMatchState *state, const ClewPattern *filter)
{
  const ClewFilterView *view = clew_match_state_get_view (state, filter);

  for (guint32 event = 0; event < state->trace->n_events; event++)
    if (state->taken[event / 64] == G_MAXUINT64)
      event |= 63;
    else if (clew_bits_get (state->taken, event))
      continue;
    else if (clew_bits_get (view->visible, event)
             && event >= state->cursors[clew_trace_rank_of (state->trace, event)])
      match->unmatched++;
    else
      match->skipped++;
}

static gboolean
search_first (ClewMatch *match, ClewSearch *search, const ClewDefinition *definition)
{
  gboolean found = clew_search_match (search, definition);

  if (search->aborted)
    return FALSE;
  match->status = found ? CLEW_MATCHED : CLEW_SEARCH_FAILED;
  match->stopped_after = search->stopped_after;
  match->instances = search->progress.instances;
  if (found)
    count_leftovers (match, &search->state, definition->filter);

  clew_search_close_node (search, FALSE);
  match->tree = clew_tree_new (search->scope->trace, search->scope->types,
                               CLEW_TRIM (search->nodes), search->nodes.length);
  search->nodes.items = NULL;
  return TRUE;
}

static void
clear_attempt (gpointer attempt)
{
  g_array_unref (((ClewAttempt *) attempt)->misses);
}

/* Explaining every failure would cost more than the search, so this explains only the best. */
static gboolean
search_again (ClewMatch *match, ClewSearch *search, const ClewDefinition *definition)
{
  search->attempts = g_array_new (FALSE, FALSE, sizeof (ClewAttempt));
  g_array_set_clear_func (search->attempts, clear_attempt);
  search->stopped_after = match->stopped_after;
  search->wants_partial_tree = match->status == CLEW_SEARCH_FAILED;
  clew_search_match (search, definition);

  match->attempts = g_steal_pointer (&search->attempts);
  if (search->partial_tree != NULL)
    {
      clew_tree_unref (match->tree);
      match->tree = g_steal_pointer (&search->partial_tree);
      match->instances = match->stopped_after;
    }
  return !search->aborted;
}

static void
survey_tree (ClewMatch *match)
{
  const ClewTree *tree = match->tree;

  match->last_instance = CLEW_NONE;
  for (guint32 node = 0; node < tree->n_nodes; node++)
    if (tree->nodes[node].type == 0)
      match->unpaired += !clew_trace_is_paired (tree->trace, tree->nodes[node].datum);
    else if (clew_tree_kind (tree, node) == CLEW_NODE_INSTANCE)
      match->last_instance = node;
}

static gboolean
says_where_it_stopped (const ClewMatch *match)
{
  return match->status == CLEW_SEARCH_FAILED
         || (match->unmatched > 0 && match->stopped_after >= match->instances);
}

ClewMatch *
clew_match_new (ClewScope *scope, const ClewDefinition *definition, const ClewTree *within,
                GCancellable *cancellable, ClewFault *fault)
{
  g_autoptr (ClewMatch) match = g_atomic_rc_box_new0 (ClewMatch);
  ClewSearch search;
  gboolean finished;

  match->name = definition->name;
  clew_meter_begin (cancellable, _ ("Matching"), scope->trace->n_events);
  clew_search_init (&search, scope, within, cancellable, fault);
  finished = search_first (match, &search, definition);
  clew_search_clear (&search);

  if (finished && says_where_it_stopped (match))
    {
      clew_meter_begin (cancellable, _ ("Finding where the search stopped"),
                        scope->trace->n_events);
      clew_search_init (&search, scope, within, cancellable, fault);
      finished = search_again (match, &search, definition);
      clew_search_clear (&search);
    }
  if (!finished || !clew_match_check_relations (match, cancellable))
    return NULL;

  survey_tree (match);
  if (match->status == CLEW_MATCHED && match->broken != CLEW_ASSERTS_NOTHING)
    match->status = CLEW_RELATION_FAILED;
  return g_steal_pointer (&match);
}
