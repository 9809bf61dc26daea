/* Two coupled programs build an intercommunicator, and their leaders use different tags. */
/* case: ranks=4 finds=deadlock */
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
  MPI_Comm side, both;
  int x = 0, s = rank % 2;
  MPI_Comm_split (W, s, rank, &side);
  MPI_Intercomm_create (side, 0, W, 1 - s, fixed ? 9 : 9 + s, &both); /* FAULT */
  MPI_Sendrecv_replace (&x, 1, MPI_INT, rank / 2, 0, rank / 2, 0, both, MPI_STATUS_IGNORE);
  MPI_Finalize ();
  return 0;
}
