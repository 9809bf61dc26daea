/* Each rank prints its process ID, and waits for rank 0, which waits for the file that the argument
 * names. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

#define NAP 100000

int
main (int argc, char **argv)
{
  MPI_Request barrier;
  int is_done = 0;
  int rank;

  MPI_Init (&argc, &argv);
  MPI_Comm_rank (MPI_COMM_WORLD, &rank);
  printf ("%d\n", getpid ());
  fflush (stdout);
  while (rank == 0 && access (argv[1], F_OK) != 0)
    usleep (NAP);
  MPI_Ibarrier (MPI_COMM_WORLD, &barrier);
  while (MPI_Test (&barrier, &is_done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !is_done)
    usleep (NAP);
  MPI_Finalize ();
  return 0;
}
