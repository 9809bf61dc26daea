/* Heat spreading round a ring of any number of ranks: a long, regular run.
 *
 *   ring STEPS [ODD_STEP]
 *
 * In ODD_STEP, counted from 0, rank 1 sends rank 2 one extra message. */

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum
{
  EAST_TAG = 1,
  WEST_TAG,
  EXTRA_TAG,
};

static double
exchange_halos (double heat, int rank, int n_ranks)
{
  int east = (rank + 1) % n_ranks;
  int west = (rank + n_ranks - 1) % n_ranks;
  MPI_Request requests[4];
  double halos[2];

  MPI_Irecv (&halos[0], 1, MPI_DOUBLE, west, EAST_TAG, MPI_COMM_WORLD, &requests[0]);
  MPI_Irecv (&halos[1], 1, MPI_DOUBLE, east, WEST_TAG, MPI_COMM_WORLD, &requests[1]);
  MPI_Isend (&heat, 1, MPI_DOUBLE, east, EAST_TAG, MPI_COMM_WORLD, &requests[2]);
  MPI_Isend (&heat, 1, MPI_DOUBLE, west, WEST_TAG, MPI_COMM_WORLD, &requests[3]);
  MPI_Waitall (4, requests, MPI_STATUSES_IGNORE);
  return (halos[0] + 2 * heat + halos[1]) / 4;
}

static void
pass_extra_message (int rank)
{
  if (rank == 1)
    MPI_Send (NULL, 0, MPI_INT, 2, EXTRA_TAG, MPI_COMM_WORLD);
  if (rank == 2)
    MPI_Recv (NULL, 0, MPI_INT, 1, EXTRA_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int
main (int argc, char **argv)
{
  long n_steps = argc > 1 ? strtol (argv[1], NULL, 10) : 100;
  long odd_step = argc > 2 ? strtol (argv[2], NULL, 10) : -1;
  double heat, hottest = 1;
  int rank, n_ranks;

  MPI_Init (&argc, &argv);
  MPI_Comm_rank (MPI_COMM_WORLD, &rank);
  MPI_Comm_size (MPI_COMM_WORLD, &n_ranks);
  heat = rank == 0;
  for (long step = 0; step < n_steps; step++)
    {
      heat = exchange_halos (heat, rank, n_ranks);
      if (step == odd_step && n_ranks > 2)
        pass_extra_message (rank);
      MPI_Allreduce (&heat, &hottest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    }
  if (rank == 0)
    printf ("After %ld steps, the hottest cell has %.6f.\n", n_steps, hottest);
  MPI_Finalize ();
  return 0;
}
