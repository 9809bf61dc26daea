// An optimised C++ job for the agent to look into.
#include <mpi.h>

int count = 1;
int limit = 5;

namespace inner
{
int
twice (int value)
{
  return 2 * value;
}
}

int
twice (int value)
{
  return -value;
}

// Only a copy is left of it, which has lost its first parameter.
static __attribute__ ((noinline)) int
scale (int factor, int value)
{
  return factor * value + limit;
}

static inline void
share ()
{
  MPI_Bcast (&limit, 1, MPI_INT, 0, MPI_COMM_WORLD);
}

struct Solver
{
  int count = 9;

  __attribute__ ((noipa)) int
  run ()
  {
    share (); // inlined
    return count;
  }
};

int
main (int argc, char **argv)
{
  MPI_Init (&argc, &argv);
  share ();
  count = scale (3, Solver ().run ());
  return MPI_Finalize ();
}
