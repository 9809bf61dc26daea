/* polling LOOP...: rank 0 finalizes at once, and each other rank polls for a message from it in the
 * loop that is named for it. */
#include <mpi.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static MPI_Request request;
static volatile long limit = 1L << 40;
static volatile double sum;
static volatile sig_atomic_t must_stop;
static long count;

static int
test (void)
{
  int is_done;

  MPI_Test (&request, &is_done, MPI_STATUS_IGNORE);
  return is_done;
}

static void
spin (void)
{
  while (!test ())
    continue;
}

static void
count_polls (void)
{
  long n_polls = 0;

  while (!test ())
    n_polls++;
  count = n_polls;
}

static void
nap (void)
{
  for (; !test (); count++)
    usleep (2000);
}

static void
take_turns (void)
{
  for (int is_found = 0; !is_found; sched_yield ())
    for (int tag = 1; tag < 4; tag++)
      MPI_Iprobe (0, tag, MPI_COMM_WORLD, &is_found, MPI_STATUS_IGNORE);
}

static void
give_up_then_spin (void)
{
  for (int i = 0; i < 50 && !test (); i++)
    usleep (1000);
  take_turns ();
}

static void
bounded (void)
{
  for (long i = 0; i < limit && !test (); i++)
    continue;
}

static void
bounded_by_a_global (void)
{
  for (; count < limit && !test (); count += 3)
    usleep (2000);
}

static void
bounded_by_a_real (void)
{
  while (sum < 1e15 && !test ())
    sum += 1;
}

static void
bounded_by_the_time (void)
{
  for (time_t end = time (NULL) + 1000; time (NULL) < end && !test ();)
    usleep (2000);
}

static void
bounded_by_a_file (void)
{
  while (access ("stop", F_OK) != 0 && !test ())
    usleep (2000);
}

#ifdef __x86_64__
static void
bounded_by_cycles (void)
{
  for (unsigned long start = __builtin_ia32_rdtsc ();
       (__builtin_ia32_rdtsc () - start) >> 44 == 0 && !test ();)
    usleep (2000);
}
#else
#define bounded_by_cycles bounded_by_the_time
#endif

static void
nap_until_stopped (void)
{
  while (!must_stop && !test ())
    usleep (2000);
}

static void
stop (int number)
{
  must_stop = 1;
}

static void
bounded_by_an_alarm (void)
{
  signal (SIGALRM, stop);
  alarm (1000);
  nap_until_stopped ();
}

static void
bounded_by_a_timer (void)
{
  timer_t timer;

  signal (SIGALRM, stop);
  timer_create (CLOCK_MONOTONIC, NULL, &timer);
  timer_settime (timer, 0, &(struct itimerspec){ .it_value.tv_sec = 1000 }, NULL);
  nap_until_stopped ();
}

static void *
stop_later (void *unused)
{
  sleep (1000);
  must_stop = 1;
  return NULL;
}

static void
bounded_by_a_thread (void)
{
  pthread_create (&(pthread_t){ 0 }, NULL, stop_later, NULL);
  nap_until_stopped ();
}

static void *
sleep_for_good (void *lock)
{
  pthread_mutex_lock (lock);
  return NULL;
}

static void
nap_beside_a_blocked_thread (void)
{
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

  pthread_mutex_lock (&lock);
  pthread_create (&(pthread_t){ 0 }, NULL, sleep_for_good, &lock);
  nap_until_stopped ();
}

static void
work_on_reals (void)
{
  while (!test ())
    for (int i = 0; i < 100; i++)
      sum = sum * 0.5 + i;
}

static void
work_on_integers (void)
{
  for (unsigned long state = 1; !test (); count = (long) state)
    for (int i = 0; i < 256; i++)
      state = state * 6364136223846793005U + (state >> 40);
}

#define LOOP(name)                                                                                 \
  {                                                                                                \
#name, name                                                                                    \
  }

static const struct
{
  const char *name;
  void (*run) (void);
} loops[] = {
  LOOP (spin),
  LOOP (count_polls),
  LOOP (nap),
  LOOP (take_turns),
  LOOP (give_up_then_spin),
  LOOP (nap_beside_a_blocked_thread),
  LOOP (bounded),
  LOOP (bounded_by_a_global),
  LOOP (bounded_by_a_real),
  LOOP (bounded_by_the_time),
  LOOP (bounded_by_a_file),
  LOOP (bounded_by_cycles),
  LOOP (bounded_by_an_alarm),
  LOOP (bounded_by_a_timer),
  LOOP (bounded_by_a_thread),
  LOOP (work_on_reals),
  LOOP (work_on_integers),
};

int
main (int argc, char **argv)
{
  int rank;

  MPI_Init_thread (&argc, &argv, MPI_THREAD_FUNNELED, &(int){ 0 });
  MPI_Comm_rank (MPI_COMM_WORLD, &rank);
  for (size_t i = 0; rank > 0 && i < sizeof loops / sizeof loops[0]; i++)
    if (strcmp (argv[rank], loops[i].name) == 0)
      {
        MPI_Irecv (NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
        loops[i].run ();
      }
  MPI_Finalize ();
  return 0;
}
