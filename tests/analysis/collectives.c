/* Makes the collective calls that a script lists, on three ranks: collectives SCRIPT [--abandon]
 *
 * test_collectives.py writes the scripts. With --abandon, nonblocking calls are only started, and
 * the job is then aborted. */

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define N_RANKS 3
#define MOST_ITEMS 16 /* in a block */

typedef struct
{
  int root;
  int in_place;
  int counts[2][N_RANKS]; /* to send and to receive */
} Arguments;

typedef struct
{
  char operation[32];
  int is_nonblocking;
  int comm;
  int is_type_empty;
  int early; /* the rank that takes a wildcard before the call, or -1 */
  int late;  /* the rank that sends to it after the call */
  int races;
  Arguments ranks[N_RANKS];
} Step;

enum
{
  WORLD,
  REVERSED,
  INTER,
  LINE,
  RING,
  N_COMMS,
};

static int rank;
static int abandons;
static MPI_Comm comms[N_COMMS];
static MPI_Datatype empty_type;

static void
make_comms (void)
{
  int before = (rank + N_RANKS - 1) % N_RANKS;
  int after = (rank + 1) % N_RANKS;
  int one = 1;
  MPI_Comm half;

  comms[WORLD] = MPI_COMM_WORLD;
  MPI_Comm_split (MPI_COMM_WORLD, 0, -rank, &comms[REVERSED]); /* the reversed communicator */
  MPI_Comm_split (MPI_COMM_WORLD, rank > 0, 0, &half);
  MPI_Intercomm_create (half, 0, MPI_COMM_WORLD, rank == 0, 0, &comms[INTER]);
  MPI_Cart_create (MPI_COMM_WORLD, 1, (int[]){ N_RANKS }, (int[]){ 0 }, 0, &comms[LINE]);
  MPI_Dist_graph_create_adjacent (MPI_COMM_WORLD, 1, &before, &one, 1, &after, &one, MPI_INFO_NULL,
                                  0, &comms[RING]);
  MPI_Comm_set_name (comms[RING], "ring");
  for (int i = 0; i < N_COMMS; i++)
    MPI_Comm_set_errhandler (comms[i], MPI_ERRORS_RETURN);
}

/* Each use has its own line, and so its own finding. */
#define CALL(word, Blocking, Nonblocking, ...)                                                     \
  if (strcmp (step->operation, word) == 0)                                                         \
  step->is_nonblocking ? MPI_##Nonblocking (__VA_ARGS__, &request) : MPI_##Blocking (__VA_ARGS__)

static void
call (const Step *step)
{
  static const int at[] = { 0, MOST_ITEMS, 2 * MOST_ITEMS };
  static const int bytes[] = { 0, 4 * MOST_ITEMS, 8 * MOST_ITEMS };
  static const MPI_Aint far[] = { 0, 4 * MOST_ITEMS, 8 * MOST_ITEMS };
  static int data[2][N_RANKS * MOST_ITEMS];
  const Arguments *own = &step->ranks[rank];
  const int *s = own->counts[0];
  const int *r = own->counts[1];
  const void *out = own->in_place ? MPI_IN_PLACE : data[0];
  void *in = data[1];
  void *piece = own->in_place ? MPI_IN_PLACE : in;
  int root = own->root == -1 ? MPI_ROOT : own->root == -2 ? MPI_PROC_NULL : own->root;
  MPI_Datatype t = step->is_type_empty ? empty_type : MPI_INT;
  const MPI_Datatype ts[] = { t, t, t };
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Comm c = comms[step->comm];

  if (abandons)
    MPI_Comm_dup (comms[step->comm], &c);
  /* clang-format off */
  CALL ("barrier", Barrier, Ibarrier, c);
  CALL ("bcast", Bcast, Ibcast, in, *s, t, root, c);
  CALL ("scatter", Scatter, Iscatter, data[0], *s, t, piece, *r, t, root, c);
  CALL ("scatterv", Scatterv, Iscatterv, data[0], s, at, t, piece, *r, t, root, c);
  CALL ("gather", Gather, Igather, out, *s, t, in, *r, t, root, c);
  CALL ("gatherv", Gatherv, Igatherv, out, *s, t, in, r, at, t, root, c);
  CALL ("allgather", Allgather, Iallgather, out, *s, t, in, *r, t, c);
  CALL ("allgatherv", Allgatherv, Iallgatherv, out, *s, t, in, r, at, t, c);
  CALL ("alltoall", Alltoall, Ialltoall, out, *s, t, in, *r, t, c);
  CALL ("alltoallv", Alltoallv, Ialltoallv, out, s, at, t, in, r, at, t, c);
  CALL ("alltoallw", Alltoallw, Ialltoallw, out, s, bytes, ts, in, r, bytes, ts, c);
  CALL ("reduce", Reduce, Ireduce, out, in, *s, t, MPI_SUM, root, c);
  CALL ("allreduce", Allreduce, Iallreduce, out, in, *s, t, MPI_SUM, c);
  CALL ("reduce_scatter", Reduce_scatter, Ireduce_scatter, out, in, r, t, MPI_SUM, c);
  CALL ("reduce_scatter_block", Reduce_scatter_block, Ireduce_scatter_block, out, in, *r, t, MPI_SUM, c);
  CALL ("scan", Scan, Iscan, out, in, *s, t, MPI_SUM, c);
  CALL ("exscan", Exscan, Iexscan, out, in, *s, t, MPI_SUM, c);
  CALL ("neighbor_allgather", Neighbor_allgather, Ineighbor_allgather, out, *s, t, in, *r, t, c);
  CALL ("neighbor_allgatherv", Neighbor_allgatherv, Ineighbor_allgatherv, out, *s, t, in, r, at, t, c);
  CALL ("neighbor_alltoall", Neighbor_alltoall, Ineighbor_alltoall, out, *s, t, in, *r, t, c);
  CALL ("neighbor_alltoallv", Neighbor_alltoallv, Ineighbor_alltoallv, out, s, at, t, in, r, at, t, c);
  CALL ("neighbor_alltoallw", Neighbor_alltoallw, Ineighbor_alltoallw, out, s, far, ts, in, r, far, ts, c);
  /* clang-format on */
  if (step->is_nonblocking && !abandons)
    MPI_Wait (&request, MPI_STATUS_IGNORE);
}

