/* faults NAME [--fixed]: small MPI programs for 4 ranks, each with a fault and a corrected twin. */

#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define ANY MPI_ANY_SOURCE

enum
{
  N = 4
};

static int rank;
static int next;
static int previous;
static bool fixed;
static int data[N];

/* Macros, so that each use has its own line. */
#define SEND(to, tag) MPI_Send (&rank, 1, MPI_INT, to, tag, WORLD)
#define RECEIVE(from, tag) MPI_Recv (data, 1, MPI_INT, from, tag, WORLD, MPI_STATUS_IGNORE)
#define POST(from, tag, i) MPI_Irecv (&data[i], 1, MPI_INT, from, tag, WORLD, &requests[i])

static MPI_Request requests[N];

static void
wrong_tag (void)
{
  for (int step = 0; step < 10; step++)
    {
      POST (previous, 7, 0);                                 /* the hanging receive */
      SEND (next, !fixed && step >= 2 && rank == 1 ? 8 : 7); /* the wrong send */
      MPI_Wait (&requests[0], MPI_STATUS_IGNORE);            /* the hanging wait */
    }
}

static void
wrong_comm (void)
{
  MPI_Comm other;

  MPI_Comm_dup (WORLD, &other);
  if (rank == 0)
    MPI_Send (&rank, 1, MPI_INT, 1, 0, fixed ? WORLD : other);
  if (rank == 1)
    RECEIVE (0, 0);
  MPI_Barrier (WORLD);
}

static void
receive_first (void)
{
  if (fixed && rank == 0)
    SEND (next, 0);
  RECEIVE (previous, 0);
  if (!fixed || rank != 0)
    SEND (next, 0);
}

static void
synchronous_swap (void)
{
  if (fixed && rank == 1)
    RECEIVE (0, 0);
  if (rank < 2)
    MPI_Ssend (&rank, 1, MPI_INT, 1 - rank, 0, WORLD);
  if (rank == 0 || (!fixed && rank == 1))
    RECEIVE (1 - rank, 0);
  MPI_Barrier (WORLD);
}

static void
one_too_many (void)
{
  if (rank > 0)
    SEND (0, rank);
  for (int i = 1; rank == 0 && i < N + !fixed; i++)
    RECEIVE (ANY, i);
}

static void
spin (void)
{
  int done = 0;

  if (rank == 1)
    SEND (0, fixed ? 1 : 2);
  if (rank == 0)
    POST (1, 1, 0);
  while (rank == 0 && !done)
    MPI_Test (&requests[0], &done, MPI_STATUS_IGNORE);
  MPI_Barrier (WORLD);
}

/* Rank 0 waits for two ranks: one is asleep, and the other waits for rank 0. */
static void
any_or_all (void)
{
  int index;

  if (rank == 0)
    {
      POST (1, 0, 0);
      POST (2, 0, 1);
      if (fixed)
        MPI_Waitany (2, requests, &index, MPI_STATUS_IGNORE);
      else
        MPI_Waitall (2, requests, MPI_STATUSES_IGNORE);
    }
  else if (rank == 1)
    RECEIVE (0, 0);
  else
    pause ();
}

static void
wrong_operation (void)
{
  if (!fixed && rank == 2)
    MPI_Barrier (WORLD);
  else
    MPI_Allreduce (MPI_IN_PLACE, data, 1, MPI_INT, MPI_SUM, WORLD);
}

static void
wrong_root (void)
{
  MPI_Bcast (data, 0, MPI_INT, fixed ? 0 : rank / 3, WORLD);
}

static void
wrong_order (void)
{
  for (int i = 0; i < 2; i++)
    if (i == (!fixed && rank == 3))
      MPI_Bcast (data, 0, MPI_INT, 0, WORLD);
    else
      MPI_Reduce (&rank, data, 0, MPI_INT, MPI_SUM, 0, WORLD);
}

