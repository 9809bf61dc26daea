#include "clew-picking.h"

#include "clew-builder.h"
#include "clew-document-private.h"
#include "clew-loops-text.h"
#include "clew-places.h"
#include "clew-ranks.h"
#include "clew-table.h"

#define MAX_RANK_PARTS 6

static guint32
find_node (const ClewTree *tree, guint32 event)
{
  for (guint32 node = 0; node < tree->n_nodes; node++)
    if (tree->nodes[node].datum == event && clew_tree_kind (tree, node) == CLEW_NODE_EVENT)
      return node;
  return CLEW_NONE;
}

static guint32
find_node_from_call (const ClewTree *tree, guint32 rank, guint32 call)
{
  guint32 event = tree->trace->first_event[rank];
  guint32 end = tree->trace->first_event[rank + 1];

  while (event < end && tree->trace->events[event].call < call)
    event++;
  return event < end ? find_node (tree, event) : CLEW_NONE;
}

/* The search for a selection's calls and events */

typedef struct
{
  ClewSelection selection;
  char *title;
  ClewSubset *subset;
  gboolean is_finished;
  ClewScene *scene; /* nullable */
} Search;

static void
free_search (gpointer data)
{
  Search *search = data;

  g_free (search->title);
  clew_subset_unref (search->subset);
  g_clear_pointer (&search->scene, clew_scene_unref);
  g_free (search);
}

static guint32
find_first_leaf (const ClewTree *tree, const ClewSubset *subset)
{
  guint32 event = subset->first.event;

  if (event == CLEW_NONE)
    event = clew_bitset_next (&subset->events, 0);
  if (event == CLEW_NONE)
    return CLEW_NONE;
  return find_node (tree, clew_trace_event_from_plain (tree->trace, event));
}

static void
run_search (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Search *search = data;
  ClewSelection *selection = &search->selection;

  if (g_task_return_error_if_cancelled (task))
    return;
  if (!search->is_finished)
    {
      if (selection->kind == CLEW_SELECTED_NODE)
        clew_subset_add_node (search->subset, search->scene->tree, selection->shown);
      else if (selection->kind == CLEW_SELECTED_PAIR)
        clew_subset_add_messages (search->subset, selection->senders, selection->receivers);
      else if (selection->kind == CLEW_SELECTED_LINE)
        clew_subset_add_line (search->subset, selection->file, selection->line);
      clew_subset_finish (search->subset);
    }
  if (selection->kind != CLEW_SELECTED_NODE)
    {
      selection->node = selection->shown = CLEW_NONE;
      if (search->scene != NULL)
        {
          selection->node = find_first_leaf (search->scene->match->tree, search->subset);
          selection->shown = clew_scene_to_shown (search->scene, selection->node);
        }
    }
  g_task_return_boolean (task, TRUE);
}

static void start_search (ClewDocument *self, Search search);

static void
take_search (GObject *source, GAsyncResult *result, gpointer unused)
{
  ClewDocument *self = CLEW_DOCUMENT (source);
  Search *search = g_task_get_task_data (G_TASK (result));

  if (!g_task_propagate_boolean (G_TASK (result), NULL))
    return;
  g_clear_object (&self->search);
  if (search->selection.kind != CLEW_SELECTED_NODE && search->scene != self->scene)
    {
      start_search (self, (Search){ search->selection, g_steal_pointer (&search->title),
                                    clew_subset_ref (search->subset), TRUE });
      return;
    }
  g_clear_pointer (&self->subset, clew_subset_unref);
  self->subset = clew_subset_ref (search->subset);
  if (search->selection.kind != CLEW_SELECTED_NODE)
    {
      g_free (self->selection_title);
      self->selection_title = g_steal_pointer (&search->title);
      self->selection_recorded &= search->selection.node == self->selection.node;
      self->selection = search->selection;
      g_signal_emit_by_name (self, "selection-changed");
    }
  g_signal_emit_by_name (self, "subset-changed");
}

/* Takes the title and the subset. */
static void
start_search (ClewDocument *self, Search search)
{
  g_autoptr (GTask) task = NULL;

  clew_document_stop_search (self);
  self->search = g_cancellable_new ();
  if (search.subset == NULL)
    search.subset = clew_subset_new (self->trace);
  search.scene = self->scene != NULL ? clew_scene_ref (self->scene) : NULL;
  task = g_task_new (self, self->search, take_search, NULL);
  g_task_set_task_data (task, g_memdup2 (&search, sizeof search), free_search);
  g_task_run_in_thread (task, run_search);
}

void
clew_document_stop_search (ClewDocument *self)
{
  g_cancellable_cancel (self->search);
  g_clear_object (&self->search);
}

void
clew_document_select (ClewDocument *self, ClewSelection selection)
{
  self->selection_recorded &= selection.node == self->selection.node;
  self->selection = selection;
  g_clear_pointer (&self->selection_title, g_free);
  if (selection.shown != CLEW_NONE)
    start_search (self, (Search){ selection });
  else
    {
      clew_document_stop_search (self);
      g_clear_pointer (&self->subset, clew_subset_unref);
    }
  g_signal_emit_by_name (self, "selection-changed");
  if (selection.shown == CLEW_NONE)
    g_signal_emit_by_name (self, "subset-changed");
}

