/* A profiling layer, which counts calls and sums the counts over a communicator of its own.
 *
 * With LOOKS_UP it finds MPI's functions as EZTrace does, and with DEFINES_PMPI it also takes the
 * PMPI_ names, as Darshan does. Optimised, some of its wrappers end in jumps. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

#define CALLS(X) X (Init) X (Finalize) X (Send) X (Recv) X (Bcast) X (Comm_dup) X (Wtime)

#if defined(DEFINES_PMPI)
#define LOOK_UP(name) next_##name = dlsym (RTLD_NEXT, "PMPI_" #name);
#elif defined(LOOKS_UP)
#define LOOK_UP(name) next_##name = dlsym (RTLD_NEXT, "MPI_" #name);
#endif

#ifdef LOOK_UP
#define DECLARE(name) static __typeof__ (MPI_##name) *next_##name;
#define NEXT(name) next_##name
CALLS (DECLARE)

static __attribute__ ((constructor)) void
look_up (void)
{
  CALLS (LOOK_UP)
}
#else
#define NEXT(name) PMPI_##name
#endif

enum
{
  SENDS,
  RECEIVES,
  BROADCASTS,
  DUPLICATES,
  READINGS,
  WILDCARDS,
  FOREIGN_CALLERS,
  N_COUNTS
};

static int counts[N_COUNTS];
static MPI_Comm own_comm;

static void
count (int which, const void *caller)
{
  Dl_info module;

  counts[which]++;
  counts[FOREIGN_CALLERS] +=
      dladdr (caller, &module) && strstr (module.dli_fname, "libclew") != NULL;
  NEXT (Wtime) ();
}

int
MPI_Init (int *argc, char ***argv)
{
  int result = NEXT (Init) (argc, argv);

  NEXT (Comm_dup) (MPI_COMM_WORLD, &own_comm);
  return result;
}

int
MPI_Send (const void *buffer, int length, MPI_Datatype type, int peer, int tag, MPI_Comm comm)
{
  count (SENDS, __builtin_return_address (0));
  return NEXT (Send) (buffer, length, type, peer, tag, comm);
}

int
MPI_Recv (void *buffer, int length, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
          MPI_Status *status)
{
  int result = NEXT (Recv) (buffer, length, type, peer, tag, comm, status);

  count (RECEIVES, __builtin_return_address (0));
  counts[WILDCARDS] += peer == MPI_ANY_SOURCE;
  return result;
}

static __attribute__ ((noinline)) int
broadcast (void *buffer, int length, MPI_Datatype type, int root, MPI_Comm comm)
{
  int result = NEXT (Bcast) (buffer, length, type, root, comm);

  counts[BROADCASTS]++;
  return result;
}

int
MPI_Bcast (void *buffer, int length, MPI_Datatype type, int root, MPI_Comm comm)
{
  return broadcast (buffer, length, type, root, comm);
}

int
MPI_Comm_dup (MPI_Comm comm, MPI_Comm *copy)
{
  count (DUPLICATES, __builtin_return_address (0));
  return NEXT (Comm_dup) (comm, copy);
}

double
MPI_Wtime (void)
{
  counts[READINGS]++;
  return NEXT (Wtime) ();
}

static __attribute__ ((noinline)) int
report (void)
{
  int rank;

  MPI_Allreduce (MPI_IN_PLACE, counts, N_COUNTS, MPI_INT, MPI_SUM, own_comm);
  MPI_Comm_rank (own_comm, &rank);
  if (rank == 0)
    fprintf (stderr, "the layer saw %d %d %d %d %d, %d wildcards and %d calls from Clew\n",
             counts[SENDS], counts[RECEIVES], counts[BROADCASTS], counts[DUPLICATES],
             counts[READINGS], counts[WILDCARDS], counts[FOREIGN_CALLERS]);
  return NEXT (Finalize) ();
}

int
MPI_Finalize (void)
{
  return report ();
}

#ifdef DEFINES_PMPI
#define ALIAS(name) __typeof__ (MPI_##name) PMPI_##name __attribute__ ((alias ("MPI_" #name)));
CALLS (ALIAS)
#endif
