/* A random legal MPI program: random-program SEED ROUNDS FOLDER
 *
 * Every rank works out the same plan from the seed; what wildcards and polls find differs from run
 * to run. Each payload holds its sender and which of that rank's sends it is. FOLDER/RANK gets a
 * line for each receive, in the order of the trace's events: "SENDER ORDINAL TAG BYTES WILDCARD".
 * n_sends and n_receives count a rank's W and M events, and its R events, so far. */
#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_RANKS 16
#define MAX_MESSAGES 32
#define MAX_PENDING (2 * MAX_MESSAGES + 1)
#define N_TAGS 3
#define UNUSED_TAG 99
#define LARGE 3000 /* integers: too many for MPI to buffer */
#define COUNT_OF(array) ((int) (sizeof (array) / sizeof *(array)))

/* A payload's first integers. */
enum
{
  SENDER,
  ORDINAL,
  TAG,
  LENGTH,
  HEADER
};

typedef struct
{
  MPI_Comm handle;
  bool is_inter;
  struct
  {
    int group;
    int rank;
  } members[MAX_RANKS]; /* by world rank */
} Comm;

typedef enum
{
  WORLD,
  SPLIT,
  COPY,
  HALF,
  BRIDGE,
  MERGED,
  N_COMMS
} CommKind;
typedef enum
{
  BUFFERED,
  STANDARD,
  SYNCHRONOUS,
  READY
} Mode;
typedef enum
{
  NONBLOCKING,
  PERSISTENT,
  BLOCKING,
  PROBED,
  POLLED,
  MATCHED,
  MATCH_POLLED,
  N_STYLES
} Style;

enum
{
  ANY_SOURCE = 1,
  ANY_TAG = 2
};

/* A send, and a receive that takes either it or another that its wildcards fit. */
typedef struct
{
  const Comm *comm;
  int from, to, tag, length;
  Mode mode;
  Style send_style, receive_style;
  int wildcards;
  bool is_early; /* posted before this rank sends anything */
  MPI_Request send, receive;
  MPI_Message matched;
  int outgoing[LARGE], incoming[LARGE];
} Message;

int n_sends;
int n_receives;

static int me, n_ranks;
static uint64_t shared_state; /* all ranks draw the same from it */
static uint64_t own_state;
static FILE *truth;
static Comm comms[N_COMMS];
static Message messages[MAX_MESSAGES];
static int n_messages;

static MPI_Request requests[MAX_PENDING];
static const Message *receive_of[MAX_PENDING]; /* NULL for other requests */
static int n_pending;

static int
draw (uint64_t *state, int limit)
{
  *state = *state * 6364136223846793005u + 1442695040888963407u;
  return (int) ((*state >> 33) % limit);
}

static int
agree (int limit)
{
  return draw (&shared_state, limit);
}

static int
choose (int limit)
{
  return draw (&own_state, limit);
}

static MPI_Status *
any_status (void)
{
  static MPI_Status status;

  return choose (2) ? &status : MPI_STATUS_IGNORE;
}

static MPI_Status *
any_statuses (void)
{
  static MPI_Status statuses[MAX_PENDING];

  return choose (2) ? statuses : MPI_STATUSES_IGNORE;
}

static void
stamp (int *payload, int tag, int length)
{
  payload[SENDER] = me;
  payload[ORDINAL] = n_sends++;
  payload[TAG] = tag;
  payload[LENGTH] = length;
}

static void
log_receive (const int *payload, bool is_wildcard)
{
  n_receives++;
  fprintf (truth, "%d %d %d %zu %d\n", payload[SENDER], payload[ORDINAL], payload[TAG],
           payload[LENGTH] * sizeof (int), is_wildcard);
}

/* Communicators. They are made anew now and then, so that their handles are reused. */

static void
survey_comm (CommKind kind, int group)
{
  int own[2] = { group };

  MPI_Comm_rank (comms[kind].handle, &own[1]);
  MPI_Allgather (own, 2, MPI_INT, comms[kind].members, 2, MPI_INT, MPI_COMM_WORLD);
}

