/* A program for two ranks to run under layer.c. With an argument, rank 0 forgets its send. */
#include <mpi.h>
#include <stdio.h>

int
main (int argc, char **argv)
{
  double time = 0;
  MPI_Status status;
  int rank;

  MPI_Init (&argc, &argv);
  MPI_Comm_rank (MPI_COMM_WORLD, &rank);
  if (rank == 0)
    time = MPI_Wtime ();
  if (rank == 0 && argc == 1)
    MPI_Send (&time, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD); /* send */
  if (rank == 1)
    MPI_Recv (&time, 1, MPI_DOUBLE, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &status); /* recv */
  if (argc == 1)
    MPI_Bcast (&time, 1, MPI_DOUBLE, 1, MPI_COMM_WORLD); /* bcast */
  MPI_Barrier (MPI_COMM_SELF);                           /* barrier */
  if (rank == 0)
    printf ("%a\n", time);
  MPI_Finalize (); /* finalize */
  return 0;
}
