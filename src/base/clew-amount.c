#include "clew-amount.h"

#include <math.h>

static const struct
{
  double base;
  double least_scaled;
  const char *symbols[8];
} units[] = {
  [CLEW_UNIT_COUNT] = { 1000, 10000, { "", " k", " M", " G", " T", " P", " E" } },
  [CLEW_UNIT_BYTES] = { 1024, 1024, { " B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB" } },
  [CLEW_UNIT_NANOSECONDS] = { 1000, 1000, { " ns", " µs", " ms", " s" } },
};

static guint
power_of (ClewUnit unit, double value)
{
  guint power = 0;

  if (value < units[unit].least_scaled)
    return 0;
  /* What would be rounded up to the base belongs to the next power. */
  while (units[unit].symbols[power + 1] != NULL
         && value / pow (units[unit].base, power) >= units[unit].base - 0.5)
    power++;
  return power;
}

double
clew_amount_scale (ClewUnit unit, double value)
{
  return pow (units[unit].base, power_of (unit, value));
}

ClewAmount
clew_amount (ClewUnit unit, double value)
{
  double scaled = value / clew_amount_scale (unit, value);
  ClewAmount amount;

  g_snprintf (amount.text, sizeof amount.text, scaled < 100 ? "%.3g%s" : "%.0f%s", scaled,
              units[unit].symbols[power_of (unit, value)]);
  return amount;
}

ClewAmount
clew_amount_on_axis (ClewUnit unit, double value, double greatest, double step)
{
  double scale = clew_amount_scale (unit, greatest);
  int decimals = (int) fmax (ceil (log10 (scale / step) - 1e-9), 0);
  ClewAmount amount;

  /* Adding 0 drops the sign of a negative zero. */
  g_snprintf (amount.text, sizeof amount.text, "%.*f%s", decimals, value / scale + 0.0,
              units[unit].symbols[power_of (unit, greatest)]);
  return amount;
}

ClewAmount
clew_amount_seconds (gint64 time)
{
  ClewAmount amount;

  g_snprintf (amount.text, sizeof amount.text, "%.6f", (double) time / 1e9);
  return amount;
}

void
clew_append_amounts (GString *out, ClewUnit unit, const double *values, guint n_values,
                     double typical, int n_figures)
{
  double scale = clew_amount_scale (unit, typical);

  for (guint i = 0; i < n_values; i++)
    {
      double scaled = values[i] / scale;
      int decimals = scale > 1 ? n_figures - 1 : 0;

      for (double whole = scaled; whole >= 10 && decimals > 0; decimals--)
        whole /= 10;
      g_string_append_printf (out, "%s%.*f", i > 0 ? " / " : "", decimals, scaled);
    }
  g_string_append (out, units[unit].symbols[power_of (unit, typical)]);
}

void
clew_append_size_range (GString *out, long double least, long double most)
{
  g_string_append_printf (out, "%.0Lf", least);
  if (most > least)
    g_string_append_printf (out, "..%.0Lf", most);
}

char *
clew_time_to_text (gint64 time, double precision)
{
  int decimals = (int) CLAMP (9 - floor (log10 (fmax (precision, 1)) + 1e-9), 0, 9);
  guint64 size = ABS (time);
  g_autofree char *number = g_strdup_printf ("%s%" G_GUINT64_FORMAT ".%09u", time < 0 ? "-" : "",
                                             size / 1000000000, (guint) (size % 1000000000));

  number[strlen (number) - (9 - decimals) - (decimals == 0)] = '\0';
  return g_strdup_printf (_ ("%s s"), number);
}

char *
clew_time_range_to_text (gint64 begin, gint64 end)
{
  double from = (double) begin / 1e9;
  double to = (double) end / 1e9;
  /* Enough decimals for three figures of the length. */
  int decimals = (int) CLAMP (2 - floor (log10 (to - from)), 0, 9);

  if (begin == G_MININT64)
    return g_strdup_printf (_ ("up to %.9g s"), to);
  if (end == G_MAXINT64)
    return g_strdup_printf (_ ("from %.9g s on"), from);
  return g_strdup_printf (_ ("%.*f s to %.*f s"), decimals, from, decimals, to);
}