static void
make_comms (void)
{
  int color = choose (2);

  comms[WORLD].handle = MPI_COMM_WORLD;
  MPI_Comm_split (MPI_COMM_WORLD, color, choose (100), &comms[SPLIT].handle);
  MPI_Comm_dup (comms[SPLIT].handle, &comms[COPY].handle);
  MPI_Comm_split (MPI_COMM_WORLD, me % 2, me, &comms[HALF].handle);
  MPI_Intercomm_create (comms[HALF].handle, 0, MPI_COMM_WORLD, !(me % 2), UNUSED_TAG + 1,
                        &comms[BRIDGE].handle);
  MPI_Intercomm_merge (comms[BRIDGE].handle, me % 2 == agree (2), &comms[MERGED].handle);
  comms[BRIDGE].is_inter = true;
  for (CommKind kind = 0; kind < N_COMMS; kind++)
    survey_comm (kind, kind == SPLIT || kind == COPY    ? color
                       : kind == HALF || kind == BRIDGE ? me % 2
                                                        : 0);
}

static void
free_comms (void)
{
  for (CommKind kind = WORLD + 1; kind < N_COMMS; kind++)
    MPI_Comm_free (&comms[kind].handle);
}

static bool
can_reach (const Comm *comm, int from, int to)
{
  return (comm->members[from].group != comm->members[to].group) == comm->is_inter;
}

/* The plan. Nothing can hang: a send may block only if its receive is early; and a rank posts its
 * exact receives before its wildcards, which on one communicator are all of one kind. */

static void
plan_messages (void)
{
  int wildcards[MAX_RANKS][N_COMMS];
  bool is_early[MAX_RANKS][N_COMMS];
  int favourite = agree (N_COMMS);

  for (int i = 0; i < n_ranks * N_COMMS; i++)
    {
      wildcards[i / N_COMMS][i % N_COMMS] = agree (4);
      is_early[i / N_COMMS][i % N_COMMS] = agree (2);
    }
  n_messages = 1 + agree (MAX_MESSAGES);
  for (Message *m = messages; m < messages + n_messages; m++)
    {
      CommKind kind = agree (2) ? favourite : agree (N_COMMS);

      m->comm = &comms[kind];
      m->to = agree (n_ranks);
      do
        m->from = agree (n_ranks);
      while (!can_reach (m->comm, m->from, m->to));
      m->tag = agree (2) * agree (N_TAGS);
      m->length = agree (8) == 0 ? LARGE : HEADER + agree (4);
      m->wildcards = agree (3) > 0 ? wildcards[m->to][kind] : 0;
      m->is_early = is_early[m->to][kind];
      m->mode = agree (m->is_early ? READY + 1 : READY);
      m->send_style = agree (m->is_early || m->mode == BUFFERED ? BLOCKING + 1 : BLOCKING);
      m->receive_style = agree (m->is_early ? BLOCKING : N_STYLES);
      m->send = m->receive = MPI_REQUEST_NULL;
      m->matched = MPI_MESSAGE_NULL;
    }
}

/* Puts @request at a random place among the pending ones. */
static void
add_pending (MPI_Request request, const Message *receive)
{
  int place = choose (n_pending + 1);

  requests[n_pending] = requests[place];
  receive_of[n_pending++] = receive_of[place];
  requests[place] = request;
  receive_of[place] = receive;
}

static void
send_message (Message *m)
{
  static const struct
  {
    __typeof__ (&MPI_Send) blocking;
    __typeof__ (&MPI_Isend) nonblocking, persistent;
  } modes[] = {
    [BUFFERED] = { MPI_Bsend, MPI_Ibsend, MPI_Bsend_init },
    [STANDARD] = { MPI_Send, MPI_Isend, MPI_Send_init },
    [SYNCHRONOUS] = { MPI_Ssend, MPI_Issend, MPI_Ssend_init },
    [READY] = { MPI_Rsend, MPI_Irsend, MPI_Rsend_init },
  };
  int to = m->comm->members[m->to].rank;
  MPI_Request request;

  stamp (m->outgoing, m->tag, m->length);
  if (m->send_style == BLOCKING)
    modes[m->mode].blocking (m->outgoing, m->length, MPI_INT, to, m->tag, m->comm->handle);
  else if (m->send_style == PERSISTENT)
    {
      /* Open MPI 4.1 sends stale bytes when a buffered request is started a second time. */
      if (m->mode == BUFFERED && m->send != MPI_REQUEST_NULL)
        MPI_Request_free (&m->send);
      if (m->send == MPI_REQUEST_NULL)
        modes[m->mode].persistent (m->outgoing, m->length, MPI_INT, to, m->tag, m->comm->handle,
                                   &m->send);
      MPI_Start (&m->send);
      add_pending (m->send, NULL);
    }
  else
    {
      modes[m->mode].nonblocking (m->outgoing, m->length, MPI_INT, to, m->tag, m->comm->handle,
                                  &request);
      if (choose (8) == 0)
        MPI_Request_free (&request);
      else
        add_pending (request, NULL);
    }
}

