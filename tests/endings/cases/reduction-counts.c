/* The length of a reduction comes from local state; a rank with no rows has another. */
/* case: ranks=3 finds=collective-mismatch */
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
  double in[4] = { 1, 1, 1, 1 }, out[4] = { 0 };
  int n = rank == size - 1 && !fixed ? 1 : 4;
  MPI_Allreduce (in, out, n, MPI_DOUBLE, MPI_SUM, W); /* FAULT */
  if (rank == 0)
    printf ("%g %g\n", out[0], out[3]);
  MPI_Finalize ();
  return 0;
}
