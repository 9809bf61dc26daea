// An error handler throws, and the program goes on.
#define OMPI_SKIP_MPICXX
#define MPICH_SKIP_MPICXX
#include <mpi.h>

static void
throw_error (MPI_Comm *, int *code, ...)
{
  throw *code;
}

int
main (int argc, char **argv)
{
  int words[4] = {};
  MPI_Errhandler handler;
  int rank;

  MPI_Init (&argc, &argv);
  MPI_Comm_rank (MPI_COMM_WORLD, &rank);
  MPI_Comm_create_errhandler (throw_error, &handler);
  MPI_Comm_set_errhandler (MPI_COMM_WORLD, handler);
  for (int count = 4; count > 0; count -= 3)
    try
      {
        if (rank == 0)
          MPI_Send (words, count, MPI_INT, 1, 0, MPI_COMM_WORLD);
        else
          MPI_Recv (words, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      }
    catch (int)
      {
      }
  return MPI_Finalize ();
}
