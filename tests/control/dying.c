/* Rank 1 comes to a bad end while the others wait for it: dying WAY.
 * With the way "later" it does so only if a debugger has set `is_doomed`. */
#include <execinfo.h>
#include <mpi.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int is_doomed;
volatile unsigned long n_turns;

static const char *way;
static int *volatile nowhere;

static int
is (const char *name)
{
  return strcmp (way, name) == 0;
}

static void *
fault (void *unused)
{
  int local = 42;

  *nowhere = local; /* fault */
  return NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion): it is to overflow */
static int
descend (int local)
{
  return nowhere == NULL ? descend (local) + 1 : 0;
}

/* With a second thread, which MPI has, `free` finds this out while it holds malloc's lock. */
static void
free_twice (int local)
{
  void *volatile block = malloc (5000);
  void *volatile guard = malloc (5000);

  /* Or Open MPI's handler would wait for that lock, to load the unwinder. */
  backtrace (&(void *){ NULL }, 1);
  free (block);
  /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc) */
  free (block); /* heap */
  free (guard);
}

static void
end_badly (int local)
{
  pthread_t thread;

  if (is ("fault") || is_doomed)
    fault (NULL);
  if (is ("thread") && pthread_create (&thread, NULL, fault, NULL) == 0)
    pthread_join (thread, NULL);
  if (is ("overflow"))
    descend (local);
  if (is ("heap"))
    free_twice (local);
  if (is ("abort"))
    MPI_Abort (MPI_COMM_WORLD, 7); /* abort */
  if (is ("error"))
    MPI_Send (&local, 1, MPI_INT, 0, -5, MPI_COMM_WORLD); /* error */
  if (is ("exit"))
    exit (3); /* exit */
  if (is ("_exit"))
    _exit (3); /* _exit */
  /* clang-format off */
  if (is ("loop")) for (;;) n_turns++; /* loop */
  /* clang-format on */
}

static void
finalize_at_exit (void)
{
  if (!is ("atexit"))
    return;
  MPI_Barrier (MPI_COMM_WORLD);
  MPI_Finalize ();
}

int
main (int argc, char **argv)
{
  int rank;

  way = argv[1];
  atexit (finalize_at_exit);
  MPI_Init (&argc, &argv);
  MPI_Comm_rank (MPI_COMM_WORLD, &rank);
  MPI_Barrier (MPI_COMM_WORLD);
  if (rank == 1)
    end_badly (42);
  MPI_Allreduce (MPI_IN_PLACE, &argc, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  if (is ("atexit"))
    return 0;
  MPI_Finalize ();
  if (rank == 1 && is ("finalized"))
    fault (NULL);
  return 0;
}
