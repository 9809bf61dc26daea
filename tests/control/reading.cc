// Reads clocks and random sources. Its arguments name what it does, in turn.
#include <mpi.h>

#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <random>
#include <semaphore.h>
#include <string>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/times.h>
#include <thread>
#include <unistd.h>

extern "C" long read_in_library (void);
extern "C" void sleep_in_library (timespec deadline);

using namespace std::chrono;

static long
read_clock (clockid_t clock)
{
  timespec now;

  clock_gettime (clock, &now); // clock
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

static void
print_sources ()
{
  char secret[17] = "";
  unsigned long bytes[2];
  timeval now;
  rusage usage;
  tms ticks;

  gettimeofday (&now, nullptr);
  getrusage (RUSAGE_SELF, &usage);
  if (getrandom (&bytes[0], 8, 0) != 8 || getentropy (&bytes[1], 8) != 0)
    abort ();
  printf ("%ld %ld %ld %ld %ld %ld %ld %ld %ld %u %lx\n", time (nullptr), now.tv_usec, clock (),
          times (&ticks), usage.ru_utime.tv_usec, read_clock (CLOCK_MONOTONIC_RAW),
          read_clock (CLOCK_PROCESS_CPUTIME_ID), system_clock::now ().time_since_epoch ().count (),
          steady_clock::now ().time_since_epoch ().count (), std::random_device () (), bytes[1]);
  for (int i = 0; i < 8; i++)
    sprintf (secret + 2 * i, "%02x", reinterpret_cast<unsigned char *> (bytes)[i]);
  printf ("secret %s\n", secret);
}

static timespec
in_a_moment (clockid_t clock)
{
  long time = read_clock (clock) + 20000000;

  return { time / 1000000000, time % 1000000000 };
}

// The library's clock is the true one.
template <typename Wait>
static void
measure (Wait wait)
{
  long start = read_in_library ();

  wait ();
  printf ("%s\n", read_in_library () - start >= 19000000 ? "waited" : "too short");
}

static void
wait_in_many_ways ()
{
  measure ([] {
    timespec deadline = in_a_moment (CLOCK_MONOTONIC);
    clock_nanosleep (CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, nullptr);
  });
  measure ([] {
    timespec deadline = in_a_moment (CLOCK_REALTIME);
    sem_t never;
    sem_init (&never, 0, 0);
    sem_timedwait (&never, &deadline);
  });
  measure ([] {
    itimerspec setting = { {}, in_a_moment (CLOCK_MONOTONIC) };
    int timer = timerfd_create (CLOCK_MONOTONIC, 0);
    long count;
    timerfd_settime (timer, TFD_TIMER_ABSTIME, &setting, nullptr);
    if (read (timer, &count, sizeof count) < 0)
      abort ();
  });
  measure ([] {
    std::mutex mutex;
    std::unique_lock<std::mutex> lock (mutex);
    std::condition_variable ().wait_until (lock, system_clock::now () + 20ms);
  });
  measure ([] {
    std::promise<int> never;
    never.get_future ().wait_for (20ms);
  });
  measure ([] { sleep_in_library (in_a_moment (CLOCK_MONOTONIC)); });
  std::thread ([] {
    measure ([] {
      timespec deadline = in_a_moment (CLOCK_MONOTONIC);
      clock_nanosleep (CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, nullptr);
    });
  }).join ();
}

static long
count_for_a_moment ()
{
  long count = 0;

  for (long end = read_clock (CLOCK_MONOTONIC) + 2000000; read_clock (CLOCK_MONOTONIC) < end;)
    count++;
  return count;
}

// Returns: a number that no two runs share, unless it is forced.
static long
act (const std::string &what)
{
  long value = 0;

  if (what == "sources")
    print_sources ();
  else if (what == "waits")
    wait_in_many_ways ();
  else if (what == "count")
    value = count_for_a_moment ();
  else if (what == "seconds")
    for (int i = 0; i < 3000000; i++)
      value = time (nullptr);
  else if (what == "spin")
    for (int i = 0; i < 3000000; i++)
      value = read_clock (CLOCK_MONOTONIC);
  else if (what == "library")
    value = read_in_library ();
#if defined(__x86_64__)
  else if (what == "counter")
    value = __builtin_ia32_rdtsc () >> 8; // counter
#endif
  return value;
}

int
main (int argc, char **argv)
{
  long early = read_clock (CLOCK_REALTIME);

  MPI_Init (&argc, &argv);
  printf ("%ld\n", early);
  for (int i = 1; i < argc; i++)
    MPI_Sendrecv (nullptr, 0, MPI_INT, MPI_PROC_NULL, act (argv[i]) % 1000003, nullptr, 0, MPI_INT,
                  MPI_PROC_NULL, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return MPI_Finalize ();
}
