/* Only the main thread's readings are recorded, each with the number of MPI calls before it. A
 * replay may make more readings or fewer, and that is no departure.
 *
 * A forced reading sets the program's clock apart from the true one by some offset. Readings that
 * are not forced, also those of other threads, add that offset, so that the clock goes on from
 * there. A deadline that the program works out has the offset taken off again before it reaches the
 * kernel. */
#include "clew-readings.h"

#include "clew-job.h"
#include "clew-own-code.h"
#include "clew-readings-reader.h"
#include "clew-readings-writer.h"
#include "clew-suspects.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SECOND INT64_C (1000000000)

/* Later deadlines mean never. */
#define LAST_SECOND (INT64_MAX / SECOND / 2)

/* For is_on_true_clock. Clocks that are nearer to each other than this cannot be told apart. */
#define LEAST_DISTANCE (10 * SECOND)
#define JUST_NOW (SECOND / 100)
#define CLOSE 16

/* MPI may be started by another thread than the main one. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static bool has_started;
static bool is_replayed;
static ClewReadingsRank rank;
static int64_t tick; /* of times() */

/* By the source that find_base gives. Only the main thread changes them. */
static int64_t offsets[CLEW_N_SOURCES];

/* After a cut, a clock runs free and may pass the values that were recorded next. */
static int64_t floors[CLEW_N_SOURCES];

/* It is off during a reading, which a signal handler may interrupt with one of its own. */
static CLEW_THREAD_LOCAL volatile bool is_followed;

/* The offsets that this thread has last read with. Other threads' clocks must not go back when the
 * main thread's is forced to. */
static CLEW_THREAD_LOCAL int64_t own_offsets[2];
static CLEW_THREAD_LOCAL bool has_own_offset[2];

/* The true time at which this thread last read each of those two clocks, and whether any has. */
static CLEW_THREAD_LOCAL int64_t latest_readings[2];
static bool was_read[2];

int64_t
clew_source_unit (ClewReadingSource source)
{
  if (source == CLEW_SOURCE_TIME)
    return SECOND;
  if (source == CLEW_SOURCE_TIMES)
    return tick;
  return source < CLEW_N_POSIX_CLOCKS ? 1 : 1000;
}

/* Returns: the source that stands for all that read the same clock as @source. */
static ClewReadingSource
find_base (int source)
{
  if (source == CLEW_SOURCE_TIME || source == CLEW_SOURCE_GETTIMEOFDAY
      || source == CLOCK_REALTIME_COARSE)
    return CLOCK_REALTIME;
  return source == CLOCK_MONOTONIC_COARSE ? CLOCK_MONOTONIC : source;
}

static int64_t
read_true_clock (clockid_t clock)
{
  struct timespec now = { 0 };

  clock_gettime (clock, &now);
  return clew_timespec_to_nanoseconds (now);
}

static int64_t
get_offset (ClewReadingSource base)
{
  return __atomic_load_n (&offsets[base], __ATOMIC_RELAXED);
}

static int64_t
get_own_offset (ClewReadingSource base)
{
  return base <= CLOCK_MONOTONIC && has_own_offset[base] ? own_offsets[base] : get_offset (base);
}

static void
name_plan_file (char path[PATH_MAX], const char *name, uint32_t number)
{
  snprintf (path, PATH_MAX, "%s/" CLEW_REPLAY_FILE, getenv (CLEW_SETTING_PLANS), name, number);
}

static void
start_replaying (uint32_t number)
{
  const ClewReadingsHeader *header;
  char path[PATH_MAX];

  name_plan_file (path, CLEW_READINGS_PLAN_FILE, number);
  header = clew_readings_reader_open (path);
  for (int clock = 0; header != NULL && clock < CLEW_N_POSIX_CLOCKS; clock++)
    if (clock != CLOCK_PROCESS_CPUTIME_ID && clock != CLOCK_THREAD_CPUTIME_ID)
      __atomic_store_n (&offsets[clock], header->clocks[clock] - read_true_clock (clock),
                        __ATOMIC_RELAXED);
  rank.rank = number;
  is_replayed = true;
}

/* A forked child goes on with the clocks as they stand. */
static void
leave_to_parent (void)
{
  is_followed = false;
  clew_readings_writer_disown ();
}

