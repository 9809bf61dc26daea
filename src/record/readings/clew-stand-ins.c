/* Each stand-in calls the original, and passes what that gave through the readings. */
#include "clew-stand-ins.h"

#include "clew-elf.h"
#include "clew-readings.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/times.h>
#include <unistd.h>

#define READER(name) ((ClewReader){ name, __builtin_return_address (0) })

static struct
{
  int (*clock_gettime) (clockid_t clock, struct timespec *now);
  int (*timespec_get) (struct timespec *now, int base);
  int (*gettimeofday) (struct timeval *now, void *zone);
  time_t (*time) (time_t *now);
  clock_t (*clock) (void);
  clock_t (*times) (struct tms *usage);
  int (*getrusage) (int who, struct rusage *usage);
  int64_t (*system_clock) (void);
  int64_t (*steady_clock) (void);
  ssize_t (*getrandom) (void *bytes, size_t size, unsigned flags);
  int (*getentropy) (void *bytes, size_t size);
  uint32_t (*arc4random) (void);
  uint32_t (*arc4random_uniform) (uint32_t limit);
  void (*arc4random_buf) (void *bytes, size_t size);
  uint32_t (*random_device) (void *device);
} original;

static void
pass_timespec (ClewReader reader, ClewReadingSource source, struct timespec *now)
{
  *now = clew_timespec_from_nanoseconds (
      clew_readings_pass_clock (reader, source, clew_timespec_to_nanoseconds (*now)));
}

static void
pass_timeval (ClewReader reader, ClewReadingSource source, struct timeval *now)
{
  struct timespec exact = { now->tv_sec, now->tv_usec * 1000 };

  pass_timespec (reader, source, &exact);
  *now = (struct timeval){ exact.tv_sec, exact.tv_nsec / 1000 };
}

/* For a @count of the units of the source @scale. */
static int64_t
pass_count (ClewReader reader, ClewReadingSource source, ClewReadingSource scale, int64_t count)
{
  int64_t unit = clew_source_unit (scale);

  return count >= 0 ? clew_readings_pass_clock (reader, source, count * unit) / unit : count;
}

static int
pass_clock_gettime (clockid_t clock, struct timespec *now)
{
  int result = original.clock_gettime (clock, now);

  if (result == 0 && clock >= 0 && clock < CLEW_N_POSIX_CLOCKS)
    pass_timespec (READER ("clock_gettime"), clock, now);
  return result;
}

static int
pass_timespec_get (struct timespec *now, int base)
{
  int result = original.timespec_get (now, base);

  if (result == TIME_UTC)
    pass_timespec (READER ("timespec_get"), CLOCK_REALTIME, now);
  return result;
}

static int
pass_gettimeofday (struct timeval *now, void *zone)
{
  int result = original.gettimeofday (now, zone);

  if (result == 0 && now != NULL)
    pass_timeval (READER ("gettimeofday"), CLEW_SOURCE_GETTIMEOFDAY, now);
  return result;
}

static time_t
pass_time (time_t *copy)
{
  time_t now =
      pass_count (READER ("time"), CLEW_SOURCE_TIME, CLEW_SOURCE_TIME, original.time (NULL));

  if (copy != NULL)
    *copy = now;
  return now;
}

static clock_t
pass_clock (void)
{
  return pass_count (READER ("clock"), CLEW_SOURCE_CLOCK, CLEW_SOURCE_CLOCK, original.clock ());
}

static clock_t
pass_times (struct tms *usage)
{
  ClewReader reader = READER ("times");
  clock_t now = original.times (usage);

  if (now != -1 && usage != NULL)
    {
      usage->tms_utime =
          pass_count (reader, CLEW_SOURCE_USER_TIME, CLEW_SOURCE_TIMES, usage->tms_utime);
      usage->tms_stime =
          pass_count (reader, CLEW_SOURCE_SYSTEM_TIME, CLEW_SOURCE_TIMES, usage->tms_stime);
    }
  return pass_count (reader, CLEW_SOURCE_TIMES, CLEW_SOURCE_TIMES, now);
}

