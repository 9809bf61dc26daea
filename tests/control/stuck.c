/* A job that hangs until the file that its first argument names exists, and then checks that nobody
 * has disturbed it. Each rank has a way, from the further arguments; the last is that of the rest.
 * Each prints "ready RANK PID". Rank 0 must have a way that waits for the file. */
#include <errno.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/wait.h>
#include <unistd.h>

#define OUT_OF_LINE __attribute__ ((noinline))

static const char *release;
static volatile int is_released;
static volatile sig_atomic_t n_handled;
static volatile double sink;
static int wake[2];
static int rank;

static void
require (int condition, const char *what)
{
  if (condition)
    return;
  fprintf (stderr, "rank %d was disturbed: %s: %s\n", rank, what, strerror (errno));
  MPI_Abort (MPI_COMM_WORLD, 1);
}

static void
await_release (void)
{
  while (access (release, F_OK) != 0)
    usleep (50000); /* the nap */
}

static void *
watch (void *unused)
{
  await_release ();
  is_released = 1;
  require (write (wake[1], "", 1) == 1, "write");
  return NULL;
}

static inline __attribute__ ((always_inline)) void
receive_inline (void)
{
  MPI_Recv (NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* the receive */
}

/* Its frame is larger than what Clew copies of a stack. */
static OUT_OF_LINE void
receive (void)
{
  volatile char large[200000];

  large[rank] = 1;
  receive_inline (); /* the inlined call */
  sink = large[rank];
}

/* A stop would make it fail with EINTR. */
static OUT_OF_LINE void
wait_for_event (void)
{
  struct epoll_event event = { EPOLLIN };
  int events = epoll_create1 (0);

  epoll_ctl (events, EPOLL_CTL_ADD, wake[0], &event);
  require (epoll_wait (events, &event, 1, -1) == 1, "epoll_wait"); /* the event */
}

/* It spends as long on each of its lines. */
static OUT_OF_LINE void
wander (void)
{
  while (!is_released)
    {
      usleep (3100);
      usleep (3100);
      usleep (3100);
    }
}

/* Until its child ends, the parent of a vfork is in uninterruptible sleep. */
static OUT_OF_LINE void
block (void)
{
  /* NOLINTBEGIN(clang-analyzer-*): the child only looks at a file and sleeps */
  pid_t child = vfork (); /* the block */

  if (child == 0)
    {
      await_release ();
      _exit (0);
    }
  /* NOLINTEND(clang-analyzer-*) */
  waitpid (child, NULL, 0);
  sink = 0;
}

static void
count_signal (int number)
{
  n_handled++;
}

/* A signal to itself is handled before the call returns, unless a tracer has swallowed it. */
static OUT_OF_LINE void
signal_itself (void)
{
  signal (SIGUSR1, count_signal);
  for (int n_sent = 1; !is_released; n_sent++)
    {
      raise (SIGUSR1);
      require (n_handled == n_sent, "a signal was lost");
    }
}

int
main (int argc, char **argv)
{
  const char *way;
  pthread_t watcher = 0;
  int level;
  int size;

  MPI_Init_thread (&argc, &argv, MPI_THREAD_FUNNELED, &level);
  MPI_Comm_rank (MPI_COMM_WORLD, &rank);
  MPI_Comm_size (MPI_COMM_WORLD, &size);
  release = argv[1];
  way = argv[2 + rank < argc ? 2 + rank : argc - 1];
  require (pipe (wake) == 0 && pthread_create (&watcher, NULL, watch, NULL) == 0, "start");
  printf ("ready %d %d\n", rank, getpid ());
  fflush (stdout);

  if (strcmp (way, "receive") == 0)
    receive (); /* the way to receive */
  else if (strcmp (way, "event") == 0)
    wait_for_event ();
  else if (strcmp (way, "wander") == 0)
    wander ();
  else if (strcmp (way, "block") == 0)
    block ();
  else if (strcmp (way, "signal") == 0)
    signal_itself ();
  for (int other = 1; rank == 0 && other < size; other++)
    if (strcmp (argv[2 + other < argc ? 2 + other : argc - 1], "receive") == 0)
      MPI_Send (NULL, 0, MPI_INT, other, 0, MPI_COMM_WORLD);
  MPI_Barrier (MPI_COMM_WORLD); /* the barrier */
  pthread_join (watcher, NULL);
  MPI_Finalize ();
  return 0;
}
