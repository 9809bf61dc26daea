#include "clew-picking.h"

#include "clew-builder.h"

void
clew_document_select_call (ClewDocument *self, guint32 rank, guint32 call)
{
  const ClewScene *scene = clew_document_get_scene (self);
  const ClewTree *tree = scene != NULL ? scene->match->tree : NULL;
  guint32 event, end;

  if (tree == NULL)
    return;
  event = tree->trace->first_event[rank];
  end = tree->trace->first_event[rank + 1];
  while (event < end && tree->trace->events[event].call < call)
    event++;
  for (guint32 node = 0; event < end && node < tree->n_nodes; node++)
    if (tree->nodes[node].datum == event && clew_tree_kind (tree, node) == CLEW_NODE_EVENT)
      {
        clew_document_select_node (self, node);
        return;
      }
  clew_document_select_node (self, CLEW_NONE);
}

gboolean
clew_document_get_selected_call (ClewDocument *self, guint32 *rank, guint32 *call)
{
  guint32 selected = clew_document_get_selection (self)->node;
  const ClewTree *tree = selected != CLEW_NONE ? clew_document_get_scene (self)->match->tree : NULL;

  for (guint32 node = selected; tree != NULL && node < tree->nodes[selected].end; node++)
    if (clew_tree_kind (tree, node) == CLEW_NODE_EVENT)
      {
        *rank = clew_trace_rank_of (tree->trace, tree->nodes[node].datum);
        *call = tree->trace->events[tree->nodes[node].datum].call;
        return TRUE;
      }
  return FALSE;
}

static void
clear_site (gpointer site)
{
  g_array_unref (((ClewSiteRanks *) site)->ranks);
}

/* A summary file comes with no trace, so the site gets one of its own. */
void
clew_document_pick_line (ClewDocument *self, const ClewSite *site, GArray *ranks)
{
  g_autoptr (ClewBuilder) builder = clew_builder_new (1, "summary");
  g_autoptr (GArray) sites = g_array_new (FALSE, FALSE, sizeof (ClewSiteRanks));
  ClewSite innermost = { site->file, site->function, site->module, site->line };
  ClewSiteRanks place = { clew_builder_add_site (builder, &innermost), g_array_ref (ranks) };
  g_autoptr (ClewTrace) trace = clew_builder_finish (builder, NULL, NULL);

  g_array_set_clear_func (sites, clear_site);
  g_array_append_val (sites, place);
  g_signal_emit_by_name (self, "line-picked", &(ClewPickedLine){ trace, sites });
}
