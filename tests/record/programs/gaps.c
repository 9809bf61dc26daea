/* Uses calls that Clew does not record. Rank 0 sends rank 1 the number 7, and that prints it. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD

typedef int (*Broadcast) (void *, int, MPI_Datatype, int, MPI_Comm);

/* From extension.c. */
int MPIX_Share (int *value);
int MPIX_Sum (int a, int b, int c, int d, int e, int f, int g, int h, int i, int j);
int MPIX_Hang (void);

int unknown (int rank, int value);

int
unknown (int rank, int value)
{
  MPIX_Share (&value); /* unknown */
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

static int
several (int rank, int value)
{
  /* Some of the arguments lie on the stack. */
  int zero = MPIX_Sum (1, 2, 3, 4, 5, 6, 7, 8, 9, -45);

  if (rank == 0)
    MPI_Send (&value, 1, MPI_INT, 1, 0, WORLD);
  else
    MPIX_Share (&value);
  return zero + value;
}

static int
hang (int rank, int value)
{
  return MPIX_Hang (); /* hang */
}

static const struct
{
  const char *name;
  int (*run) (int rank, int value);
} cases[] = {
  { "plain", plain },         { "unknown", unknown }, { "direct", direct },
  { "looked-up", looked_up }, { "several", several }, { "hang", hang },
};

/* Takes the name of a case, or a library and the function in it to call. */
int
main (int argc, char **argv)
{
  int (*run) (int rank, int value) = NULL;
  int rank;
  int value;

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
