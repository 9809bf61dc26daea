/* A segment is the stretch of a replay from one breakpoint to the next. `clew replay` writes each
 * rank's next segment while the rank stands still. Like the plans, these files last for one replay.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define CLEW_SEGMENT_FILE "leg"

/* Rank 0's holds, for all, the number of the latest segment whose end all ranks have reached. */
#define CLEW_REACHED_FILE "reached"

#define CLEW_NO_CALL UINT32_MAX

/* A place in a rank's run: before a call, inside it, or after it. */
typedef struct
{
  uint32_t call;   /* among the rank's calls in the trace, or CLEW_NO_CALL */
  uint32_t events; /* how many of the call's are done; at least 1 if it has returned */
} ClewCallPosition;

static inline bool
clew_call_position_is_before (ClewCallPosition a, ClewCallPosition b)
{
  return a.call != b.call ? a.call < b.call : a.events < b.events;
}

/* What a call must do differently, because the breakpoint separates it from its partners. */
typedef enum
{
  CLEW_CALL_ACTION_BUFFER,  /* send a copy; the detail says which of the call's sends, from 0 */
  CLEW_CALL_ACTION_EMULATE, /* a collective is done by messages, with the detail as their tag */
  CLEW_CALL_ACTION_DEFER,   /* a reduction keeps a copy of its data, and returns */

  /* For the other threads of a rank. */
  CLEW_CALL_ACTION_PASS, /* it must have returned before the rank stops */
  CLEW_CALL_ACTION_GATE, /* it must not start until the rank goes on */
} ClewCallActionKind;

typedef struct
{
  uint32_t call;
  uint32_t kind; /* ClewCallActionKind */
  uint32_t detail;
} ClewCallAction;

/* The marks follow it, in order. */
typedef struct
{
  uint32_t number; /* from 1 */
  uint32_t n_marks;
  ClewCallPosition end;
} ClewSegment;

/* Orders two ClewMarks, for qsort and bsearch. A call has one tag, so that is not compared. */
static inline int
clew_call_action_compare (const void *first, const void *second)
{
  const ClewCallAction *a = first;
  const ClewCallAction *b = second;

  if (a->call != b->call)
    return a->call < b->call ? -1 : 1;
  if (a->kind != b->kind)
    return a->kind < b->kind ? -1 : 1;
  return a->kind == CLEW_CALL_ACTION_BUFFER ? (a->detail > b->detail) - (a->detail < b->detail) : 0;
}
