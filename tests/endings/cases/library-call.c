/* Only rank 0 calls a collective routine of an optimised library that has no debug information. */
/* case: ranks=2 library=yes finds=deadlock,collective-mismatch */
#include <mpi.h>
#include <string.h>
#ifdef LIBRARY
__attribute__ ((noinline)) static double
reduce (double x)
{
  double t;
  MPI_Allreduce (&x, &t, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return t;
}
double
norm (double x)
{
  return reduce (x * x) / 2;
}
int
shift (int to, int from, int tag)
{
  int x = 0, y;
  MPI_Sendrecv (&x, 1, MPI_INT, to, tag, &y, 1, MPI_INT, from, tag, MPI_COMM_WORLD,
                MPI_STATUS_IGNORE);
  return y;
}
#else
double norm (double x);
int shift (int to, int from, int tag);
int
main (int argc, char **argv)
{
  int rank, fixed = argc > 1 && !strcmp (argv[1], "fixed");
  MPI_Init (&argc, &argv);
  MPI_Comm_rank (MPI_COMM_WORLD, &rank);
  if (rank == 0 || fixed)
    norm (1); /* FAULT */
  shift (1 - rank, 1 - rank, 0);
  MPI_Finalize ();
  return 0;
}
#endif
