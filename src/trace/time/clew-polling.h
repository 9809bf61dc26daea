/* Whether a rank that fails poll after poll is waiting, or works in between. */
#pragma once

#include "clew-period.h"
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

/* A run of failed polls of one thread, in which it may have waited. */
typedef struct
{
  guint32 awaited; /* the call that got what it polled for, or CLEW_NONE; first, for sorting */
  guint32 first;
  ClewPeriod period;
} ClewSpin;

/* Leaves out the runs that cannot have been waits: a look or two between other calls, and where the
 * work was not measured, polls that leave room for some.
 * Returns: (transfer full) (element-type ClewSpin): by .awaited, and then in order. */
GArray *clew_trace_find_spins (const ClewTrace *trace, guint32 rank);

/* Returns: when @work, which is one of @rank's, began. */
gint64 clew_work_begin (const ClewRank *rank, const ClewWork *work);
