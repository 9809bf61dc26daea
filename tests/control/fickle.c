/* MPI programs whose runs differ: fickle SCENARIO [VARIANT]. Only rank 0 prints. */
#include <mpi.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define ANY MPI_ANY_SOURCE
#define MAX_RANKS 8

static int rank;
static int size;
static const char *variant;

static bool
is (const char *name)
{
  return strcmp (variant, name) == 0;
}

static void
send_soon (int tag)
{
  usleep (random () % 500);
  MPI_Send (&rank, 1, MPI_INT, 0, tag, WORLD);
}

/* Each way takes one message from every other rank, and prints all that MPI left open. */
static void
by_receiving (int tag)
{
  int value;

  for (int i = 1; i < size; i++)
    {
      if (i == 1)
        MPI_Sendrecv (NULL, 0, MPI_INT, MPI_PROC_NULL, 0, &value, 1, MPI_INT, ANY, tag, WORLD,
                      MPI_STATUS_IGNORE);
      else
        MPI_Recv (&value, 1, MPI_INT, ANY, tag, WORLD, MPI_STATUS_IGNORE);
      printf (" %d", value);
    }
}

static void
by_probing (int tag)
{
  for (int i = 1, flag = 0, polls = 0; i < size; i += flag, polls++)
    {
      MPI_Message message;
      MPI_Status status;
      int value;

      if (polls % 2 == 0)
        MPI_Iprobe (ANY, tag, WORLD, &flag, &status);
      else
        MPI_Improbe (ANY, tag, WORLD, &flag, &message, &status);
      if (flag && polls % 2 == 0)
        MPI_Recv (&value, 1, MPI_INT, status.MPI_SOURCE, tag, WORLD, &status);
      else if (flag)
        MPI_Mrecv (&value, 1, MPI_INT, &message, &status);
      if (flag)
        printf (" %d after %d at %a", value, polls, MPI_Wtime ());
      else if (polls % 3 == 0)
        MPI_Wtime ();
    }
}

/* Returns: how many of the @n requests the call numbered @way completed. */
static int
complete_some (int way, int n, MPI_Request *requests, int *indices)
{
  int count = 1;

  if (way == 0)
    MPI_Waitany (n, requests, indices, MPI_STATUS_IGNORE);
  else if (way == 1)
    MPI_Testany (n, requests, indices, &count, MPI_STATUS_IGNORE);
  else if (way == 2)
    MPI_Waitsome (n, requests, &count, indices, MPI_STATUSES_IGNORE);
  else
    MPI_Testsome (n, requests, &count, indices, MPI_STATUSES_IGNORE);
  return count;
}

static void
by_choosing (int tag)
{
  MPI_Request requests[MAX_RANKS];
  int values[MAX_RANKS];
  int indices[MAX_RANKS];

  for (int i = 1; i < size; i++)
    MPI_Irecv (&values[i - 1], 1, MPI_INT, tag % 3 ? i : ANY, tag, WORLD, &requests[i - 1]);
  for (int left = size - 1, calls = 0; left > 0; calls++)
    for (int i = 0, n = complete_some (tag % 4, size - 1, requests, indices); i < n; i++, left--)
      printf (" %d in %d after %d", values[indices[i]], indices[i], calls);
}

static void
by_restarting (int tag)
{
  MPI_Request request;
  int value;

  MPI_Recv_init (&value, 1, MPI_INT, ANY, tag, WORLD, &request);
  for (int i = 1; i < size; i++)
    {
      int polls = 0;

      MPI_Startall (1, &request);
      for (int flag = 0; !flag; polls++)
        if (polls % 3 == 0)
          MPI_Test (&request, &flag, MPI_STATUS_IGNORE);
        else if (polls % 3 == 1)
          MPI_Testall (1, &request, &flag, MPI_STATUSES_IGNORE);
        else
          MPI_Request_get_status (request, &flag, MPI_STATUS_IGNORE);
      MPI_Wait (&request, MPI_STATUS_IGNORE);
      printf (" %d after %d", value, polls);
    }
  MPI_Request_free (&request);
}

static void
by_cancelling (int tag)
{
  for (int i = 1, cancelled = 0, tries = 0; i < size; i += !cancelled, tries++)
    {
      MPI_Request request;
      MPI_Status status;
      int value;
      int flag;

      MPI_Irecv (&value, 1, MPI_INT, ANY, tag, WORLD, &request);
      MPI_Iprobe (ANY, tag + 1000, WORLD, &flag, &status);
      MPI_Cancel (&request);
      MPI_Wait (&request, &status);
      MPI_Test_cancelled (&status, &cancelled);
      if (!cancelled)
        printf (" %d after %d", value, tries);
    }
}

