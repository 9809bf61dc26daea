/* One rank starts a persistent reduction once more than the other. */
/* case: ranks=2 needs=MPI_Allreduce_init finds=deadlock,collective-mismatch */
#include <mpi.h>
#include <string.h>

int
main (int argc, char **argv)
{
  int fixed = argc > 1 && strcmp (argv[1], "fixed") == 0;
  MPI_Request request;
  int x = 1;
  int sum;
  int rank;

  MPI_Init (&argc, &argv);
  MPI_Comm_rank (MPI_COMM_WORLD, &rank);
  MPI_Allreduce_init (&x, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  for (int i = 0; i < 3 + (fixed ? 0 : rank); i++)
    {
      MPI_Start (&request); /* FAULT */
      MPI_Wait (&request, MPI_STATUS_IGNORE);
    }
  MPI_Request_free (&request);
  return MPI_Finalize ();
}
