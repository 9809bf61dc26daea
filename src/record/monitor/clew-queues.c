#include "clew-queues.h"

#include "clew-world.h"

#include <stdlib.h>

/* A component of Open MPI has its name within so many bytes of its start. */
#define COMPONENT_HEAD 128

static const char *const variable_names[CLEW_N_QUEUES] = {
  [CLEW_QUEUE_UNEXPECTED] = "pml_ob1_unexpected_msgq_length",
  [CLEW_QUEUE_POSTED] = "pml_ob1_posted_recvq_length",
};

typedef struct _Watch Watch;
struct _Watch
{
  Watch *next;
  MPI_Comm comm;
  MPI_T_pvar_handle handles[CLEW_N_QUEUES];
  int n_peers;
  unsigned lengths[]; /* room to read one for each peer */
};

static struct
{
  bool is_open;
  MPI_T_pvar_session session;
  int variables[CLEW_N_QUEUES];
  Watch *watches;
} queues;

/* MPI_T lists these variables even when another layer carries the messages, and reading them would
 * then crash. */
static bool
runs_on_ob1 (void)
{
  const void *component = dlsym (RTLD_DEFAULT, "mca_pml_base_selected_component");

  return component != NULL && memmem (component, COMPONENT_HEAD, "ob1", sizeof "ob1") != NULL;
}

static bool
find_variables (void)
{
  for (int queue = 0; queue < CLEW_N_QUEUES; queue++)
    if (PMPI_T_pvar_get_index (variable_names[queue], MPI_T_PVAR_CLASS_SIZE,
                               &queues.variables[queue])
        != MPI_SUCCESS)
      return false;
  return true;
}

bool
clew_queues_open (void)
{
  int level;

  if (queues.is_open || !runs_on_ob1 ())
    return queues.is_open;
  /* Open MPI takes the level that MPI_T is asked for as the program's own. */
  PMPI_Query_thread (&level);
  if (PMPI_T_init_thread (level, &level) != MPI_SUCCESS)
    return false;
  if (!find_variables () || PMPI_T_pvar_session_create (&queues.session) != MPI_SUCCESS)
    {
      PMPI_T_finalize ();
      return false;
    }
  queues.is_open = true;
  if (!clew_world_is_initialized)
    return true;
  clew_queues_watch (MPI_COMM_WORLD);
  if (queues.watches == NULL)
    clew_queues_close ();
  return queues.is_open;
}

bool
clew_queues_are_open (void)
{
  return queues.is_open;
}

void
clew_queues_close (void)
{
  if (!queues.is_open)
    return;
  while (queues.watches != NULL)
    clew_queues_forget (queues.watches->comm);
  PMPI_T_pvar_session_free (&queues.session);
  PMPI_T_finalize ();
  queues.is_open = false;
}

/* Returns: the link to @comm's watch, or else the list's end. */
static Watch **
find_watch (MPI_Comm comm)
{
  Watch **link = &queues.watches;

  while (*link != NULL && (*link)->comm != comm)
    link = &(*link)->next;
  return link;
}

static void
free_watch (Watch *watch)
{
  for (int queue = 0; queue < CLEW_N_QUEUES; queue++)
    if (watch->handles[queue] != MPI_T_PVAR_HANDLE_NULL)
      PMPI_T_pvar_handle_free (queues.session, &watch->handles[queue]);
  free (watch);
}

static bool
bind_variables (Watch *watch)
{
  int count;

  for (int queue = 0; queue < CLEW_N_QUEUES; queue++)
    if (PMPI_T_pvar_handle_alloc (queues.session, queues.variables[queue], &watch->comm,
                                  &watch->handles[queue], &count)
            != MPI_SUCCESS
        || count != watch->n_peers)
      return false;
  return true;
}

void
clew_queues_watch (MPI_Comm comm)
{
  Watch **link = find_watch (comm);
  Watch *watch;
  int is_inter;
  int size;

  if (!queues.is_open || *link != NULL || comm == MPI_COMM_NULL)
    return;
  /* On an intercommunicator, Open MPI reads as many peers as the wrong group has. */
  PMPI_Comm_test_inter (comm, &is_inter);
  PMPI_Comm_size (comm, &size);
  watch = is_inter ? NULL : malloc (sizeof *watch + size * sizeof *watch->lengths);
  if (watch == NULL)
    return;
  *watch = (Watch){ NULL, comm, { MPI_T_PVAR_HANDLE_NULL, MPI_T_PVAR_HANDLE_NULL }, size };
  if (bind_variables (watch))
    *link = watch;
  else
    free_watch (watch);
}

void
clew_queues_forget (MPI_Comm comm)
{
  Watch **link = find_watch (comm);
  Watch *watch = *link;

  if (watch == NULL)
    return;
  *link = watch->next;
  free_watch (watch);
}

ClewQueueLengths
clew_queues_read (void)
{
  ClewQueueLengths sums = { 0 };

  for (Watch *watch = queues.watches; watch != NULL; watch = watch->next)
    for (int queue = 0; queue < CLEW_N_QUEUES; queue++)
      if (PMPI_T_pvar_read (queues.session, watch->handles[queue], watch->lengths) == MPI_SUCCESS)
        for (int peer = 0; peer < watch->n_peers; peer++)
          sums.of[queue] += watch->lengths[peer];
  return sums;
}
