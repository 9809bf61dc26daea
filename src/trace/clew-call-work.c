#include "clew-call-work.h"

guint32
clew_trace_event_from_call (const ClewTrace *trace, guint32 rank, guint32 call)
{
  return CLEW_BISECT (i, trace->first_event[rank], trace->first_event[rank + 1],
                      trace->events[i].call < call);
}

static guint32
rank_of_aside (const ClewTrace *trace, guint32 aside)
{
  return trace->shapes[clew_trace_aside (trace, aside)->shape].rank;
}

guint32
clew_trace_first_aside (const ClewTrace *trace, guint32 rank)
{
  return CLEW_BISECT (i, 0, trace->asides->len, rank_of_aside (trace, i) < rank);
}

GArray *
clew_trace_list_awaited (const ClewTrace *trace, guint32 rank, guint32 call)
{
  guint32 flags = clew_trace_call (trace, rank, call).signature->flags;
  gboolean is_open = (flags & CLEW_CALL_OPEN) != 0;
  gboolean is_polling = !is_open && (flags & CLEW_CALL_FAILED_POLL) != 0;
  GArray *shapes = clew_indices_new ();

  for (guint32 i = clew_trace_first_aside (trace, rank);
       i < trace->asides->len && rank_of_aside (trace, i) == rank; i++)
    {
      const ClewAside *aside = clew_trace_aside (trace, i);

      if (aside->kind == CLEW_ASIDE_UNFINISHED
          && (aside->call == call || aside->other_call == call
              || (is_polling && aside->other_call == CLEW_NONE)))
        clew_indices_add (shapes, aside->shape);
    }
  /* A send that has been received holds no call up. */
  for (guint32 i = trace->first_event[rank]; is_open && i < trace->first_event[rank + 1]; i++)
    if (trace->events[i].other_call == call && clew_shape_sends (clew_trace_shape (trace, i))
        && !clew_trace_is_paired (trace, i))
      clew_indices_add (shapes, trace->events[i].shape);
  return shapes;
}

gboolean
clew_trace_has_unended_operations (const ClewTrace *trace)
{
  for (guint32 event = 0; event < trace->n_events; event++)
    if (clew_trace_ending_call (trace, event) == CLEW_NONE)
      return TRUE;
  for (guint32 i = 0; i < trace->asides->len; i++)
    if (clew_trace_aside (trace, i)->kind == CLEW_ASIDE_UNFINISHED
        && clew_trace_aside (trace, i)->other_call == CLEW_NONE)
      return TRUE;
  return FALSE;
}