static int
pass_getrusage (int who, struct rusage *usage)
{
  int result = original.getrusage (who, usage);

  if (result == 0 && who == RUSAGE_SELF)
    {
      pass_timeval (READER ("getrusage"), CLEW_SOURCE_USER_TIME, &usage->ru_utime);
      pass_timeval (READER ("getrusage"), CLEW_SOURCE_SYSTEM_TIME, &usage->ru_stime);
    }
  return result;
}

static int64_t
pass_system_clock (void)
{
  return clew_readings_pass_clock (READER ("system_clock::now"), CLOCK_REALTIME,
                                   original.system_clock ());
}

static int64_t
pass_steady_clock (void)
{
  return clew_readings_pass_clock (READER ("steady_clock::now"), CLOCK_MONOTONIC,
                                   original.steady_clock ());
}

static ssize_t
pass_getrandom (void *bytes, size_t size, unsigned flags)
{
  ssize_t result = original.getrandom (bytes, size, flags);

  if (result > 0)
    clew_readings_pass_random (READER ("getrandom"), bytes, result);
  return result;
}

static int
pass_getentropy (void *bytes, size_t size)
{
  int result = original.getentropy (bytes, size);

  if (result == 0)
    clew_readings_pass_random (READER ("getentropy"), bytes, size);
  return result;
}

static uint32_t
pass_number (ClewReader reader, uint32_t number)
{
  clew_readings_pass_random (reader, &number, sizeof number);
  return number;
}

static uint32_t
pass_arc4random (void)
{
  return pass_number (READER ("arc4random"), original.arc4random ());
}

/* A rebuilt program may ask for another range. */
static uint32_t
pass_arc4random_uniform (uint32_t limit)
{
  uint32_t number =
      pass_number (READER ("arc4random_uniform"), original.arc4random_uniform (limit));

  return limit > 0 ? number % limit : 0;
}

static void
pass_arc4random_buf (void *bytes, size_t size)
{
  original.arc4random_buf (bytes, size);
  clew_readings_pass_random (READER ("arc4random_buf"), bytes, size);
}

static uint32_t
pass_random_device (void *device)
{
  return pass_number (READER ("random_device"), original.random_device (device));
}

#define NAMED(symbol, name)                                                                        \
  {                                                                                                \
    symbol, pass_##name, (void **) &original.name                                                  \
  }
#define ROW(name) NAMED (#name, name)

static const ClewStandIn sources[] = {
  ROW (clock_gettime),
  ROW (timespec_get),
  ROW (gettimeofday),
  ROW (time),
  ROW (clock),
  ROW (times),
  ROW (getrusage),
  NAMED ("_ZNSt6chrono3_V212system_clock3nowEv", system_clock),
  NAMED ("_ZNSt6chrono3_V212steady_clock3nowEv", steady_clock),
  ROW (getrandom),
  ROW (getentropy),
  ROW (arc4random),
  ROW (arc4random_uniform),
  ROW (arc4random_buf),
  NAMED ("_ZNSt13random_device9_M_getvalEv", random_device),
  { NULL },
};

/* An executable that takes a function's address may define it as a jump to its import. And Python
 * loads its modules privately, and so libstdc++ too. */
static void *
find_original (const char *symbol)
{
  void *function = dlsym (RTLD_DEFAULT, symbol);
  ClewElf module;
  void *library;

  if (clew_elf_find (function, &module) && module.path[0] == '\0')
    function = dlsym (RTLD_NEXT, symbol);
  library = function == NULL ? dlopen ("libstdc++.so.6", RTLD_LAZY | RTLD_NOLOAD) : NULL;
  function = library != NULL ? dlsym (library, symbol) : function;
  /* A lookup that failed is not the program's error. */
  dlerror ();
  return function;
}

void *
clew_stand_ins_find (const ClewStandIn *table, const char *symbol)
{
  for (const ClewStandIn *row = table; row->symbol != NULL; row++)
    if (row->symbol[0] == symbol[0] && strcmp (row->symbol, symbol) == 0)
      {
        if (*row->original == NULL)
          *row->original = find_original (symbol);
        return *row->original != NULL ? row->stand_in : NULL;
      }
  return NULL;
}

void *
clew_stand_ins_find_source (const char *symbol)
{
  return clew_stand_ins_find (sources, symbol);
}
