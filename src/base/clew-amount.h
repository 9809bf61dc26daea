/* Counts, sizes and times as text, for the terminal, pictures and the window. Times are given in
 * nanoseconds. Sets of ranks are in clew-ranks.h. */
#pragma once

#include "clew-base.h"

typedef enum
{
  CLEW_UNIT_COUNT,
  CLEW_UNIT_BYTES,
  CLEW_UNIT_NANOSECONDS,
} ClewUnit;

typedef struct
{
  char text[32];
} ClewAmount;

/* Returns: @value to three figures, as "950", "12.3 k", "1.5 MiB" or "40 ms". */
ClewAmount clew_amount (ClewUnit unit, double value);

/* Returns: how many of @unit make the one in which @value is written: 1024 for 5000 bytes. */
double clew_amount_scale (ClewUnit unit, double value);

/* Returns: @value as a label on an axis: in the unit that suits the @greatest label, and with the
 * decimals that the @step between labels needs. */
ClewAmount clew_amount_on_axis (ClewUnit unit, double value, double greatest, double step);

/* Returns: @time in seconds with no unit, as "0.250000", for a column of a table. */
ClewAmount clew_amount_seconds (gint64 time);

/* Appends "1.2 / 3.4 / 56 ms": @values to @n_figures, all in the unit that suits @typical. */
void clew_append_amounts (GString *out, ClewUnit unit, const double *values, guint n_values,
                          double typical, int n_figures);

/* Appends exact numbers of bytes, as "8" or "8..1024". The type holds any guint64 or double. */
void clew_append_size_range (GString *out, long double least, long double most);

/* Returns: (transfer full): "1.25 s", cut off after the decimals that tell @precision. */
char *clew_time_to_text (gint64 time, double precision);

/* Either end may be open, as G_MININT64 or G_MAXINT64.
 * Returns: (transfer full): "0.100 s to 0.250 s", "up to 0.25 s" or "from 0.1 s on". */
char *clew_time_range_to_text (gint64 begin, gint64 end);
