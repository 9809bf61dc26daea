/* The sender forgets to mark its last partition ready. */
/* case: ranks=2 needs=MPI_Psend_init finds=deadlock first=yes */
#include <mpi.h>
#include <string.h>

int
main (int argc, char **argv)
{
  int fixed = argc > 1 && strcmp (argv[1], "fixed") == 0;
  MPI_Request request;
  int x[4] = { 0 };
  int rank;

  MPI_Init (&argc, &argv);
  MPI_Comm_rank (MPI_COMM_WORLD, &rank);
  if (rank == 0)
    {
      MPI_Psend_init (x, 4, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
      MPI_Start (&request);
      MPI_Pready_range (0, fixed ? 3 : 2, request);
      MPI_Wait (&request, MPI_STATUS_IGNORE); /* FAULT */
    }
  else
    {
      MPI_Precv_init (x, 4, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
      MPI_Start (&request);
      MPI_Wait (&request, MPI_STATUS_IGNORE);
    }
  MPI_Request_free (&request);
  return MPI_Finalize ();
}
