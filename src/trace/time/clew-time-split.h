/* Splits a rank's time into computing, communicating and idle.
 *
 * A rank is idle during its delays (clew-idle.h), communicates during the rest of its calls, and
 * computes otherwise. A receive from 2 s to 6 s, whose message was sent at 5 s, is 3 s idle and
 * 1 s communicating. Work that the rank did meanwhile, between polls or on another thread
 * (clew-shares.h), is taken from both and counts as computing. */
#pragma once

#include "clew-idle.h"

typedef enum
{
  CLEW_USE_COMPUTING,
  CLEW_USE_COMMUNICATING,
  CLEW_USE_IDLE,
  CLEW_N_USES,
} ClewUse;

/* Nanoseconds, which add up to the length of the period. */
typedef struct
{
  gint64 of[CLEW_N_USES];
} ClewTimeSplit;

/* Splits a @period that would all be of one @use, were it not for the rank's @shares (nullable). */
ClewTimeSplit clew_split_time (const GArray *shares, ClewUse use, ClewPeriod period);

/* A period within which no call or delay begins or ends, and the rank's shares do not change. */
typedef struct
{
  ClewPeriod period;
  ClewUse use; /* by the calls and delays alone */
  ClewTimeSplit split;
} ClewInterval;

/* Cuts a rank's lifetime into intervals. For each call in turn, take the intervals up to its entry
 * and then enter it. After the last call, take those that are left. */
typedef struct
{
  const GArray *shares; /* nullable */

  /*< private >*/
  ClewPeriod rest;     /* of the lifetime */
  gint64 inside_until; /* the last end of the calls that were entered */
  guint next_step;
  const GArray *delays;
  guint next_delay;
  guint end_delay;
} ClewTimeCursor;

/* The rank's own @delays are those from @first_delay to before @end_delay. */
ClewTimeCursor clew_time_cursor (const GArray *shares, ClewPeriod lifetime, const GArray *delays,
                                 guint first_delay, guint end_delay);

/* Returns: whether there is another @interval before the time @until. */
gboolean clew_time_cursor_next (ClewTimeCursor *cursor, gint64 until, ClewInterval *interval);

/* Returns: whether @call ends no sooner than any before it. Among threads, it may not. */
gboolean clew_time_cursor_enter (ClewTimeCursor *cursor, ClewCall call);
