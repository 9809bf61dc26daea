#include <clew.h>
#include <mpi.h>

extern "C" int library_step ();

int
main (int argc, char **argv)
{
  MPI_Init (&argc, &argv);
  int width = library_step (); // user's call
  clew_event ("done", clew_int ("width", width));
  MPI_Finalize ();
}
