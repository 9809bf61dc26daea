/* A worker need never call MPI, so a thread of Clew's looks at the program's threads every few
 * milliseconds. It asks the system which of them could run, not how much they did: on a crowded
 * machine, or on the one core that a rank is bound to, a worker gets only part of the time.
 *
 * Only a look that finds a thread waiting for MPI counts, and its answer holds until the next such
 * look. So a program whose threads work only between its calls loses none of its idle time, however
 * short the calls are. */
#include "clew-workers.h"

#include "clew-clock.h"
#include "clew-comms.h"
#include "clew-invocation.h"
#include "clew-process.h"
#include "clew-quiet-thread.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

/* In nanoseconds. The pause is longer where that keeps the looks within their share of a core. */
#define PAUSE 4000000
#define PAUSE_PER_COST 100

/* A thread that runs for less than this between two sleeps only checks whether to sleep on. */
#define LEAST_BURST 50000

#define MAX_PERIODS 1024

typedef enum
{
  POOL_NONE,
  POOL_OPENMP,
  POOL_BLAS, /* works only while the thread that called it does */
} Pool;

/* The idle threads of these libraries spin, so they look as if they worked. */
static const struct
{
  const char *library;
  Pool pool;
} pools[] = {
  { "libgomp", POOL_OPENMP },  { "libomp", POOL_OPENMP }, { "libiomp", POOL_OPENMP },
  { "libnvomp", POOL_OPENMP }, { "openblas", POOL_BLAS },
};

typedef struct
{
  pid_t id; /* not above 0 in a free place */
  Pool pool;
  pid_t creator;

  /* As MPI last saw it. */
  uint64_t entered;
  bool needs_mpi; /* it is inside a call, or polls */
  bool only_waits;
  bool has_idle_team;

  /* As the system last saw it. */
  int64_t processor;
  long n_sleeps;
  bool is_awake;
  bool only_wakes;
} Thread;

typedef struct
{
  uint64_t begin;
  uint64_t end;
  uint64_t work;
} Period;

bool clew_workers_have_news;
int (*clew_workers_in_parallel) (void);

static pid_t process; /* 0 until MPI_Init has returned */

/* The sampler's copy of the shim's list. */
static Thread threads[CLEW_MAX_THREADS];
static size_t n_threads;

/* What has yet to be written. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static Period periods[MAX_PERIODS];
static size_t n_periods;
static uint64_t working_since; /* the end of the last of those, if the work goes on; else 0 */

static Pool
find_pool (const ClewThreadOrigin *origin, Dl_info *module)
{
  const char *name;

  if (dladdr (origin->run, module) == 0 || (name = strrchr (module->dli_fname, '/')) == NULL)
    return POOL_NONE;
  for (size_t i = 0; i < sizeof pools / sizeof *pools; i++)
    if (strstr (name, pools[i].library) != NULL)
      return pools[i].pool;
  return POOL_NONE;
}

static void
update_threads (void)
{
  n_threads = clew_process_n_places ();
  for (size_t place = 0; place < n_threads; place++)
    {
      pid_t id = clew_process_thread ((int) place);
      const ClewThreadOrigin *origin = &clew_process.origins[place];
      Dl_info module;
      void *library;

      if (threads[place].id == id)
        continue;
      threads[place] =
          (Thread){ id, find_pool (origin, &module), origin->creator, .is_awake = true };
      if (threads[place].pool == POOL_OPENMP && clew_workers_in_parallel == NULL
          && (library = dlopen (module.dli_fname, RTLD_LAZY | RTLD_NOLOAD)) != NULL)
        __atomic_store_n (&clew_workers_in_parallel, dlsym (library, "omp_in_parallel"),
                          __ATOMIC_RELAXED);
    }
}

/* Linux's name for the clock of a thread's processor time. libc gives it only for a pthread_t. */
static clockid_t
clock_of (pid_t thread)
{
  return (clockid_t) (~(unsigned) thread << 3 | 6);
}

static Thread *
find_thread (pid_t id)
{
  for (size_t i = 0; i < n_threads; i++)
    if (threads[i].id == id)
      return &threads[i];
  return NULL;
}

static void
note_view (const ClewThreadView *view, void *n_in_need)
{
  const volatile ClewPolls *polls = view->polls;
  Thread *thread = find_thread (view->id);
  bool is_inside = view->inside != NULL;
  bool has_called = thread == NULL || thread->entered != view->entered;

  *(size_t *) n_in_need += is_inside || polls->is_polling;
  if (thread == NULL)
    return;
  thread->entered = view->entered;
  thread->needs_mpi = is_inside || polls->is_polling;
  thread->only_waits = is_inside || (polls->is_waiting && has_called);
  /* Between its polls, a thread may run a parallel region, and sleep until that is done. */
  thread->has_idle_team =
      !view->is_in_team && (is_inside || (polls->is_polling && has_called && !polls->has_slept));
}

/* Reads the state of @thread, and how often it has gone to sleep. */
static bool
read_status (const Thread *thread, char *state, long *n_sleeps)
{
  static const char state_key[] = "\nState:\t";
  static const char sleeps_key[] = "\nvoluntary_ctxt_switches:";
  static char text[16384];
  const char *found;
  ssize_t length;
  int fd;

  snprintf (text, sizeof text, "/proc/self/task/%d/status", thread->id);
  if ((fd = open (text, O_RDONLY | O_CLOEXEC)) < 0)
    return false;
  length = read (fd, text, sizeof text - 1);
  close (fd);
  text[MAX (length, 0)] = '\0';
  if ((found = strstr (text, sleeps_key)) != NULL)
    *n_sleeps = strtol (found + strlen (sleeps_key), NULL, 10);
  if ((found = strstr (text, state_key)) != NULL)
    *state = found[strlen (state_key)];
  return found != NULL;
}

