/* One rank gives up with MPI_Abort. */
/* case: ranks=3 finds=abort not=deadlock */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#define W MPI_COMM_WORLD
static int rank, size, fixed;
int
main (int argc, char **argv)
{
  fixed = argc > 1 && !strcmp (argv[1], "fixed");
  MPI_Init (&argc, &argv);
  MPI_Comm_rank (W, &rank);
  MPI_Comm_size (W, &size);
  MPI_Barrier (W);
  if (rank == 1 && !fixed)
    MPI_Abort (W, 11); /* FAULT */
  MPI_Barrier (W);
  MPI_Finalize ();
  return 0;
}