/* The early rank's wildcard finds its own message. It races unless the call holds back the other.
 */
static void
take_step (const Step *step, int tag)
{
  MPI_Request request;
  MPI_Status status = { 0 };
  int value;

  if (rank == step->early)
    {
      MPI_Isend (&tag, 1, MPI_INT, rank, tag, MPI_COMM_WORLD, &request);
      /* NOLINTNEXTLINE(bugprone-branch-clone): each line has a finding of its own */
      if (step->races)
        MPI_Recv (&value, 1, MPI_INT, MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, &status); /* races */
      else
        MPI_Recv (&value, 1, MPI_INT, MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, &status);
    }
  if (strcmp (step->operation, "sleep") == 0)
    usleep (1000 * step->ranks[rank].counts[0][0]);
  call (step);
  if (step->early >= 0 && rank == step->late)
    MPI_Send (&tag, 1, MPI_INT, step->early, tag, MPI_COMM_WORLD);
  if (rank == step->early)
    {
      MPI_Recv (&value, 1, MPI_INT, status.MPI_SOURCE == rank ? step->late : rank, tag,
                MPI_COMM_WORLD, &status);
      MPI_Wait (&request, MPI_STATUS_IGNORE);
    }
}

static int
read_number (FILE *script)
{
  char word[16];

  return fscanf (script, "%15s", word) == 1 ? (int) strtol (word, NULL, 10) : 0;
}

static int
read_step (FILE *script, Step *step)
{
  int *fields[] = { &step->is_nonblocking, &step->comm, &step->is_type_empty,
                    &step->early,          &step->late, &step->races };

  if (fscanf (script, "%31s", step->operation) != 1)
    return 0;
  for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
    *fields[i] = read_number (script);
  for (Arguments *own = step->ranks; own < step->ranks + N_RANKS; own++)
    {
      own->root = read_number (script);
      own->in_place = read_number (script);
      for (int i = 0; i < 2 * N_RANKS; i++)
        own->counts[i / N_RANKS][i % N_RANKS] = read_number (script);
    }
  return 1;
}

int
main (int argc, char **argv)
{
  FILE *script = fopen (argv[1], "r");
  Step step;

  abandons = argc > 2;
  MPI_Init (&argc, &argv);
  MPI_Comm_rank (MPI_COMM_WORLD, &rank);
  MPI_Type_contiguous (0, MPI_INT, &empty_type);
  MPI_Type_commit (&empty_type);
  make_comms ();
  /* A root of -3 leaves the rank out of the step. */
  for (int tag = 0; read_step (script, &step); tag++)
    if (step.ranks[rank].root != -3)
      take_step (&step, tag);
  fclose (script);
  if (abandons)
    {
      MPI_Barrier (MPI_COMM_WORLD);
      MPI_Abort (MPI_COMM_WORLD, 1);
    }
  MPI_Finalize (); /* the end */
  return 0;
}
