#include "clew-picking.h"

#include "clew-background-task.h"
#include "clew-builder.h"
#include "clew-document-private.h"
#include "clew-places.h"

/* The search for a selection's calls and events */

typedef struct
{
  ClewSelection selection;
  ClewChoice choice;
  ClewChoiceContext context;
  gboolean is_at_site; /* the choice has yet to be made from .site */
  guint32 site;
  ClewScene *scene;   /* nullable */
  ClewSubset *subset; /* NULL until it is found */
  char *title;
} Search;

static void
free_search (gpointer data)
{
  Search *search = data;

  clew_choice_clear (&search->choice);
  clew_trace_unref (search->context.trace);
  g_clear_pointer (&search->context.loop_items, g_ptr_array_unref);
  g_clear_pointer (&search->context.steps, clew_timeline_unref);
  g_clear_pointer (&search->scene, clew_scene_unref);
  g_clear_pointer (&search->subset, clew_subset_unref);
  g_free (search->title);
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
  event = clew_trace_event_from_plain (tree->trace, event);
  for (guint32 node = 0; node < tree->n_nodes; node++)
    if (tree->nodes[node].datum == event && clew_tree_kind (tree, node) == CLEW_NODE_EVENT)
      return node;
  return CLEW_NONE;
}

static void
search_under_node (gpointer data, GCancellable *cancellable)
{
  Search *search = data;

  search->subset = clew_subset_new (search->context.trace);
  clew_subset_add_node (search->subset, search->scene->tree, search->selection.shown);
  clew_subset_finish (search->subset, cancellable);
}

static ClewSelection
describe_choice (const ClewChoice *choice)
{
  const guint32 *numbers = CLEW_INDICES (choice->numbers);
  ClewSelection selection = { CLEW_NONE, CLEW_NONE, .kind = choice->kind };

  if (choice->kind == CLEW_SELECTED_PAIR)
    {
      selection.senders = (ClewRankRange){ numbers[0], numbers[1] };
      selection.receivers = (ClewRankRange){ numbers[2], numbers[3] };
    }
  else if (choice->kind == CLEW_SELECTED_LINE)
    {
      selection.file = choice->text;
      selection.line = numbers[0];
    }
  return selection;
}

static void
search_for_choice (gpointer data, GCancellable *cancellable)
{
  Search *search = data;

  if (search->is_at_site)
    search->choice = clew_choice_at_site (search->context.trace, search->site);
  if (search->subset == NULL)
    search->subset =
        clew_choice_resolve (&search->choice, &search->context, &search->title, cancellable);
  if (search->subset == NULL)
    return;
  search->selection = describe_choice (&search->choice);
  if (search->scene == NULL)
    return;
  search->selection.node = find_first_leaf (search->scene->match->tree, search->subset);
  search->selection.shown = clew_scene_to_shown (search->scene, search->selection.node);
}

static void start_search (ClewDocument *self, Search search);

static void
take_subset (gpointer document, gpointer data)
{
  ClewDocument *self = document;

  clew_document_stop_search (self);
  g_clear_pointer (&self->subset, clew_subset_unref);
  self->subset = g_steal_pointer (&((Search *) data)->subset);
  g_signal_emit_by_name (self, "subset-changed");
}

static void
take_choice (gpointer document, gpointer data)
{
  ClewDocument *self = document;
  Search *search = data;

  if (search->subset == NULL)
    {
      clew_document_select_node (self, CLEW_NONE);
      return;
    }
  if (search->scene != self->scene)
    {
      start_search (self, (Search){ .choice = clew_choice_copy (&search->choice),
                                    .subset = g_steal_pointer (&search->subset),
                                    .title = g_steal_pointer (&search->title) });
      return;
    }
  clew_document_stop_search (self);
  g_clear_pointer (&self->subset, clew_subset_unref);
  self->subset = g_steal_pointer (&search->subset);
  clew_choice_clear (&self->choice);
  self->choice = clew_choice_copy (&search->choice);
  g_free (self->selection_title);
  self->selection_title = g_steal_pointer (&search->title);
  self->selection_recorded &= search->selection.node == self->selection.node;
  self->selection = search->selection;
  g_signal_emit_by_name (self, "selection-changed");
  g_signal_emit_by_name (self, "subset-changed");
}

/* Takes all that @search holds, and gives it the trace and the scene. */
static void
start_search (ClewDocument *self, Search search)
{
  static const ClewTaskType of_node = { search_under_node, take_subset, free_search };
  static const ClewTaskType of_choice = { search_for_choice, take_choice, free_search };
  gboolean is_node = search.choice.kind == CLEW_SELECTED_NODE && !search.is_at_site;

  search.context.trace = clew_trace_ref (self->trace);
  if (self->scene != NULL)
    {
      search.scene = clew_scene_ref (self->scene);
      search.context.tree = self->scene->match->tree;
    }
  clew_task_start (&self->search, is_node ? &of_node : &of_choice,
                   g_memdup2 (&search, sizeof search), self);
  if (clew_document_is_searching_long (self))
    g_signal_emit_by_name (self, "activity-changed");
}

