/* Rank 1 writes past its array. */
#include <mpi.h>

int
main (int argc, char **argv)
{
  volatile int cells[1];
  int rank;

  MPI_Init (&argc, &argv);
  MPI_Comm_rank (MPI_COMM_WORLD, &rank);
  MPI_Barrier (MPI_COMM_WORLD);
  cells[rank] = 1; /* overrun */
  MPI_Barrier (MPI_COMM_WORLD);
  return cells[0] - 1 + MPI_Finalize ();
}
