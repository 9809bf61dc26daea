#include "clew-match-state.h"

#define VERDICT_BITS 12

/* A remembered result of a condition. Most depend only on an event's shape and call site, of
 * which a run has few. */
typedef struct _ClewFilterResult
{
  const ClewPattern *pattern;
  guint64 key;
  gboolean holds;
} ClewFilterResult;

static void
free_lens (gpointer data)
{
  ClewFilterView *lens = data;

  g_free (lens->visible);
  clew_set_clear (&lens->untaken);
  clew_set_clear (&lens->in_the_way);
  g_free (lens);
}

void
clew_match_state_init (ClewMatchState *board, ClewTrace *trace, const ClewTree *within,
                       GPtrArray *diagnostics)
{
  *board = (ClewMatchState){
    .trace = trace,
    .taken = clew_bits_new (trace->n_events),
    .cursors = g_new (guint32, trace->n_ranks),
    .lenses = g_ptr_array_new_with_free_func (free_lens),
    .in_the_way = clew_indices_new (),
    .evaluator = clew_evaluator_new_for_events (trace),
    .diagnostics = diagnostics,
    .verdicts = g_new0 (ClewFilterResult, 1 << VERDICT_BITS),
  };
  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    board->cursors[rank] = clew_trace_first_event (trace, rank);
  if (within == NULL)
    return;
  clew_bits_set_below (board->taken, trace->n_events);
  for (guint32 node = 0; node < within->n_nodes; node++)
    if (within->nodes[node].type == 0)
      clew_bits_clear (board->taken, within->nodes[node].datum);
}

void
clew_match_state_clear (ClewMatchState *board)
{
  g_free (board->taken);
  g_free (board->cursors);
  g_ptr_array_unref (board->lenses);
  g_array_unref (board->in_the_way);
  clew_evaluator_free (board->evaluator);
  g_free (board->verdicts);
}

static gboolean
evaluate_condition (ClewMatchState *board, const ClewPattern *pattern, guint32 event)
{
  g_auto (ClewFault) fault = { 0 };
  ClewValue value;

  if (clew_evaluate (board->evaluator, pattern->expr, event, &value, &fault))
    return value.length > 0 && !clew_value_has_zero (value);
  if (!pattern->warned)
    clew_diagnostics_warn (board->diagnostics, fault.span,
                           _ ("this condition does not hold for event %u of rank %u: %s"),
                           clew_trace_index_of (board->trace, event),
                           clew_trace_rank_of (board->trace, event), fault.cause);
  ((ClewPattern *) pattern)->warned = TRUE;
  return FALSE;
}

gboolean
clew_match_state_meets_condition (ClewMatchState *board, const ClewPattern *pattern, guint32 event)
{
  const ClewEvent *own = clew_trace_event (board->trace, event);
  const ClewRank *rank =
      clew_trace_rank (board->trace, clew_trace_nth_shape (board->trace, own->shape)->rank);
  guint64 key = (guint64) own->shape << 32 | rank->calls[own->call].signature;
  ClewFilterResult *verdict =
      &board->verdicts[(key ^ (guintptr) pattern << 8) * 0x9E3779B97F4A7C15 >> (64 - VERDICT_BITS)];

  if (pattern->varies)
    return evaluate_condition (board, pattern, event);
  if (verdict->pattern != pattern || verdict->key != key)
    *verdict = (ClewFilterResult){ pattern, key, evaluate_condition (board, pattern, event) };
  return verdict->holds;
}

static gboolean
passes_filter (ClewMatchState *board, const ClewPattern *filter, guint32 event)
{
  for (guint i = 0; i < filter->n_parts; i++)
    if (clew_match_state_fits (board, filter->parts[i], event))
      return TRUE;
  return FALSE;
}

/* Returns: (transfer full): the events that @filter (nullable) lets through. */
static guint64 *
find_visible (ClewMatchState *board, const ClewPattern *filter)
{
  guint64 *visible = clew_bits_new (board->trace->n_events);

  if (filter == NULL)
    clew_bits_set_below (visible, board->trace->n_events);
  for (guint32 event = 0; filter != NULL && event < board->trace->n_events; event++)
    if (passes_filter (board, filter, event))
      clew_bits_set (visible, event);
  return visible;
}

static ClewFilterView *
new_lens (ClewMatchState *board, const ClewPattern *filter)
{
  ClewFilterView *lens = g_new (ClewFilterView, 1);

  lens->filter = filter;
  lens->visible = find_visible (board, filter);
  clew_set_init (&lens->untaken, board->trace->n_events);
  clew_set_init (&lens->in_the_way, board->trace->n_events);
  for (guint32 word = 0; word <= board->trace->n_events / 64; word++)
    clew_set_add_word (&lens->untaken, word, lens->visible[word] & ~board->taken[word]);
  for (guint i = 0; i < board->in_the_way->len; i++)
    if (clew_bits_get (lens->visible, CLEW_INDEX (board->in_the_way, i)))
      clew_set_add (&lens->in_the_way, CLEW_INDEX (board->in_the_way, i));
  return lens;
}

ClewFilterView *
clew_match_state_get_lens (ClewMatchState *board, const ClewPattern *filter)
{
  for (guint i = 0; i < board->lenses->len; i++)
    if (((ClewFilterView *) board->lenses->pdata[i])->filter == filter)
      return board->lenses->pdata[i];
  g_ptr_array_add (board->lenses, new_lens (board, filter));
  return board->lenses->pdata[board->lenses->len - 1];
}

void
clew_match_state_release (ClewMatchState *board, guint32 event)
{
  clew_bits_clear (board->taken, event);
  for (guint i = 0; i < board->lenses->len; i++)
    {
      ClewFilterView *lens = board->lenses->pdata[i];

      if (clew_bits_get (lens->visible, event))
        clew_set_add (&lens->untaken, event);
    }
}

void
clew_match_state_put_in_the_way (ClewMatchState *board, guint32 event)
{
  clew_indices_add (board->in_the_way, event);
  for (guint i = 0; i < board->lenses->len; i++)
    {
      ClewFilterView *lens = board->lenses->pdata[i];

      if (clew_bits_get (lens->visible, event))
        clew_set_add (&lens->in_the_way, event);
    }
}

void
clew_match_state_clear_the_way (ClewMatchState *board)
{
  for (guint i = 0; i < board->in_the_way->len; i++)
    for (guint lens = 0; lens < board->lenses->len; lens++)
      clew_set_remove (&((ClewFilterView *) board->lenses->pdata[lens])->in_the_way,
                       CLEW_INDEX (board->in_the_way, i));
  g_array_set_size (board->in_the_way, 0);
}
