/* stuck MODE [FILE]: two ranks that hang, fail, or only seem to. Some modes wait for FILE. */
#include <mpi.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static void
wait_for_file (const char *path)
{
  while (access (path, F_OK) != 0)
    usleep (10000);
}

static void
poll_for_ever (int peer)
{
  MPI_Request request;
  int is_done = 0;
  int value;

  MPI_Irecv (&value, 1, MPI_INT, peer, 0, MPI_COMM_WORLD, &request);
  while (!is_done)
    {
      MPI_Test (&request, &is_done, MPI_STATUS_IGNORE); /* poll */
      usleep (100);
    }
}

/* At any moment one rank waits for the other. */
static void
pass_until_file (int rank, const char *path)
{
  for (int is_there = 0; !is_there; usleep (1000))
    {
      is_there = access (path, F_OK) == 0;
      MPI_Bcast (&is_there, 1, MPI_INT, 0, MPI_COMM_WORLD);
      if (rank == 1)
        MPI_Ssend (&rank, 1, MPI_INT, 0, 1, MPI_COMM_WORLD);
      else
        MPI_Recv (&(int){ 0 }, 1, MPI_INT, 1, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

int
main (int argc, char **argv)
{
  const char *mode = argv[1];
  int value = 0;
  int rank;

  if (strcmp (mode, "early") == 0)
    wait_for_file (argv[2]);
  MPI_Init (&argc, &argv);
  MPI_Comm_rank (MPI_COMM_WORLD, &rank);
  MPI_Barrier (MPI_COMM_WORLD);
  if (strcmp (mode, "busy") == 0)
    while (access (argv[2], F_OK) != 0)
      MPI_Sendrecv_replace (&value, 1, MPI_INT, rank, 0, rank, 0, MPI_COMM_WORLD,
                            MPI_STATUS_IGNORE);
  if (strcmp (mode, "steady") == 0)
    pass_until_file (rank, argv[2]);
  if (strcmp (mode, "deadlock") == 0 || strcmp (mode, "steady") == 0
      || (strcmp (mode, "busy") == 0 && argc > 3))
    MPI_Recv (&value, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* wait */
  if (strcmp (mode, "poll") == 0)
    poll_for_ever (1 - rank);
  if (strcmp (mode, "compute") == 0 && rank == 0)
    wait_for_file (argv[2]);
  if (strcmp (mode, "mismatch") == 0 && rank == 0)
    MPI_Bcast (&value, 1, MPI_INT, 1, MPI_COMM_WORLD); /* odd */
  if (strcmp (mode, "crash") == 0 && rank == 1)
    raise (SIGSEGV); /* crash */
  if (strcmp (mode, "vanish") == 0 && rank == 1)
    raise (SIGKILL);
  if (strcmp (mode, "lose") == 0 && rank == 0)
    MPI_Send (&value, 1, MPI_INT, 1, 5, MPI_COMM_WORLD); /* lost */
  MPI_Barrier (MPI_COMM_WORLD);
  MPI_Finalize ();
  if (strcmp (mode, "late") == 0)
    wait_for_file (argv[2]);
  return strcmp (mode, "lose") == 0 && argc > 2 ? 3 : 0;
}
