/* A leg is the stretch of a replay from one breakpoint to the next. `clew replay` writes each
 * rank's next leg while the rank stands still. Like the plans, these files last for one replay. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define CLEW_LEG_FILE "leg"

/* Rank 0's holds, for all, the number of the latest leg whose end all ranks have reached. */
#define CLEW_REACHED_FILE "reached"

#define CLEW_NO_CALL UINT32_MAX

/* A place in a rank's run: before a call, inside it, or after it. */
typedef struct
{
  uint32_t call;   /* among the rank's calls in the trace, or CLEW_NO_CALL */
  uint32_t events; /* how many of the call's are done; at least 1 if it has returned */
} ClewSpot;

static inline bool
clew_spot_is_before (ClewSpot a, ClewSpot b)
{
  return a.call != b.call ? a.call < b.call : a.events < b.events;
}

/* What a call must do differently, because the breakpoint separates it from its partners. */
typedef enum
{
  CLEW_MARK_BUFFER,  /* send a copy; the detail says which of the call's sends, from 0 */
  CLEW_MARK_EMULATE, /* a collective is done by messages, with the detail as their tag */
  CLEW_MARK_DEFER,   /* a reduction keeps a copy of its data, and returns */

  /* For the other threads of a rank. */
  CLEW_MARK_PASS, /* it must have returned before the rank stops */
  CLEW_MARK_GATE, /* it must not start until the rank goes on */
} ClewMarkKind;

typedef struct
{
  uint32_t call;
  uint32_t kind; /* ClewMarkKind */
  uint32_t detail;
} ClewMark;

/* The marks follow it, in order. */
typedef struct
{
  uint32_t number; /* from 1 */
  uint32_t n_marks;
  ClewSpot end;
} ClewLeg;

/* Orders two ClewMarks, for qsort and bsearch. A call has one tag, so that is not compared. */
static inline int
clew_mark_compare (const void *first, const void *second)
{
  const ClewMark *a = first;
  const ClewMark *b = second;

  if (a->call != b->call)
    return a->call < b->call ? -1 : 1;
  if (a->kind != b->kind)
    return a->kind < b->kind ? -1 : 1;
  return a->kind == CLEW_MARK_BUFFER ? (a->detail > b->detail) - (a->detail < b->detail) : 0;
}
