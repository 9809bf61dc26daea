/* Matches a chain at a head. */

#include "clew-search.h"

static gboolean
miss (ClewSearch *search, ClewMissKind kind, const ClewPattern *expected, ClewHead head,
      guint32 found)
{
  if (search->recorder != NULL)
    clew_failure_recorder_note (search->recorder, search->progress.n_taken, kind, expected,
                                head.rank, found);
  return FALSE;
}

static void
look_at (ClewSearch *search, guint32 rank, guint32 event)
{
  if (search->looked_at != NULL)
    clew_indices_add (search->looked_at, clew_retries_position (search->state.trace, rank, event));
}

static inline gboolean
end_with (ClewSearch *search, ClewHead head)
{
  CLEW_PUSH (search->heads, head);
  return TRUE;
}

static guint32
find_event (ClewSearch *search, const ClewFilterView *view, ClewHead head)
{
  /* A head that has just followed a message sees its receive whatever the filter. */
  if (!head.at_home && head.last == CLEW_NONE
      && !clew_bits_get (search->state.taken, head.position))
    return head.position;
  return clew_match_state_next (&search->state, view, head.rank, head.position);
}

static gboolean
match_event (ClewSearch *search, const ClewPattern *pattern, ClewFilterView *view, ClewHead head)
{
  ClewMatchState *state = &search->state;
  guint32 event = find_event (search, view, head);
  ClewNode leaf = { search->progress.open_node, search->nodes.length + 1, 0, event };

  look_at (search, head.rank, event);
  if (head.at_home && state->in_the_way->len > 0)
    {
      guint32 obstacle = clew_set_next (&view->in_the_way, head.position);

      if (obstacle < MIN (event, clew_trace_events_end (state->trace, head.rank)))
        {
          search->met_obstacle = TRUE;
          return miss (search, CLEW_MISS_TAKEN, pattern, head, obstacle);
        }
    }
  if (event == CLEW_NONE || !clew_match_state_fits (state, pattern, event))
    return miss (search, CLEW_MISS_EVENT, pattern, head, event);

  clew_match_state_take (state, event);
  CLEW_PUSH (search->nodes, leaf);
  search->progress.n_taken++;
  if (head.at_home)
    search->progress.home_end = MAX (search->progress.home_end, event + 1);
  return end_with (search, (ClewHead){ head.rank, event + 1, event, head.at_home });
}

static gboolean
match_follow (ClewSearch *search, const ClewPattern *pattern, ClewFilterView *view, ClewHead head)
{
  const ClewTrace *trace = search->state.trace;
  guint32 n_receives = 0;
  const guint32 *receives =
      head.last != CLEW_NONE ? clew_trace_receives (trace, head.last, &n_receives) : NULL;

  for (guint32 i = 0; i < n_receives; i++)
    {
      if (receives[i] == CLEW_NONE)
        return miss (search, CLEW_MISS_FOLLOW, pattern, head, head.last);
      look_at (search, 0, receives[i]);
      if (clew_bits_get (search->state.taken, receives[i]))
        return miss (search, CLEW_MISS_FOLLOW, pattern, head, head.last);
      end_with (search,
                (ClewHead){ clew_trace_rank_of (trace, receives[i]), receives[i], CLEW_NONE });
    }
  return n_receives > 0 || miss (search, CLEW_MISS_FOLLOW, pattern, head, head.last);
}

static gboolean
match_use (ClewSearch *search, const ClewPattern *pattern, ClewFilterView *view, ClewHead head)
{
  const ClewDefinition *chain = pattern->definition;

  clew_search_open_node (search, chain->node_type, head.rank);
  if (!clew_search_chain (search, chain->pattern, clew_search_view_of (search, chain, view), head))
    return FALSE;
  clew_search_close_node (search, TRUE);
  return TRUE;
}

