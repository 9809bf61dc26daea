/* Safe under any MPI. Open MPI gives both sends one handle, and the program copies it. */
/* case: ranks=2 finds=nothing */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#define W MPI_COMM_WORLD
static int rank, size, fixed;
int
main (int argc, char **argv)
{
  fixed = argc > 1 && !strcmp (argv[1], "fixed");
  MPI_Init (&argc, &argv);
  MPI_Comm_rank (W, &rank);
  MPI_Comm_size (W, &size);
  int x = 0;
  MPI_Request made, q[2];
  if (rank == 0)
    {
      for (int i = 0; i < 2; i++)
        {
          MPI_Isend (&x, 1, MPI_INT, 1, i + 1, W, &made);
          q[i] = made;
        }
      MPI_Wait (q + 1, MPI_STATUS_IGNORE);
      MPI_Send (&x, 1, MPI_INT, 1, 3, W);
      MPI_Wait (q, MPI_STATUS_IGNORE);
    }
  else
    for (int i = 0; i < 3; i++)
      MPI_Recv (&x, 1, MPI_INT, 0, (i + 1) % 3 + 1, W, MPI_STATUS_IGNORE);
  MPI_Finalize ();
  return 0;
}
