/* Gaps in measurement: places at which a rank may have made any calls that the trace lacks.
 *
 * Messages and collectives are paired by counting. Counting from the start is right up to the first
 * gap of those involved. Counting from the end is right back to their last gap, unless the program
 * has a fault. In between, a pair is only a guess. */
#pragma once

#include "clew-trace.h"

gboolean clew_trace_has_gaps (const ClewTrace *trace);

static inline gboolean
clew_rank_has_gaps (const ClewTrace *trace, guint32 rank)
{
  return clew_trace_rank (trace, rank)->gaps != NULL;
}

/* Returns: whether the trace has all that @rank did up to @call. */
static inline gboolean
clew_call_precedes_gaps (const ClewTrace *trace, guint32 rank, guint32 call)
{
  const GArray *gaps = clew_trace_rank (trace, rank)->gaps;

  return gaps == NULL || call < CLEW_INDEX (gaps, 0);
}

/* Returns: whether the trace has all that @rank did from @call to its MPI_Finalize. */
static inline gboolean
clew_call_follows_gaps (const ClewTrace *trace, guint32 rank, guint32 call)
{
  const ClewRank *own = clew_trace_rank (trace, rank);

  return own->finalized
         && (own->gaps == NULL || call >= CLEW_INDEX (own->gaps, own->gaps->len - 1));
}

/* Takes a channel's @sends and @receives in the order of their posts, and sets each receive's
 * .partner to the place of its likeliest send, or to CLEW_NONE if that fell into a gap. */
void clew_align_channel_at_gaps (ClewTrace *trace, const guint32 *sends, guint32 n_sends,
                                 const guint32 *receives, guint32 n_receives);
