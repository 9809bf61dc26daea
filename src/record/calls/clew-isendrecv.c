#include "clew-isendrecv.h"

#include "clew-cores.h"

#include <pthread.h>
#include <stdlib.h>

#ifdef OPEN_MPI
#define HAS_STATUS true
#else
#define HAS_STATUS false
#endif

enum
{
  RECEIVE,
  SEND,
  N_HALVES,
};

typedef struct _Exchange Exchange;
struct _Exchange
{
  MPI_Request whole; /* the program's */
  MPI_Request halves[N_HALVES];
  MPI_Status status; /* of the receive */
  int error;
  bool is_complete;
  Exchange *next;
  char packed[]; /* a copy of what is sent, where that is needed */
};

/* Those whose receive is the program's own request. */
static Exchange *sending;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

/* MPICH's generalized request, which it polls by itself. The standard ABI lacks it. */
extern int
start_polled_request (MPI_Grequest_query_function *query, MPI_Grequest_free_function *release,
                      MPI_Grequest_cancel_function *cancel, int (*poll) (void *, MPI_Status *),
                      int (*wait) (int, void **, double, MPI_Status *), void *state,
                      MPI_Request *request) __asm__("PMPIX_Grequest_start") __attribute__ ((weak));

/* They came together with MPI_Isendrecv. */
CLEW_OPTIONAL_CALL (Pack_size_c, MPI_Count count, MPI_Datatype type, MPI_Comm comm,
                    MPI_Count *size);
CLEW_OPTIONAL_CALL (Pack_c, const void *buffer, MPI_Count count, MPI_Datatype type, void *packed,
                    MPI_Count size, MPI_Count *position, MPI_Comm comm);

static int
query_exchange (void *state, MPI_Status *status)
{
  const Exchange *exchange = state;

  *status = exchange->status;
  return exchange->error;
}

/* If the program has freed its request early, MPI may still read the packed data. */
static int
free_exchange (void *state)
{
  if (((Exchange *) state)->is_complete)
    free (state);
  return MPI_SUCCESS;
}

/* MPI may let any cancel fail. */
static int
cancel_exchange (void *state, int is_complete)
{
  return MPI_SUCCESS;
}

static int
poll_exchange (void *state, MPI_Status *unused)
{
  Exchange *exchange = state;
  bool is_over = true;

  for (int half = 0; half < N_HALVES; half++)
    {
      int is_done;
      int error = MPI_SUCCESS;

      if (exchange->halves[half] != MPI_REQUEST_NULL)
        error = PMPI_Test (&exchange->halves[half], &is_done,
                           half == RECEIVE ? &exchange->status : MPI_STATUS_IGNORE);
      if (error != MPI_SUCCESS)
        exchange->error = error;
      is_over &= exchange->halves[half] == MPI_REQUEST_NULL;
    }
  if (!is_over || exchange->is_complete)
    return MPI_SUCCESS;
  exchange->is_complete = true;
  return PMPI_Grequest_complete (exchange->whole);
}

static int
wait_for_exchanges (int count, void **states, double timeout, MPI_Status *unused)
{
  for (int i = 0; i < count; i++)
    while (!((Exchange *) states[i])->is_complete)
      poll_exchange (states[i], NULL);
  return MPI_SUCCESS;
}

/* Frees the sends that have ended, and keeps @exchange's until it has. */
static void
keep_send (Exchange *exchange)
{
  pthread_mutex_lock (&mutex);
  for (Exchange **link = &sending; *link != NULL;)
    {
      Exchange *old = *link;
      int is_done;

      PMPI_Test (&old->halves[SEND], &is_done, MPI_STATUS_IGNORE);
      if (!is_done)
        {
          link = &old->next;
          continue;
        }
      *link = old->next;
      free (old);
    }
  exchange->next = sending;
  sending = exchange;
  pthread_mutex_unlock (&mutex);
}

/* Takes @exchange, and sends @count items of @type from @buffer. */
static int
post (Exchange *exchange, const ClewExchangeArguments *a, const void *buffer, MPI_Count count,
      MPI_Datatype type)
{
  MPI_Request *halves = exchange->halves;
  int result = clew_pmpi_Irecv_c (a->recvbuf, a->count, a->type, a->source, a->recvtag, a->comm,
                                  &halves[RECEIVE]);

  if (result == MPI_SUCCESS)
    {
      result = clew_pmpi_Isend_c (buffer, count, type, a->dest, a->sendtag, a->comm, &halves[SEND]);
      if (result != MPI_SUCCESS)
        {
          PMPI_Cancel (&halves[RECEIVE]);
          PMPI_Wait (&halves[RECEIVE], MPI_STATUS_IGNORE);
        }
    }
  if (result != MPI_SUCCESS)
    free (exchange);
  else if (start_polled_request != NULL)
    {
      result = start_polled_request (query_exchange, free_exchange, cancel_exchange, poll_exchange,
                                     wait_for_exchanges, exchange, &exchange->whole);
      *a->request = exchange->whole;
    }
  else
    {
      *a->request = halves[RECEIVE];
      keep_send (exchange);
    }
  return result;
}

static int
post_copy (const ClewExchangeArguments *a, const void *buffer, MPI_Count count, MPI_Datatype type)
{
  MPI_Count size;
  MPI_Count used = 0;
  int result = clew_pmpi_Pack_size_c (count, type, a->comm, &size);
  Exchange *exchange;

  if (result != MPI_SUCCESS)
    return result;
  exchange = calloc (1, sizeof *exchange + size);
  if (exchange == NULL)
    return MPI_ERR_NO_MEM;
  result = clew_pmpi_Pack_c (buffer, count, type, exchange->packed, size, &used, a->comm);
  if (result == MPI_SUCCESS)
    return post (exchange, a, exchange->packed, used, MPI_PACKED);
  free (exchange);
  return result;
}

static int
invoke_isendrecv (const void *arguments)
{
  const ClewExchangeArguments *a = arguments;
  Exchange *exchange;

  if (start_polled_request == NULL)
    return post_copy (a, a->sendbuf, a->sendcount, a->sendtype);
  exchange = calloc (1, sizeof *exchange);
  if (exchange == NULL)
    return MPI_ERR_NO_MEM;
  return post (exchange, a, a->sendbuf, a->sendcount, a->sendtype);
}

static int
invoke_isendrecv_replace (const void *arguments)
{
  const ClewExchangeArguments *a = arguments;

  return post_copy (a, a->recvbuf, a->count, a->type);
}

void
clew_isendrecv_keep_status (ClewInvocation *call)
{
  const ClewExchangeArguments *a = call->arguments;

  /* With one half only, MPICH returns that half's own request. */
  if (HAS_STATUS || a->source == MPI_PROC_NULL || a->dest == MPI_PROC_NULL)
    return;
  call->invoke =
      clew_invocation_is (call, CLEW_TRAIT_REPLACES) ? invoke_isendrecv_replace : invoke_isendrecv;
}

void
clew_isendrecv_start (void)
{
  for (Exchange *next; sending != NULL; sending = next)
    {
      next = sending->next;
      free (sending);
    }
}
