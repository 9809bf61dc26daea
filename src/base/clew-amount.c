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
