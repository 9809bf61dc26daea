/* A trace keeps a receive where it completed, so the cursor must read ahead to show it where it
 * was posted. It reads as far ahead as the rank needs, up to a limit. An operation that is stored
 * later still, such as a receive that stays posted through the whole run, is queued at the outset.
 *
 * An operation's id is its event's number, or else its aside's, counted on from the last event. */
#include "clew-cursor.h"

#include "clew-call-work.h"
#include "clew-heap.h"

/* In calls. */
#define MOST_LOOKAHEAD 1024

/* The rank's events, or its asides. */
typedef struct
{
  guint32 next; /* the first id that is not read yet */
  guint32 end;
  guint32 latest_start; /* among those that are read */
  guint32 lookahead;
} Source;

struct _ClewCursor
{
  const ClewTrace *trace;
  guint32 rank;
  guint32 next_call;
  Source sources[2];
  ClewHeap starts; /* ids that are read and have not started, by the call that starts them */
  ClewHeap ends;   /* ids that are in flight, by the call that ends them */
};

/* Returns: (nullable): NULL for an event. */
static inline const ClewAside *
aside_of (const ClewTrace *trace, guint32 id)
{
  return id >= trace->n_events ? clew_trace_aside (trace, id - trace->n_events) : NULL;
}

static inline guint32
starting_call (const ClewTrace *trace, guint32 id)
{
  const ClewAside *aside = aside_of (trace, id);

  return aside != NULL ? aside->call
                       : MIN (clew_trace_posting_call (trace, id), trace->events[id].call);
}

/* Returns: CLEW_NONE if no call ends it. */
static inline guint32
ending_call (const ClewTrace *trace, guint32 id)
{
  const ClewAside *aside = aside_of (trace, id);

  if (aside == NULL)
    return clew_trace_ending_call (trace, id);
  if (aside->other_call == CLEW_NONE && aside->kind != CLEW_ASIDE_UNFINISHED)
    return aside->call;
  return aside->other_call;
}

static Source
open_source (ClewCursor *cursor, guint32 first, guint32 end)
{
  Source source = { first, end };
  guint32 latest_start = 0;

  for (guint32 id = first; id < end; id++)
    {
      guint32 start = starting_call (cursor->trace, id);

      latest_start = MAX (latest_start, start);
      if (latest_start - start > MOST_LOOKAHEAD)
        clew_heap_push (&cursor->starts, start, id);
      else
        source.lookahead = MAX (source.lookahead, latest_start - start);
    }
  return source;
}

ClewCursor *
clew_cursor_new (const ClewTrace *trace, guint32 rank)
{
  ClewCursor *cursor = g_new (ClewCursor, 1);

  *cursor = (ClewCursor){ trace, rank };
  cursor->sources[0] = open_source (cursor, trace->first_event[rank], trace->first_event[rank + 1]);
  cursor->sources[1] = open_source (cursor, trace->n_events + clew_trace_first_aside (trace, rank),
                                    trace->n_events + clew_trace_first_aside (trace, rank + 1));
  return cursor;
}

void
clew_cursor_free (ClewCursor *cursor)
{
  g_free (cursor->starts.items);
  g_free (cursor->ends.items);
  g_free (cursor);
}

void
clew_call_record_clear (ClewCallRecord *record)
{
  g_free (record->started.items);
  g_free (record->ended.items);
}

static inline void
read_ahead (ClewCursor *cursor, Source *source, guint32 call)
{
  for (; source->next < source->end; source->next++)
    {
      guint32 start = starting_call (cursor->trace, source->next);

      if (start > (guint64) call + source->lookahead)
        return;
      source->latest_start = MAX (source->latest_start, start);
      if (source->latest_start - start <= MOST_LOOKAHEAD)
        clew_heap_push (&cursor->starts, start, source->next);
    }
}

/* Returns: the operation as it is known at its start. */
static inline ClewOperation
make_operation (const ClewTrace *trace, guint32 id, guint32 start)
{
  const ClewAside *aside = aside_of (trace, id);
  const ClewShape *shape = &trace->shapes[aside != NULL ? aside->shape : trace->events[id].shape];

  if (aside == NULL && clew_shape_sends (shape))
    return (ClewOperation){ shape, id, start, CLEW_OUTCOME_EVENT, id, CLEW_NONE };
  return (ClewOperation){ shape, id, start, CLEW_OUTCOME_PENDING, CLEW_NONE, CLEW_NONE };
}

static inline void
end_operation (const ClewTrace *trace, ClewOperation operation, ClewCallRecord *record)
{
  static const ClewOutcome outcomes[] = {
    [CLEW_ASIDE_UNFINISHED] = CLEW_OUTCOME_PENDING,  [CLEW_ASIDE_PROBE] = CLEW_OUTCOME_PROBED,
    [CLEW_ASIDE_CANCELLED] = CLEW_OUTCOME_CANCELLED, [CLEW_ASIDE_NULL_PEER] = CLEW_OUTCOME_NO_DATA,
    [CLEW_ASIDE_WAIT] = CLEW_OUTCOME_NO_DATA,
  };
  const ClewAside *aside = aside_of (trace, operation.id);

  if (aside != NULL)
    operation.outcome = outcomes[aside->kind];
  if (aside != NULL && aside->kind == CLEW_ASIDE_PROBE)
    {
      operation.send = aside->send;
      record->events_end =
          MAX (record->events_end, trace->first_event[operation.shape->rank] + aside->position);
    }
  else if (aside == NULL && !clew_shape_sends (operation.shape))
    {
      operation.outcome = CLEW_OUTCOME_EVENT;
      operation.event = operation.id;
      if (operation.shape->kind == CLEW_KIND_RECEIVE)
        operation.send = trace->events[operation.id].partner;
      record->events_end = MAX (record->events_end, operation.id + 1);
    }
  CLEW_PUSH (record->ended, operation);
}

static inline void
start_operation (ClewCursor *cursor, guint32 id, ClewCallRecord *record)
{
  const ClewAside *aside = aside_of (cursor->trace, id);
  ClewOperation operation = make_operation (cursor->trace, id, record->index);
  guint32 end = ending_call (cursor->trace, id);

  /* A nonblocking collective that completed is its event. */
  if (aside != NULL && aside->kind == CLEW_ASIDE_STARTED)
    return;
  CLEW_PUSH (record->started, operation);
  if (end <= record->index)
    end_operation (cursor->trace, operation, record);
  else if (end != CLEW_NONE)
    clew_heap_push (&cursor->ends, end, id);
}

gboolean
clew_cursor_next (ClewCursor *cursor, ClewCallRecord *record)
{
  const ClewTrace *trace = cursor->trace;
  guint32 call = cursor->next_call;

  if (call == clew_trace_n_calls (trace, cursor->rank))
    return FALSE;
  record->index = cursor->next_call++;
  record->call = clew_trace_call (trace, cursor->rank, call);
  record->location = (ClewLocation){ cursor->rank, record->call.signature->thread };
  record->started.length = record->ended.length = record->events_end = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (cursor->sources); i++)
    read_ahead (cursor, &cursor->sources[i], call);
  while (clew_heap_lowest_key (&cursor->ends) == call)
    {
      guint32 id = clew_heap_pop (&cursor->ends);

      end_operation (trace, make_operation (trace, id, starting_call (trace, id)), record);
    }
  while (clew_heap_lowest_key (&cursor->starts) == call)
    start_operation (cursor, clew_heap_pop (&cursor->starts), record);
  return TRUE;
}
