/* The hang is in a callback that MPI_Finalize runs. */
/* case: ranks=2 finds=deadlock */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#define W MPI_COMM_WORLD
static int rank, size, fixed;
static int
leave (MPI_Comm comm, int key, void *value, void *extra)
{
  int x = 0;
  if (fixed && rank == 0)
    return MPI_Send (&x, 1, MPI_INT, 1, 9, W);
  return MPI_Recv (&x, 1, MPI_INT, 1 - rank, 9, W, MPI_STATUS_IGNORE); /* FAULT */
}
int
main (int argc, char **argv)
{
  fixed = argc > 1 && !strcmp (argv[1], "fixed");
  MPI_Init (&argc, &argv);
  MPI_Comm_rank (W, &rank);
  MPI_Comm_size (W, &size);
  int key;
  MPI_Comm_create_keyval (MPI_COMM_NULL_COPY_FN, leave, &key, NULL);
  MPI_Comm_set_attr (MPI_COMM_SELF, key, NULL);
  MPI_Finalize ();
  return 0;
}
