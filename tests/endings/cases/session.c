/* A program with a session and no MPI_Init, in which both ranks receive first. */
/* case: ranks=2 needs=MPI_Session_init finds=deadlock */
#include <mpi.h>
#include <string.h>

int
main (int argc, char **argv)
{
  int fixed = argc > 1 && strcmp (argv[1], "fixed") == 0;
  MPI_Session session;
  MPI_Group group;
  MPI_Comm comm;
  int x = 0;
  int rank;

  MPI_Session_init (MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
  MPI_Group_from_session_pset (session, "mpi://WORLD", &group);
  MPI_Comm_create_from_group (group, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
  MPI_Comm_rank (comm, &rank);
  if (fixed && rank == 0)
    MPI_Send (&x, 1, MPI_INT, 1, 0, comm);
  else
    MPI_Recv (&x, 1, MPI_INT, 1 - rank, 0, comm, MPI_STATUS_IGNORE); /* FAULT */
  MPI_Comm_free (&comm);
  MPI_Group_free (&group);
  return MPI_Session_finalize (&session);
}