static void
post_receive (Message *m)
{
  MPI_Comm comm = m->comm->handle;
  MPI_Status status = {
    .MPI_SOURCE = m->wildcards & ANY_SOURCE ? MPI_ANY_SOURCE : m->comm->members[m->from].rank,
    .MPI_TAG = m->wildcards & ANY_TAG ? MPI_ANY_TAG : m->tag,
  };
  int source = status.MPI_SOURCE;
  int tag = status.MPI_TAG;
  MPI_Request request;

  if (m->receive_style == PROBED)
    MPI_Probe (source, tag, comm, &status);
  for (int found = 0; m->receive_style == POLLED && !found;)
    MPI_Iprobe (source, tag, comm, &found, &status);
  for (int found = 0; m->receive_style == MATCH_POLLED && !found;)
    MPI_Improbe (source, tag, comm, &found, &m->matched, any_status ());

  if (m->receive_style == MATCHED)
    MPI_Mprobe (source, tag, comm, &m->matched, any_status ());
  else if (m->receive_style == NONBLOCKING)
    {
      MPI_Irecv (m->incoming, LARGE, MPI_INT, source, tag, comm, &request);
      add_pending (request, m);
    }
  else if (m->receive_style == PERSISTENT)
    {
      if (m->receive == MPI_REQUEST_NULL)
        MPI_Recv_init (m->incoming, LARGE, MPI_INT, source, tag, comm, &m->receive);
      MPI_Start (&m->receive);
      add_pending (m->receive, m);
    }
  else if (m->receive_style != MATCH_POLLED)
    {
      MPI_Recv (m->incoming, LARGE, MPI_INT, status.MPI_SOURCE, status.MPI_TAG, comm,
                any_status ());
      log_receive (m->incoming, m->wildcards != 0);
    }
}

static void
post_receives (bool is_early)
{
  for (int is_wildcard = 0; is_wildcard < 2; is_wildcard++)
    for (Message *m = messages; m < messages + n_messages; m++)
      if (m->to == me && m->is_early == is_early && (m->wildcards != 0) == is_wildcard)
        post_receive (m);
}

/* Backwards, so that the order of the probes is all that tells which message is which. */
static void
receive_matched (void)
{
  for (int i = n_messages - 1; i >= 0; i--)
    {
      Message *m = &messages[i];
      MPI_Request request;

      if (m->matched != MPI_MESSAGE_NULL && choose (2))
        {
          MPI_Mrecv (m->incoming, LARGE, MPI_INT, &m->matched, any_status ());
          log_receive (m->incoming, m->wildcards != 0);
        }
      else if (m->matched != MPI_MESSAGE_NULL)
        {
          MPI_Imrecv (m->incoming, LARGE, MPI_INT, &m->matched, &request);
          add_pending (request, m);
        }
    }
}

/* Completes at least one of the first @n requests. Returns: how many; @done says which. */
static int
complete_some (int n, int *done)
{
  int form = choose (8);
  int n_done = form == 4 || form == 5 ? n : 1;
  int flag = form % 2 == 0;

  for (int i = 0; i < n; i++)
    done[i] = i;
  do
    switch (form)
      {
      case 0:
        MPI_Wait (requests, any_status ());
        break;
      case 1:
        MPI_Test (requests, &flag, any_status ());
        break;
      case 2:
        MPI_Waitany (n, requests, done, any_status ());
        break;
      case 3:
        MPI_Testany (n, requests, done, &flag, any_status ());
        break;
      case 4:
        MPI_Waitall (n, requests, any_statuses ());
        break;
      case 5:
        MPI_Testall (n, requests, &flag, any_statuses ());
        break;
      case 6:
        MPI_Waitsome (n, requests, &n_done, done, any_statuses ());
        break;
      default:
        MPI_Testsome (n, requests, &n_done, done, any_statuses ());
        flag = n_done > 0;
      }
  while (!flag);
  return n_done;
}