static void
start_recording (void)
{
  ClewReadingsHeader header = { .version = CLEW_READINGS_VERSION };

  memcpy (header.magic, CLEW_READINGS_MAGIC, sizeof header.magic);
  tick = SECOND / sysconf (_SC_CLK_TCK);
  for (int clock = 0; clock < CLEW_N_POSIX_CLOCKS; clock++)
    header.clocks[clock] = read_true_clock (clock) + get_offset (find_base (clock));
  clew_readings_writer_start (&header);
  pthread_atfork (NULL, NULL, leave_to_parent);
  has_started = true;
}

void
clew_readings_start (void)
{
  uint32_t number = clew_job_rank () > 0 ? clew_job_rank () : 0;
  int program_errno = errno;
  char progress[PATH_MAX];

  if (getenv (CLEW_SETTING_PLANS) != NULL)
    {
      /* Once a rank has taken its plan, its children and later jobs have none. */
      name_plan_file (progress, CLEW_REPLAY_PROGRESS_FILE, number);
      if (access (progress, F_OK) != 0)
        start_replaying (number);
    }
  if (is_replayed || clew_job_has_folder ())
    {
      start_recording ();
      is_followed = true;
      clew_own_code_rebind (is_replayed);
    }
  errno = program_errno;
}

void
clew_readings_continue (const ClewReadingsRank *known)
{
  bool was_followed = is_followed;

  is_followed = false;
  pthread_mutex_lock (&mutex);
  if (known->is_replayed && (!is_replayed || known->rank != rank.rank))
    start_replaying (known->rank);
  else if (!known->is_replayed)
    clew_readings_reader_open ("");
  rank = *known;
  if (!has_started && (is_replayed || known->path != NULL))
    {
      start_recording ();
      was_followed = true;
    }
  if (known->path != NULL)
    clew_readings_writer_open (known->path, known->limit);
  else
    clew_readings_writer_disown ();
  pthread_mutex_unlock (&mutex);
  is_followed = was_followed;

  /* The program may have loaded more of its code by now. */
  if (has_started)
    clew_own_code_rebind (is_replayed);
}

/* Other libraries' destructors may yet read the time, and get it as it is. */
static __attribute__ ((destructor)) void
finish (void)
{
  if (!is_followed)
    return;
  is_followed = false;
  clew_readings_writer_close ();
}

static uint64_t
count_calls (void)
{
  return rank.count_calls != NULL ? rank.count_calls () : 0;
}

static bool
is_forced (void)
{
  return is_replayed && (rank.runs_free == NULL || !rank.runs_free ());
}

/* @now is as exact as the clock has it. Returns: the reading, in the source's unit. */
static int64_t
force_clock (ClewReader reader, ClewReadingSource source, int64_t now, uint64_t n_calls)
{
  ClewReadingSource base = find_base (source);
  int64_t unit = clew_source_unit (source);
  int64_t running = now + get_offset (base);
  int64_t value = running / unit;

  if (!is_forced ())
    return value;
  if (!clew_readings_take_clock (n_calls, source, &value))
    {
      bool was_cut = clew_readings_were_cut (n_calls, source);

      floors[source] = was_cut ? value : floors[source];
      clew_suspects_note (was_cut ? CLEW_SUSPECT_LOOP : CLEW_SUSPECT_NEW_READING, reader);
      return value;
    }
  /* A damaged value would overflow. */
  if (value < 0 || value > LAST_SECOND * SECOND / unit)
    return running / unit;
  value = value > floors[source] ? value : floors[source];
  /* The clock moves no more than it must to show that value. */
  if (running / unit != value)
    __atomic_store_n (&offsets[base], value * unit + (running < value * unit ? 0 : unit - 1) - now,
                      __ATOMIC_RELAXED);
  return value;
}

static int64_t
shift_clock (ClewReader reader, ClewReadingSource source, int64_t now)
{
  ClewReadingSource base = find_base (source);
  int64_t offset = base != CLOCK_THREAD_CPUTIME_ID ? get_offset (base) : 0;

  clew_suspects_note (CLEW_SUSPECT_THREAD, reader);
  if (base <= CLOCK_MONOTONIC)
    {
      offset = offset > get_own_offset (base) ? offset : get_own_offset (base);
      own_offsets[base] = offset;
      has_own_offset[base] = true;
    }
  return (now + offset) / clew_source_unit (source);
}

