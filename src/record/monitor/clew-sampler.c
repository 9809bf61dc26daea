#include "clew-sampler.h"

#include "clew-clock.h"
#include "clew-counters.h"
#include "clew-quiet-thread.h"
#include "clew-thread-id.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#define STEP_NANOSECONDS 50000000
#define N_STEPS 8 /* in a window */

/* How long the thread outlives the last question, so that a monitor need not disconnect cleanly. */
#define LEASE_STEPS 40

typedef struct
{
  int64_t time;
  int64_t cpu;
  double memory;
  ClewCountersReading counter;
} Reading;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static struct
{
  bool is_running;
  bool is_for_good;
  int thread_id;
  int steps_left;
  int n_readings;
  Reading readings[N_STEPS + 1]; /* the oldest first */
} sampler;

/* The file is not kept open, since the program may close descriptors that are not its own. */
static double
read_memory (void)
{
  char text[128] = "";
  int fd = open ("/proc/self/statm", O_RDONLY | O_CLOEXEC);
  const char *resident =
      fd >= 0 && read (fd, text, sizeof text - 1) > 0 ? strchr (text, ' ') : NULL;

  if (fd >= 0)
    close (fd);
  return resident != NULL ? (double) strtoll (resident, NULL, 10) * getpagesize () : 0;
}

/* The process's clock lags by up to a scheduler's tick for each running thread, which is a tenth of
 * a step. Reading a thread's own clock brings its share up to date. */
static void
settle_account (const ClewThreadView *thread, void *unused)
{
  clock_gettime (thread->clock, &(struct timespec){ 0 });
}

static Reading
take_reading (void)
{
  Reading reading = { .memory = read_memory (), .counter = clew_counters_read () };

  clew_invocation_visit_threads (settle_account, NULL);
  reading.time = clew_clock_nanoseconds (CLOCK_MONOTONIC);
  reading.cpu = clew_clock_nanoseconds (CLOCK_PROCESS_CPUTIME_ID)
                - clew_clock_nanoseconds (CLOCK_THREAD_CPUTIME_ID);
  return reading;
}

static void
set_running (bool is_running)
{
  sampler.is_running = is_running;
  sampler.n_readings = sampler.thread_id = 0;
  __atomic_store_n (&clew_counters_is_on, is_running, __ATOMIC_RELAXED);
}

/* Returns: whether to go on. */
static bool
keep (Reading reading)
{
  bool goes_on;

  pthread_mutex_lock (&mutex);
  if (sampler.n_readings > N_STEPS)
    memmove (sampler.readings, sampler.readings + 1, --sampler.n_readings * sizeof reading);
  sampler.readings[sampler.n_readings++] = reading;
  sampler.thread_id = clew_thread_id ();
  /* A process whose main ends by pthread_exit lasts as long as its last thread. */
  goes_on = (sampler.is_for_good && reading.counter.n_threads > 0) || sampler.steps_left-- > 0;
  if (!goes_on)
    set_running (false);
  pthread_mutex_unlock (&mutex);
  return goes_on;
}

static void *
run (void *unused)
{
  pthread_setname_np (pthread_self (), "clew-sampler");
  while (keep (take_reading ()))
    nanosleep (&(struct timespec){ .tv_nsec = STEP_NANOSECONDS }, NULL);
  return NULL;
}

static void
forget_in_child (void)
{
  pthread_mutex_init (&mutex, NULL);
  set_running (false);
}

static void
prepare_for_forks (void)
{
  pthread_atfork (NULL, NULL, forget_in_child);
}

static void
start (void)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;

  pthread_once (&once, prepare_for_forks);
  set_running (true);
  if (clew_start_quiet_thread (run) != 0)
    set_running (false);
}

static void
spread (clew_spread *figure, double value, bool is_first)
{
  figure->min = is_first || value < figure->min ? value : figure->min;
  figure->max = is_first || value > figure->max ? value : figure->max;
}

static double
clamp (double value, double least, double most)
{
  return value < least ? least : value > most ? most : value;
}

static double
cores_between (const Reading *from, const Reading *to)
{
  return to->cpu > from->cpu ? (double) (to->cpu - from->cpu) / (double) (to->time - from->time)
                             : 0;
}

static double
rise (ClewCounters counter)
{
  return (double) (int64_t) (sampler.readings[sampler.n_readings - 1].counter.of[counter]
                             - sampler.readings[0].counter.of[counter]);
}

static clew_rate
rate_of (ClewCounters messages, double seconds)
{
  return (clew_rate){ rise (messages) / seconds, rise (messages + 1) / seconds };
}

static void
sum_up (ClewSamplerReport *report)
{
  const Reading *first = sampler.readings;
  const Reading *last = first + sampler.n_readings - 1;
  double ticks = (double) (last->counter.ticks - first->counter.ticks);
  double thread_ticks = ticks * (last->counter.n_threads > 0 ? last->counter.n_threads : 1);
  clew_figures *figures = &report->figures;

  for (const Reading *each = first + 1; each <= last; each++)
    {
      spread (&figures->cpu, cores_between (each - 1, each), each == first + 1);
      spread (&figures->memory, each->memory, each == first + 1);
      figures->memory.mean += each->memory;
    }
  figures->window = (double) (last->time - first->time) / 1e9;
  figures->cpu.mean = clamp (cores_between (first, last), figures->cpu.min, figures->cpu.max);
  figures->memory.mean /= (double) (last - first);
  figures->waiting = clamp (rise (CLEW_COUNTERS_WAITING) / thread_ticks, 0, 1);
  figures->communicating =
      clamp (rise (CLEW_COUNTERS_COMMUNICATING) / thread_ticks, 0, 1 - figures->waiting);
  figures->computing = clamp (1 - figures->waiting - figures->communicating, 0, 1);
  figures->calls = rise (CLEW_COUNTERS_CALLS) / figures->window;
  figures->sent = rate_of (CLEW_COUNTERS_SENT, figures->window);
  figures->received = rate_of (CLEW_COUNTERS_RECEIVED, figures->window);
  figures->collective = rate_of (CLEW_COUNTERS_COLLECTIVES, figures->window);
  report->seconds_per_tick = figures->window / ticks;
}

ClewSamplerReport
clew_sampler_report (bool for_good)
{
  ClewSamplerReport report = { 0 };

  pthread_mutex_lock (&mutex);
  sampler.is_for_good |= for_good;
  sampler.steps_left = LEASE_STEPS;
  if (!sampler.is_running)
    start ();
  if (sampler.n_readings > 1)
    sum_up (&report);
  report.is_full = sampler.n_readings > N_STEPS;
  report.thread_id = sampler.thread_id;
  pthread_mutex_unlock (&mutex);
  if (report.figures.window == 0)
    {
      double memory = read_memory ();

      report.figures.memory = (clew_spread){ memory, memory, memory };
    }
  return report;
}

bool
clew_sampler_tell (void *figures, size_t size)
{
  clew_figures own = clew_sampler_report (true).figures;

  memcpy (figures, &own, size < sizeof own ? size : sizeof own);
  return true;
}
