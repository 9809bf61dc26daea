/* The file in which a rank keeps what its program read from clocks and random sources. Those may be
 * secrets, so it is apart from the rank's other files, and only its owner may read it. */
#pragma once

#include <stdint.h>

#define CLEW_READINGS_FILE_SUFFIX ".readings"
#define CLEW_READINGS_MAGIC "CLEWREAD"
#define CLEW_READINGS_VERSION 1

/* It is written through a window of this size, so it needs no less. */
#define CLEW_READINGS_LEAST_ROOM (1 << 17)

/* The name of its copy among a replay's plans. */
#define CLEW_READINGS_PLAN_FILE "readings"

/* The first ones have Linux's numbers for clocks, from CLOCK_REALTIME to CLOCK_TAI. */
typedef enum
{
  CLEW_N_POSIX_CLOCKS = 12,
  CLEW_SOURCE_TIME = CLEW_N_POSIX_CLOCKS,
  CLEW_SOURCE_GETTIMEOFDAY,
  CLEW_SOURCE_CLOCK,
  CLEW_SOURCE_TIMES,
  CLEW_SOURCE_USER_TIME, /* of times or getrusage */
  CLEW_SOURCE_SYSTEM_TIME,
  CLEW_SOURCE_RANDOM,
  CLEW_N_SOURCES,
} ClewReadingSource;

typedef struct
{
  char magic[8];
  uint64_t version;
  int64_t clocks[CLEW_N_POSIX_CLOCKS]; /* the nanoseconds on each as the process began */
} ClewReadingsHeader;

/* Entries follow it. Each starts with one of these bytes: */
typedef enum
{
  CLEW_ENTRY_END,
  CLEW_ENTRY_CALLS,  /* a varint: so many more MPI calls have completed */
  CLEW_ENTRY_CUT,    /* readings were left out here, for lack of room */
  CLEW_ENTRY_REPEAT, /* eight bytes: how many more times the reading before it came */
  /* Plus a ClewReadingSource. For a clock, a signed varint: the change in its value, in its own
   * unit. For CLEW_SOURCE_RANDOM, a varint and so many bytes. */
  CLEW_ENTRY_READING = 8,
} ClewReadingsEntry;
