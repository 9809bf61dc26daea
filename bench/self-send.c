/* self-send CALLS: one rank sends to itself, which is the quickest that MPI gets. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* Not MPI_Wtime, which tracers wrap. */
static double
nanoseconds (void)
{
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);
  return (double) now.tv_sec * 1e9 + (double) now.tv_nsec;
}

int
main (int argc, char **argv)
{
  long n_calls = argc > 1 ? strtol (argv[1], NULL, 10) : 1000000;
  double message = 0;
  double start;

  MPI_Init (&argc, &argv);
  start = nanoseconds ();
  for (long call = 0; call < n_calls; call += 2)
    {
      /* Open MPI buffers so small a message. */
      MPI_Send (&message, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
      MPI_Recv (&message, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
  printf ("%.2f ns a call\n", (nanoseconds () - start) / (double) n_calls);
  MPI_Finalize ();
  return 0;
}