static void
absent_member (void)
{
  if (fixed || rank != 3)
    MPI_Barrier (WORLD);
}

static void
unreceived (void)
{
  for (int i = 0; rank == 0 && i < 3; i++)
    SEND (1, 5); /* the lost send */
  for (int i = !fixed; rank == 1 && i < 3; i++)
    RECEIVE (0, 5);
}

static void
unfinished (void)
{
  POST (previous, 0, 0);
  MPI_Isend (&rank, 1, MPI_INT, next, 0, WORLD, &requests[1]); /* the forgotten request */
  MPI_Wait (&requests[0], MPI_STATUS_IGNORE);
  if (fixed)
    MPI_Request_free (&requests[1]);
  MPI_Barrier (WORLD);
}

static void
send_first (void)
{
  static char buffer[4096];

  MPI_Buffer_attach (buffer, sizeof buffer);
  for (int step = 0; step < 5; step++)
    {
      (fixed ? MPI_Bsend : MPI_Send) (&rank, 1, MPI_INT, next, 0, WORLD);
      RECEIVE (ANY, 0);
    }
}

static void
early_broadcast (void)
{
  if (rank == 1 && !fixed)
    RECEIVE (0, 0);
  MPI_Bcast (&data[1], 1, MPI_INT, 0, WORLD);
  if (rank == 0)
    SEND (1, 0);
  if (rank == 1 && fixed)
    RECEIVE (0, 0);
}

static void
gather_by_wildcard (void)
{
  for (int sender = 1; sender < N; sender++)
    {
      if (rank == sender)
        SEND (0, 0);
      if (rank == 0)
        RECEIVE (ANY, 0); /* the racing receive */
      if (fixed)
        MPI_Barrier (WORLD);
    }
}

static void
probe_by_wildcard (void)
{
  MPI_Status status;

  if (rank > 0)
    SEND (0, fixed ? rank : 1);
  for (int i = 1; rank == 0 && i < N; i++)
    {
      MPI_Probe (ANY, fixed ? i : 1, WORLD, &status);
      RECEIVE (status.MPI_SOURCE, status.MPI_TAG);
    }
}

/* Rank 2 sends only once rank 1 has; a synchronous send makes that the order of matching. */
static void
relay (void)
{
  if (rank == 0)
    {
      POST (ANY, 0, 0);
      POST (ANY, 0, 1);
      MPI_Waitall (2, requests, MPI_STATUSES_IGNORE);
    }
  if (rank == 1)
    {
      (fixed ? MPI_Ssend : MPI_Send) (&rank, 1, MPI_INT, 0, 0, WORLD);
      SEND (2, 1);
    }
  if (rank == 2)
    {
      RECEIVE (1, 1);
      SEND (0, 0);
    }
}

static void
dropped_message (void)
{
  MPI_Message message;

  if (rank == 0)
    SEND (1, 6); /* the dropped send */
  if (rank == 1)
    MPI_Mprobe (0, 6, WORLD, &message, MPI_STATUS_IGNORE);
  if (rank == 1 && fixed)
    MPI_Mrecv (data, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
}

/* Rank 2 could go on, but is in rank 0's own group. */
static void
silent_group (void)
{
  MPI_Comm half, both;

  MPI_Comm_split (WORLD, rank % 2, rank, &half);
  MPI_Intercomm_create (half, 0, WORLD, 1 - rank % 2, 0, &both);
  if (rank == 1 && fixed)
    MPI_Send (&rank, 1, MPI_INT, 0, 0, both);
  if (rank == 0)
    MPI_Recv (data, 1, MPI_INT, ANY, 0, both, MPI_STATUS_IGNORE);
  if (rank == 2 && !fixed)
    pause ();
}

/* Correct: the first cancel is in time, and the second too late. */
static void
cancel_and_free (void)
{
  for (int tag = 0; tag < 2; tag++)
    {
      POST (previous, tag, 1);
      if (tag == 1)
        MPI_Ssend (&rank, 1, MPI_INT, next, tag, WORLD);
      MPI_Barrier (WORLD);
      MPI_Cancel (&requests[1]);
      MPI_Request_free (&requests[1]);
    }
  MPI_Sendrecv (&rank, 1, MPI_INT, next, 0, data, 1, MPI_INT, previous, 0, WORLD,
                MPI_STATUS_IGNORE);
}

/* Correct: the first send has a receive waiting. */
static void
freed_wildcard (void)
{
  POST (ANY, 0, 1);
  MPI_Request_free (&requests[1]);
  SEND (next, 0);
  MPI_Sendrecv (&rank, 1, MPI_INT, next, 0, data, 1, MPI_INT, previous, 0, WORLD,
                MPI_STATUS_IGNORE);
}

static double
wall_time (void)
{
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);
  return now.tv_sec + now.tv_nsec / 1e9;
}

