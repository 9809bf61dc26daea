#include "clew-timeline-marks.h"

/* Returns: how many plain events the first @n_events of @rank stand for. */
static guint32
count_plain (const ClewTrace *trace, guint32 rank, guint32 n_events)
{
  guint32 count = 0;

  if (trace->n_events == trace->plain->n_events)
    return n_events;
  for (guint32 index = 0; index < n_events; index++)
    count += clew_trace_n_merged (trace, clew_trace_first_event (trace, rank) + index);
  return count;
}

static guint32
to_plain (const ClewTrace *trace, guint32 event)
{
  guint32 rank = clew_trace_rank_of (trace, event);

  return clew_trace_first_event (trace->plain, rank)
         + count_plain (trace, rank, clew_trace_index_of (trace, event));
}

void
clew_timeline_marks_set_stop (ClewTimelineMarks *marks, const ClewStopReport *stop)
{
  g_clear_pointer (&marks->cut, g_free);
  if (stop == NULL)
    return;
  marks->cut = g_new (guint32, stop->trace->n_ranks);
  for (guint32 rank = 0; rank < stop->trace->n_ranks; rank++)
    marks->cut[rank] = count_plain (stop->trace, rank, stop->cut[rank].done);
}

void
clew_timeline_marks_set_match (ClewTimelineMarks *marks, const ClewMatch *match)
{
  g_clear_pointer (&marks->failed_path, g_array_unref);
  if (match == NULL || match->path == NULL)
    return;
  marks->failed_path = g_array_copy (match->path);
  for (guint i = 0; i < match->path->len; i++)
    {
      const ClewTrace *trace = match->tree->trace;
      ClewHop *hop = &g_array_index (marks->failed_path, ClewHop, i);
      gboolean is_message = clew_trace_event (trace, hop->to)->partner == hop->from
                            && clew_trace_shape (trace, hop->to)->kind == CLEW_KIND_RECEIVE;

      hop->to = to_plain (trace, hop->to);
      /* Of a merged multicast, it is the one send that reached this receive. */
      hop->from = is_message ? clew_trace_event (trace->plain, hop->to)->partner
                             : to_plain (trace, hop->from);
    }
}

void
clew_timeline_marks_clear (ClewTimelineMarks *marks)
{
  g_clear_pointer (&marks->cut, g_free);
  g_clear_pointer (&marks->failed_path, g_array_unref);
  g_clear_pointer (&marks->critical, g_array_unref);
  marks->period = CLEW_WHOLE_RUN;
}
