/* The ranks make a persistent broadcast with different roots. */
/* case: ranks=2 needs=MPI_Bcast_init finds=collective-mismatch first=yes */
#include <mpi.h>
#include <string.h>

int
main (int argc, char **argv)
{
  int fixed = argc > 1 && strcmp (argv[1], "fixed") == 0;
  MPI_Request request;
  int x = 0;
  int rank;
  int root;

  MPI_Init (&argc, &argv);
  MPI_Comm_rank (MPI_COMM_WORLD, &rank);
  root = fixed ? 0 : rank;
  MPI_Bcast_init (&x, 1, MPI_INT, root, MPI_COMM_WORLD, MPI_INFO_NULL, &request); /* FAULT */
  MPI_Start (&request);
  MPI_Wait (&request, MPI_STATUS_IGNORE);
  MPI_Request_free (&request);
  return MPI_Finalize ();
}