static gboolean
match_return (ClewSearch *search, const ClewPattern *pattern, ClewFilterView *view, ClewHead head)
{
  guint32 n_heads = search->heads.length;

  if (!clew_search_chain (search, pattern->parts[0], view, head))
    return FALSE;
  search->heads.length = n_heads;
  return end_with (search, head);
}

static gboolean
match_choice (ClewSearch *search, const ClewPattern *pattern, ClewFilterView *view, ClewHead head)
{
  ClewCheckpoint mark = clew_search_mark (search);

  for (guint i = 0; i < pattern->n_parts; i++)
    {
      if (clew_search_chain (search, pattern->parts[i], view, head))
        return TRUE;
      clew_search_release (search, &mark, FALSE);
    }
  return pattern->kind == CLEW_PATTERN_OPTION && end_with (search, head);
}

/* Sequences, repetitions and `&` all go in rounds: each round moves one head on to one or more
 * new ones, and each of those goes through all its remaining rounds before the next one starts. */

typedef enum
{
  ROUND_FAILED,
  ROUND_MOVED,    /* the new heads have been pushed */
  ROUND_FINISHED, /* this head is through */
  ROUND_EMPTY,    /* it matched, but took nothing, and has been undone */
} Round;

typedef struct
{
  const ClewPattern *pattern;
  ClewFilterView *view;
  gint64 count;
  guint *order; /* for `&`: the parts as this head has used them, and then the rest */
} Rounds;

static Round
require (ClewSearch *search, const ClewPattern *pattern, ClewFilterView *view, ClewHead head)
{
  return clew_search_chain (search, pattern, view, head) ? ROUND_MOVED : ROUND_FAILED;
}

/* Keeps the round only if it takes an event. */
static Round
attempt (ClewSearch *search, const ClewPattern *pattern, ClewFilterView *view, ClewHead head)
{
  ClewCheckpoint mark = clew_search_mark (search);
  gboolean matched = clew_search_chain (search, pattern, view, head);

  if (matched && search->progress.n_taken > mark.progress.n_taken)
    return ROUND_MOVED;
  clew_search_release (search, &mark, FALSE);
  return matched ? ROUND_EMPTY : ROUND_FAILED;
}

static Round
play_counted (ClewSearch *search, const Rounds *rounds, ClewHead head)
{
  ClewCheckpoint mark = clew_search_mark (search);

  if (require (search, rounds->pattern->parts[0], rounds->view, head) == ROUND_FAILED)
    return ROUND_FAILED;
  if (search->progress.n_taken > mark.progress.n_taken || search->heads.length != mark.n_heads + 1
      || memcmp (&search->heads.items[mark.n_heads], &head, sizeof head) != 0)
    return ROUND_MOVED;
  /* Nothing has changed, so nothing will in the other rounds, however many they are. */
  search->heads.length--;
  return ROUND_FINISHED;
}

static Round
play_any_order (ClewSearch *search, const Rounds *rounds, ClewHead head, guint n_used)
{
  const ClewPattern *pattern = rounds->pattern;
  guint *left = rounds->order + n_used;
  Round outcome = ROUND_FINISHED;

  /* An earlier head has shuffled them. */
  qsort (left, pattern->n_parts - n_used, sizeof *left, clew_compare_indices);
  for (guint i = 0; i < pattern->n_parts - n_used; i++)
    {
      guint part = left[i];
      Round round = attempt (search, pattern->parts[part], rounds->view, head);

      if (round == ROUND_MOVED)
        {
          left[i] = left[0];
          left[0] = part;
          return ROUND_MOVED;
        }
      if (round == ROUND_FAILED)
        outcome = ROUND_FAILED;
    }
  return outcome;
}

