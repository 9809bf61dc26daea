/* Hangs in three places: rank 0 sends with the wrong tag. */
#include <mpi.h>

int
main (int argc, char **argv)
{
  int token = 0;
  int rank;

  MPI_Init (&argc, &argv);
  MPI_Comm_rank (MPI_COMM_WORLD, &rank);
  if (rank == 0)
    MPI_Ssend (&token, 1, MPI_INT, 1, 8, MPI_COMM_WORLD);
  else if (rank < 3)
    MPI_Recv (&token, 1, MPI_INT, rank - 1, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  else
    MPI_Barrier (MPI_COMM_WORLD);
  MPI_Finalize ();
  return 0;
}
