/* Uses calls that Clew does not record. Rank 0 sends rank 1 the number 7, and that prints it. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

#ifdef OPEN_MPI
#include <mpi-ext.h>
#define MPI_Bcast_init MPIX_Bcast_init
#endif

#define WORLD MPI_COMM_WORLD

typedef int (*Broadcast) (void *, int, MPI_Datatype, int, MPI_Comm);

int persistent (int rank, int value);

int
persistent (int rank, int value)
{
  MPI_Request request;

  MPI_Bcast_init (&value, 1, MPI_INT, 0, WORLD, MPI_INFO_NULL, &request); /* persistent */
  MPI_Start (&request);
  MPI_Wait (&request, MPI_STATUS_IGNORE);
  MPI_Request_free (&request);
  return value;
}

static int
plain (int rank, int value)
{
  MPI_Bcast (&value, 1, MPI_INT, 0, WORLD);
  return value;
}

static int
direct (int rank, int value)
{
  if (rank == 0)
    PMPI_Send (&value, 1, MPI_INT, 1, 0, WORLD); /* direct */
  else
    MPI_Recv (&value, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
  return value;
}

/* As Python's ctypes does it: the lookup starts in MPI, and never meets the shim. */
static int
looked_up (int rank, int value)
{
  Dl_info mpi;
  Broadcast broadcast;

  dladdr (dlsym (RTLD_NEXT, "MPI_Comm_rank"), &mpi);
  broadcast = (Broadcast) dlsym (dlopen (mpi.dli_fname, RTLD_LAZY), "MPI_Bcast");
  broadcast (&value, 1, MPI_INT, 0, WORLD); /* looked up */
  return value;
}

#if MPI_VERSION >= 4
static int
large (int rank, int value)
{
  int got = 0;

  /* Twelve arguments, so half of them lie on the stack. */
  MPI_Sendrecv_c (&value, 1, MPI_INT, 1 - rank, 3, &got, 1, MPI_INT, 1 - rank, 3, WORLD,
                  MPI_STATUS_IGNORE);
  if (rank == 0)
    MPI_Send (&value, 1, MPI_INT, 1, 0, WORLD);
  else
    MPI_Recv_c (&value, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
  return (got + value) / 2;
}

static int
hang (int rank, int value)
{
  MPI_Recv_c (&value, 1, MPI_INT, 1 - rank, 0, WORLD, MPI_STATUS_IGNORE); /* hang */
  return value;
}

static int
use_only_a_session (void)
{
  MPI_Session session;
  MPI_Group group;
  MPI_Comm comm;

  MPI_Session_init (MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
  MPI_Group_from_session_pset (session, "mpi://WORLD", &group);
  MPI_Comm_create_from_group (group, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
  MPI_Barrier (comm);
  MPI_Comm_free (&comm);
  MPI_Group_free (&group);
  return MPI_Session_finalize (&session);
}
#endif

static const struct
{
  const char *name;
  int (*run) (int rank, int value);
} cases[] = {
  { "plain", plain },   { "persistent", persistent },
  { "direct", direct }, { "looked-up", looked_up },
#if MPI_VERSION >= 4
  { "large", large },   { "hang", hang },
#endif
};

/* Takes the name of a case, or a library and the function in it to call. */
int
main (int argc, char **argv)
{
  int (*run) (int rank, int value) = NULL;
  int rank;
  int value;

#if MPI_VERSION >= 4
  if (strcmp (argv[1], "session") == 0)
    return use_only_a_session ();
#endif
  MPI_Init (&argc, &argv);
  PMPI_Comm_rank (WORLD, &rank);
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
    if (strcmp (argv[1], cases[i].name) == 0)
      run = cases[i].run;
  if (run == NULL)
    run = (int (*) (int, int)) dlsym (dlopen (argv[1], RTLD_NOW), argv[2]);
  value = run (rank, rank == 0 ? 7 : 0);
  if (rank == 1)
    printf ("%d\n", value);
  MPI_Finalize ();
  return 0;
}
