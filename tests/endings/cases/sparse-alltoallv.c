/* An all-to-all in which rank 2 exchanges nothing does not keep its send behind the wildcard. */
/* case: ranks=3 mpi=mpich finds=race */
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
  int x = 0, out[3] = { 0 }, in[3], counts[3] = { 0 }, offsets[3] = { 0 };
  if (rank == 0)
    MPI_Recv (&x, 1, MPI_INT, MPI_ANY_SOURCE, 0, W, MPI_STATUS_IGNORE); /* FAULT */
  if (rank == 1)
    MPI_Send (&x, 1, MPI_INT, 0, 0, W);
  if (rank == 2)
    usleep (500000);
  else
    counts[1 - rank] = 1;
  if (fixed)
    MPI_Barrier (W);
  MPI_Alltoallv (out, counts, offsets, MPI_INT, in, counts, offsets, MPI_INT, W);
  if (rank == 2)
    MPI_Send (&x, 1, MPI_INT, 0, 0, W);
  if (rank == 0)
    MPI_Recv (&x, 1, MPI_INT, 2, 0, W, MPI_STATUS_IGNORE);
  MPI_Finalize ();
  return 0;
}
