/* The events during one search: which are taken, and which each filter lets through. */
#pragma once

#include "clew-bits.h"
#include "clew-evaluator.h"
#include "clew-set.h"

/* The board as one filter shows it. */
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
  GPtrArray *lenses;
  GArray *in_the_way;

  ClewEvaluator *evaluator;
  GPtrArray *diagnostics;
  struct _ClewFilterResult *verdicts;
} ClewMatchState;

/* With @within (nullable), all events outside that tree are taken from the start. */
void clew_match_state_init (ClewMatchState *board, ClewTrace *trace, const ClewTree *within,
                            GPtrArray *diagnostics);
void clew_match_state_clear (ClewMatchState *board);

/* Returns: (transfer none) */
ClewFilterView *clew_match_state_get_lens (ClewMatchState *board, const ClewPattern *filter);

gboolean clew_match_state_meets_condition (ClewMatchState *board, const ClewPattern *pattern,
                                           guint32 event);

static inline gboolean
clew_match_state_fits (ClewMatchState *board, const ClewPattern *pattern, guint32 event)
{
  return clew_event_name_fits (&pattern->event, clew_trace_shape (board->trace, event))
         && (pattern->expr == NULL || clew_match_state_meets_condition (board, pattern, event));
}

static inline void
clew_match_state_take (ClewMatchState *board, guint32 event)
{
  clew_bits_set (board->taken, event);
  for (guint i = 0; i < board->lenses->len; i++)
    clew_set_remove (&((ClewFilterView *) board->lenses->pdata[i])->untaken, event);
}

void clew_match_state_release (ClewMatchState *board, guint32 event);

/* Until the way is cleared, a head at home cannot pass over this taken event. */
void clew_match_state_put_in_the_way (ClewMatchState *board, guint32 event);
void clew_match_state_clear_the_way (ClewMatchState *board);

/* Returns: the first visible, untaken event of @rank at or after @from, or CLEW_NONE. */
static inline guint32
clew_match_state_next (const ClewMatchState *board, const ClewFilterView *lens, guint32 rank,
                       guint32 from)
{
  guint32 event = clew_set_next (&lens->untaken, from);

  return event < clew_trace_events_end (board->trace, rank) ? event : CLEW_NONE;
}
