/* self-send CALLS [deep]: one rank sends to itself, which is the quickest that MPI gets. With
 * "deep" it does so ten frames down, counting main, by four paths in turn. */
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

static inline __attribute__ ((always_inline)) void
exchange (void)
{
  double message = 0;

  /* Open MPI buffers so small a message. */
  MPI_Send (&message, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
  MPI_Recv (&message, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* What follows the call keeps that from becoming a jump, and alike functions from being merged. */
#define FRAME(name, call)                                                                          \
  static __attribute__ ((noinline)) void name (long path)                                          \
  {                                                                                                \
    call;                                                                                          \
    __asm__ volatile("" : : "r"(#name));                                                           \
  }

FRAME (tenth, exchange ())
FRAME (ninth, tenth (path))
FRAME (eighth, ninth (path))
FRAME (seventh_left, eighth (path))
FRAME (seventh_right, eighth (path))
FRAME (sixth, (path & 1 ? seventh_left : seventh_right) (path))
FRAME (fifth, sixth (path))
FRAME (fourth, fifth (path))
FRAME (third_left, fourth (path))
FRAME (third_right, fourth (path))
FRAME (second, (path & 2 ? third_left : third_right) (path))

int
main (int argc, char **argv)
{
  long n_calls = argc > 1 ? strtol (argv[1], NULL, 10) : 1000000;
  int is_deep = argc > 2;
  double start;

  MPI_Init (&argc, &argv);
  start = nanoseconds ();
  for (long call = 0; call < n_calls; call += 2)
    if (is_deep)
      second (call / 2);
    else
      exchange ();
  printf ("%.2f ns a call\n", (nanoseconds () - start) / (double) n_calls);
  MPI_Finalize ();
  return 0;
}
