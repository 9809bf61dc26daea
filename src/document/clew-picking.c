#include "clew-picking.h"

#include "clew-builder.h"
#include "clew-table.h"

static guint32
find_node (const ClewTree *tree, guint32 event)
{
  for (guint32 node = 0; node < tree->n_nodes; node++)
    if (tree->nodes[node].datum == event && clew_tree_kind (tree, node) == CLEW_NODE_EVENT)
      return node;
  return CLEW_NONE;
}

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
  clew_document_select_node (self, event < end ? find_node (tree, event) : CLEW_NONE);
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

/* @event is the plain trace's. A script that merges multicasts numbers events anew. */
static void
select_event (ClewDocument *self, guint32 event)
{
  const ClewTrace *plain = clew_document_get_trace (self)->plain;
  const ClewScene *scene = clew_document_get_scene (self);

  if (scene == NULL || event == CLEW_NONE)
    clew_document_select_node (self, CLEW_NONE);
  else if (scene->match->tree->trace->n_events == plain->n_events)
    clew_document_select_node (self, find_node (scene->match->tree, event));
  else
    clew_document_select_call (self, clew_trace_rank_of (plain, event), plain->events[event].call);
}

void
clew_document_select_places (ClewDocument *self, const ClewPlace *places, guint n_places)
{
  ClewTrace *trace = clew_document_get_trace (self);
  g_autoptr (GArray) sites = g_array_new (FALSE, FALSE, sizeof (ClewSiteRanks));
  g_autoptr (ClewTable) table = clew_table_new ();
  guint32 event = CLEW_NONE;

  g_array_set_clear_func (sites, clear_site);
  for (const ClewPlace *place = places; place < places + n_places; place++)
    {
      guint32 site = clew_place_site (trace, *place);
      guint32 index = clew_table_add (table, &site, sizeof site);

      if (index == sites->len)
        g_array_append_vals (sites, (&(ClewSiteRanks){ site, clew_indices_new () }), 1);
      clew_indices_add (g_array_index (sites, ClewSiteRanks, index).ranks, place->rank);
      if (event == CLEW_NONE)
        event = place->event;
    }
  for (guint i = 0; i < sites->len; i++)
    clew_indices_sort_unique (g_array_index (sites, ClewSiteRanks, i).ranks);
  select_event (self, event);
  g_signal_emit_by_name (self, "line-picked", &(ClewPickedLine){ trace, sites });
}

void
clew_document_select_site (ClewDocument *self, guint32 site)
{
  const ClewTrace *trace = clew_document_get_trace (self);
  g_autoptr (GArray) places = g_array_new (FALSE, FALSE, sizeof (ClewPlace));

  for (ClewPlace place = { 0, 0, CLEW_NONE }; place.rank < trace->n_ranks; place.rank++)
    for (place.call = 0; place.call < trace->ranks[place.rank].n_calls; place.call++)
      if (clew_place_site (trace, place) == site)
        {
          g_array_append_val (places, place);
          break;
        }
  if (places->len > 0)
    clew_document_select_places (self, &g_array_index (places, ClewPlace, 0), places->len);
}
