#include "clew-buffered-copies.h"

#include "clew-replay-progress.h"
#include "clew-world.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

/* MPI counts in ints, so a larger copy goes as one item of a type that is made of such pieces. */
#define PIECE_SIZE (1 << 30)

struct _ClewBufferedCopy
{
  int n_references;
  int count;
  MPI_Datatype type; /* MPI_PACKED, or one of its own */
  char bytes[];
};

typedef struct _Delivery Delivery;
struct _Delivery
{
  MPI_Request request;
  MPI_Comm comm;
  ClewBufferedCopy *copy;
  Delivery *next;
};

MPI_Comm clew_buffered_copy_post;

/* A rank copies data of any size and layout by sending it to itself, one thread at a time. */
static MPI_Comm self;
static pthread_mutex_t self_mutex = PTHREAD_MUTEX_INITIALIZER;

static Delivery *deliveries;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

void
clew_buffered_copies_start (void)
{
  deliveries = NULL;
  clew_buffered_copy_post = clew_world_make_comm ();
  self = clew_world_make_self ();
}

/* A buffered copy that nobody ever receives must not hold the rank up, so none is waited for. */
void
clew_buffered_copies_finish (void)
{
  PMPI_Barrier (clew_buffered_copy_post);
  clew_buffered_copies_collect ();
}

/* Returns: whether any buffered copy on @comm is still under way. */
static bool
collect (MPI_Comm comm)
{
  bool is_any_left = false;

  pthread_mutex_lock (&mutex);
  for (Delivery **link = &deliveries; *link != NULL;)
    {
      Delivery *delivery = *link;
      int is_done;

      PMPI_Test (&delivery->request, &is_done, MPI_STATUS_IGNORE);
      if (!is_done)
        {
          is_any_left |= delivery->comm == comm;
          link = &delivery->next;
          continue;
        }
      *link = delivery->next;
      clew_buffered_copy_unref (delivery->copy);
      free (delivery);
    }
  pthread_mutex_unlock (&mutex);
  return is_any_left;
}

void
clew_buffered_copies_collect (void)
{
  collect (MPI_COMM_NULL);
}

void
clew_buffered_copies_deliver (MPI_Comm comm)
{
  while (collect (comm))
    sched_yield ();
}

static void
copy_data (const void *from, MPI_Count count, MPI_Datatype type, void *to, MPI_Count to_count,
           MPI_Datatype to_type)
{
  pthread_mutex_lock (&self_mutex);
  CLEW_COUNTED_CALL (count, Sendrecv, from, count, type, 0, 0, to, to_count, to_type, 0, 0, self,
                     MPI_STATUS_IGNORE);
  pthread_mutex_unlock (&self_mutex);
}

/* Returns: (transfer full): a type of @size packed bytes. */
static MPI_Datatype
make_large_type (MPI_Count size)
{
  const int lengths[] = { size / PIECE_SIZE, size % PIECE_SIZE };
  const MPI_Aint offsets[] = { 0, size - lengths[1] };
  MPI_Datatype parts[] = { MPI_DATATYPE_NULL, MPI_PACKED };
  MPI_Datatype whole;

  PMPI_Type_contiguous (PIECE_SIZE, MPI_PACKED, &parts[0]);
  PMPI_Type_create_struct (2, lengths, offsets, parts, &whole);
  PMPI_Type_commit (&whole);
  PMPI_Type_free (&parts[0]);
  return whole;
}

ClewBufferedCopy *
clew_buffered_copy_new (const void *buffer, MPI_Count count, MPI_Datatype type)
{
  ClewBufferedCopy *copy;
  MPI_Count size;

  PMPI_Type_size_x (type, &size);
  size *= count;
  copy = clew_progress_resize (NULL, 1, sizeof *copy + size);
  if (size > PIECE_SIZE)
    *copy = (ClewBufferedCopy){ 1, 1, make_large_type (size) };
  else
    *copy = (ClewBufferedCopy){ 1, size, MPI_PACKED };
  copy_data (buffer, count, type, copy->bytes, copy->count, copy->type);
  return copy;
}

void
clew_buffered_copy_unref (ClewBufferedCopy *copy)
{
  if (__atomic_sub_fetch (&copy->n_references, 1, __ATOMIC_ACQ_REL) > 0)
    return;
  if (copy->type != MPI_PACKED)
    PMPI_Type_free (&copy->type);
  free (copy);
}

void
clew_buffered_copy_send (ClewBufferedCopy *copy, int dest, int tag, MPI_Comm comm)
{
  Delivery *delivery = clew_progress_resize (NULL, 1, sizeof *delivery);

  __atomic_add_fetch (&copy->n_references, 1, __ATOMIC_RELAXED);
  delivery->comm = comm;
  delivery->copy = copy;
  PMPI_Isend (copy->bytes, copy->count, copy->type, dest, tag, comm, &delivery->request);
  pthread_mutex_lock (&mutex);
  delivery->next = deliveries;
  deliveries = delivery;
  pthread_mutex_unlock (&mutex);
}

void
clew_buffered_copies_send_copy (const void *buffer, MPI_Count count, MPI_Datatype type, int dest,
                                int tag, MPI_Comm comm)
{
  ClewBufferedCopy *copy = clew_buffered_copy_new (buffer, count, type);

  clew_buffered_copy_send (copy, dest, tag, comm);
  clew_buffered_copy_unref (copy);
}

ClewScratch
clew_scratch_new (MPI_Count count, MPI_Datatype type)
{
  MPI_Aint lower_bound;
  MPI_Aint extent;
  MPI_Aint first_byte;
  MPI_Aint span;
  char *memory;

  PMPI_Type_get_extent (type, &lower_bound, &extent);
  PMPI_Type_get_true_extent (type, &first_byte, &span);
  memory = clew_progress_resize (NULL, count > 0 ? span + (count - 1) * extent : 0, 1);
  return (ClewScratch){ memory, memory - first_byte };
}

void
clew_copy_data (const void *from, void *to, MPI_Count count, MPI_Datatype type)
{
  copy_data (from, count, type, to, count, type);
}
