/* A random program that counts its own events: counting SEED ROUNDS, on 4 ranks or more.
 *
 * It makes every call that a breakpoint can split, with data too large for MPI to buffer. Each rank
 * ends by printing a checksum of all that it received, which shows the order of every sum. */
#include "clew.h"

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_RANKS 8
#define LARGE 3000
#define EMPTY (-1.0)
#define COUNT_OF(array) ((int) (sizeof (array) / sizeof *(array)))

/* The events of the calls that have returned, and of those that have been entered. */
int finished;
int entered;

static int me, n_ranks, tag, length;
static uint64_t state; /* all ranks draw the same from it */
static uint64_t checksum;
static double out[MAX_RANKS * LARGE], in[MAX_RANKS * LARGE];
static MPI_Comm backwards, chain, bridge;

/* For each event of the present call, a number that it overwrites; NULL if there is none. */
static const double *witnesses[MAX_RANKS + 1];

#define COUNTED(n_events, call)                                                                    \
  do                                                                                               \
    {                                                                                              \
      entered += (n_events);                                                                       \
      call;                                                                                        \
      finished = entered;                                                                          \
    }                                                                                              \
  while (0)

/* Returns: how many events are done, as far as the data shows. It is for a debugger to call. */
int count_witnessed (void);
int
count_witnessed (void)
{
  int n = 0;

  while (finished + n < entered && (witnesses[n] == NULL || *witnesses[n] != EMPTY))
    n++;
  return finished + n;
}

