/* Consistent cuts: how many events each rank has done at a breakpoint. */
#pragma once

#include "clew-trace.h"

typedef enum
{
  CLEW_BREAK_BEFORE,
  CLEW_BREAK_AFTER,
  CLEW_BREAK_THROUGH,
} ClewBreak;

typedef struct
{
  guint32 done;
  guint8 core;     /* it has events under the breakpoint */
  guint8 lowered;  /* it stops short of its limit, waiting for something past the breakpoint */
  guint8 is_after; /* it stands just after its last done event, and not just before its next */
} ClewCutRank;

/* @events (element-type guint32) must not be empty.
 * Returns: (transfer full): one entry for each rank. */
ClewCutRank *clew_cut_new (const ClewTrace *trace, ClewBreak kind, const GArray *events);
