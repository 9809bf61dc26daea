#include "clew-stand-ins.h"

#include "clew-comms.h"
#include "clew-progress.h"

#include <errno.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>

typedef struct
{
  MPI_Request own;
  MPI_Request stand_in; /* MPI_REQUEST_NULL while there is none */
  bool is_wildcard;
  ClewReceiveArguments receive; /* of a wildcard; it owns the type */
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

/* Returns: (transfer none) */
static Persistent *
add (MPI_Request own)
{
  Persistent *persistent = clew_progress_resize (NULL, 1, sizeof *persistent);

  *persistent = (Persistent){ own, MPI_REQUEST_NULL };
  pthread_mutex_lock (&mutex);
  if (tsearch (persistent, &persistents, compare) == NULL)
    clew_progress_give_up ("go on", ENOMEM);
  pthread_mutex_unlock (&mutex);
  return persistent;
}

void
clew_stand_ins_start (void)
{
  PMPI_Comm_split (MPI_COMM_SELF, 0, 0, &silence);
}

void
clew_stand_ins_drive_progress (void)
{
  int flag;

  PMPI_Iprobe (0, 0, silence, &flag, MPI_STATUS_IGNORE);
}

int
clew_stand_ins_post_doomed (MPI_Request *request)
{
  return PMPI_Irecv (NULL, 0, MPI_BYTE, 0, 0, silence, request);
}

void
clew_stand_ins_add_wildcard (const ClewReceiveArguments *a)
{
  Persistent *persistent = add (*a->request);

  persistent->is_wildcard = true;
  persistent->receive = *a;
  /* The program may free its type. MPI_Type_dup would run the program's callbacks. */
  PMPI_Type_contiguous (1, a->type, &persistent->receive.type);
  PMPI_Type_commit (&persistent->receive.type);
}

int
clew_stand_ins_start_request (MPI_Request *request, const ClewMatch *match)
{
  Persistent *persistent = find (*request);
  ClewReceiveArguments a;

  if (match->fate == CLEW_FATE_CANCELLED)
    {
      persistent = persistent != NULL ? persistent : add (*request);
      return clew_stand_ins_post_doomed (&persistent->stand_in);
    }
  if (match->fate == CLEW_FATE_OPEN || persistent == NULL || !persistent->is_wildcard)
    return PMPI_Start (request);
  a = persistent->receive;
  clew_match_narrow (match, &a.source, &a.tag);
  return PMPI_Irecv (a.recvbuf, a.count, a.type, a.source, a.tag, a.comm, &persistent->stand_in);
}

void
clew_stand_ins_remove (MPI_Request request)
{
  Persistent *persistent = find (request);

  if (persistent == NULL)
    return;
  pthread_mutex_lock (&mutex);
  tdelete (persistent, &persistents, compare);
  pthread_mutex_unlock (&mutex);
  if (persistent->stand_in != MPI_REQUEST_NULL)
    PMPI_Request_free (&persistent->stand_in);
  if (persistent->is_wildcard)
    PMPI_Type_free (&persistent->receive.type);
  free (persistent);
}

MPI_Request *
clew_stand_ins_swap_in (MPI_Request *requests, int count)
{
  MPI_Request *own;

  if (__atomic_load_n (&persistents, __ATOMIC_RELAXED) == NULL)
    return NULL;
  own = clew_progress_resize (NULL, count, sizeof (MPI_Request));
  for (int i = 0; i < count; i++)
    {
      const Persistent *persistent = find (requests[i]);

      own[i] = MPI_REQUEST_NULL;
      if (persistent != NULL && persistent->stand_in != MPI_REQUEST_NULL)
        {
          own[i] = requests[i];
          requests[i] = persistent->stand_in;
        }
    }
  return own;
}

void
clew_stand_ins_swap_out (MPI_Request *requests, int count, MPI_Request *own)
{
  for (int i = 0; own != NULL && i < count; i++)
    if (own[i] != MPI_REQUEST_NULL)
      {
        find (own[i])->stand_in = requests[i];
        requests[i] = own[i];
      }
  free (own);
}