static void
note_reading (ClewReadingSource base, int64_t now)
{
  latest_readings[base] = now;
  if (!__atomic_load_n (&was_read[base], __ATOMIC_RELAXED))
    __atomic_store_n (&was_read[base], true, __ATOMIC_RELAXED);
}

int64_t
clew_readings_pass_clock (ClewReader reader, ClewReadingSource source, int64_t now)
{
  int64_t unit = clew_source_unit (source);
  int64_t value = now / unit;
  int program_errno;
  uint64_t n_calls;

  if (is_replayed && find_base (source) != source)
    now = read_true_clock (find_base (source));
  if (is_replayed && find_base (source) <= CLOCK_MONOTONIC)
    note_reading (find_base (source), now);
  if (!is_followed)
    return is_replayed ? shift_clock (reader, source, now) * unit : now;
  is_followed = false;
  program_errno = errno;
  pthread_mutex_lock (&mutex);
  n_calls = count_calls ();
  if (is_replayed)
    {
      value = force_clock (reader, source, now, n_calls);
      has_own_offset[CLOCK_REALTIME] = has_own_offset[CLOCK_MONOTONIC] = false;
    }
  clew_readings_write_clock (n_calls, source, value);
  pthread_mutex_unlock (&mutex);
  errno = program_errno;
  is_followed = true;
  return value * unit;
}

void
clew_readings_pass_random (ClewReader reader, void *bytes, size_t size)
{
  int program_errno = errno;
  uint64_t n_calls;

  if (!is_followed)
    {
      if (is_replayed)
        clew_suspects_note (CLEW_SUSPECT_THREAD, reader);
      return;
    }
  is_followed = false;
  pthread_mutex_lock (&mutex);
  n_calls = count_calls ();
  if (is_forced () && !clew_readings_take_random (n_calls, bytes, size))
    clew_suspects_note (clew_readings_were_cut (n_calls, CLEW_SOURCE_RANDOM)
                            ? CLEW_SUSPECT_LOOP
                            : CLEW_SUSPECT_NEW_READING,
                        reader);
  clew_readings_write_random (n_calls, bytes, size);
  pthread_mutex_unlock (&mutex);
  errno = program_errno;
  is_followed = true;
}

/* Returns: the clock that @deadline is nearer to. The two are decades apart. */
static clockid_t
guess_clock (int64_t deadline)
{
  int64_t real = read_true_clock (CLOCK_REALTIME) + get_own_offset (CLOCK_REALTIME);
  int64_t monotonic = read_true_clock (CLOCK_MONOTONIC) + get_own_offset (CLOCK_MONOTONIC);

  return llabs (deadline - real) < llabs (deadline - monotonic) ? CLOCK_REALTIME : CLOCK_MONOTONIC;
}

/* The program may have had the time from another library, as libc++'s clocks are. To move such a
 * @deadline would make the wait as long as the recording is old. So a deadline that is close to the
 * true time is left there. It must be closer still if the program has just read the clock itself.
 */
static bool
is_on_true_clock (ClewReadingSource base, int64_t deadline)
{
  int64_t distance = llabs (get_own_offset (base));
  int64_t margin;
  int64_t now;

  if (base > CLOCK_MONOTONIC)
    return false;
  if (!__atomic_load_n (&was_read[base], __ATOMIC_RELAXED))
    return true;
  now = read_true_clock (base);
  margin = distance / (now - latest_readings[base] < JUST_NOW ? CLOSE * CLOSE : CLOSE);
  return distance >= LEAST_DISTANCE && llabs (deadline - now) < margin;
}

struct timespec
clew_readings_translate (clockid_t clock, struct timespec deadline)
{
  ClewReadingSource base;
  int64_t time;

  /* What is illegal or means something else stays as it is. */
  if (clock < -1 || clock >= CLEW_N_POSIX_CLOCKS || deadline.tv_sec < 0
      || deadline.tv_sec > LAST_SECOND || deadline.tv_nsec < 0 || deadline.tv_nsec >= SECOND
      || (deadline.tv_sec == 0 && deadline.tv_nsec == 0))
    return deadline;
  time = clew_timespec_to_nanoseconds (deadline);
  base = find_base (clock >= 0 ? clock : guess_clock (time));
  if (is_on_true_clock (base, time))
    return deadline;
  time -= get_own_offset (base);
  return clew_timespec_from_nanoseconds (time > 0 ? time : 1);
}
