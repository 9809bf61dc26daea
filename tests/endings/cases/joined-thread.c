/* A helper thread has called MPI and is gone. Then both ranks receive first. */
/* case: ranks=2 finds=deadlock */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#define W MPI_COMM_WORLD
static int rank, size, fixed;
#include <pthread.h>
static void *
helper (void *unused)
{
  MPI_Barrier (MPI_COMM_SELF);
  return unused;
}
int
main (int argc, char **argv)
{
  fixed = argc > 1 && !strcmp (argv[1], "fixed");
  int level;
  MPI_Init_thread (&argc, &argv, MPI_THREAD_MULTIPLE, &level);
  MPI_Comm_rank (W, &rank);
  MPI_Comm_size (W, &size);
  pthread_t thread;
  int x = 0;
  pthread_create (&thread, NULL, helper, NULL);
  pthread_join (thread, NULL);
  if (fixed && rank == 0)
    MPI_Send (&x, 1, MPI_INT, 1, 0, W);
  else
    MPI_Recv (&x, 1, MPI_INT, 1 - rank, 0, W, MPI_STATUS_IGNORE); /* FAULT */
  MPI_Finalize ();
  return 0;
}
