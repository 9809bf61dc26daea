/* A rank that owns no blocks reads its first one. */
/* case: ranks=3 finds=crash not=deadlock */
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
  int blocks = rank == 2 ? 0 : 4, *first = blocks ? calloc (blocks, 4) : NULL, level = 0, top;
  MPI_Barrier (W);
  if (blocks || !fixed)
    level = first[0]; /* FAULT */
  MPI_Allreduce (&level, &top, 1, MPI_INT, MPI_MAX, W);
  MPI_Finalize ();
  return 0;
}
