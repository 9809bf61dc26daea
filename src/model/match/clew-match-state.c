#include "clew-match-state.h"

#define RESULT_BITS 12

/* A remembered result of a condition. Most depend only on an event's shape and call site, of
 * which a run has few. */
typedef struct _ClewFilterResult
{
  const ClewPattern *pattern;
  const ClewSignature *signature;
  guint32 shape;
  gboolean holds;
} ClewFilterResult;

static void
free_view (gpointer data)
{
  ClewFilterView *view = data;

  g_free (view->visible);
  clew_set_clear (&view->untaken);
  clew_set_clear (&view->in_the_way);
  g_free (view);
}

void
clew_match_state_init (ClewMatchState *state, ClewTrace *trace, const ClewTree *within,
                       GPtrArray *diagnostics)
{
  *state = (ClewMatchState){
    .trace = trace,
    .taken = clew_bits_new (trace->n_events),
    .cursors = g_new (guint32, trace->n_ranks),
    .views = g_ptr_array_new_with_free_func (free_view),
    .in_the_way = clew_indices_new (),
    .evaluator = clew_evaluator_new_for_events (trace),
    .diagnostics = diagnostics,
    .results = g_new0 (ClewFilterResult, 1 << RESULT_BITS),
  };
  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    state->cursors[rank] = clew_trace_first_event (trace, rank);
  if (within == NULL)
    return;
  clew_bits_set_below (state->taken, trace->n_events);
  for (guint32 node = 0; node < within->n_nodes; node++)
    if (within->nodes[node].type == 0)
      clew_bits_clear (state->taken, within->nodes[node].datum);
}

void
clew_match_state_clear (ClewMatchState *state)
{
  g_free (state->taken);
  g_free (state->cursors);
  g_ptr_array_unref (state->views);
  g_array_unref (state->in_the_way);
  clew_evaluator_free (state->evaluator);
  g_free (state->results);
}

static gboolean
evaluate_condition (ClewMatchState *state, const ClewPattern *pattern, guint32 event)
{
  g_auto (ClewFault) fault = { 0 };
  ClewValue value;

  if (clew_evaluate (state->evaluator, pattern->expr, event, &value, &fault))
    return value.length > 0 && !clew_value_has_zero (value);
  if (!pattern->warned)
    clew_diagnostics_warn (state->diagnostics, fault.span,
                           _ ("this condition does not hold for event %u of rank %u: %s"),
                           clew_trace_index_of (state->trace, event),
                           clew_trace_rank_of (state->trace, event), fault.cause);
  ((ClewPattern *) pattern)->warned = TRUE;
  return FALSE;
}

gboolean
clew_match_state_meets_condition (ClewMatchState *state, const ClewPattern *pattern, guint32 event)
{
  const ClewEvent *own = clew_trace_event (state->trace, event);
  const ClewSignature *signature = clew_trace_event_call (state->trace, event).signature;
  guint64 hash = (guint64) own->shape << 32 ^ (guintptr) signature ^ (guintptr) pattern << 8;
  ClewFilterResult *result = &state->results[hash * 0x9E3779B97F4A7C15 >> (64 - RESULT_BITS)];

  if (pattern->varies)
    return evaluate_condition (state, pattern, event);
  if (result->pattern != pattern || result->signature != signature || result->shape != own->shape)
    *result = (ClewFilterResult){ pattern, signature, own->shape,
                                  evaluate_condition (state, pattern, event) };
  return result->holds;
}

static gboolean
passes_filter (ClewMatchState *state, const ClewPattern *filter, guint32 event)
{
  for (guint i = 0; i < filter->n_parts; i++)
    if (clew_match_state_fits (state, filter->parts[i], event))
      return TRUE;
  return FALSE;
}

/* Returns: (transfer full): the events that @filter (nullable) lets through. */
static guint64 *
find_visible (ClewMatchState *state, const ClewPattern *filter)
{
  guint64 *visible = clew_bits_new (state->trace->n_events);

  if (filter == NULL)
    clew_bits_set_below (visible, state->trace->n_events);
  for (guint32 event = 0; filter != NULL && event < state->trace->n_events; event++)
    if (passes_filter (state, filter, event))
      clew_bits_set (visible, event);
  return visible;
}

static ClewFilterView *
new_view (ClewMatchState *state, const ClewPattern *filter)
{
  ClewFilterView *view = g_new (ClewFilterView, 1);

  view->filter = filter;
  view->visible = find_visible (state, filter);
  clew_set_init (&view->untaken, state->trace->n_events);
  clew_set_init (&view->in_the_way, state->trace->n_events);
  for (guint32 word = 0; word <= state->trace->n_events / 64; word++)
    clew_set_add_word (&view->untaken, word, view->visible[word] & ~state->taken[word]);
  for (guint i = 0; i < state->in_the_way->len; i++)
    if (clew_bits_get (view->visible, CLEW_INDEX (state->in_the_way, i)))
      clew_set_add (&view->in_the_way, CLEW_INDEX (state->in_the_way, i));
  return view;
}

ClewFilterView *
clew_match_state_get_view (ClewMatchState *state, const ClewPattern *filter)
{
  for (guint i = 0; i < state->views->len; i++)
    if (((ClewFilterView *) state->views->pdata[i])->filter == filter)
      return state->views->pdata[i];
  g_ptr_array_add (state->views, new_view (state, filter));
  return state->views->pdata[state->views->len - 1];
}

void
clew_match_state_release (ClewMatchState *state, guint32 event)
{
  clew_bits_clear (state->taken, event);
  CLEW_FOREACH_POINTER (ClewFilterView, view, state->views)
    if (clew_bits_get (view->visible, event))
      clew_set_add (&view->untaken, event);
}

void
clew_match_state_put_in_the_way (ClewMatchState *state, guint32 event)
{
  clew_indices_add (state->in_the_way, event);
  CLEW_FOREACH_POINTER (ClewFilterView, view, state->views)
    if (clew_bits_get (view->visible, event))
      clew_set_add (&view->in_the_way, event);
}

void
clew_match_state_clear_the_way (ClewMatchState *state)
{
  for (guint i = 0; i < state->in_the_way->len; i++)
    for (guint view = 0; view < state->views->len; view++)
      clew_set_remove (&((ClewFilterView *) state->views->pdata[view])->in_the_way,
                       CLEW_INDEX (state->in_the_way, i));
  g_array_set_size (state->in_the_way, 0);
}
