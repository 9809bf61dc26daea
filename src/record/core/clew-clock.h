/* The recorder's time: ticks of about ten nanoseconds, so that most intervals fit one byte. */
#pragma once

#include "clew-format.h"

#include <time.h>

/* Whether the processor's counter is steady, and the same on all cores. */
extern bool clew_clock_has_counter;

/* Chooses the source of ticks, and fills in @header's .clock, .start, .wall and .host. */
void clew_clock_start (ClewFileHeader *header);

ClewInstant clew_clock_instant (void);

static inline int64_t
clew_clock_nanoseconds (clockid_t clock)
{
  struct timespec now;

  clock_gettime (clock, &now);
  return now.tv_sec * INT64_C (1000000000) + now.tv_nsec;
}

static inline uint64_t
clew_clock_ticks (void)
{
#ifdef __x86_64__
  if (clew_clock_has_counter)
    return __builtin_ia32_rdtsc () >> 5;
#endif
  return (uint64_t) clew_clock_nanoseconds (CLOCK_MONOTONIC) >> 3;
}
