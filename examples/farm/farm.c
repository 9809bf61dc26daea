/* A task farm that sums squares. Once the last task is out, the master waits for the results that
 * are still to come, but counts one too few, and that result is lost. */

#include "../example.h"

enum
{
  N = 5,
  WORKERS = N - 1,
  TASKS = 24,
  TASK_TAG = 1,
  RESULT_TAG,
  STOP_TAG,
};

/* Returns: the worker that is now free. */
static int
collect_result (int *total)
{
  MPI_Status status;
  int result;

  MPI_Recv (&result, 1, MPI_INT, MPI_ANY_SOURCE, RESULT_TAG, MPI_COMM_WORLD, &status);
  *total += result;
  return status.MPI_SOURCE;
}

static int
run_master (bool fixed)
{
  int total = 0;

  for (int task = 1; task <= TASKS; task++)
    {
      int worker = task <= WORKERS ? task : collect_result (&total);

      MPI_Send (&task, 1, MPI_INT, worker, TASK_TAG, MPI_COMM_WORLD);
    }
  for (int busy = fixed ? 0 : 1; busy < WORKERS; busy++)
    collect_result (&total);
  for (int worker = 1; worker <= WORKERS; worker++)
    MPI_Send (NULL, 0, MPI_INT, worker, STOP_TAG, MPI_COMM_WORLD);
  return total;
}

static void
run_worker (void)
{
  for (;;)
    {
      MPI_Status status;
      int number;

      MPI_Recv (&number, 1, MPI_INT, 0, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
      if (status.MPI_TAG == STOP_TAG)
        return;
      number *= number;
      MPI_Send (&number, 1, MPI_INT, 0, RESULT_TAG, MPI_COMM_WORLD);
    }
}

int
main (int argc, char **argv)
{
  Example example = start_example (argc, argv, N);
  int total = 0;

  if (example.rank == 0)
    total = run_master (example.fixed);
  else
    run_worker ();
  return finish_example (example, total == TASKS * (TASKS + 1) * (2 * TASKS + 1) / 6);
}
