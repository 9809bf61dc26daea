/* Two threads on each of two ranks. Each sends to its twin, or receives from it.
 *
 * With an argument, rank 0's threads hold a lock while they send, and the first one has it first.
 * With two, the second has. */
#include <mpi.h>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#define ROUNDS 10

/* By thread, which is also the tag. */
int n_entered[2];

static int rank;
static int first_holder = -1;
static sem_t turns[2];

static void *
converse (void *counter)
{
  int tag = (int) ((int *) counter - n_entered);

  if (rank == 0 && first_holder >= 0)
    sem_wait (&turns[tag]);
  for (int round = 0; round < ROUNDS; round++)
    {
      n_entered[tag]++;
      if (rank == 0)
        MPI_Ssend (NULL, 0, MPI_INT, 1, tag, MPI_COMM_WORLD);
      else
        MPI_Recv (NULL, 0, MPI_INT, 0, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      /* So that the threads take turns. */
      usleep (1000);
    }
  sem_post (&turns[!tag]);
  return NULL;
}

int
main (int argc, char **argv)
{
  pthread_t other;
  int provided;

  MPI_Init_thread (&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  MPI_Comm_rank (MPI_COMM_WORLD, &rank);
  first_holder = argc - 2;
  for (int tag = 0; tag < 2; tag++)
    sem_init (&turns[tag], 0, tag == first_holder);
  pthread_create (&other, NULL, converse, &n_entered[1]);
  converse (&n_entered[0]);
  pthread_join (other, NULL);
  return MPI_Finalize ();
}
