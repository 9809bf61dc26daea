/* Matches one instance of a p-chain: a try on each rank of its set. */

#include "clew-search.h"

/* An `onall` of mostly idle ranks makes nodes without taking events, so the trace is no bound. */
#define MOST_NODES (1u << 30)

void
clew_failure_recorder_note (ClewFailureRecorder *recorder, guint32 n_taken, ClewMissKind kind,
                            const ClewPattern *expected, guint32 rank, guint32 found)
{
  ClewMiss *miss = &recorder->miss;

  if (n_taken < recorder->n_taken)
    return;
  if (n_taken > recorder->n_taken || miss->kind != kind || miss->at_rank != rank
      || miss->found != found)
    g_ptr_array_set_size (recorder->expected, 0);
  if (!g_ptr_array_find (recorder->expected, expected, NULL))
    g_ptr_array_add (recorder->expected, (gpointer) expected);
  recorder->n_taken = n_taken;
  *miss = (ClewMiss){ kind, miss->rank, rank, found };
}

static const char *
join_expected (const GPtrArray *patterns)
{
  g_autoptr (GPtrArray) texts = g_ptr_array_new_null_terminated (0, g_free, TRUE);
  g_autofree char *joined = NULL;

  for (guint i = 0; i < patterns->len; i++)
    {
      g_autofree char *text = clew_span_text (((ClewPattern *) patterns->pdata[i])->span);

      if (!g_ptr_array_find_with_equal_func (texts, text, g_str_equal, NULL))
        g_ptr_array_add (texts, g_steal_pointer (&text));
    }
  joined = texts->len > 0 ? g_strjoinv (_ (" or "), (char **) texts->pdata) : g_strdup ("");
  return g_intern_string (joined);
}

/* Tells the higher ranks and the sleeping ones what a kept try has taken, and moves its cursor. */
static void
keep_try (ClewSearch *search, guint32 rank, guint32 first_node)
{
  ClewMatchState *state = &search->state;

  for (guint32 at = first_node; at < search->nodes.length; at++)
    {
      const ClewNode *node = &search->nodes.items[at];

      if (node->type != 0)
        continue;
      clew_retries_note_taken (&search->retries, node->datum);
      if (node->datum >= clew_trace_events_end (state->trace, rank))
        clew_match_state_put_in_the_way (state, node->datum);
    }
  /* No later try of this instance reads this rank's cursor, so it can move at once. */
  if (search->progress.home_end > 0)
    {
      CLEW_PUSH (search->old_cursors, ((ClewOldCursor){ rank, state->cursors[rank] }));
      state->cursors[rank] = search->progress.home_end;
      clew_retries_note_cursor (&search->retries, rank);
    }
}

static gboolean
try_rank (ClewSearch *search, const ClewDefinition *p_chain, ClewFilterView *view, guint32 rank)
{
  ClewCheckpoint mark = clew_search_mark (search);
  ClewHead head = { rank, search->state.cursors[rank], CLEW_NONE, .at_home = TRUE };

  search->progress.home_end = 0;
  clew_search_open_node (search, p_chain->behaviour_type, rank);
  if (!clew_search_chain (search, p_chain->pattern, view, head)
      || (!p_chain->on_all && search->progress.n_taken == mark.progress.n_taken))
    {
      clew_search_release (search, &mark, FALSE);
      return FALSE;
    }
  clew_search_close_node (search, FALSE);
  search->heads.length = mark.n_heads;
  keep_try (search, rank, mark.n_nodes);
  return TRUE;
}

static gboolean
try_all (ClewSearch *search, const ClewDefinition *p_chain, ClewFilterView *view)
{
  for (guint32 i = 0; i < p_chain->n_ranks; i++)
    if (!try_rank (search, p_chain, view, p_chain->ranks[i]))
      return FALSE;
  return TRUE;
}

static gboolean
try_some (ClewSearch *search, const ClewDefinition *p_chain, ClewFilterView *view)
{
  ClewCandidates *candidates = clew_retries_get_candidates (&search->retries, p_chain, view);

  for (guint32 rank = clew_set_next (&candidates->awake, 0); rank != CLEW_NONE;
       rank = clew_set_next (&candidates->awake, rank + 1))
    {
      search->looked_at = g_array_set_size (search->positions, 0);
      search->met_obstacle = FALSE;
      /* An event that a lower rank took blocks a try only in this instance, so the rank stays
       * awake. */
      if (!try_rank (search, p_chain, view, rank) && !search->met_obstacle)
        clew_retries_sleep (&search->retries, candidates, rank, search->looked_at);
    }
  search->looked_at = NULL;
  return TRUE;
}

/* The instance is known to fail. If no try failed, all took nothing, and all are reported. */
static gboolean
explain_tries (ClewSearch *search, const ClewDefinition *p_chain, ClewFilterView *view,
               GArray *misses)
{
  g_autoptr (GArray) idle = g_array_new (FALSE, FALSE, sizeof (ClewMiss));
  g_autoptr (GPtrArray) expected = g_ptr_array_new ();

  for (guint32 i = 0; i < p_chain->n_ranks; i++)
    {
      guint32 rank = p_chain->ranks[i];
      ClewFailureRecorder recorder = { .miss = { CLEW_MISS_EMPTY, rank, rank, CLEW_NONE },
                                       expected };
      gboolean kept;

      g_ptr_array_set_size (expected, 0);
      search->recorder = &recorder;
      kept = try_rank (search, p_chain, view, rank);
      recorder.miss.expected = join_expected (expected);
      g_array_append_val (kept ? idle : misses, recorder.miss);
    }
  search->recorder = NULL;
  if (misses->len == 0)
    g_array_append_vals (misses, idle->data, idle->len);
  return FALSE;
}

gboolean
clew_search_instance (ClewSearch *search, const ClewDefinition *p_chain, ClewFilterView *view,
                      GArray *misses)
{
  ClewCheckpoint mark = clew_search_mark (search);
  gboolean matched;

  if (search->nodes.length > MOST_NODES && !search->aborted)
    search->aborted = !clew_fail (search->fault, p_chain->pattern->span,
                                  _ ("the tree has grown past %u nodes"), MOST_NODES);
  clew_search_open_node (search, p_chain->node_type, 0);
  if (misses != NULL)
    matched = explain_tries (search, p_chain, view, misses);
  else
    matched = (p_chain->on_all ? try_all : try_some) (search, p_chain, view);
  clew_match_state_clear_the_way (&search->state);

  if (!matched || search->progress.n_taken == mark.progress.n_taken)
    {
      clew_search_release (search, &mark, TRUE);
      return FALSE;
    }
  clew_search_close_node (search, FALSE);
  search->progress.instances++;
  return TRUE;
}
