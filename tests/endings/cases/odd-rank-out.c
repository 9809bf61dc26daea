/* In one step, one rank alone takes a branch with a collective in it. */
/* case: ranks=4 finds=deadlock,collective-mismatch first=yes */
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
  double a = 1, b;
  for (int step = 0; step < 5; step++)
    {
      if (step == 3 && (fixed || rank == 2))
        MPI_Allreduce (&a, &b, 1, MPI_DOUBLE, MPI_SUM, W); /* FAULT */
      for (int bit = 1; bit <= 2; bit++)
        MPI_Sendrecv (&a, 1, MPI_DOUBLE, rank ^ bit, 0, &b, 1, MPI_DOUBLE, rank ^ bit, 0, W,
                      MPI_STATUS_IGNORE);
    }
  MPI_Finalize ();
  return 0;
}
