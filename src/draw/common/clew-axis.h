/* Round numbers along an axis. */
#pragma once

#include "clew-series.h"

typedef struct
{
  double first; /* in steps from zero */
  double step;
  guint n_ticks;
} ClewTicks;

/* Returns: at most @max_ticks (2 or more) multiples of 1, 2 or 5 times a power of ten, all within
 * @span, and with @integral only whole ones. */
ClewTicks clew_ticks_within (ClewSpan span, guint max_ticks, gboolean integral);

static inline double
clew_ticks_value (ClewTicks ticks, guint index)
{
  return (ticks.first + index) * ticks.step;
}

/* Returns: (transfer full): a tick's value, without the noise of binary fractions. */
char *clew_ticks_label (ClewTicks ticks, guint index);
