#include "clew-pins.h"

#include "clew-comms.h"
#include "clew-progress.h"

#include <pthread.h>

typedef enum
{
  OPERATION,
  TYPE,
  COMM,
  N_KINDS,
} Kind;

typedef struct
{
  Kind kind;
  uintptr_t handle;
  size_t count;
  bool is_freed;
} Pin;

/* Few: a loop of reductions uses the same handles again. */
static Pin *pins;
static size_t n_pins;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static uintptr_t
handle_of (const ClewCollectiveArguments *a, Kind kind)
{
  const uintptr_t handles[] = { CLEW_HANDLE (a->op), CLEW_HANDLE (a->type), CLEW_HANDLE (a->comm) };

  return handles[kind];
}

/* Returns: (transfer none) (nullable), while the mutex is held. */
static Pin *
find (Kind kind, uintptr_t handle)
{
  for (size_t i = 0; i < n_pins; i++)
    if (pins[i].kind == kind && pins[i].handle == handle)
      return &pins[i];
  return NULL;
}

void
clew_pins_add (const ClewCollectiveArguments *a)
{
  pthread_mutex_lock (&mutex);
  for (Kind kind = 0; kind < N_KINDS; kind++)
    {
      Pin *pin = find (kind, handle_of (a, kind));

      if (pin != NULL)
        {
          pin->count++;
          continue;
        }
      pins = clew_progress_resize (pins, n_pins + 1, sizeof *pins);
      pins[n_pins++] = (Pin){ kind, handle_of (a, kind), 1 };
    }
  pthread_mutex_unlock (&mutex);
}

void
clew_pins_remove (const ClewCollectiveArguments *a)
{
  ClewCollectiveArguments own = *a;
  bool is_due[N_KINDS];

  pthread_mutex_lock (&mutex);
  for (Kind kind = 0; kind < N_KINDS; kind++)
    {
      Pin *pin = find (kind, handle_of (a, kind));

      is_due[kind] = --pin->count == 0 && pin->is_freed;
      if (pin->count == 0)
        *pin = pins[--n_pins];
    }
  pthread_mutex_unlock (&mutex);
  if (is_due[OPERATION])
    PMPI_Op_free (&own.op);
  if (is_due[TYPE])
    PMPI_Type_free (&own.type);
  if (is_due[COMM])
    PMPI_Comm_free (&own.comm);
}

static bool
postpone (Kind kind, uintptr_t handle)
{
  Pin *pin;

  pthread_mutex_lock (&mutex);
  pin = find (kind, handle);
  if (pin != NULL)
    pin->is_freed = true;
  pthread_mutex_unlock (&mutex);
  return pin != NULL;
}

bool
clew_pins_postpone_comm (MPI_Comm *comm)
{
  if (comm == NULL || !postpone (COMM, CLEW_HANDLE (*comm)))
    return false;
  *comm = MPI_COMM_NULL;
  return true;
}