static void
complete_all (void)
{
  while (n_pending > 0)
    {
      bool is_done[MAX_PENDING] = { false };
      int done[MAX_PENDING];
      int n_left = 0;

      for (int i = complete_some (1 + choose (n_pending), done); i-- > 0;)
        is_done[done[i]] = true;
      for (int i = 0; i < n_pending; i++)
        if (!is_done[i])
          {
            requests[n_left] = requests[i];
            receive_of[n_left++] = receive_of[i];
          }
        else if (receive_of[i] != NULL)
          log_receive (receive_of[i]->incoming, receive_of[i]->wildcards != 0);
      n_pending = n_left;
    }
}

/* The barriers let sends be ready ones, and keep wildcards from taking later messages. */
static void
exchange (void)
{
  MPI_Request request;

  post_receives (true);
  MPI_Barrier (MPI_COMM_WORLD);
  MPI_Ibarrier (comms[agree (BRIDGE)].handle, &request);
  add_pending (request, NULL);
  for (Message *m = messages; m < messages + n_messages; m++)
    if (m->from == me)
      send_message (m);
  post_receives (false);
  receive_matched ();
  complete_all ();
  MPI_Barrier (MPI_COMM_WORLD);
}

/* Plays one plan up to three times, on the same persistent requests. */
static void
scatter_messages (void)
{
  plan_messages ();
  for (int n = 1 + agree (3); n > 0; n--)
    exchange ();
  for (Message *m = messages; m < messages + n_messages; m++)
    {
      if (m->send != MPI_REQUEST_NULL)
        MPI_Request_free (&m->send);
      if (m->receive != MPI_REQUEST_NULL)
        MPI_Request_free (&m->receive);
    }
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
    MPI_Sendrecv_replace (incoming, HEADER, MPI_INT, right, 0, left, 0, comm, any_status ());
  else if (form == 1)
    MPI_Sendrecv (outgoing, HEADER, MPI_INT, right, 0, incoming, HEADER, MPI_INT, left, 0, comm,
                  any_status ());
  else
    {
      MPI_Recv_init (incoming, HEADER, MPI_INT, left, 0, comm, &pair[0]);
      MPI_Send_init (outgoing, HEADER, MPI_INT, right, 0, comm, &pair[1]);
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
  MPI_Bcast (payload, HEADER, MPI_INT, root, comm->handle);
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
  static void (*const steps[]) (
      void) = { scatter_messages, scatter_messages, scatter_messages, scatter_messages, shift,
                broadcast,        cancel,           renew_comms };
  static char buffer[4 * MAX_MESSAGES * (LARGE * sizeof (int) + MPI_BSEND_OVERHEAD)];
  char path[4096];

  MPI_Init (&argc, &argv);
  MPI_Comm_rank (MPI_COMM_WORLD, &me);
  MPI_Comm_size (MPI_COMM_WORLD, &n_ranks);
  snprintf (path, sizeof path, "%s/%d", argc == 4 ? argv[3] : "", me);
  if (argc != 4 || n_ranks < 2 || n_ranks > MAX_RANKS || (truth = fopen (path, "w")) == NULL)
    {
      fprintf (stderr, "usage: random-program SEED ROUNDS FOLDER, on 2 to %d ranks\n", MAX_RANKS);
      return MPI_Abort (MPI_COMM_WORLD, 2);
    }
  shared_state = strtoull (argv[1], NULL, 10);
  own_state = shared_state * MAX_RANKS + me + 1;
  MPI_Buffer_attach (buffer, sizeof buffer);

  make_comms ();
  for (long round = strtol (argv[2], NULL, 10); round > 0; round--)
    steps[agree (COUNT_OF (steps))]();
  free_comms ();
  fclose (truth);
  return MPI_Finalize ();
}
