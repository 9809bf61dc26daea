#include "clew-cut.h"

#include "clew-order.h"

static void
raise_over_past (const ClewTrace *trace, const GArray *events, ClewCutRank *cut)
{
  g_autoptr (GArray) past = g_array_copy ((GArray *) events);

  clew_order_close_over (clew_order_for_cuts (trace), CLEW_PAST, past);
  for (guint i = 0; i < past->len; i++)
    if (CLEW_INDEX (past, i) < trace->n_events)
      {
        ClewCutRank *rank = &cut[clew_trace_rank_of (trace, CLEW_INDEX (past, i))];

        rank->done = MAX (rank->done, clew_trace_index_of (trace, CLEW_INDEX (past, i)) + 1);
      }
}

static void
mark_core (const ClewTrace *trace, ClewBreak kind, const GArray *events, ClewCutRank *cut)
{
  for (guint i = 0; i < events->len; i++)
    {
      ClewCutRank *rank = &cut[clew_trace_rank_of (trace, CLEW_INDEX (events, i))];
      guint32 index = clew_trace_index_of (trace, CLEW_INDEX (events, i));

      if (kind == CLEW_BREAK_BEFORE)
        rank->done = rank->core ? MIN (rank->done, index) : index;
      else if (kind == CLEW_BREAK_AFTER)
        rank->done = rank->core ? MAX (rank->done, index + 1) : index + 1;
      rank->core = TRUE;
    }
}

/* Nothing in the future of an event that is not done can be done. */
static void
lower_until_consistent (const ClewTrace *trace, ClewCutRank *cut)
{
  g_autoptr (GArray) future = clew_indices_new ();

  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    if (cut[rank].done < clew_trace_n_events_on (trace, rank))
      clew_indices_add (future, trace->first_event[rank] + cut[rank].done);
  clew_order_close_over (clew_order_for_cuts (trace), CLEW_FUTURE, future);
  for (guint i = 0; i < future->len; i++)
    if (CLEW_INDEX (future, i) < trace->n_events)
      {
        ClewCutRank *rank = &cut[clew_trace_rank_of (trace, CLEW_INDEX (future, i))];
        guint32 index = clew_trace_index_of (trace, CLEW_INDEX (future, i));

        rank->lowered |= index < rank->done;
        rank->done = MIN (rank->done, index);
      }
}

ClewCutRank *
clew_cut_new (const ClewTrace *trace, ClewBreak kind, const GArray *events)
{
  ClewCutRank *cut = g_new0 (ClewCutRank, trace->n_ranks);

  raise_over_past (trace, events, cut);
  mark_core (trace, kind, events, cut);
  if (kind != CLEW_BREAK_THROUGH)
    lower_until_consistent (trace, cut);
  for (ClewCutRank *own = cut; own < cut + trace->n_ranks; own++)
    own->is_after = own->done > 0 && !own->lowered && !(own->core && kind == CLEW_BREAK_BEFORE);
  return cut;
}
