/* A helper that hides a collective is called only to print on rank 0. */
/* case: ranks=3 finds=collective-mismatch,deadlock */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#define W MPI_COMM_WORLD
static int rank, size, fixed;
static double
total (double x)
{
  double t;
  MPI_Allreduce (&x, &t, 1, MPI_DOUBLE, MPI_SUM, W);
  return t;
}
int
main (int argc, char **argv)
{
  fixed = argc > 1 && !strcmp (argv[1], "fixed");
  MPI_Init (&argc, &argv);
  MPI_Comm_rank (W, &rank);
  MPI_Comm_size (W, &size);
  double all = fixed ? total (1) : 0;
  if (rank == 0)
    printf ("cells %g (right: %d)\n", fixed ? all : total (1), size); /* FAULT */
  fflush (stdout);
  for (int i = 0; i < 3; i++)
    total (100);
  MPI_Finalize ();
  return 0;
}
