/* A receive has room for fewer particles than were sent. */
/* case: ranks=2 finds=truncation not=deadlock */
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
  static double p[300];
  if (rank == 1)
    MPI_Send (p, 300, MPI_DOUBLE, 0, 4, W);
  if (rank == 0)
    MPI_Recv (p, fixed ? 300 : 256, MPI_DOUBLE, 1, 4, W, MPI_STATUS_IGNORE); /* FAULT */
  MPI_Barrier (W);
  MPI_Finalize ();
  return 0;
}
