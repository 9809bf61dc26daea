/* One rank loops for ever outside MPI after its data blew up. */
/* case: ranks=3 finds=stall not=deadlock */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#define W MPI_COMM_WORLD
static int rank, size, fixed;
static double
wrap (volatile double x)
{
  while (x > 1) /* FAULT */
    x -= 1;     /* FAULT: never ends once x is huge */
  return x;
}
int
main (int argc, char **argv)
{
  fixed = argc > 1 && !strcmp (argv[1], "fixed");
  MPI_Init (&argc, &argv);
  MPI_Comm_rank (W, &rank);
  MPI_Comm_size (W, &size);
  for (int step = 0; step < 5; step++)
    {
      double x = wrap (rank == 1 && step == 3 && !fixed ? 1e300 : 2.5), sum;
      MPI_Allreduce (&x, &sum, 1, MPI_DOUBLE, MPI_SUM, W);
    }
  MPI_Finalize ();
  return 0;
}
