/* A random legal MPI program: random-program SEED ROUNDS FOLDER [RANK WAY]
 *
 * Every rank works out the same plan from the seed; what wildcards and polls find differs from run
 * to run. Each payload holds its sender and which of that rank's sends it is. FOLDER/RANK gets a
 * line for each receive, in the order of the trace's events: "SENDER ORDINAL TAG BYTES WILDCARD".
 * n_sends and n_receives count a rank's W and M events, and its R events, so far.
 * With a RANK, that one takes a way of ending halfway through. */

#include "../../endings/ways.h"
#include "random-program.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define COUNT_OF(array) ((int) (sizeof (array) / sizeof *(array)))

int me, n_ranks;
int n_sends;
int n_receives;

static uint64_t shared_state;
static uint64_t own_state;
static FILE *truth;

static int
draw (uint64_t *state, int limit)
{
  *state = *state * 6364136223846793005u + 1442695040888963407u;
  return (int) ((*state >> 33) % limit);
}

int
agree (int limit)
{
  return draw (&shared_state, limit);
}

int
choose (int limit)
{
  return draw (&own_state, limit);
}

MPI_Status *
any_status (void)
{
  static MPI_Status status;

  return choose (2) ? &status : MPI_STATUS_IGNORE;
}

void
stamp (int *payload, int tag, int length)
{
  payload[SENDER] = me;
  payload[ORDINAL] = n_sends++;
  payload[TAG] = tag;
  payload[LENGTH] = length;
}

void
log_receive (const int *payload, bool is_wildcard)
{
  n_receives++;
  fprintf (truth, "%d %d %d %zu %d\n", payload[SENDER], payload[ORDINAL], payload[TAG],
           payload[LENGTH] * sizeof (int), is_wildcard);
}

/* Passes a message along a line of ranks, whose ends talk to MPI_PROC_NULL. */
static void
shift (void)
{
  MPI_Comm comm = comms[MERGED].handle;
  int own = comms[MERGED].members[me].rank;
  int left = own > 0 ? own - 1 : MPI_PROC_NULL;
  int right = own + 1 < n_ranks ? own + 1 : MPI_PROC_NULL;
  int outgoing[HEADER] = { 0 };
  int incoming[HEADER] = { 0 };
  int form = choose (3);
  MPI_Request pair[2];

  if (right != MPI_PROC_NULL)
    stamp (form == 0 ? incoming : outgoing, 0, HEADER);
  if (form == 0)
    EITHER_FORM (MPI_Sendrecv_replace, incoming, HEADER, MPI_INT, right, 0, left, 0, comm,
                 any_status ());
  else if (form == 1)
    EITHER_FORM (MPI_Sendrecv, outgoing, HEADER, MPI_INT, right, 0, incoming, HEADER, MPI_INT, left,
                 0, comm, any_status ());
  else
    {
      MPI_Recv_init (incoming, HEADER, MPI_INT, left, 0, comm, &pair[0]);
      EITHER_FORM (MPI_Send_init, outgoing, HEADER, MPI_INT, right, 0, comm, &pair[1]);
      MPI_Startall (2, pair);
      MPI_Waitall (2, pair, any_statuses ());
      MPI_Request_free (&pair[0]);
      MPI_Request_free (&pair[1]);
    }
  if (left != MPI_PROC_NULL)
    log_receive (incoming, false);
}

/* Each group has a root: its first rank. On the bridge, only one of the groups does. */
static void
broadcast (void)
{
  const Comm *comm = &comms[agree (N_COMMS)];
  bool is_sending_side = !comm->is_inter || comm->members[me].group == agree (2);
  bool is_root = is_sending_side && comm->members[me].rank == 0;
  int root = !comm->is_inter || !is_sending_side ? 0 : is_root ? MPI_ROOT : MPI_PROC_NULL;
  int payload[HEADER];

  if (is_root)
    stamp (payload, -1, HEADER);
  EITHER_FORM (MPI_Bcast, payload, HEADER, MPI_INT, root, comm->handle);
  if (!is_root && root != MPI_PROC_NULL)
    log_receive (payload, false);
}

/* The receive takes no message, not even one that later comes on its channel. */
static void
cancel (void)
{
  MPI_Request request;
  int nothing;

  MPI_Irecv (&nothing, 1, MPI_INT, me, choose (2) ? UNUSED_TAG : 0, comms[WORLD].handle, &request);
  MPI_Cancel (&request);
  MPI_Wait (&request, any_status ());
}

static void
renew_comms (void)
{
  free_comms ();
  make_comms ();
}

int
main (int argc, char **argv)
{
  static void (*const steps[]) (void) = {
    scatter_messages,
    scatter_messages,
    scatter_messages,
    scatter_messages,
    shift,
    broadcast,
    cancel,
    renew_comms,
#ifdef WITH_MPI_4
    shift_without_blocking,
    shift_without_blocking,
    transfer_partitions,
    transfer_partitions,
    repeat_collectives,
    repeat_collectives,
#endif
  };
  static char buffer[4 * MAX_MESSAGES * (LARGE * sizeof (int) + MPI_BSEND_OVERHEAD)];
  char path[4096];

#ifdef WITH_MPI_4
  start_mpi (argc > 1 ? (int) strtol (argv[1], NULL, 10) : 0);
#else
  MPI_Init (&argc, &argv);
#endif
  MPI_Comm_rank (world, &me);
  MPI_Comm_size (world, &n_ranks);
  snprintf (path, sizeof path, "%s/%d", argc >= 4 ? argv[3] : "", me);
  if (argc < 4 || n_ranks < 2 || n_ranks > MAX_RANKS || (truth = fopen (path, "w")) == NULL)
    {
      fprintf (stderr, "usage: random-program SEED ROUNDS FOLDER, on 2 to %d ranks\n", MAX_RANKS);
      return MPI_Abort (world, 2);
    }
  shared_state = strtoull (argv[1], NULL, 10);
  own_state = shared_state * MAX_RANKS + me + 1;
  MPI_Buffer_attach (buffer, sizeof buffer);

  make_comms ();
  for (long n_rounds = strtol (argv[2], NULL, 10), round = 0; round < n_rounds; round++)
    {
      if (argc == 6 && round == n_rounds / 2 && me == strtol (argv[4], NULL, 10))
        take_way (argv[5]);
      steps[agree (COUNT_OF (steps))]();
    }
  free_comms ();
  fclose (truth);
#ifdef WITH_MPI_4
  end_mpi ();
  return 0;
#else
  return MPI_Finalize ();
#endif
}
