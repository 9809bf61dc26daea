#include "clew-parcels.h"

#include "clew-progress.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

struct _ClewParcel
{
  int n_references;
  int size;
  char bytes[];
};

typedef struct _Delivery Delivery;
struct _Delivery
{
  MPI_Request request;
  ClewParcel *parcel;
  Delivery *next;
};

MPI_Comm clew_parcel_post;

static Delivery *deliveries;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

void
clew_parcels_start (void)
{
  PMPI_Comm_dup (MPI_COMM_WORLD, &clew_parcel_post);
}

/* A parcel that nobody ever receives must not hold the rank up, so none is waited for. */
void
clew_parcels_finish (void)
{
  PMPI_Barrier (clew_parcel_post);
  clew_parcels_collect ();
}

void
clew_parcels_collect (void)
{
  pthread_mutex_lock (&mutex);
  for (Delivery **link = &deliveries; *link != NULL;)
    {
      Delivery *delivery = *link;
      int is_done;

      PMPI_Test (&delivery->request, &is_done, MPI_STATUS_IGNORE);
      if (!is_done)
        {
          link = &delivery->next;
          continue;
        }
      *link = delivery->next;
      clew_parcel_unref (delivery->parcel);
      free (delivery);
    }
  pthread_mutex_unlock (&mutex);
}

ClewParcel *
clew_parcel_new (const void *buffer, int count, MPI_Datatype type)
{
  ClewParcel *parcel;
  MPI_Count item_size;
  int room;

  PMPI_Type_size_x (type, &item_size);
  if (count > 0 && item_size > INT_MAX / count)
    clew_progress_give_up ("keep a message of 2 GiB across a breakpoint", EMSGSIZE);
  PMPI_Pack_size (count, type, clew_parcel_post, &room);
  parcel = clew_progress_resize (NULL, 1, sizeof *parcel + room);
  parcel->n_references = 1;
  parcel->size = 0;
  PMPI_Pack (buffer, count, type, parcel->bytes, room, &parcel->size, clew_parcel_post);
  return parcel;
}

void
clew_parcel_unref (ClewParcel *parcel)
{
  if (__atomic_sub_fetch (&parcel->n_references, 1, __ATOMIC_ACQ_REL) == 0)
    free (parcel);
}

void
clew_parcel_send (ClewParcel *parcel, int dest, int tag, MPI_Comm comm)
{
  Delivery *delivery = clew_progress_resize (NULL, 1, sizeof *delivery);

  __atomic_add_fetch (&parcel->n_references, 1, __ATOMIC_RELAXED);
  delivery->parcel = parcel;
  PMPI_Isend (parcel->bytes, parcel->size, MPI_PACKED, dest, tag, comm, &delivery->request);
  pthread_mutex_lock (&mutex);
  delivery->next = deliveries;
  deliveries = delivery;
  pthread_mutex_unlock (&mutex);
}

void
clew_parcels_send_copy (const void *buffer, int count, MPI_Datatype type, int dest, int tag,
                        MPI_Comm comm)
{
  ClewParcel *parcel = clew_parcel_new (buffer, count, type);

  clew_parcel_send (parcel, dest, tag, comm);
  clew_parcel_unref (parcel);
}

ClewScratch
clew_scratch_new (int count, MPI_Datatype type)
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
clew_copy_data (const void *from, void *to, int count, MPI_Datatype type)
{
  ClewParcel *parcel = clew_parcel_new (from, count, type);
  int position = 0;

  if (parcel->size > 0)
    PMPI_Unpack (parcel->bytes, parcel->size, &position, to, count, type, clew_parcel_post);
  clew_parcel_unref (parcel);
}
