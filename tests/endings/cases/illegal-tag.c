/* A cell number serves as the tag, and passes MPI_TAG_UB. */
/* case: ranks=2 finds=invalid-argument not=deadlock */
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
  int *ub, has, x = 0, y;
  MPI_Request r;
  MPI_Comm_get_attr (W, MPI_TAG_UB, &ub, &has);
  int tag = fixed ? 5 : (int) ((unsigned) *ub + 1);
  MPI_Isend (&x, 1, MPI_INT, 1 - rank, tag, W, &r); /* FAULT */
  MPI_Recv (&y, 1, MPI_INT, 1 - rank, tag, W, MPI_STATUS_IGNORE);
  MPI_Wait (&r, MPI_STATUS_IGNORE);
  MPI_Finalize ();
  return 0;
}
