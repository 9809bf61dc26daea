/* It finishes only because MPI lets an empty broadcast return before its root has come. */
/* case: ranks=2 finds=needs-buffering */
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
  int x = 0;
  if (rank == 0)
    MPI_Recv (&x, 1, MPI_INT, 1, 0, W, MPI_STATUS_IGNORE);
  if (rank == 1 && fixed)
    MPI_Send (&x, 1, MPI_INT, 0, 0, W);
  MPI_Bcast (&x, 0, MPI_INT, 0, W); /* FAULT */
  if (rank == 1 && !fixed)
    MPI_Send (&x, 1, MPI_INT, 0, 0, W);
  MPI_Finalize ();
  return 0;
}
