#include "clew-deferred.h"

#include "clew-breakpoints.h"
#include "clew-buffered-copies.h"
#include "clew-replay-progress.h"
#include "clew-substitutes.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct _Reduction Reduction;
struct _Reduction
{
  uint32_t call;
  ClewCollectiveArguments a;
  ClewScratch copy;
  MPI_Request request; /* of a nonblocking one, which has started at once */
  Reduction *next;
};

static Reduction *reductions;
static Reduction **tail = &reductions;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

void
clew_deferred_reduce (const ClewCollectiveArguments *a, uint32_t number)
{
  Reduction *reduction = clew_progress_resize (NULL, 1, sizeof *reduction);

  *reduction = (Reduction){ number, *a, clew_scratch_new (a->count, a->type), MPI_REQUEST_NULL };
  clew_copy_data (a->sendbuf, reduction->copy.buffer, a->count, a->type);
  if (a->request != NULL)
    {
      CLEW_COUNTED_CALL (a->count, Ireduce, reduction->copy.buffer, NULL, a->count, a->type, a->op,
                         a->root, a->comm, &reduction->request);
      clew_substitutes_post_finished (a->request);
    }
  pthread_mutex_lock (&mutex);
  *tail = reduction;
  tail = &reduction->next;
  pthread_mutex_unlock (&mutex);
}

/* Returns: whether it is over. */
static bool
resume (Reduction *reduction)
{
  const ClewCollectiveArguments *a = &reduction->a;
  int is_over = true;

  if (a->request != NULL)
    PMPI_Test (&reduction->request, &is_over, MPI_STATUS_IGNORE);
  else if (clew_breakpoints_find_mark (
               &(ClewCallAction){ reduction->call, CLEW_CALL_ACTION_DEFER }))
    is_over = false;
  else
    CLEW_COUNTED_CALL (a->count, Reduce, reduction->copy.buffer, NULL, a->count, a->type, a->op,
                       a->root, a->comm);
  return is_over;
}

void
clew_deferred_resume (void)
{
  pthread_mutex_lock (&mutex);
  for (tail = &reductions; *tail != NULL;)
    {
      Reduction *reduction = *tail;

      if (!resume (reduction))
        {
          tail = &reduction->next;
          continue;
        }
      *tail = reduction->next;
      free (reduction->copy.memory);
      free (reduction);
    }
  pthread_mutex_unlock (&mutex);
}
