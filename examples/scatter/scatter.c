/* In each round, every rank deals one item to every rank. To spread the load it visits them in
 * strides, but a stride of 2 never leaves the even ranks, or the odd ones. */

#include "../example.h"

enum
{
  N = 8,
  ROUNDS = 4,
  ITEM_TAG = 1,
};

/* Returns: the sum of the items that this rank is dealt. */
static int
deal (int rank, int stride)
{
  MPI_Request sends[N];
  int sum = 0;

  for (int i = 0; i < N; i++)
    MPI_Isend (&rank, 1, MPI_INT, (rank + i * stride) % N, ITEM_TAG, MPI_COMM_WORLD, &sends[i]);
  for (int i = 0; i < N; i++)
    {
      int item;

      MPI_Recv (&item, 1, MPI_INT, MPI_ANY_SOURCE, ITEM_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      sum += item;
    }
  MPI_Waitall (N, sends, MPI_STATUSES_IGNORE);
  return sum;
}

int
main (int argc, char **argv)
{
  Example example = start_example (argc, argv, N);
  int total = 0;

  for (int round = 0; round < ROUNDS; round++)
    {
      total += deal (example.rank, example.fixed ? 3 : 2);
      MPI_Barrier (MPI_COMM_WORLD);
    }
  return finish_example (example, total == ROUNDS * N * (N - 1) / 2);
}
