// A library that calls MPI for its users.
#include <mpi.h>

namespace grid
{
struct Halo
{
  int width = 0;
  void exchange (int steps);
};

static inline __attribute__ ((always_inline)) void
synchronize ()
{
  MPI_Barrier (MPI_COMM_WORLD); // inlined barrier
}

void
Halo::exchange (int steps)
{
  MPI_Allreduce (MPI_IN_PLACE, &width, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD); // allreduce
  synchronize ();                                                            // inlining call
  width += steps;
}
}

extern "C" int
library_step ()
{
  grid::Halo halo;

  halo.exchange (1); // library's own call
  return halo.width;
}
