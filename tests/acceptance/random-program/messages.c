/* Plans and plays messages of every mode and style.
 *
 * Nothing can hang: a send may block only if its receive is early; and a rank posts its exact
 * receives before its wildcards, which on one communicator are all of one kind. */

#include "random-program.h"

#include <stddef.h>

#define N_TAGS 3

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

static Message messages[MAX_MESSAGES];
static int n_messages;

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

/* MPICH 4.0 loses a message to the sender itself if its request is freed. */
static bool
can_free_early (const Message *m)
{
#ifdef MPICH
  return m->to != me;
#else
  return true;
#endif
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
      add_pending (m->send, NULL, false);
    }
  else
    {
      modes[m->mode].nonblocking (m->outgoing, m->length, MPI_INT, to, m->tag, m->comm->handle,
                                  &request);
      if (choose (8) == 0 && can_free_early (m))
        MPI_Request_free (&request);
      else
        add_pending (request, NULL, false);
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
      EITHER_FORM (MPI_Irecv, m->incoming, LARGE, MPI_INT, source, tag, comm, &request);
      add_pending (request, m->incoming, m->wildcards != 0);
    }
  else if (m->receive_style == PERSISTENT)
    {
      if (m->receive == MPI_REQUEST_NULL)
        EITHER_FORM (MPI_Recv_init, m->incoming, LARGE, MPI_INT, source, tag, comm, &m->receive);
      MPI_Start (&m->receive);
      add_pending (m->receive, m->incoming, m->wildcards != 0);
    }
  else if (m->receive_style != MATCH_POLLED)
    {
      EITHER_FORM (MPI_Recv, m->incoming, LARGE, MPI_INT, status.MPI_SOURCE, status.MPI_TAG, comm,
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
          EITHER_FORM (MPI_Mrecv, m->incoming, LARGE, MPI_INT, &m->matched, any_status ());
          log_receive (m->incoming, m->wildcards != 0);
        }
      else if (m->matched != MPI_MESSAGE_NULL)
        {
          EITHER_FORM (MPI_Imrecv, m->incoming, LARGE, MPI_INT, &m->matched, &request);
          add_pending (request, m->incoming, m->wildcards != 0);
        }
    }
}

/* The barriers let sends be ready ones, and keep wildcards from taking later messages. */
static void
exchange (void)
{
  MPI_Request request;

  post_receives (true);
  MPI_Barrier (world);
  MPI_Ibarrier (comms[agree (BRIDGE)].handle, &request);
  add_pending (request, NULL, false);
  for (Message *m = messages; m < messages + n_messages; m++)
    if (m->from == me)
      send_message (m);
  post_receives (false);
  receive_matched ();
  complete_all ();
#ifdef WITH_MPI_4_1
  if (choose (2))
    MPI_Buffer_flush ();
  else
    {
      MPI_Buffer_iflush (&request);
      MPI_Wait (&request, any_status ());
    }
#endif
  MPI_Barrier (world);
}

void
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
