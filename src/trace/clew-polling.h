/* Whether a rank that fails poll after poll is waiting, or works in between. */
#pragma once

#include "clew-trace.h"

typedef enum
{
  CLEW_POLLING_UNKNOWN,
  CLEW_POLLING_WAITS,
  CLEW_POLLING_WORKS,
} ClewPolling;

/* Tells how the last few tenths of a second of a run of failed polls were spent. The run is the
 * calls of @first's thread from @first to @last, which may be open. Work on another thread of the
 * rank counts too. A trace that has not measured the work can only tell that polls are too dense to
 * leave room for any. */
ClewPolling clew_trace_polling (const ClewTrace *trace, guint32 rank, guint32 first, guint32 last);

/* Returns: when @work, which is one of @rank's, began. */
gint64 clew_work_begin (const ClewRank *rank, const ClewWork *work);
