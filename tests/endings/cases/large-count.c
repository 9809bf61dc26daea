/* Large-count calls meet plain ones, and one tag is wrong. */
/* case: ranks=2 needs=MPI_Send_c finds=deadlock */
#include <mpi.h>
#include <string.h>

int
main (int argc, char **argv)
{
  int fixed = argc > 1 && strcmp (argv[1], "fixed") == 0;
  int x = 0;
  int rank;

  MPI_Init (&argc, &argv);
  MPI_Comm_rank (MPI_COMM_WORLD, &rank);
  if (rank == 0)
    {
      MPI_Send_c (&x, 1, MPI_INT, 1, fixed ? 1 : 2, MPI_COMM_WORLD); /* FAULT */
      MPI_Recv_c (&x, 1, MPI_INT, 1, 3, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
  else
    {
      MPI_Recv (&x, 1, MPI_INT, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      MPI_Send (&x, 1, MPI_INT, 0, 3, MPI_COMM_WORLD);
    }
  return MPI_Finalize ();
}
