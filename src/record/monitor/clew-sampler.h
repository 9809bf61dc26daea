/* A thread that looks at its rank every 50 ms. It exists only while its figures are asked for. */
#pragma once

#include "clew.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct
{
  clew_figures figures;
  bool is_full; /* the window has its whole length */
  double seconds_per_tick;
  int thread_id; /* the sampler's own, or 0 */
} ClewSamplerReport;

/* Gives the figures so far, and keeps the thread going for a few seconds more, or else @for_good:
 * while any thread lives that has called MPI. Any thread may ask. */
ClewSamplerReport clew_sampler_report (bool for_good);

/* Fills the first @size bytes of a program's clew_figures, which may be of another version.
 * Returns: true. */
bool clew_sampler_tell (void *figures, size_t size);
