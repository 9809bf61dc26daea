/* Rank 0 probes for a message from each other rank, and receives it: probing VARIANT [FIRST].
 * It prints the sender that each probe found, and that of what it then received.
 * The stubborn variant ignores its probes, and starts with the rank FIRST of 1 and 2. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

static const char *variant;

static int
is (const char *name)
{
  return strcmp (variant, name) == 0;
}

static void
take_one (int named)
{
  MPI_Request request;
  MPI_Message message;
  MPI_Status status;
  int sender;

  for (int is_found = 0; !is_found;)
    MPI_Iprobe (MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &is_found, &status);
  if (is ("matched"))
    {
      MPI_Mprobe (MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
      MPI_Mrecv (&sender, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
    }
  else
    {
      MPI_Irecv (&sender, 1, MPI_INT, is ("stubborn") ? named : MPI_ANY_SOURCE,
                 is ("tagged") ? status.MPI_TAG : MPI_ANY_TAG, MPI_COMM_WORLD, &request);
      MPI_Wait (&request, MPI_STATUS_IGNORE);
    }
  printf ("%d %d\n", status.MPI_SOURCE, sender);
}

int
main (int argc, char **argv)
{
  int rank, size;

  MPI_Init (&argc, &argv);
  MPI_Comm_rank (MPI_COMM_WORLD, &rank);
  MPI_Comm_size (MPI_COMM_WORLD, &size);
  variant = argv[1];
  if (rank > 0)
    MPI_Send (&rank, 1, MPI_INT, 0, rank, MPI_COMM_WORLD);
  /* All messages are there, so that MPI is free to choose. */
  for (int other = 1; rank == 0 && other < size; other++)
    MPI_Probe (other, other, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  for (int turn = 1; rank == 0 && turn < size; turn++)
    take_one (argc > 2 && argv[2][0] == '2' ? size - turn : turn);
  return MPI_Finalize ();
}
