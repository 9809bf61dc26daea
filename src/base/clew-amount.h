/* Counts, sizes and times in a few characters. */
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
