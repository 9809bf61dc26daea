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

/* Reads "0.5..1.25", in seconds. An end that is left out is that of CLEW_WHOLE_RUN. */
gboolean clew_period_parse (const char *text, ClewPeriod *period, GError **error);

/* Returns: (transfer full): @time in seconds, with the decimals that tell @precision nanoseconds.
 */
char *clew_time_to_text (gint64 time, double precision);
