/* One of several pending receives has the wrong tag; the wait does not say which. */
/* case: ranks=2 finds=deadlock */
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
  int x[2] = { 0 };
  MPI_Request q[2];
  if (rank == 0)
    {
      MPI_Irecv (x, 1, MPI_INT, 1, 1, W, q);
      MPI_Irecv (x + 1, 1, MPI_INT, 1, fixed ? 2 : 3, W, q + 1); /* FAULT */
      MPI_Waitall (2, q, MPI_STATUSES_IGNORE);
    }
  else
    for (int tag = 1; tag <= 2; tag++)
      MPI_Send (x, 1, MPI_INT, 0, tag, W);
  MPI_Finalize ();
  return 0;
}
