/* Two ranks that use clew_profile_event. Rank 0 prints what its callbacks saw. */
#include <clew.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define LATENESS_MICROSECONDS 400000
#define BIG (200 * 1000 * 1000)
#define MOST_ROUNDS 6
#define WORLD MPI_COMM_WORLD

typedef void (*Receiver) (void *buffer, int size);

static int rank;
static int n_begun;
static int n_ended;
static double idle;

/* The ranks share this clock, which MPI_Wtime does not promise. */
static double
now (void)
{
  struct timespec time;

  clock_gettime (CLOCK_MONOTONIC, &time);
  return (double) time.tv_sec + (double) time.tv_nsec / 1e9;
}

static void
begin_idle (const clew_profile_info *info)
{
  n_begun++;
  idle -= info->time;
}

static void
end_idle (const clew_profile_info *info)
{
  n_ended++;
  idle += info->time;
}

static void
by_recv (void *buffer, int size)
{
  MPI_Recv (buffer, size, MPI_CHAR, MPI_ANY_SOURCE, 1, WORLD, MPI_STATUS_IGNORE); /* late */
}

static void
by_wait (void *buffer, int size)
{
  MPI_Request request;

  MPI_Irecv (buffer, size, MPI_CHAR, 1, 1, WORLD, &request);
  MPI_Wait (&request, MPI_STATUS_IGNORE);
}

static void
by_sendrecv (void *buffer, int size)
{
  MPI_Sendrecv (NULL, 0, MPI_CHAR, MPI_PROC_NULL, 0, buffer, size, MPI_CHAR, 1, 1, WORLD,
                MPI_STATUS_IGNORE);
}

static const Receiver receivers[] = { by_recv, by_wait, by_sendrecv };

/* Returns: on rank 0, by what share the idle time misses the lateness that the ranks measure. */
static double
be_late (Receiver receive)
{
  double time;
  double start;

  MPI_Barrier (WORLD);
  idle = 0;
  start = now ();
  if (rank == 0)
    {
      receive (&time, sizeof time);
      return idle / (time - start) - 1;
    }
  usleep (LATENESS_MICROSECONDS);
  time = now ();
  MPI_Send (&time, sizeof time, MPI_CHAR, 0, 1, WORLD);
  return 0;
}

/* A rank that the system sets aside at the wrong moment spoils a round, which is then repeated. */
static void
late (void)
{
  clew_profile_event (CLEW_PROCESS_IDLE, begin_idle, end_idle);
  for (size_t i = 0; i < sizeof receivers / sizeof *receivers; i++)
    {
      double miss = 1;

      for (int round = 0; round < MOST_ROUNDS && (miss < -0.05 || miss > 0.05); round++)
        {
          miss = be_late (receivers[i]);
          MPI_Bcast (&miss, 1, MPI_DOUBLE, 0, WORLD);
        }
      if (rank == 0)
        printf ("%f\n", miss);
    }
}

static void
waiting (void)
{
  char *buffer = calloc (BIG, 1);

  clew_profile_event (CLEW_PROCESS_IDLE, begin_idle, end_idle);
  for (size_t i = 0; i < sizeof receivers / sizeof *receivers; i++)
    if (rank == 0)
      {
        MPI_Probe (1, 1, WORLD, MPI_STATUS_IGNORE);
        n_begun = 0;
        receivers[i](buffer, BIG);
        printf ("%d\n", n_begun);
      }
    else
      MPI_Send (buffer, BIG, MPI_CHAR, 0, 1, WORLD);
  free (buffer);
}

/* A callback may use MPI and Clew. */
static void
begin_busily (const clew_profile_info *info)
{
  n_begun++;
  clew_event ("idle");
  MPI_Barrier (MPI_COMM_SELF);
}

static void
cancel (void)
{
  int refused = clew_profile_event ((clew_profile_type) 3, begin_idle, end_idle);
  int accepted = clew_profile_event (CLEW_PROCESS_IDLE, begin_busily, end_idle);

  MPI_Barrier (WORLD);
  clew_profile_event (CLEW_PROCESS_IDLE, NULL, NULL);
  MPI_Barrier (WORLD);
  if (rank == 0)
    printf ("%d %d %d %d\n", refused, accepted, n_begun, n_ended);
}

static void
print_change (const clew_profile_info *info)
{
  printf ("%s%c%ld\n", info->queue == CLEW_QUEUE_POSTED ? "posted" : "unexpected",
          info->type == CLEW_MESSAGE_ENQUEUE ? '+' : '-', info->length);
}

