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
} ClewLens;

typedef struct
{
  ClewTrace *trace;
  guint64 *taken;
  guint32 *cursors; /* for each rank, an event or the rank's end */
  GPtrArray *lenses;
  GArray *in_the_way;

  ClewEvaluator *evaluator;
  GPtrArray *diagnostics;
  struct _ClewVerdict *verdicts;
} ClewBoard;

/* With @within (nullable), all events outside that tree are taken from the start. */
void clew_board_init (ClewBoard *board, ClewTrace *trace, const ClewTree *within,
                      GPtrArray *diagnostics);
void clew_board_clear (ClewBoard *board);

/* Returns: (transfer none) */
ClewLens *clew_board_get_lens (ClewBoard *board, const ClewPattern *filter);

gboolean clew_board_meets_condition (ClewBoard *board, const ClewPattern *pattern, guint32 event);

static inline gboolean
clew_board_fits (ClewBoard *board, const ClewPattern *pattern, guint32 event)
{
  return clew_event_name_fits (&pattern->event, clew_trace_shape (board->trace, event))
         && (pattern->expr == NULL || clew_board_meets_condition (board, pattern, event));
}

static inline void
clew_board_take (ClewBoard *board, guint32 event)
{
  clew_bits_set (board->taken, event);
  for (guint i = 0; i < board->lenses->len; i++)
    clew_set_remove (&((ClewLens *) board->lenses->pdata[i])->untaken, event);
}

void clew_board_release (ClewBoard *board, guint32 event);

/* Until the way is cleared, a head at home cannot pass over this taken event. */
void clew_board_put_in_the_way (ClewBoard *board, guint32 event);
void clew_board_clear_the_way (ClewBoard *board);

/* Returns: the first visible, untaken event of @rank at or after @from, or CLEW_NONE. */
static inline guint32
clew_board_next (const ClewBoard *board, const ClewLens *lens, guint32 rank, guint32 from)
{
  guint32 event = clew_set_next (&lens->untaken, from);

  return event < board->trace->first_event[rank + 1] ? event : CLEW_NONE;
}
