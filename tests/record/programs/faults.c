/* Scenarios that hang or die. */
#include "scenario.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static int data[4];

static void
warm_up (void)
{
  for (int i = 0; i < 10; i++)
    MPI_Sendrecv_replace (data, 1, MPI_INT, (rank + 1) % size, 1, (rank + size - 1) % size, 1,
                          WORLD, MPI_STATUS_IGNORE);
}

/* Six ranks, each of which waits in its own way. */
static void
hang (void)
{
  MPI_Request requests[2];
  int flag = 0;

  warm_up ();
  if (rank == 0)
    MPI_Recv (data, 3, MPI_INT, 1, 7, WORLD, MPI_STATUS_IGNORE); /* hang 0 */
  if (rank == 1)
    MPI_Ssend (data, 2, MPI_INT, 0, 8, WORLD); /* hang 1 */
  if (rank == 2)
    MPI_Reduce (data, data + 1, 1, MPI_INT, MPI_SUM, 2, WORLD); /* hang 2 */
  while (rank == 3)
    MPI_Iprobe (0, 9, WORLD, &flag, MPI_STATUS_IGNORE); /* hang 3 */
  MPI_Irecv (data, 1, MPI_INT, MPI_ANY_SOURCE, 4, WORLD, &requests[0]);
  MPI_Irecv (data + 1, 1, MPI_INT, 0, MPI_ANY_TAG, WORLD, &requests[1]);
  if (rank == 4)
    MPI_Waitall (2, requests, MPI_STATUSES_IGNORE); /* hang 4 */
  while (!flag)
    MPI_Test (&requests[1], &flag, MPI_STATUS_IGNORE); /* hang 5 */
}

/* One rank, which ignores the polite signal. */
static void
stubborn (void)
{
  signal (SIGTERM, SIG_IGN);
  MPI_Recv (data, 1, MPI_INT, 0, 7, WORLD, MPI_STATUS_IGNORE);
}

static void
crash (void)
{
  void *forbidden = mmap (NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  MPI_Request request;

  warm_up ();
  MPI_Irecv (data, 1, MPI_INT, 0, 3, WORLD, &request);
  MPI_Send (forbidden, 1, MPI_INT, 0, 3, WORLD); /* crash */
}

static void
give_up (void)
{
  warm_up ();
  MPI_Pcontrol (2);
  MPI_Abort (WORLD, 42); /* abort */
}

/* The child shares the mapping of its parent's file. */
static void
forks (void)
{
  pid_t child = fork ();

  if (child == 0)
    {
      for (int i = 0; i < 100000; i++)
        MPI_Wtime ();
      _exit (EXIT_SUCCESS);
    }
  EXPECT (waitpid (child, NULL, 0) == child);
  warm_up ();
}

/* Puts a file of its own under the recorder's descriptor, and makes calls to fill some blocks. */
static void
usurp (void)
{
  int own = open (arguments[2], O_RDWR);
  char target[PATH_MAX];
  int n_taken = 0;

  for (int fd = 0; fd < own + 100; fd++)
    {
      char link[32];
      ssize_t length;

      snprintf (link, sizeof link, "/proc/self/fd/%d", fd);
      length = readlink (link, target, sizeof target);
      if (length > 4 && memcmp (target + length - 4, ".rec", 4) == 0)
        n_taken += dup2 (own, fd) == fd;
    }
  EXPECT (n_taken == 1);
  for (int i = 0; i < 100000; i++)
    MPI_Barrier (WORLD);
}

const Scenario fault_scenarios[] = {
  { "hang", hang },  { "stubborn", stubborn }, { "crash", crash }, { "abort", give_up },
  { "fork", forks }, { "usurp", usurp },       { NULL },
};
