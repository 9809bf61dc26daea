#include "clew-substitutes.h"

#include "clew-buffered-copies.h"
#include "clew-comms.h"
#include "clew-replay-progress.h"
#include "clew-world.h"

#include <errno.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>

typedef struct
{
  MPI_Request own;
  MPI_Request substitute; /* MPI_REQUEST_NULL while there is none */
  bool is_receive;
  bool is_send;

  /* Of either of those. */
  void *buffer;
  MPI_Count count;
  MPI_Datatype type; /* owned */
  int peer;
  int tag;
  MPI_Comm comm; /* if the program frees it, Open MPI and MPICH keep it valid while .own lives */
} Persistent;

/* Nothing is ever sent on it. */
static MPI_Comm silence;

static void *persistents;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static int
compare (const void *a, const void *b)
{
  uintptr_t first = CLEW_HANDLE (((const Persistent *) a)->own);
  uintptr_t second = CLEW_HANDLE (((const Persistent *) b)->own);

  return (first > second) - (first < second);
}

/* Returns: (transfer none) (nullable) */
static Persistent *
find (MPI_Request own)
{
  Persistent **node;
  Persistent *found;

  pthread_mutex_lock (&mutex);
  node = tfind (&(Persistent){ own }, &persistents, compare);
  found = node != NULL ? *node : NULL;
  pthread_mutex_unlock (&mutex);
  return found;
}

static void
insert (Persistent *persistent)
{
  pthread_mutex_lock (&mutex);
  if (tsearch (persistent, &persistents, compare) == NULL)
    clew_progress_give_up ("go on", ENOMEM);
  pthread_mutex_unlock (&mutex);
}

static void
take_out (Persistent *persistent)
{
  pthread_mutex_lock (&mutex);
  tdelete (persistent, &persistents, compare);
  pthread_mutex_unlock (&mutex);
}

/* Returns: (transfer none) */
static Persistent *
add (Persistent model)
{
  Persistent *persistent = clew_progress_resize (NULL, 1, sizeof *persistent);

  *persistent = model;
  persistent->substitute = MPI_REQUEST_NULL;
  /* The program may free its type. MPI_Type_dup would run the program's callbacks. */
  if (model.is_receive || model.is_send)
    {
      PMPI_Type_contiguous (1, model.type, &persistent->type);
      PMPI_Type_commit (&persistent->type);
    }
  insert (persistent);
  return persistent;
}

void
clew_substitutes_start (void)
{
  tdestroy (persistents, free);
  persistents = NULL;
  silence = clew_world_make_self ();
}

/* A probe would not do: MPICH's moves neither large messages nor nonblocking collectives. */
void
clew_substitutes_drive_progress (void)
{
  MPI_Request request;
  int flag;

  clew_substitutes_post_unmatchable (&request);
  PMPI_Test (&request, &flag, MPI_STATUS_IGNORE);
  PMPI_Cancel (&request);
  PMPI_Wait (&request, MPI_STATUS_IGNORE);
}

int
clew_substitutes_post_unmatchable (MPI_Request *request)
{
  return PMPI_Irecv (NULL, 0, MPI_BYTE, 0, 0, silence, request);
}

int
clew_substitutes_post_finished (MPI_Request *request)
{
  return PMPI_Isend (NULL, 0, MPI_BYTE, MPI_PROC_NULL, 0, silence, request);
}

void
clew_substitutes_add_receive (const ClewReceiveArguments *a)
{
  add ((Persistent){ *a->request, .is_receive = true, .buffer = a->recvbuf, a->count, a->type,
                     a->source, a->tag, a->comm });
}

void
clew_substitutes_add_send (const ClewSendArguments *a)
{
  add ((Persistent){ *a->request, .is_send = true, .buffer = (void *) a->sendbuf, a->count, a->type,
                     a->dest, a->tag, a->comm });
}

bool
clew_substitutes_is_send (MPI_Request request)
{
  const Persistent *persistent = find (request);

  return persistent != NULL && persistent->is_send;
}

int
clew_substitutes_start_copy (MPI_Request request)
{
  Persistent *send = find (request);

  clew_buffered_copies_send_copy (send->buffer, send->count, send->type, send->peer, send->tag,
                                  send->comm);
  return clew_substitutes_post_finished (&send->substitute);
}

/* Open MPI may give a send a new handle as it starts. */
static int
start_own (MPI_Request *request, Persistent *persistent)
{
  int result = PMPI_Start (request);

  if (persistent != NULL && persistent->own != *request)
    {
      take_out (persistent);
      persistent->own = *request;
      insert (persistent);
    }
  return result;
}

int
clew_substitutes_start_request (MPI_Request *request, const ClewPlanMatch *match)
{
  Persistent *persistent = find (*request);
  Persistent narrow;

  if (match->fate == CLEW_FATE_CANCELLED)
    {
      persistent = persistent != NULL ? persistent : add ((Persistent){ *request });
      return clew_substitutes_post_unmatchable (&persistent->substitute);
    }
  if (match->fate == CLEW_FATE_OPEN || persistent == NULL || !persistent->is_receive)
    return start_own (request, persistent);
  narrow = *persistent;
  clew_match_narrow (match, &narrow.peer, &narrow.tag);
  return CLEW_COUNTED_CALL (narrow.count, Irecv, narrow.buffer, narrow.count, narrow.type,
                            narrow.peer, narrow.tag, narrow.comm, &persistent->substitute);
}

void
clew_substitutes_remove (MPI_Request request)
{
  Persistent *persistent = find (request);

  if (persistent == NULL)
    return;
  take_out (persistent);
  if (persistent->substitute != MPI_REQUEST_NULL)
    PMPI_Request_free (&persistent->substitute);
  if (persistent->is_receive || persistent->is_send)
    PMPI_Type_free (&persistent->type);
  free (persistent);
}

MPI_Request *
clew_substitutes_swap_in (MPI_Request *requests, int count)
{
  MPI_Request *own;

  if (__atomic_load_n (&persistents, __ATOMIC_RELAXED) == NULL)
    return NULL;
  own = clew_progress_resize (NULL, count, sizeof (MPI_Request));
  for (int i = 0; i < count; i++)
    {
      const Persistent *persistent = find (requests[i]);

      own[i] = MPI_REQUEST_NULL;
      if (persistent != NULL && persistent->substitute != MPI_REQUEST_NULL)
        {
          own[i] = requests[i];
          requests[i] = persistent->substitute;
        }
    }
  return own;
}

void
clew_substitutes_swap_out (MPI_Request *requests, int count, MPI_Request *own)
{
  for (int i = 0; own != NULL && i < count; i++)
    if (own[i] != MPI_REQUEST_NULL)
      {
        find (own[i])->substitute = requests[i];
        requests[i] = own[i];
      }
  free (own);
}
