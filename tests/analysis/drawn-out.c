/* drawn-out STEPS: one rank whose steps fold into one loop, though no two have the same sizes or
 * fields, while a second thread waits in one call from before the first step to after the last. */
#include <clew.h>
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum
{
  STEP_TAG,
  READY_TAG,
  DONE_TAG,
};

static void *
wait_to_the_end (void *unused)
{
  MPI_Sendrecv (NULL, 0, MPI_INT, 0, READY_TAG, NULL, 0, MPI_INT, 0, DONE_TAG, MPI_COMM_WORLD,
                MPI_STATUS_IGNORE);
  return NULL;
}

static void
take_step (int step)
{
  char label[32];
  MPI_Request request;
  int found;

  snprintf (label, sizeof label, "step %d", step);
  clew_event ("step", clew_string ("label", label));
  for (int i = 0; i < 3; i++)
    MPI_Iprobe (0, STEP_TAG, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
  MPI_Recv (label, step, MPI_BYTE, MPI_PROC_NULL, STEP_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Isend (label, step % 16, MPI_BYTE, 0, STEP_TAG, MPI_COMM_WORLD, &request);
  MPI_Recv (label + 16, 16, MPI_BYTE, 0, STEP_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Wait (&request, MPI_STATUS_IGNORE);
}

int
main (int argc, char **argv)
{
  long n_steps = strtol (argv[1], NULL, 10);
  pthread_t waiter;
  int level;

  MPI_Init_thread (&argc, &argv, MPI_THREAD_MULTIPLE, &level);
  pthread_create (&waiter, NULL, wait_to_the_end, NULL);
  MPI_Recv (NULL, 0, MPI_INT, 0, READY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  for (int step = 0; step < n_steps; step++)
    take_step (step);
  MPI_Send (NULL, 0, MPI_INT, 0, DONE_TAG, MPI_COMM_WORLD);
  pthread_join (waiter, NULL);
  MPI_Finalize ();
  return 0;
}
