/* A message with one end in a gap would shift all later pairs of its channel, and can even close a
 * cycle. The times tell which ends have lost their partners:
 *
 *   sender     s1  [ gap ]  s3  s4          r2 ended before s3 began, so its send is in the gap
 *   receiver   r1    r2     r3  [ gap ] r5
 *
 * Likewise, spare sends that began before the receiver's gap ended were received within it. */
#include "clew-measurement-gaps.h"

gboolean
clew_trace_has_gaps (const ClewTrace *trace)
{
  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    if (clew_rank_has_gaps (trace, rank))
      return TRUE;
  return FALSE;
}

/* Returns: the call after the last gap between the posts of @events[@index] and of the event before
 * it, or CLEW_NONE if there is no such gap. */
static guint32
find_gap_before (const ClewTrace *trace, const guint32 *events, guint32 index)
{
  const GArray *gaps = clew_trace_rank (trace, clew_trace_rank_of (trace, events[index]))->gaps;
  guint32 n_before;

  if (gaps == NULL)
    return CLEW_NONE;
  n_before = clew_count_below (CLEW_INDICES (gaps), gaps->len,
                               clew_trace_posting_call (trace, events[index]) + 1);
  if (n_before == 0
      || (index > 0
          && CLEW_INDEX (gaps, n_before - 1) <= clew_trace_posting_call (trace, events[index - 1])))
    return CLEW_NONE;
  return CLEW_INDEX (gaps, n_before - 1);
}

static gboolean
ends_before (const ClewTrace *trace, guint32 receive, guint32 send)
{
  ClewCall call = clew_trace_event_call (trace, receive);

  return call.begin != CLEW_NO_TIME
         && call.begin + MAX (0, call.duration) < clew_trace_event_call (trace, send).begin;
}

static gboolean
begins_before (const ClewTrace *trace, guint32 send, guint32 receiver, guint32 call)
{
  return clew_trace_event_call (trace, send).begin <= clew_trace_call (trace, receiver, call).begin;
}

void
clew_align_channel_at_gaps (ClewTrace *trace, const guint32 *sends, guint32 n_sends,
                            const guint32 *receives, guint32 n_receives)
{
  guint32 next = 0;

  for (guint32 i = 0; i < n_receives; i++)
    {
      guint32 receiver = clew_trace_rank_of (trace, receives[i]);
      guint32 resumed = find_gap_before (trace, receives, i);

      while (resumed != CLEW_NONE && n_sends - next > n_receives - i
             && begins_before (trace, sends[next], receiver, resumed)
             && !ends_before (trace, receives[i], sends[next + 1]))
        next++;
      if (next == n_sends
          || (find_gap_before (trace, sends, next) != CLEW_NONE
              && ends_before (trace, receives[i], sends[next])))
        trace->events[receives[i]].partner = CLEW_NONE;
      else
        trace->events[receives[i]].partner = next++;
    }
}
