/* With an argument, it waits for a line of input between its calls. */
#include <mpi.h>
#include <stdio.h>

int
main (int argc, char **argv)
{
  MPI_Init (&argc, &argv);
  MPI_Barrier (MPI_COMM_WORLD);
  puts ("ready");
  fflush (stdout);
  if (argc > 1)
    getchar ();
  MPI_Finalize ();
  return 0;
}
