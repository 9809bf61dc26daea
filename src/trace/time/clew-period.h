/* Stretches of a trace's time, which is in nanoseconds. */
#pragma once

#include "clew-base.h"

/* From .begin to before .end. */
typedef struct
{
  gint64 begin;
  gint64 end;
} ClewPeriod;

#define CLEW_WHOLE_RUN ((ClewPeriod){ G_MININT64, G_MAXINT64 })

static inline gboolean
clew_period_is_whole (ClewPeriod period)
{
  return period.begin == G_MININT64 && period.end == G_MAXINT64;
}

static inline gboolean
clew_period_is_empty (ClewPeriod period)
{
  return period.begin >= period.end;
}

static inline ClewPeriod
clew_period_intersect (ClewPeriod a, ClewPeriod b)
{
  return (ClewPeriod){ MAX (a.begin, b.begin), MIN (a.end, b.end) };
}

/* Returns: 0 if @period is empty, and at most G_MAXINT64. */
static inline gint64
clew_period_length (ClewPeriod period)
{
  if (clew_period_is_empty (period))
    return 0;
  return (gint64) MIN ((guint64) period.end - (guint64) period.begin, G_MAXINT64);
}

/* Reads "0.5..1.25", in seconds. An end that is left out is that of CLEW_WHOLE_RUN. */
gboolean clew_period_parse (const char *text, ClewPeriod *period, GError **error);
