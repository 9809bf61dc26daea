/* The events during one search: which are taken, and which each filter lets through. */
#pragma once

#include "clew-bits.h"
#include "clew-evaluator.h"
#include "clew-set.h"

/* The match state as one filter shows it. */
typedef struct
{
  const ClewPattern *filter; /* nullable */
  guint64 *visible;
  ClewSet untaken;    /* visible ones only, as are the */
  ClewSet in_the_way; /* ones that a lower rank took in this instance */
} ClewFilterView;

typedef struct
{
  ClewTrace *trace;
  guint64 *taken;
  guint32 *cursors; /* for each rank, an event or the rank's end */
  GPtrArray *views;
  GArray *in_the_way;

  ClewEvaluator *evaluator;
  GPtrArray *diagnostics;
  struct _ClewFilterResult *results;
} ClewMatchState;

/* With @within (nullable), all events outside that tree are taken from the start. */
void clew_match_state_init (ClewMatchState *state, ClewTrace *trace, const ClewTree *within,
                            GPtrArray *diagnostics);
void clew_match_state_clear (ClewMatchState *state);

/* Returns: (transfer none) */
ClewFilterView *clew_match_state_get_view (ClewMatchState *state, const ClewPattern *filter);

gboolean clew_match_state_meets_condition (ClewMatchState *state, const ClewPattern *pattern,
                                           guint32 event);

static inline gboolean
clew_match_state_fits (ClewMatchState *state, const ClewPattern *pattern, guint32 event)
{
  return clew_event_name_fits (&pattern->event, clew_trace_shape (state->trace, event))
         && (pattern->expr == NULL || clew_match_state_meets_condition (state, pattern, event));
}

static inline void
clew_match_state_take (ClewMatchState *state, guint32 event)
{
  clew_bits_set (state->taken, event);
  for (guint i = 0; i < state->views->len; i++)
    clew_set_remove (&((ClewFilterView *) state->views->pdata[i])->untaken, event);
}

void clew_match_state_release (ClewMatchState *state, guint32 event);

/* Until the way is cleared, a head at home cannot pass over this taken event. */
void clew_match_state_put_in_the_way (ClewMatchState *state, guint32 event);
void clew_match_state_clear_the_way (ClewMatchState *state);

/* Returns: the first visible, untaken event of @rank at or after @from, or CLEW_NONE. */
static inline guint32
clew_match_state_next (const ClewMatchState *state, const ClewFilterView *view, guint32 rank,
                       guint32 from)
{
  guint32 event = clew_set_next (&view->untaken, from);

  return event < clew_trace_events_end (state->trace, rank) ? event : CLEW_NONE;
}
