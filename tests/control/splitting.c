/* Calls whose results a breakpoint could change: splitting VARIANT, on 3 ranks.
 * Every rank's first events are the communicator's making, then the call, then a user event. */
#include "clew.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LENGTH 40000

static const char *variant;
static int rank;
static MPI_Comm comm;
static double out[LENGTH], in[LENGTH];

/* The callbacks read it, and the program changes it as soon as they must have run. */
static double phase = 1;
static double phase_of_freeing;

static int
is (const char *name)
{
  return strstr (variant, name) != NULL;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI gives the signature */
static void
add_phase (void *from, void *into, int *count, MPI_Datatype *type)
{
  for (int i = 0; i < *count; i++)
    ((double *) into)[i] += phase * ((double *) from)[i];
}

static int
note_freeing (MPI_Comm freed, int key, void *value, void *state)
{
  phase_of_freeing = phase;
  return MPI_SUCCESS;
}

static void
combine (void)
{
  MPI_Datatype type = is ("integer") ? MPI_LONG : MPI_DOUBLE;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Op op = is ("integer") ? MPI_BXOR : MPI_SUM;

  if (is ("own"))
    MPI_Op_create (add_phase, 1, &op);
  if (is ("ireduce"))
    MPI_Ireduce (out, in, LENGTH, type, op, 0, comm, &request);
  else if (is ("reduce"))
    MPI_Reduce (out, in, LENGTH, type, op, 0, comm);
  else if (is ("iscan"))
    MPI_Iscan (out, in, LENGTH, type, op, comm, &request);
  else
    MPI_Scan (out, in, LENGTH, type, op, comm);
  MPI_Wait (&request, MPI_STATUS_IGNORE);
}

/* Rank 0 gets nothing, so no data makes it wait for the others. */
static void
move_nothing (void)
{
  int counts[3] = { 0 }, places[3] = { 0 };
  MPI_Comm ring;

  if (is ("bcast"))
    MPI_Bcast (in, 0, MPI_DOUBLE, 1, comm);
  else if (is ("gather"))
    MPI_Gatherv (out, 0, MPI_DOUBLE, in, counts, places, MPI_DOUBLE, 0, comm);
  else if (is ("reduce"))
    MPI_Reduce (out, in, 0, MPI_DOUBLE, MPI_SUM, 0, comm);
  else if (is ("neighbours"))
    {
      MPI_Cart_create (comm, 1, &(int){ 3 }, &(int){ 1 }, 0, &ring);
      MPI_Neighbor_alltoallv (out, counts, places, MPI_DOUBLE, in, counts, places, MPI_DOUBLE,
                              ring);
    }
  else
    {
      if (rank > 0)
        counts[3 - rank] = LENGTH;
      MPI_Alltoallv (out, counts, places, MPI_DOUBLE, in, counts, places, MPI_DOUBLE, comm);
    }
}

/* Rank 1 sends rank 0 the same numbers over and over, in one item of over 2 GiB. */
static void
send_much (void)
{
  const int n_rows = (1 << 28) / LENGTH + 2;
  double *rows = calloc ((size_t) n_rows * LENGTH, sizeof *rows);
  MPI_Datatype repeated;

  MPI_Type_vector (n_rows, LENGTH, 0, MPI_DOUBLE, &repeated);
  MPI_Type_commit (&repeated);
  if (rank == 1)
    MPI_Send (out, 1, repeated, 0, 0, comm);
  if (rank == 0)
    MPI_Recv (rows, n_rows * LENGTH, MPI_DOUBLE, 1, 0, comm, MPI_STATUS_IGNORE);
  memcpy (in, &rows[(size_t) (n_rows - 1) * LENGTH], sizeof in);
  free (rows);
}

int
main (int argc, char **argv)
{
  unsigned long checksum = 0;
  int key;

  MPI_Init (&argc, &argv);
  MPI_Comm_rank (MPI_COMM_WORLD, &rank);
  variant = argv[1];
  MPI_Comm_dup (MPI_COMM_WORLD, &comm);
  MPI_Comm_create_keyval (MPI_COMM_NULL_COPY_FN, note_freeing, &key, NULL);
  MPI_Comm_set_attr (comm, key, NULL);
  for (int i = 0; i < LENGTH; i++)
    out[i] = 1e5 / (3 + i + 7 * rank * rank);
  if (is ("much"))
    send_much ();
  else if (is ("empty"))
    move_nothing ();
  else if (!is ("send"))
    combine ();
  else if (rank == 1)
    MPI_Send (out, LENGTH, MPI_DOUBLE, 0, 0, comm);
  else if (rank == 0)
    MPI_Recv (in, LENGTH, MPI_DOUBLE, 1, 0, comm, MPI_STATUS_IGNORE);
  if (is ("free"))
    MPI_Comm_free (&comm);
  phase = 2;
  memset (out, 0, sizeof out);
  clew_event ("after");
  for (size_t i = 0; i < sizeof in; i++)
    checksum = checksum * 31 + ((unsigned char *) in)[i];
  printf ("result %d %lx %g\n", rank, checksum, phase_of_freeing);
  fflush (stdout);
  return MPI_Finalize ();
}
