/* In each phase, every worker sends the root a list whose length only it knows, so the root
 * probes first. It probes any source, and when one worker is slow, it takes a quick one's list
 * for the next phase in its place. */

#include "../example.h"

#include <clew.h>
#include <unistd.h>

enum
{
  N = 4,
  PHASES = 3,
  LIST_TAG = 1,
};

static void
send_list (int rank, int phase)
{
  int list[N];

  for (int i = 0; i < rank; i++)
    list[i] = phase;
  /* A slow start makes the race dependable. */
  if (rank == N - 1 && phase == 0)
    usleep (700 * 1000);
  MPI_Send (list, rank, MPI_INT, 0, LIST_TAG, MPI_COMM_WORLD);
}

/* Returns: whether all the lists were of this @phase. */
static bool
gather_lists (int phase, bool fixed)
{
  bool right = true;

  for (int worker = 1; worker < N; worker++)
    {
      MPI_Status status;
      int list[N];
      int length;

      MPI_Probe (fixed ? worker : MPI_ANY_SOURCE, LIST_TAG, MPI_COMM_WORLD, &status);
      MPI_Get_count (&status, MPI_INT, &length);
      MPI_Recv (list, length, MPI_INT, status.MPI_SOURCE, LIST_TAG, MPI_COMM_WORLD, &status);
      right &= list[0] == phase;
    }
  return right;
}

int
main (int argc, char **argv)
{
  Example example = start_example (argc, argv, N);
  bool right = true;

  clew_name_tag (LIST_TAG, "list", 0);
  for (int phase = 0; phase < PHASES; phase++)
    if (example.rank == 0)
      right &= gather_lists (phase, example.fixed);
    else
      send_list (example.rank, phase);
  return finish_example (example, right);
}