/* Three messages wait for their receives, and then two receives for their messages. */
static void
queues (void)
{
  MPI_Request requests[2];
  MPI_Comm comm;

  MPI_Comm_dup (WORLD, &comm);
  if (rank == 0)
    {
      printf ("%d\n", clew_profile_event (CLEW_MESSAGE_ENQUEUE, NULL, print_change));
      clew_profile_event (CLEW_MESSAGE_DEQUEUE, NULL, print_change);
      MPI_Sendrecv (NULL, 0, MPI_INT, 1, 0, NULL, 0, MPI_INT, 1, 3, comm, MPI_STATUS_IGNORE);
      for (int tag = 0; tag < 3; tag++)
        MPI_Recv (NULL, 0, MPI_INT, 1, tag, comm, MPI_STATUS_IGNORE);
      for (int i = 0; i < 2; i++)
        MPI_Irecv (NULL, 0, MPI_INT, 1, 4, comm, &requests[i]);
      MPI_Send (NULL, 0, MPI_INT, 1, 0, comm);
      MPI_Waitall (2, requests, MPI_STATUSES_IGNORE);
    }
  for (int step = 0; rank == 1 && step < 6; step++)
    {
      if (step % 4 == 0)
        MPI_Recv (NULL, 0, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE);
      MPI_Send (NULL, 0, MPI_INT, 0, step < 4 ? step : 4, comm);
    }
  MPI_Comm_free (&comm);
}

static void
print_class (int result)
{
  MPI_Error_class (result, &result);
  printf ("class %d\n", result);
}

static void
receive_in_all_ways (void)
{
  MPI_Request requests[4];
  MPI_Status statuses[4];
  int values[4] = { 0 };
  int count;
  int index;

  for (int i = 0; i < 4; i++)
    MPI_Irecv (&values[i], 1, MPI_INT, 1, MPI_ANY_TAG, WORLD, &requests[i]);
  MPI_Waitany (1, &requests[0], &index, &statuses[0]);
  printf ("%d\n", index);
  MPI_Waitsome (1, &requests[1], &count, &index, &statuses[1]);
  MPI_Waitall (2, &requests[2], &statuses[2]);
  for (int i = 0; i < 4; i++)
    printf ("%d tag %d\n", values[i], statuses[i].MPI_TAG);
  MPI_Waitany (4, requests, &index, MPI_STATUS_IGNORE);
  printf ("%d %d\n", count, index == MPI_UNDEFINED);

  print_class (MPI_Recv (values, 1, MPI_INT, 7, 0, WORLD, MPI_STATUS_IGNORE));
  print_class (MPI_Recv (values, -1, MPI_INT, 1, 9, WORLD, MPI_STATUS_IGNORE));
  print_class (MPI_Recv (values, 0, MPI_INT, 1, 4, WORLD, MPI_STATUS_IGNORE));
}

/* It prints the same with callbacks as without Clew. */
static void
results (void)
{
  static int sent[100000];
  static int received[100000];
  MPI_Status status;
  int level;

  clew_profile_event (CLEW_PROCESS_IDLE, begin_idle, end_idle);
  MPI_Comm_set_errhandler (WORLD, MPI_ERRORS_RETURN);
  if (rank == 0)
    receive_in_all_ways ();
  for (int tag = 0; rank == 1 && tag < 5; tag++)
    {
      usleep (20000);
      MPI_Send (&(int){ 10 + tag }, 1, MPI_INT, 0, tag, WORLD);
    }
  sent[99999] = 20 + rank;
  MPI_Sendrecv (sent, 100000, MPI_INT, !rank, 5, received, 100000, MPI_INT, !rank, MPI_ANY_TAG,
                WORLD, &status);
  MPI_Query_thread (&level);
  if (rank == 0)
    printf ("%d from %d tag %d, level %d\n", received[99999], status.MPI_SOURCE, status.MPI_TAG,
            level);
}

int
main (int argc, char **argv)
{
  static const struct
  {
    const char *name;
    void (*run) (void);
  } scenarios[] = {
    { "late", late },     { "waiting", waiting }, { "cancel", cancel },
    { "queues", queues }, { "results", results },
  };

  MPI_Init (&argc, &argv);
  MPI_Comm_rank (WORLD, &rank);
  for (int word = 1; word < argc; word++)
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++)
      if (strcmp (argv[word], scenarios[i].name) == 0)
        scenarios[i].run ();
  MPI_Finalize ();
  return 0;
}