static bool
is_working (Thread *thread)
{
  const Thread *leader = thread->pool == POOL_OPENMP ? find_thread (thread->creator) : NULL;
  long n_sleeps = thread->n_sleeps;
  struct timespec time;
  int64_t burst;
  char state;

  if (thread->id <= 0 || thread->pool == POOL_BLAS || thread->only_waits
      || (leader != NULL && leader->has_idle_team)
      || clock_gettime (clock_of (thread->id), &time) != 0)
    return false;
  burst = time.tv_sec * INT64_C (1000000000) + time.tv_nsec - thread->processor;
  if ((burst == 0 && !thread->is_awake) || !read_status (thread, &state, &n_sleeps))
    return false;
  if (burst >= LEAST_BURST || n_sleeps > thread->n_sleeps)
    thread->only_wakes = burst < LEAST_BURST * (n_sleeps - thread->n_sleeps);
  thread->processor += burst;
  thread->n_sleeps = n_sleeps;
  /* D is the sleep of a thread that waits for storage. */
  thread->is_awake = state == 'R' || state == 'D';
  return state == 'D' || (state == 'R' && !thread->only_wakes);
}

/* Sets @works to whether one thread works while another needs MPI, if any needs it. */
static void
look (bool *works)
{
  size_t n_in_need = 0;

  for (Thread *thread = threads; thread < threads + n_threads; thread++)
    thread->needs_mpi = thread->only_waits = thread->has_idle_team = false;
  clew_invocation_visit_threads (note_view, &n_in_need);
  if (n_in_need == 0)
    return;
  *works = false;
  for (Thread *thread = threads; thread < threads + n_threads && !*works; thread++)
    *works = n_in_need > thread->needs_mpi && is_working (thread);
}

static Period
join (Period first, Period second)
{
  return (Period){ first.begin, second.end, first.work + second.work };
}

/* Brings the periods up to date. The caller holds the mutex. */
static void
add_work (uint64_t end)
{
  uint64_t begin = working_since;
  Period period = { begin, end, end - begin };

  if (begin == 0 || end <= begin)
    return;
  /* No call has ended for long. The detail halves, and the sum stays. */
  if (n_periods == MAX_PERIODS)
    for (n_periods = 0; n_periods < MAX_PERIODS / 2; n_periods++)
      periods[n_periods] = join (periods[2 * n_periods], periods[2 * n_periods + 1]);
  if (n_periods > 0 && periods[n_periods - 1].end == begin)
    periods[n_periods - 1] = join (periods[n_periods - 1], period);
  else
    periods[n_periods++] = period;
  working_since = end;
}

static void
note_answer (bool works)
{
  uint64_t now;

  pthread_mutex_lock (&mutex);
  now = clew_clock_ticks ();
  add_work (now);
  working_since = works ? MAX (now, working_since) : 0;
  __atomic_store_n (&clew_workers_have_news, works || n_periods > 0, __ATOMIC_RELAXED);
  pthread_mutex_unlock (&mutex);
}

CLEW_COLD void
clew_workers_write (void)
{
  static ClewWorkPeriod written;

  if (pthread_mutex_trylock (&mutex) != 0)
    return;
  add_work (clew_clock_ticks ());
  for (const Period *period = periods; period < periods + n_periods; period++)
    {
      /* Where the work stops, a wait may begin: that must not be averaged away. */
      if (period->begin != written.end)
        written.frame = NULL;
      clew_stream_write_work (&written, period->begin, period->end, period->work, 0);
    }
  n_periods = 0;
  __atomic_store_n (&clew_workers_have_news, false, __ATOMIC_RELAXED);
  pthread_mutex_unlock (&mutex);
}

/* With a table of its own, this thread never takes a descriptor that the program expects to get. */
static void
leave_descriptors (void)
{
#if defined SYS_close_range && defined CLOSE_RANGE_UNSHARE
  syscall (SYS_close_range, 0, ~0U, CLOSE_RANGE_UNSHARE);
#endif
}

static void *
sample (void *unused)
{
  int64_t spent = 0;
  int64_t usual_cost = 0;
  bool works = false;

  leave_descriptors ();
  while (__atomic_load_n (&clew_comms_are_live, __ATOMIC_RELAXED))
    {
      int64_t cost;
      int64_t pause;

      update_threads ();
      look (&works);
      note_answer (works);
      cost = clew_clock_nanoseconds (CLOCK_THREAD_CPUTIME_ID) - spent;
      spent += cost;
      usual_cost += (cost - usual_cost) / 16;
      /* Uneven pauses do not fall into step with a loop of the program's. */
      pause = MAX (PAUSE, PAUSE_PER_COST * usual_cost)
              + (int64_t) (clew_hash (spent, 32) % (PAUSE / 2));
      nanosleep (&(struct timespec){ pause / 1000000000, pause % 1000000000 }, NULL);
    }
  return NULL;
}

void
clew_workers_note_threads (void)
{
  static bool has_started;

  /* A forked child is no rank. */
  if (!__atomic_load_n (&has_started, __ATOMIC_RELAXED)
      && __atomic_load_n (&process, __ATOMIC_SEQ_CST) == getpid ()
      && !__atomic_exchange_n (&has_started, true, __ATOMIC_RELAXED))
    clew_start_quiet_thread (sample);
}

void
clew_workers_start (void)
{
  Dl_info module;

  __atomic_store_n (&process, getpid (), __ATOMIC_SEQ_CST);
  for (int place = 1; place < clew_process_n_places (); place++)
    if (clew_process_thread (place) != 0
        && find_pool (&clew_process.origins[place], &module) != POOL_BLAS)
      clew_workers_note_threads ();
}
