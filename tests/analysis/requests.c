/* requests MODE: programs whose requests are hard to follow. Sends are small, so each finishes at
 * once, and MPI gives them all the same handle. */
#include <mpi.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD

static const char *mode;
static int rank;

static bool
is (const char *name)
{
  return strcmp (mode, name) == 0;
}

static void
send (int count, int peer, int tag)
{
  static int data[8];

  MPI_Send (data, count, MPI_INT, peer, tag, WORLD);
}

static void
receive (int peer, int tag)
{
  int data[8];

  MPI_Recv (data, 8, MPI_INT, peer, tag, WORLD, MPI_STATUS_IGNORE);
}

static MPI_Request
start_send (int peer, int tag)
{
  MPI_Request request;

  MPI_Isend (NULL, 0, MPI_INT, peer, tag, WORLD, &request);
  return request;
}

/* Rank 1 takes tag 2, 3 and 1. So it is safe to wait for tag 2 before sending 3, but not for 1. */
static void
wait_out_of_order (void)
{
  MPI_Request requests[2];
  MPI_Request nothing = MPI_REQUEST_NULL;
  int first = is ("copied-unsafe") || is ("own-unsafe") || is ("swapped") ? 0 : 1;
  int flag;

  if (rank == 1)
    for (int tag = 1; tag <= 3; tag++)
      receive (0, tag % 3 + 1);
  if (rank != 0)
    return;
  if (is ("null-peer"))
    MPI_Irecv (NULL, 0, MPI_INT, MPI_PROC_NULL, 0, WORLD, &nothing);
  for (int i = 0; i < 2; i++)
    if (is ("own-unsafe") || is ("swapped"))
      MPI_Isend (NULL, 0, MPI_INT, 1, i + 1, WORLD, &requests[i]);
    else
      requests[i] = start_send (1, i + 1);
  if (is ("swapped"))
    memcpy (requests, (MPI_Request[]){ requests[1], requests[0] }, sizeof requests);
  if (is ("twice"))
    MPI_Wait (&(MPI_Request){ requests[1] }, MPI_STATUS_IGNORE);
  if (is ("peeked"))
    MPI_Request_get_status (requests[1], &flag, MPI_STATUS_IGNORE);
  MPI_Wait (&requests[first], MPI_STATUS_IGNORE);
  send (0, 1, 3);
  MPI_Wait (&requests[1 - first], MPI_STATUS_IGNORE);
  MPI_Wait (&nothing, MPI_STATUS_IGNORE);
  if (requests[0] != MPI_REQUEST_NULL || requests[1] != MPI_REQUEST_NULL)
    abort ();
}

static void
forget_one (void)
{
  MPI_Request request;
  MPI_Request kept;

  if (rank == 0)
    {
      MPI_Isend (NULL, 0, MPI_INT, 1, 1, WORLD, &request); /* the forgotten send */
      MPI_Isend (NULL, 0, MPI_INT, 1, 1, WORLD, &request);
      kept = request;
      MPI_Wait (&kept, MPI_STATUS_IGNORE);
    }
  for (int i = 0; rank == 1 && i < 2; i++)
    receive (0, 1);
}

static void
post_and_free (int peer, int tag)
{
  static int data[8];
  MPI_Request request;

  MPI_Irecv (data, 8, MPI_INT, peer, tag, WORLD, &request);
  if (!is ("never-completed"))
    MPI_Request_free (&request);
}

/* Rank 1 sends messages of 1, 2 and 3 integers, and a wildcard takes the first or the second. */
static void
drop_wildcard (void)
{
  for (int count = 1; rank == 1 && count <= 3; count++)
    send (count, 0, 5);
  if (rank != 0)
    return;
  if (is ("second"))
    receive (1, 5);
  post_and_free (is ("any-source") || is ("any-both") ? MPI_ANY_SOURCE : 1,
                 is ("any-source") ? 5 : MPI_ANY_TAG);
  for (int i = is ("second"); i < 2; i++)
    receive (1, 5);
}

int
main (int argc, char **argv)
{
  MPI_Init (&argc, &argv);
  MPI_Comm_rank (WORLD, &rank);
  mode = argv[1];
  if (is ("forgotten"))
    forget_one ();
  else if (strncmp (mode, "any", 3) == 0 || is ("second") || is ("never-completed"))
    drop_wildcard ();
  else
    wait_out_of_order ();
  MPI_Finalize ();
  return 0;
}
