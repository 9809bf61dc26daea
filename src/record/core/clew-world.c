#include "clew-world.h"

#include "clew-cores.h"

#ifdef MPI_SESSION_NULL
CLEW_OPTIONAL_CALL (Group_from_session_pset, MPI_Session session, const char *set,
                    MPI_Group *group);
#endif

bool clew_world_is_initialized;

static MPI_Session *sessions;
static size_t capacity;
static unsigned n_sessions;

void
clew_world_open (const MPI_Session *session)
{
  if (session == NULL)
    clew_world_is_initialized = true;
  else if (clew_grow (&sessions, &capacity, n_sessions + 1, sizeof (MPI_Session)))
    sessions[n_sessions++] = *session;
}

void
clew_world_close (const MPI_Session *session)
{
  if (session == NULL)
    clew_world_is_initialized = false;
  for (unsigned i = 0; session != NULL && i < n_sessions; i++)
    if (sessions[i] == *session)
      sessions[i] = sessions[--n_sessions];
}

unsigned
clew_world_count_open (void)
{
  return __atomic_load_n (&n_sessions, __ATOMIC_RELAXED) + clew_world_is_initialized;
}

/* Returns: (transfer full): the members of a session's process @set. */
static MPI_Group
make_set_group (const char *set)
{
  MPI_Group group = MPI_GROUP_NULL;

#ifdef MPI_SESSION_NULL
  if (n_sessions > 0)
    clew_pmpi_Group_from_session_pset (sessions[0], set, &group);
#endif
  return group;
}

static MPI_Comm
make_set_comm (const char *set)
{
  MPI_Group group = make_set_group (set);
  MPI_Comm comm;

  clew_pmpi_Comm_create_from_group (group, "clew", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
  PMPI_Group_free (&group);
  return comm;
}

MPI_Group
clew_world_make_group (void)
{
  MPI_Group group;

  if (!clew_world_is_initialized)
    return make_set_group ("mpi://WORLD");
  PMPI_Comm_group (MPI_COMM_WORLD, &group);
  return group;
}

MPI_Comm
clew_world_make_comm (void)
{
  MPI_Comm comm;

  if (!clew_world_is_initialized)
    return make_set_comm ("mpi://WORLD");
  PMPI_Comm_dup (MPI_COMM_WORLD, &comm);
  return comm;
}

/* A copy would run the callbacks of the program's attributes. */
MPI_Comm
clew_world_make_self (void)
{
  MPI_Comm comm;

  if (!clew_world_is_initialized)
    return make_set_comm ("mpi://SELF");
  PMPI_Comm_split (MPI_COMM_SELF, 0, 0, &comm);
  return comm;
}