static Round
play_round (ClewSearch *search, const Rounds *rounds, ClewHead head, gint64 progress)
{
  const ClewPattern *pattern = rounds->pattern;

  if (progress == rounds->count)
    return ROUND_FINISHED;
  if (pattern->kind == CLEW_PATTERN_SEQUENCE)
    return require (search, pattern->parts[progress], rounds->view, head);
  if (pattern->kind == CLEW_PATTERN_COUNT)
    return play_counted (search, rounds, head);
  if (rounds->order != NULL)
    return play_any_order (search, rounds, head, progress);
  if (pattern->kind == CLEW_PATTERN_PLUS && progress == 0)
    return require (search, pattern->parts[0], rounds->view, head);
  return attempt (search, pattern->parts[0], rounds->view, head) == ROUND_MOVED ? ROUND_MOVED
                                                                                : ROUND_FINISHED;
}

static gboolean
play_rounds (ClewSearch *search, const Rounds *rounds, ClewHead head)
{
  guint32 n_waiting = search->waiting.length;
  gint64 progress = 0;

  for (;;)
    {
      guint32 n_heads = search->heads.length;
      Round round = play_round (search, rounds, head, progress);

      if (round == ROUND_FAILED)
        {
          search->waiting.length = n_waiting;
          return FALSE;
        }
      if (round == ROUND_FINISHED)
        {
          end_with (search, head);
          if (search->waiting.length == n_waiting)
            return TRUE;
          head = search->waiting.items[--search->waiting.length].head;
          progress = search->waiting.items[search->waiting.length].progress;
          continue;
        }
      /* The first new head goes on now, and the others wait in reverse order. */
      progress++;
      while (--search->heads.length > n_heads)
        CLEW_PUSH (search->waiting,
                   ((ClewWaiting){ search->heads.items[search->heads.length], progress }));
      head = search->heads.items[n_heads];
    }
}

static gboolean
match_in_rounds (ClewSearch *search, const ClewPattern *pattern, ClewFilterView *view,
                 ClewHead head)
{
  Rounds rounds = { pattern, view, .count = G_MAXINT64 };

  if (pattern->kind == CLEW_PATTERN_SEQUENCE)
    rounds.count = pattern->n_parts;
  else if (pattern->kind == CLEW_PATTERN_COUNT && !pattern->varies)
    rounds.count = pattern->count;
  else if (pattern->kind == CLEW_PATTERN_COUNT)
    search->aborted |= !clew_evaluate_count (search->state.evaluator, pattern->expr, head.rank,
                                             &rounds.count, search->fault);
  return !search->aborted && play_rounds (search, &rounds, head);
}

static gboolean
match_any_order (ClewSearch *search, const ClewPattern *pattern, ClewFilterView *view,
                 ClewHead head)
{
  g_autofree guint *order = g_new (guint, pattern->n_parts);

  for (guint i = 0; i < pattern->n_parts; i++)
    order[i] = i;
  return play_rounds (search, &(Rounds){ pattern, view, pattern->n_parts, order }, head);
}

gboolean
clew_search_chain (ClewSearch *search, const ClewPattern *pattern, ClewFilterView *view,
                   ClewHead head)
{
  static gboolean (*const matchers[]) (ClewSearch *, const ClewPattern *, ClewFilterView *,
                                       ClewHead) = {
    [CLEW_PATTERN_EVENT] = match_event,         [CLEW_PATTERN_USE] = match_use,
    [CLEW_PATTERN_SEQUENCE] = match_in_rounds,  [CLEW_PATTERN_CHOICE] = match_choice,
    [CLEW_PATTERN_ANY_ORDER] = match_any_order, [CLEW_PATTERN_STAR] = match_in_rounds,
    [CLEW_PATTERN_PLUS] = match_in_rounds,      [CLEW_PATTERN_OPTION] = match_choice,
    [CLEW_PATTERN_COUNT] = match_in_rounds,     [CLEW_PATTERN_FOLLOW] = match_follow,
    [CLEW_PATTERN_RETURN] = match_return,
  };

  return clew_search_tick (search) && matchers[pattern->kind](search, pattern, view, head);
}