void
clew_document_carry_selection (ClewDocument *self)
{
  if (self->search == NULL && self->subset != NULL)
    start_search (self, (Search){ self->selection, g_strdup (self->selection_title),
                                  clew_subset_ref (self->subset), TRUE });
}

/* The kinds of selection */

void
clew_document_select_call (ClewDocument *self, guint32 rank, guint32 call)
{
  if (self->scene != NULL)
    clew_document_select_node (self, find_node_from_call (self->scene->match->tree, rank, call));
}

void
clew_document_select_places (ClewDocument *self, const ClewPlace *places, guint n_places,
                             const char *title)
{
  ClewSubset *subset = clew_subset_new (self->trace);

  for (guint i = 0; i < n_places; i++)
    clew_subset_add_place (subset, places[i]);
  clew_document_select_subset (self, subset, title);
}

void
clew_document_select_subset (ClewDocument *self, ClewSubset *subset, const char *title)
{
  start_search (self, (Search){ { .kind = CLEW_SELECTED_PLACES }, g_strdup (title), subset });
}

void
clew_document_select_pair (ClewDocument *self, ClewRankRange senders, ClewRankRange receivers)
{
  g_autofree char *from = clew_rank_range_to_text (senders);
  g_autofree char *to = clew_rank_range_to_text (receivers);

  start_search (
      self, (Search){ { .kind = CLEW_SELECTED_PAIR, .senders = senders, .receivers = receivers },
                      g_strdup_printf (_ ("Messages from %s to %s"), from, to) });
}

void
clew_document_select_line (ClewDocument *self, const char *file, guint32 line)
{
  g_autofree char *name = g_path_get_basename (file);

  start_search (self, (Search){ { .kind = CLEW_SELECTED_LINE, .file = file, .line = line },
                                g_strdup_printf (_ ("Calls at %s:%u"), name, line) });
}

void
clew_document_select_site (ClewDocument *self, guint32 site)
{
  const ClewSite *own = clew_trace_site (self->trace, site);
  g_autoptr (GArray) places = g_array_new (FALSE, FALSE, sizeof (ClewPlace));

  if (clew_site_has_line (own))
    {
      clew_document_select_line (self, own->file, own->line);
      return;
    }
  for (ClewPlace place = { 0, 0, CLEW_NONE }; place.rank < self->trace->n_ranks; place.rank++)
    for (place.call = 0; place.call < self->trace->ranks[place.rank].n_calls; place.call++)
      if (clew_place_site (self->trace, place) == site)
        {
          g_array_append_val (places, place);
          break;
        }
  clew_document_select_places (self, (const void *) places->data, places->len, NULL);
}

void
clew_document_select_loop (ClewDocument *self, const ClewLoops *loops, const int *path, int depth)
{
  ClewSubset *subset = clew_subset_new (self->trace);
  const ClewLoopItem *item = loops->items->pdata[path[0]];
  GString *title = g_string_new (NULL);

  for (int i = 1; i < depth; i++)
    item = item->items->pdata[path[i]];
  clew_loop_item_append_title (title, item);
  clew_subset_add_loop (subset, loops, path, depth);
  start_search (self,
                (Search){ { .kind = CLEW_SELECTED_LOOP }, g_string_free (title, FALSE), subset });
}

void
clew_document_select_ranks (ClewDocument *self, const GArray *ranks)
{
  ClewSubset *subset = clew_subset_new (self->trace);
  g_autofree char *text = clew_ranks_to_text (ranks, MAX_RANK_PARTS);
  char *title = g_strdup_printf (ngettext ("Rank %s", "Ranks %s", ranks->len), text);

  for (guint i = 0; i < ranks->len; i++)
    clew_subset_add_rank (subset, CLEW_INDEX (ranks, i));
  start_search (self, (Search){ { .kind = CLEW_SELECTED_RANKS }, title, subset });
}

/* Lines that are shown, but not selected */

/* A summary file comes with no trace, so the site gets one of its own. */
void
clew_document_pick_line (ClewDocument *self, const ClewSite *site, GArray *ranks)
{
  g_autoptr (ClewBuilder) builder = clew_builder_new (1, "summary");
  g_autoptr (GArray) sites = clew_sites_new ();
  ClewSite innermost = { site->file, site->function, site->module, site->line };
  ClewSiteRanks place = { clew_builder_add_site (builder, &innermost), g_array_ref (ranks) };
  g_autoptr (ClewTrace) trace = clew_builder_finish (builder, NULL, NULL);

  g_array_append_val (sites, place);
  g_signal_emit_by_name (self, "line-picked", &(ClewPickedLine){ trace, sites });
}

void
clew_document_pick_places (ClewDocument *self, const ClewPlace *places, guint n_places)
{
  g_autoptr (GArray) sites = clew_sites_new ();
  g_autoptr (ClewTable) table = clew_table_new ();

  for (const ClewPlace *place = places; place < places + n_places; place++)
    {
      guint32 site = clew_place_site (self->trace, *place);
      guint32 index = clew_table_add (table, &site, sizeof site);

      if (index == sites->len)
        clew_sites_append (sites, site);
      clew_sites_add_rank (sites, index, place->rank);
    }
  g_signal_emit_by_name (self, "line-picked", &(ClewPickedLine){ self->trace, sites });
}
