/* busy MODE: rank 0 expects a message, and works or only waits until it comes. Rank 1 sends it once
 * rank 0 has been at that for a while, by a signal, which leaves no trace in MPI. */
#include <fcntl.h>
#include <mpi.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#ifdef _OPENMP
#include <omp.h>
#endif

#define WORLD MPI_COMM_WORLD
#define SECONDS 0.4

static const char *mode;
static pid_t sender;

static bool
is (const char *name)
{
  return strcmp (mode, name) == 0;
}

static double
now (void)
{
  struct timespec time;

  clock_gettime (CLOCK_MONOTONIC, &time);
  return (double) time.tv_sec + 1e-9 * (double) time.tv_nsec;
}

static void
work (double seconds)
{
  for (double end = now () + seconds; now () < end;)
    continue;
}

static void
receive (void)
{
  MPI_Recv (NULL, 0, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE);
}

static void
write_file (void)
{
  static char block[4096];
  int fd = open ("busy.data", O_WRONLY | O_CREAT, 0600);

  if (write (fd, block, sizeof block) < 0 || fsync (fd) < 0)
    abort ();
  close (fd);
}

static void
let_team_work (double seconds)
{
#ifdef _OPENMP
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num () == omp_get_num_threads () - 1)
#endif
    work (seconds);
}

static void
between_polls (double elapsed)
{
  static double last_send;
  int flag;

  if (is ("turns") || is ("turns-work"))
    for (int tag = 1; tag < 4; tag++)
      MPI_Iprobe (1, tag, WORLD, &flag, MPI_STATUS_IGNORE);
  if ((is ("sends") && elapsed > last_send + 0.05)
      || (is ("sends-work") && elapsed > last_send + 2e-4))
    {
      MPI_Send (NULL, 0, MPI_INT, MPI_PROC_NULL, 0, WORLD);
      last_send = elapsed;
    }
  if (is ("wtime"))
    MPI_Wtime ();
  else if (is ("yield"))
    sched_yield ();
  else if (is ("sleep"))
    usleep (1000);
  else if (is ("work-1us"))
    for (volatile double sum = 0; sum < 200;)
      sum += 1;
  else if (is ("work-5us"))
    work (5e-6);
  else if (is ("work-50us") || is ("turns-work") || is ("sends-work")
           || (is ("work-then-spin") && elapsed < SECONDS / 2))
    work (50e-6);
  else if (is ("work-10ms"))
    work (10e-3);
  else if (is ("file"))
    write_file ();
  else if (is ("team"))
    let_team_work (10e-3);
}

static void
poll_for_message (void)
{
  double start = now ();
  bool has_asked = false;
  MPI_Request request;
  int flag;

  MPI_Irecv (NULL, 0, MPI_INT, 1, 0, WORLD, &request);
  while (MPI_Test (&request, &flag, MPI_STATUS_IGNORE), !flag)
    {
      between_polls (now () - start);
      if (!has_asked && now () > start + SECONDS)
        has_asked = kill (sender, SIGUSR1) == 0;
    }
}

static bool has_message;

static void *
listen (void *unused)
{
  receive ();
  __atomic_store_n (&has_message, true, __ATOMIC_RELAXED);
  return NULL;
}

static void *
work_until_message (void *unused)
{
  work (SECONDS);
  kill (sender, SIGUSR1);
  while (!__atomic_load_n (&has_message, __ATOMIC_RELAXED))
    continue;
  return NULL;
}

static void *
sleep_and_ask (void *unused)
{
  usleep ((useconds_t) (SECONDS * 1e6));
  kill (sender, SIGUSR1);
  return NULL;
}

static void
run_beside (void *(*own) (void *), void *(*other) (void *) )
{
  pthread_t thread;

  pthread_create (&thread, NULL, other, NULL);
  own (NULL);
  pthread_join (thread, NULL);
}

static void
expect_message (void)
{
  if (is ("listener"))
    run_beside (work_until_message, listen);
  else if (is ("main-listens"))
    run_beside (listen, work_until_message);
  else if (is ("main-joins"))
    run_beside (sleep_and_ask, listen);
  else if (is ("idle-team"))
    {
      let_team_work (1e-3);
      run_beside (listen, sleep_and_ask);
    }
  else
    poll_for_message ();
}

int
main (int argc, char **argv)
{
  sigset_t signals;
  int provided;
  int rank;

  mode = argv[1];
  sigemptyset (&signals);
  sigaddset (&signals, SIGUSR1);
  sigprocmask (SIG_BLOCK, &signals, NULL);
  MPI_Init_thread (&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
  MPI_Comm_rank (WORLD, &rank);
  sender = getpid ();
  MPI_Bcast (&sender, 1, MPI_INT, 1, WORLD);
  if (rank == 0)
    expect_message ();
  else
    {
      sigwaitinfo (&signals, NULL);
      MPI_Send (NULL, 0, MPI_INT, 0, 0, WORLD);
    }
  MPI_Finalize ();
  return 0;
}
