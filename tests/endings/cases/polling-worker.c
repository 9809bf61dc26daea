/* Rank 0 works in pieces, and looks for a stop message between them. The time limit ends it. */
/* case: ranks=2 finds=nothing verdict=unfinished */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#define W MPI_COMM_WORLD
static int rank, size, fixed;
#include <time.h>
int
main (int argc, char **argv)
{
  fixed = argc > 1 && !strcmp (argv[1], "fixed");
  MPI_Init (&argc, &argv);
  MPI_Comm_rank (W, &rank);
  MPI_Comm_size (W, &size);
  int x = 0, stop = 0;
  if (rank == 0)
    {
      for (int piece = 0; piece < 2000 && !stop; piece++)
        {
          for (clock_t start = clock (); clock () - start < CLOCKS_PER_SEC / 100;)
            continue;
          MPI_Iprobe (1, 9, W, &stop, MPI_STATUS_IGNORE);
        }
      MPI_Send (&x, 1, MPI_INT, 1, 1, W);
    }
  else
    MPI_Recv (&x, 1, MPI_INT, 0, 1, W, MPI_STATUS_IGNORE);
  MPI_Finalize ();
  return 0;
}
