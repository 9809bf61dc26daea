/* Matches phases in order, and keeps track of where the search stops. */

#include "clew-search.h"

static gboolean match_phases (ClewSearch *search, const ClewPattern *pattern, ClewFilterView *view);

/* Notes that @name failed just now.
 * Returns: (transfer none) (nullable): the misses to fill in, if the report wants this failure. */
static GArray *
note_failure (ClewSearch *search, const char *name)
{
  ClewAttempt attempt = { g_intern_string (name) };

  if (search->attempts == NULL)
    {
      search->stopped_after = MAX (search->stopped_after, search->progress.instances);
      return NULL;
    }
  if (search->progress.instances != search->stopped_after)
    return NULL;
  for (guint i = 0; i < search->attempts->len; i++)
    if (g_array_index (search->attempts, ClewAttempt, i).looking_for == attempt.looking_for)
      return NULL;

  if (search->wants_partial_tree && search->partial_tree == NULL)
    search->partial_tree = clew_search_copy_tree (search);
  attempt.misses = g_array_new (FALSE, FALSE, sizeof (ClewMiss));
  g_array_append_val (search->attempts, attempt);
  return attempt.misses;
}

static guint32
leftover_on (const ClewSearch *search, const ClewFilterView *view, guint32 rank)
{
  return clew_match_state_next (&search->state, view, rank, search->state.cursors[rank]);
}

static gboolean
is_at_end (ClewSearch *search, const ClewFilterView *view)
{
  const ClewTrace *trace = search->state.trace;

  /* Start with the rank that was unfinished last time, and skip the ranks that have no event left
   * anywhere. */
  if (leftover_on (search, view, search->unfinished_rank) != CLEW_NONE)
    return FALSE;
  for (guint32 event = clew_set_next (&view->untaken, 0); event != CLEW_NONE;
       event =
           clew_set_next (&view->untaken, clew_trace_events_end (trace, search->unfinished_rank)))
    {
      search->unfinished_rank = clew_trace_rank_of (trace, event);
      if (leftover_on (search, view, search->unfinished_rank) != CLEW_NONE)
        return FALSE;
    }
  return TRUE;
}

static gboolean
match_end (ClewSearch *search, const ClewPattern *pattern, ClewFilterView *view)
{
  GArray *misses;

  if (is_at_end (search, view))
    return TRUE;
  misses = note_failure (search, "end");
  for (guint32 rank = 0; misses != NULL && rank < search->state.trace->n_ranks; rank++)
    {
      ClewMiss miss = { CLEW_MISS_LEFTOVER, rank, rank, leftover_on (search, view, rank), "end" };

      if (miss.found != CLEW_NONE)
        g_array_append_val (misses, miss);
    }
  return FALSE;
}

static gboolean
match_in_node (ClewSearch *search, guint32 type, const ClewPattern *pattern, ClewFilterView *view)
{
  clew_search_open_node (search, type, 0);
  if (!match_phases (search, pattern, view))
    return FALSE;
  clew_search_close_node (search, TRUE);
  return TRUE;
}

static gboolean
match_use (ClewSearch *search, const ClewPattern *pattern, ClewFilterView *outer)
{
  const ClewDefinition *definition = pattern->definition;
  ClewFilterView *view = clew_search_view_of (search, definition, outer);
  GArray *misses;

  if (definition->kind == CLEW_STATEMENT_PT_CHAIN)
    return match_in_node (search, definition->node_type, definition->pattern, view);
  if (clew_search_instance (search, definition, view, NULL))
    return TRUE;
  if ((misses = note_failure (search, definition->name)) != NULL)
    clew_search_instance (search, definition, view, misses);
  return FALSE;
}

static gboolean
match_bracket (ClewSearch *search, const ClewPattern *pattern, ClewFilterView *view)
{
  if (pattern->node_type == CLEW_NONE)
    return match_phases (search, pattern->parts[0], view);
  return match_in_node (search, pattern->node_type, pattern->parts[0], view);
}

static gboolean
match_sequence (ClewSearch *search, const ClewPattern *pattern, ClewFilterView *view)
{
  for (guint i = 0; i < pattern->n_parts; i++)
    if (!match_phases (search, pattern->parts[i], view))
      return FALSE;
  return TRUE;
}

static gboolean
attempt (ClewSearch *search, const ClewPattern *pattern, ClewFilterView *view)
{
  ClewCheckpoint mark = clew_search_mark (search);

  if (match_phases (search, pattern, view))
    return TRUE;
  clew_search_release (search, &mark, TRUE);
  return FALSE;
}

static gboolean
match_choice (ClewSearch *search, const ClewPattern *pattern, ClewFilterView *view)
{
  for (guint i = 0; i < pattern->n_parts; i++)
    if (attempt (search, pattern->parts[i], view))
      return TRUE;
  return pattern->kind == CLEW_PATTERN_OPTION;
}

static gboolean
match_repetition (ClewSearch *search, const ClewPattern *pattern, ClewFilterView *view)
{
  gboolean counted = pattern->kind == CLEW_PATTERN_COUNT;
  gint64 required = counted ? pattern->count : pattern->kind == CLEW_PATTERN_PLUS;

  for (gint64 round = 0; !counted || round < required; round++)
    {
      guint32 n_taken = search->progress.n_taken;

      if (!attempt (search, pattern->parts[0], view))
        return round >= required;
      /* A round that takes nothing changes nothing, so all the later ones would do the same. */
      if (search->progress.n_taken == n_taken)
        break;
    }
  return TRUE;
}

/* After a failure, the caller releases. */
static gboolean
match_phases (ClewSearch *search, const ClewPattern *pattern, ClewFilterView *view)
{
  static gboolean (*const matchers[]) (ClewSearch *, const ClewPattern *, ClewFilterView *) = {
    [CLEW_PATTERN_USE] = match_use,          [CLEW_PATTERN_SEQUENCE] = match_sequence,
    [CLEW_PATTERN_CHOICE] = match_choice,    [CLEW_PATTERN_OPTION] = match_choice,
    [CLEW_PATTERN_STAR] = match_repetition,  [CLEW_PATTERN_PLUS] = match_repetition,
    [CLEW_PATTERN_COUNT] = match_repetition, [CLEW_PATTERN_BRACKET] = match_bracket,
    [CLEW_PATTERN_END] = match_end,
  };

  return clew_search_tick (search) && matchers[pattern->kind](search, pattern, view);
}

gboolean
clew_search_match (ClewSearch *search, const ClewDefinition *match)
{
  clew_search_open_node (search, match->node_type, 0);
  return attempt (search, match->pattern, clew_match_state_get_view (&search->state, match->filter))
         && search->progress.n_taken > 0;
}
