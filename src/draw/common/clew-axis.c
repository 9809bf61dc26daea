#include "clew-axis.h"

#include <math.h>

static double
round_step (double least)
{
  static const double multiples[] = { 1, 2, 5 };
  double power = pow (10, floor (log10 (least)));

  for (gsize i = 0; i < G_N_ELEMENTS (multiples); i++)
    if (multiples[i] * power >= least)
      return multiples[i] * power;
  return 10 * power;
}

ClewTicks
clew_ticks_within (ClewSpan span, guint max_ticks, gboolean integral)
{
  /* Lets a tick that lies on an end, but for rounding, count as within. */
  const double slack = 1e-9;
  double least = span.high / (max_ticks - 1) - span.low / (max_ticks - 1);
  double step = round_step (integral ? MAX (least, 1) : least);
  double first;
  double count;

  if (!isnormal (step))
    return (ClewTicks){ span.low, 1, 1 };
  first = ceil (span.low / step - slack);
  count = floor (span.high / step + slack) - first + 1;
  return (ClewTicks){ first, step, CLAMP (count, 0, max_ticks) };
}

char *
clew_ticks_label (ClewTicks ticks, guint index)
{
  double value = clew_ticks_value (ticks, index);
  char number[G_ASCII_DTOSTR_BUF_SIZE];

  return g_strdup (g_ascii_formatd (number, sizeof number, "%.12g", value));
}