/* For a debugger to call. */
int echo_rank (void);
int
echo_rank (void)
{
  int rank = -1;

  MPI_Sendrecv (&me, 1, MPI_INT, 0, 0, &rank, 1, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
  return MPI_Wtime () >= 0 ? rank : -1;
}

static int
agree (int limit)
{
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (int) ((state >> 33) % limit);
}

static void
prepare (void)
{
  length = agree (3) == 0 ? 2 : LARGE;
  tag++;
  for (int i = 0; i < n_ranks * length; i++)
    {
      out[i] = (me + 1) * 1e5 / (3 + i + me * me + tag);
      in[i] = EMPTY;
    }
  for (int i = 0; i < COUNT_OF (witnesses); i++)
    witnesses[i] = NULL;
}

/* A buffered send has to have copied its data by now. */
static void
conclude (void)
{
  for (size_t i = 0; i < sizeof (double) * n_ranks * length; i++)
    checksum = checksum * 1099511628211u + ((unsigned char *) in)[i];
  for (int i = 0; i < n_ranks * length; i++)
    out[i] = 0;
}

static void
send_one (void)
{
  int from = agree (n_ranks);
  int to = (from + 1 + agree (n_ranks - 1)) % n_ranks;
  int form = agree (3);
  bool probes = agree (2);
  MPI_Request request;

  if (me == from && form < 2)
    COUNTED (1, (form ? MPI_Ssend : MPI_Send) (out, length, MPI_DOUBLE, to, tag, MPI_COMM_WORLD));
  else if (me == from)
    {
      COUNTED (1, MPI_Issend (out, length, MPI_DOUBLE, to, tag, MPI_COMM_WORLD, &request));
      MPI_Wait (&request, MPI_STATUS_IGNORE);
    }
  if (me != to)
    return;
  if (probes)
    MPI_Probe (MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  witnesses[0] = &in[length - 1];
  COUNTED (
      1, MPI_Recv (in, length, MPI_DOUBLE, MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
}

static void
shift (void)
{
  int right = (me + 1) % n_ranks;
  int left = (me + n_ranks - 1) % n_ranks;

  witnesses[1] = &in[length - 1];
  COUNTED (2, MPI_Sendrecv (out, length, MPI_DOUBLE, right, tag, in, length, MPI_DOUBLE, left, tag,
                            MPI_COMM_WORLD, MPI_STATUS_IGNORE));
  witnesses[1] = NULL;
  COUNTED (2, MPI_Sendrecv_replace (in, length, MPI_DOUBLE, left, tag, right, tag, MPI_COMM_WORLD,
                                    MPI_STATUS_IGNORE));
}

/* One MPI_Startall makes all the sends, and one MPI_Waitall all the receives and a reduction. */
static void
exchange (void)
{
  MPI_Request requests[2 * MAX_RANKS];
  int n_others = n_ranks - 1;
  int n = 0;

  for (int i = 1; i < n_ranks; i++)
    {
      int other = (me + i) % n_ranks;

      MPI_Recv_init (&in[i * length], length, MPI_DOUBLE, other, tag, MPI_COMM_WORLD,
                     &requests[n++]);
      MPI_Send_init (out, length, MPI_DOUBLE, other, tag, MPI_COMM_WORLD, &requests[n++]);
    }
  COUNTED (n_others, MPI_Startall (n, requests));
  MPI_Iallreduce (out, in, length, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD, &requests[n]);
  for (int i = 0; i < n_ranks; i++)
    witnesses[i] = &in[((i + 1) % n_ranks + 1) * length - 1];
  COUNTED (n_ranks, MPI_Waitall (n + 1, requests, MPI_STATUSES_IGNORE));
  while (n > 0)
    MPI_Request_free (&requests[--n]);
}

/* Makes the collective @name or its nonblocking form, with an event while that is under way. */
#define COLLECTIVE(name, nonblocking_name, ...)                                                    \
  do                                                                                               \
    {                                                                                              \
      MPI_Request request;                                                                         \
      if (agree (2))                                                                               \
        COUNTED (1, name (__VA_ARGS__));                                                           \
      else                                                                                         \
        {                                                                                          \
          nonblocking_name (__VA_ARGS__, &request);                                                \
          wait_after_a_while (&request);                                                           \
        }                                                                                          \
    }                                                                                              \
  while (0)

static void
wait_after_a_while (MPI_Request *request)
{
  const double *witness = witnesses[0];

  witnesses[0] = NULL;
  if (agree (2))
    COUNTED (1, clew_event ("busy"));
  witnesses[0] = witness;
  COUNTED (1, MPI_Wait (request, MPI_STATUS_IGNORE));
}

/* Returns: whether this rank is the *@root of *@comm. */
static bool
choose_root (MPI_Comm *comm, int *root)
{
  int rank;

  *comm = agree (2) ? MPI_COMM_WORLD : backwards;
  *root = agree (n_ranks);
  MPI_Comm_rank (*comm, &rank);
  return rank == *root;
}

static void
lay_out_backwards (int *counts, int *places)
{
  for (int i = 0; i < n_ranks; i++)
    {
      counts[i] = length;
      places[i] = (n_ranks - 1 - i) * length;
    }
}

static void
spread (void)
{
  int counts[MAX_RANKS], places[MAX_RANKS];
  MPI_Comm comm;
  int root;
  bool is_root = choose_root (&comm, &root);
  void *own = agree (2) && is_root ? MPI_IN_PLACE : in;
  int form = agree (3);

  lay_out_backwards (counts, places);
  witnesses[0] = is_root ? NULL : &in[length - 1];
  if (form == 0)
    COLLECTIVE (MPI_Bcast, MPI_Ibcast, is_root ? out : in, length, MPI_DOUBLE, root, comm);
  else if (form == 1)
    COLLECTIVE (MPI_Scatter, MPI_Iscatter, out, length, MPI_DOUBLE, own, length, MPI_DOUBLE, root,
                comm);
  else
    COLLECTIVE (MPI_Scatterv, MPI_Iscatterv, out, counts, places, MPI_DOUBLE, own, length,
                MPI_DOUBLE, root, comm);
}

static void
collect (void)
{
  int counts[MAX_RANKS], places[MAX_RANKS];
  MPI_Comm comm;
  int root;
  bool is_root = choose_root (&comm, &root);
  void *own = agree (2) && is_root ? MPI_IN_PLACE : out;
  int form = agree (3);

  lay_out_backwards (counts, places);
  if (form == 0)
    COLLECTIVE (MPI_Reduce, MPI_Ireduce, own, in, length, MPI_DOUBLE, MPI_SUM, root, comm);
  else if (form == 1)
    COLLECTIVE (MPI_Gather, MPI_Igather, own, length, MPI_DOUBLE, in, length, MPI_DOUBLE, root,
                comm);
  else
    COLLECTIVE (MPI_Gatherv, MPI_Igatherv, own, length, MPI_DOUBLE, in, counts, places, MPI_DOUBLE,
                root, comm);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI gives the signature */
static void
mix_pairs (void *from, void *into, int *count, MPI_Datatype *type)
{
  for (int i = 0; i < 2 * *count; i++)
    ((double *) into)[i] += tag * ((double *) from)[i];
}

/* The operator reads a variable that changes, and all that the reduction used is then freed. */
static void
reduce_and_free (void)
{
  MPI_Datatype pair;
  MPI_Comm comm;
  MPI_Op mix;

  COUNTED (1, MPI_Comm_dup (MPI_COMM_WORLD, &comm));
  MPI_Type_contiguous (2, MPI_DOUBLE, &pair);
  MPI_Type_commit (&pair);
  MPI_Op_create (mix_pairs, false, &mix);
  COUNTED (1, MPI_Reduce (out, in, length / 2, pair, mix, agree (n_ranks), comm));
  MPI_Op_free (&mix);
  MPI_Type_free (&pair);
  MPI_Comm_free (&comm);
  COUNTED (1, clew_event ("freed"));
}

static void
scan (void)
{
  MPI_Datatype type = agree (2) ? MPI_DOUBLE : MPI_UINT64_T;

  witnesses[0] = me > 0 ? &in[length - 1] : NULL;
  if (agree (2))
    COLLECTIVE (MPI_Scan, MPI_Iscan, out, in, length, type, MPI_SUM, MPI_COMM_WORLD);
  else
    COLLECTIVE (MPI_Exscan, MPI_Iexscan, out, in, length, type, MPI_SUM, MPI_COMM_WORLD);
  for (int i = 0; me == 0 && i < length; i++)
    in[i] = 0;
}

static void
pass_down_the_chain (void)
{
  witnesses[0] = me > 0 ? &in[length - 1] : NULL;
  COLLECTIVE (MPI_Neighbor_alltoall, MPI_Ineighbor_alltoall, out, length, MPI_DOUBLE, in, length,
              MPI_DOUBLE, chain);
}

/* Rank 0 is the root, the odd ranks are the other group, and the rest stand by. */
static void
cross_the_bridge (void)
{
  int root = me % 2 ? 0 : me == 0 ? MPI_ROOT : MPI_PROC_NULL;

  COUNTED (root != MPI_PROC_NULL, MPI_Bcast (me == 0 ? out : in, length, MPI_DOUBLE, root, bridge));
  COUNTED (1, MPI_Gather (in, length, MPI_DOUBLE, in, length, MPI_DOUBLE, root, bridge));
  COUNTED (1, MPI_Reduce (out, in, length, MPI_DOUBLE, MPI_SUM, root, bridge));
}

static void
make_comms (void)
{
  const int before = me - 1, after = me + 1, weight = 1;
  MPI_Comm half;

  COUNTED (1, MPI_Comm_split (MPI_COMM_WORLD, 0, -me, &backwards));
  COUNTED (1, MPI_Comm_split (MPI_COMM_WORLD, me % 2, me, &half));
  COUNTED (1, MPI_Intercomm_create (half, 0, MPI_COMM_WORLD, !(me % 2), 0, &bridge));
  COUNTED (1, MPI_Dist_graph_create_adjacent (MPI_COMM_WORLD, me > 0, &before, &weight,
                                              after < n_ranks, &after, &weight, MPI_INFO_NULL,
                                              false, &chain));
}

int
main (int argc, char **argv)
{
  static void (*const steps[]) (void) = {
    send_one,         send_one, send_one, shift,           exchange, spread,
    spread,           collect,  collect,  reduce_and_free, scan,     pass_down_the_chain,
    cross_the_bridge,
  };

  MPI_Init (&argc, &argv);
  MPI_Comm_rank (MPI_COMM_WORLD, &me);
  MPI_Comm_size (MPI_COMM_WORLD, &n_ranks);
  if (argc != 3 || n_ranks < 4 || n_ranks > MAX_RANKS)
    return MPI_Abort (MPI_COMM_WORLD, 2);
  state = strtoull (argv[1], NULL, 10);
  make_comms ();
  for (long round = strtol (argv[2], NULL, 10); round > 0; round--)
    {
      prepare ();
      steps[agree (COUNT_OF (steps))]();
      conclude ();
    }
  printf ("rank %d received %016llx\n", me, (unsigned long long) checksum);
  fflush (stdout);
  return MPI_Finalize ();
}
