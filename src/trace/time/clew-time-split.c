#include "clew-time-split.h"

#include "clew-shares.h"

ClewTimeSplit
clew_split_time (const GArray *shares, ClewUse use, ClewPeriod period)
{
  ClewTimeShares weighed = { 0, 0 };

  if (use != CLEW_USE_COMPUTING)
    weighed = clew_shares_weigh (shares, period);
  if (use != CLEW_USE_IDLE)
    weighed.waiting = 0;
  return (ClewTimeSplit){ {
      [CLEW_USE_COMPUTING] = clew_period_length (period) - weighed.mpi,
      [CLEW_USE_COMMUNICATING] = weighed.mpi - weighed.waiting,
      [CLEW_USE_IDLE] = weighed.waiting,
  } };
}

ClewTimeCursor
clew_time_cursor (const GArray *shares, ClewPeriod lifetime, const GArray *delays,
                  guint first_delay, guint end_delay)
{
  return (ClewTimeCursor){ shares, lifetime, lifetime.begin, 0, delays, first_delay, end_delay };
}

/* Returns: (nullable): the first delay that has not ended. */
static const ClewDelay *
find_delay (ClewTimeCursor *cursor)
{
  for (; cursor->next_delay < cursor->end_delay; cursor->next_delay++)
    {
      const ClewDelay *delay = &g_array_index (cursor->delays, ClewDelay, cursor->next_delay);

      if (delay->end > cursor->rest.begin)
        return delay;
    }
  return NULL;
}

/* Returns: when the shares change next. */
static gint64
find_step (ClewTimeCursor *cursor)
{
  for (; cursor->shares != NULL && cursor->next_step < cursor->shares->len; cursor->next_step++)
    {
      gint64 begin = g_array_index (cursor->shares, ClewShareStep, cursor->next_step).begin;

      if (begin > cursor->rest.begin)
        return begin;
    }
  return G_MAXINT64;
}

gboolean
clew_time_cursor_next (ClewTimeCursor *cursor, gint64 until, ClewInterval *interval)
{
  ClewPeriod period = { cursor->rest.begin, MIN (until, cursor->rest.end) };
  ClewUse use = CLEW_USE_COMPUTING;
  const ClewDelay *delay;
  gint64 step;

  if (clew_period_is_empty (period))
    return FALSE;
  delay = find_delay (cursor);
  step = find_step (cursor);
  if (delay != NULL && delay->begin <= period.begin)
    use = CLEW_USE_IDLE;
  else if (cursor->inside_until > period.begin)
    use = CLEW_USE_COMMUNICATING;

  period.end = MIN (period.end, step);
  if (delay != NULL)
    period.end = MIN (period.end, use == CLEW_USE_IDLE ? delay->end : delay->begin);
  if (use == CLEW_USE_COMMUNICATING)
    period.end = MIN (period.end, cursor->inside_until);
  cursor->rest.begin = period.end;
  *interval = (ClewInterval){ period, use, clew_split_time (cursor->shares, use, period) };
  return TRUE;
}

gboolean
clew_time_cursor_enter (ClewTimeCursor *cursor, ClewCall call)
{
  gint64 end = MIN (call.begin + MAX (call.duration, 0), cursor->rest.end);

  if (end < cursor->inside_until)
    return FALSE;
  cursor->inside_until = end;
  return TRUE;
}
