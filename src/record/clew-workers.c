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
#include "clew-quiet-thread.h"
#include "clew-shim-threads.h"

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
  pid_t id;
  pid_t team_leader; /* of a thread of OpenMP's, else 0 */
  clockid_t clock;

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

static ClewNewThreads *new_threads;
static pid_t process;

/* The sampler's own. */
static Thread *threads;
static size_t n_threads;
static size_t capacity;

/* What has yet to be written. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static Period periods[MAX_PERIODS];
static size_t n_periods;
static uint64_t working_since; /* the end of the last of those, if the work goes on; else 0 */

static Pool
find_pool (const ClewNewThread *thread, Dl_info *module)
{
  const char *name;

  if (dladdr (thread->routine, module) == 0 || (name = strrchr (module->dli_fname, '/')) == NULL)
    return POOL_NONE;
  for (size_t i = 0; i < sizeof pools / sizeof *pools; i++)
    if (strstr (name, pools[i].library) != NULL)
      return pools[i].pool;
  return POOL_NONE;
}

static void
add_thread (Thread thread)
{
  if (n_threads == capacity)
    {
      Thread *more = reallocarray (threads, 2 * capacity + 8, sizeof *threads);

      if (more == NULL)
        return;
      threads = more;
      capacity = 2 * capacity + 8;
    }
  threads[n_threads++] = thread;
}

static void
take_new_threads (void)
{
  ClewNewThread *thread = __atomic_exchange_n (&new_threads->first, NULL, __ATOMIC_ACQUIRE);

  __atomic_store_n (&new_threads->length, 0, __ATOMIC_RELAXED);
  for (ClewNewThread *next; thread != NULL; thread = next)
    {
      Dl_info module;
      Pool pool = find_pool (thread, &module);
      void *library;

      if (pool == POOL_OPENMP && clew_workers_in_parallel == NULL
          && (library = dlopen (module.dli_fname, RTLD_LAZY | RTLD_NOLOAD)) != NULL)
        __atomic_store_n (&clew_workers_in_parallel, dlsym (library, "omp_in_parallel"),
                          __ATOMIC_RELAXED);
      if (pool != POOL_BLAS)
        add_thread ((Thread){ thread->id, pool == POOL_OPENMP ? thread->creator : 0, thread->clock,
                              .is_awake = true });
      next = thread->next;
      free (thread);
    }
}

static void
drop_ended_threads (void)
{
  size_t n_kept = 0;
  struct timespec unused;

  for (size_t i = 0; i < n_threads; i++)
    if (clock_getres (threads[i].clock, &unused) == 0)
      threads[n_kept++] = threads[i];
  n_threads = n_kept;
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
  const Thread *leader = thread->team_leader != 0 ? find_thread (thread->team_leader) : NULL;
  long n_sleeps = thread->n_sleeps;
  struct timespec time;
  int64_t burst;
  char state;

  if (thread->only_waits || (leader != NULL && leader->has_idle_team)
      || clock_gettime (thread->clock, &time) != 0)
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
  bool has_lived = false;
  bool works = false;

  leave_descriptors ();
  for (;;)
    {
      bool is_live = __atomic_load_n (&clew_comms_are_live, __ATOMIC_RELAXED);
      int64_t cost;
      int64_t pause;

      if (has_lived && !is_live)
        return NULL;
      has_lived = is_live;
      take_new_threads ();
      drop_ended_threads ();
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
}

static void
start_sampler (void)
{
  static bool has_started;

  /* A forked child is no rank. */
  if (!__atomic_exchange_n (&has_started, true, __ATOMIC_RELAXED) && getpid () == process)
    clew_start_quiet_thread (sample);
}

static bool
announce_thread (void)
{
  if (clew_invocation_is_inside ())
    return false;
  start_sampler ();
  return true;
}

void
clew_workers_start (void)
{
  /* The clock of a thread that is known only by its id, as glibc makes it. */
  const clockid_t thread_clock_bits = 6;

  new_threads = dlsym (RTLD_DEFAULT, "clew_new_threads");
  if (new_threads == NULL)
    return;
  process = getpid ();
  add_thread ((Thread){ process,
                        .clock = (clockid_t) (~(unsigned) process << 3) | thread_clock_bits,
                        .is_awake = true });
  take_new_threads ();
  drop_ended_threads ();
  if (n_threads > 1)
    start_sampler ();
  __atomic_store_n (&new_threads->announce, announce_thread, __ATOMIC_RELEASE);
}
