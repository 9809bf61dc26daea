/* A profiling layer, which counts broadcasts. With ONLY_ENDS it takes just the first and last call.
 */
#include <mpi.h>
#include <stdio.h>

static int n_broadcasts;

int
MPI_Init (int *argc, char ***argv)
{
  return PMPI_Init (argc, argv);
}

#ifndef ONLY_ENDS
int
MPI_Bcast (void *buffer, int count, MPI_Datatype type, int root, MPI_Comm comm)
{
  n_broadcasts++;
  return PMPI_Bcast (buffer, count, type, root, comm); /* passed on */
}
#endif

int
MPI_Finalize (void)
{
  fprintf (stderr, "the layer saw %d\n", n_broadcasts);
  return PMPI_Finalize ();
}