/* Rank 0 is late for two waits and a probe: it first waits for its standard input. Each of the
 * others prints how long its calls took, by its own clock. */
static void
late_sender (void)
{
  double arrived = wall_time ();

  if (rank == 0)
    {
      getchar ();
      usleep (400 * 1000);
      for (int other = 1; other < N; other++)
        MPI_Isend (&rank, 1, MPI_INT, other, 0, WORLD, &requests[other - 1]);
      MPI_Waitall (N - 1, requests, MPI_STATUSES_IGNORE);
      return;
    }
  if (rank == 2)
    MPI_Probe (0, 0, WORLD, MPI_STATUS_IGNORE);
  POST (0, 0, 0);
  MPI_Wait (&requests[0], MPI_STATUS_IGNORE); /* the idle wait */
  printf ("%d %f\n", rank, wall_time () - arrived);
}

static void
waiting_message (void)
{
  int size = 200 * 1000 * 1000;
  char *message = rank < 2 ? calloc (size, 1) : NULL;

  if (rank == 0)
    MPI_Isend (message, size, MPI_CHAR, 1, 0, WORLD, &requests[0]);
  MPI_Barrier (WORLD);
  if (rank == 0)
    MPI_Wait (&requests[0], MPI_STATUS_IGNORE);
  if (rank == 1)
    MPI_Recv (message, size, MPI_CHAR, 0, 0, WORLD, MPI_STATUS_IGNORE);
  free (message);
}

#define PROGRAM(name)                                                                              \
  {                                                                                                \
#name, name                                                                                    \
  }

int
main (int argc, char **argv)
{
  static const struct
  {
    const char *name;
    void (*run) (void);
  } programs[] = {
    PROGRAM (wrong_tag),          PROGRAM (wrong_comm),        PROGRAM (receive_first),
    PROGRAM (synchronous_swap),   PROGRAM (one_too_many),      PROGRAM (spin),
    PROGRAM (any_or_all),         PROGRAM (wrong_operation),   PROGRAM (wrong_root),
    PROGRAM (wrong_order),        PROGRAM (absent_member),     PROGRAM (unreceived),
    PROGRAM (unfinished),         PROGRAM (send_first),        PROGRAM (early_broadcast),
    PROGRAM (gather_by_wildcard), PROGRAM (probe_by_wildcard), PROGRAM (relay),
    PROGRAM (late_sender),        PROGRAM (waiting_message),   PROGRAM (dropped_message),
    PROGRAM (silent_group),       PROGRAM (cancel_and_free),   PROGRAM (freed_wildcard),
  };

  MPI_Init (&argc, &argv);
  MPI_Comm_rank (WORLD, &rank);
  next = (rank + 1) % N;
  previous = (rank + N - 1) % N;
  fixed = argc > 2;
  for (size_t i = 0; i < sizeof programs / sizeof *programs; i++)
    if (argc > 1 && strcmp (argv[1], programs[i].name) == 0)
      programs[i].run ();
  MPI_Finalize ();
  return 0;
}