static void
everything (void)
{
  static void (*const ways[]) (int) = { by_receiving, by_probing, by_choosing, by_restarting,
                                        by_cancelling };

  for (int tag = 0; tag < 20; tag++)
    {
      if (rank > 0)
        send_soon (tag);
      else
        {
          ways[tag % 5](tag);
          putchar ('\n');
        }
      MPI_Barrier (WORLD);
    }
}

/* Rank 0 takes a message from each, prints their senders, and tells all who came first. */
static void
race (void)
{
  MPI_Request requests[MAX_RANKS];
  MPI_Status status = { .MPI_SOURCE = ANY };
  int values[MAX_RANKS] = { 0 };

  if (rank > 0)
    send_soon (1);
  for (int i = 0; i < size - 1 && rank == 0; i++)
    {
      if (is ("probe"))
        MPI_Probe (ANY, 1, WORLD, &status);
      if (is ("posted"))
        MPI_Irecv (&values[i], 1, MPI_INT, ANY, 1, WORLD, &requests[i]);
      else
        MPI_Recv (&values[i], 1, MPI_INT, status.MPI_SOURCE, 1, WORLD, MPI_STATUS_IGNORE);
    }
  if (rank == 0 && is ("posted"))
    MPI_Waitall (size - 1, requests, MPI_STATUSES_IGNORE);
  for (int i = 0; i < size - 1 && rank == 0; i++)
    printf ("%d\n", values[i]);
  fflush (stdout);
  MPI_Bcast (values, 1, MPI_INT, 0, WORLD);
  if (rank == 0)
    MPI_Send (NULL, 0, MPI_INT, values[0], 2, WORLD);
  else if (rank == values[0])
    MPI_Recv (NULL, 0, MPI_INT, ANY, 2, WORLD, MPI_STATUS_IGNORE);
}

static void
mishap (void)
{
  race ();
  MPI_Barrier (WORLD);
  if (rank == 1 && is ("crash"))
    raise (SIGKILL);
  if (rank == 1 && is ("abort"))
    MPI_Abort (WORLD, 7);
  MPI_Recv (NULL, 0, MPI_INT, ANY, 9, WORLD, MPI_STATUS_IGNORE);
}

/* With a variant, rank 1 does something else. */
static void
stray (void)
{
  MPI_Comm half;

  variant = rank == 1 ? variant : "";
  MPI_Comm_split (WORLD, 0, is ("order") ? -1 : 0, &half); /* split */
  if (is ("exit"))
    exit (0);
  if (is ("crash"))
    raise (SIGKILL);
  if (is ("clock"))
    MPI_Wtime (); /* clock */
  if (rank == 1)
    MPI_Send (&rank, 1, MPI_INT, 0, is ("tag") ? 6 : 5, WORLD); /* send */
  else
    MPI_Recv (&size, 1, MPI_INT, 1, 5, WORLD, MPI_STATUS_IGNORE);
}

/* Both send first, which ends only if MPI buffers that much. */
static void
swap (void)
{
  static char bytes[2000];

  MPI_Send (bytes, sizeof bytes, MPI_CHAR, 1 - rank, 0, WORLD);
  MPI_Recv (bytes, sizeof bytes, MPI_CHAR, 1 - rank, 0, WORLD, MPI_STATUS_IGNORE);
}

/* A persistent wildcard outlives its communicator. */
static void
orphan (void)
{
  MPI_Request request;
  MPI_Comm comm;
  int value;

  MPI_Comm_dup (WORLD, &comm);
  if (rank == 0)
    MPI_Recv_init (&value, 1, MPI_INT, ANY, 0, comm, &request);
  else
    MPI_Send (&rank, 1, MPI_INT, 0, 0, comm);
  MPI_Comm_free (&comm);
  for (int i = 1; i < size && rank == 0; i++)
    {
      MPI_Start (&request);
      MPI_Wait (&request, MPI_STATUS_IGNORE);
      printf ("%d\n", value);
    }
  if (rank == 0)
    MPI_Request_free (&request);
}

static void
echo (void)
{
  for (int c; rank == 0 && (c = getchar ()) != EOF;)
    putchar (c);
}

int
main (int argc, char **argv)
{
  static const struct
  {
    const char *name;
    void (*run) (void);
  } scenarios[] = { { "everything", everything }, { "race", race }, { "mishap", mishap },
                    { "stray", stray },           { "swap", swap }, { "echo", echo },
                    { "orphan", orphan } };

  MPI_Init (&argc, &argv);
  MPI_Comm_rank (WORLD, &rank);
  MPI_Comm_size (WORLD, &size);
  srandom (getpid ());
  variant = argc > 2 ? argv[2] : "";
  for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++)
    if (strcmp (argv[1], scenarios[i].name) == 0)
      scenarios[i].run ();
  MPI_Finalize ();
  return is ("status") ? 3 : 0;
}