void
clew_document_select (ClewDocument *self, ClewSelection selection)
{
  self->selection_recorded &= selection.node == self->selection.node;
  self->selection = selection;
  clew_choice_clear (&self->choice);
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
clew_document_select_node (ClewDocument *self, guint32 node)
{
  guint32 shown = node != CLEW_NONE ? clew_scene_to_shown (self->scene, node) : CLEW_NONE;

  clew_document_select (self, (ClewSelection){ node, shown });
}

void
clew_document_carry_selection (ClewDocument *self)
{
  if (self->search == NULL && self->subset != NULL)
    start_search (self, (Search){ .choice = clew_choice_copy (&self->choice),
                                  .subset = clew_subset_ref (self->subset),
                                  .title = g_strdup (self->selection_title) });
}

/* The kinds of selection */

void
clew_document_select_choice (ClewDocument *self, ClewChoice choice)
{
  start_search (self, (Search){ .choice = choice });
}

void
clew_document_select_places (ClewDocument *self, const ClewPlace *places, guint n_places,
                             const char *title)
{
  clew_document_select_choice (self, clew_choice_make (CLEW_SELECTED_PLACES, places,
                                                       n_places * CLEW_NUMBERS_PER_PLACE, title));
}

void
clew_document_select_pair (ClewDocument *self, ClewRankRange senders, ClewRankRange receivers)
{
  const guint32 ends[] = { senders.first, senders.end, receivers.first, receivers.end };

  clew_document_select_choice (
      self, clew_choice_make (CLEW_SELECTED_PAIR, ends, G_N_ELEMENTS (ends), NULL));
}

void
clew_document_select_line (ClewDocument *self, const char *file, guint32 line)
{
  clew_document_select_choice (self, clew_choice_make (CLEW_SELECTED_LINE, &line, 1, file));
}

void
clew_document_select_site (ClewDocument *self, guint32 site)
{
  const ClewSite *own = clew_trace_site (self->trace, site);

  if (clew_site_has_line (own))
    clew_document_select_line (self, own->file, own->line);
  else
    start_search (self, (Search){ .is_at_site = TRUE, .site = site });
}

void
clew_document_select_loop (ClewDocument *self, const ClewLoops *loops, const int *path, int depth)
{
  start_search (self, (Search){ .choice = clew_choice_make (CLEW_SELECTED_LOOP, path, depth, NULL),
                                .context.loop_items = g_ptr_array_ref (loops->items) });
}

void
clew_document_select_ranks (ClewDocument *self, const GArray *ranks)
{
  clew_document_select_choice (
      self, clew_choice_make (CLEW_SELECTED_RANKS, ranks->data, ranks->len, NULL));
}

void
clew_document_select_steps (ClewDocument *self, ClewTimeline *timeline, guint32 begin, guint32 end)
{
  const guint32 ends[] = { begin, end };

  start_search (self, (Search){ .choice = clew_choice_make (CLEW_SELECTED_STEPS, ends,
                                                            G_N_ELEMENTS (ends), NULL),
                                .context.steps = clew_timeline_ref (timeline) });
}

/* Lines that are shown, but not selected */

/* A summary file comes with no trace, so the site gets one of its own. */
void
clew_document_pick_line (ClewDocument *self, const ClewSite *site, const ClewSourceFile *source,
                         GArray *ranks)
{
  g_autoptr (ClewBuilder) builder = clew_builder_new (1, "summary");
  g_autoptr (GArray) sites = clew_sites_new ();
  ClewSite innermost = { site->file, site->function, site->module, site->line,
                         .entry = site->entry };
  ClewSiteRanks place = { clew_builder_add_site (builder, &innermost), g_array_ref (ranks) };
  g_autoptr (ClewTrace) trace = NULL;

  if (source != NULL)
    clew_builder_add_source_file (builder, source);
  trace = clew_builder_finish (builder, NULL, NULL);
  g_array_append_val (sites, place);
  clew_document_pick_sites (self, trace, sites);
}

void
clew_document_pick_sites (ClewDocument *self, ClewTrace *trace, GArray *sites)
{
  g_signal_emit_by_name (self, "line-picked", &(ClewPickedLine){ trace, sites });
}

void
clew_document_pick_waiting (ClewDocument *self, ClewTrace *trace, GArray *sites)
{
  g_signal_emit_by_name (self, "line-picked", &(ClewPickedLine){ trace, sites, TRUE });
}
