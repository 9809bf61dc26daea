/* Sends messages whose totals test_matrix.py works out by itself. */

#include <mpi.h>

#define MOST_RANKS 16
#define MOST_INTS 4096

static int outgoing[MOST_INTS];
static int incoming[MOST_INTS];

/* Each rank sends one message more than its number to each higher rank, of 100 ints for each unit
 * of the receiver's number. */
static void
send_upwards (int rank, int size)
{
  for (int from = 0; from < rank; from++)
    for (int i = 0; i <= from; i++)
      MPI_Recv (incoming, MOST_INTS, MPI_INT, MPI_ANY_SOURCE, from, MPI_COMM_WORLD,
                MPI_STATUS_IGNORE);
  for (int to = rank + 1; to < size; to++)
    for (int i = 0; i <= rank; i++)
      MPI_Send (outgoing, 100 * to, MPI_INT, to, rank, MPI_COMM_WORLD);
}

/* An empty message goes to the next lower rank, through a communicator that counts backwards. */
static void
shift_downwards (int rank, int size)
{
  int own = size - 1 - rank;
  MPI_Comm backwards;

  MPI_Comm_split (MPI_COMM_WORLD, 0, own, &backwards);
  MPI_Sendrecv (outgoing, 0, MPI_INT, own + 1 < size ? own + 1 : MPI_PROC_NULL, 0, incoming, 0,
                MPI_INT, own > 0 ? own - 1 : MPI_PROC_NULL, 0, backwards, MPI_STATUS_IGNORE);
  MPI_Comm_free (&backwards);
}

int
main (int argc, char **argv)
{
  int counts[MOST_RANKS];
  int offsets[MOST_RANKS];
  int rank, size;

  MPI_Init (&argc, &argv);
  MPI_Comm_rank (MPI_COMM_WORLD, &rank);
  MPI_Comm_size (MPI_COMM_WORLD, &size);
  for (int i = 0; i < MOST_RANKS; i++)
    {
      counts[i] = i + 1;
      offsets[i] = MOST_RANKS * i;
    }
  send_upwards (rank, size);
  shift_downwards (rank, size);
  MPI_Bcast (outgoing, 7, MPI_INT, 1, MPI_COMM_WORLD);
  MPI_Scatterv (outgoing, counts, offsets, MPI_INT, incoming, rank + 1, MPI_INT, 2, MPI_COMM_WORLD);
  MPI_Allreduce (outgoing, incoming, 3, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  MPI_Finalize ();
  return 0;
}
