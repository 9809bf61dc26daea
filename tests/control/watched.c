/* A job to be monitored: watched MODE FILE. It goes on until FILE exists. */

#include "clew.h"

#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define HOARD 200000000
#define PAGE 4096
#define CHUNK 1000

static const char *stop_file;
static int rank;
static int size;
static char outgoing[3 * CHUNK];
static char incoming[3 * CHUNK];

static int
must_stop (void)
{
  return access (stop_file, F_OK) == 0;
}

static void
doze (void)
{
  while (!must_stop ())
    usleep (100000);
}

static void
say_ready (void)
{
  printf ("ready\n");
  fflush (stdout);
}

/* Rank 0 spins, rank 1 sleeps on its memory, rank 2 hangs in MPI, and rank 3 polls in vain. */
static void
differ (void)
{
  volatile char *hoard = rank == 1 ? malloc (HOARD) : NULL;
  int has_come = 0;

  for (size_t i = 0; hoard != NULL && i < HOARD; i += PAGE)
    hoard[i] = 1;
  MPI_Barrier (MPI_COMM_WORLD); /* the last call */
  if (rank == 0)
    {
      say_ready ();
      while (!must_stop ())
        for (volatile int i = 0; i < 1000000; i++)
          continue;
      for (int to = 2; to < size; to++)
        MPI_Send (NULL, 0, MPI_INT, to, 0, MPI_COMM_WORLD);
    }
  if (rank == 1)
    doze ();
  while (rank == 3 && !has_come)
    MPI_Iprobe (0, 0, MPI_COMM_WORLD, &has_come, MPI_STATUS_IGNORE);
  if (rank > 1)
    MPI_Recv (NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* the hang */
  free ((void *) hoard);
}

/* In each round a rank sends 1 and 3 chunks across the ring, and puts 8 bytes into a collective.
 * Only the verdict is printed, so the output does not depend on the number of rounds. */
static void
talk (void)
{
  int to = (rank + size / 2) % size;
  int from = (rank + size - size / 2) % size;
  int is_wrong = 0;
  int votes[2] = { 0 };
  MPI_Request requests[2];

  MPI_Recv_init (incoming, 3 * CHUNK, MPI_CHAR, from, 1, MPI_COMM_WORLD, &requests[0]);
  MPI_Send_init (outgoing, 3 * CHUNK, MPI_CHAR, to, 1, MPI_COMM_WORLD, &requests[1]);
  if (rank == 0)
    say_ready ();
  for (int round = 0; votes[0] == 0; round++)
    {
      outgoing[0] = (char) (round % 100);
      MPI_Sendrecv (outgoing, CHUNK, MPI_CHAR, to, 0, incoming, 3 * CHUNK, MPI_CHAR, from, 0,
                    MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      MPI_Send (outgoing, CHUNK, MPI_CHAR, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
      MPI_Startall (2, requests);
      /* NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): it knows no persistent requests */
      MPI_Waitall (2, requests, MPI_STATUSES_IGNORE);
      is_wrong |= incoming[0] != outgoing[0];
      MPI_Allreduce ((int[]){ must_stop (), is_wrong }, votes, 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
      usleep (1000);
    }
  MPI_Request_free (&requests[0]);
  MPI_Request_free (&requests[1]);
  if (rank == 0)
    printf ("%d ranks had a wrong message\n", votes[1]);
}

static void
rest (void)
{
  if (rank == size - 1)
    say_ready ();
  doze ();
}

/* Talks to itself until its own figures have a whole window. */
static void
look_at_self (void)
{
  clew_figures figures;
  int is_under_clew;

  while ((is_under_clew = clew_read_figures (&figures)) && figures.window < 0.4)
    MPI_Sendrecv (outgoing, CHUNK, MPI_CHAR, rank, 0, incoming, CHUNK, MPI_CHAR, rank, 0,
                  MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  printf ("%d %g %g %g %g\n", is_under_clew, figures.cpu.max, figures.memory.mean,
          figures.sent.messages, figures.sent.bytes);
}

int
main (int argc, char **argv)
{
  static const struct
  {
    const char *name;
    void (*run) (void);
  } modes[] = {
    { "differ", differ }, { "talk", talk }, { "rest", rest }, { "self", look_at_self }
  };

  MPI_Init (&argc, &argv);
  MPI_Comm_rank (MPI_COMM_WORLD, &rank);
  MPI_Comm_size (MPI_COMM_WORLD, &size);
  stop_file = argv[2];
  for (size_t i = 0; i < sizeof modes / sizeof *modes; i++)
    if (strcmp (argv[1], modes[i].name) == 0)
      modes[i].run ();
  MPI_Finalize ();
  /* The sampler, which the program has started, must not keep the process alive. */
  if (strcmp (argv[1], "self") == 0)
    pthread_exit (NULL);
  return 0;
}
