/* Communicators. They are made anew now and then, so that their handles are reused. */

#include "random-program.h"

MPI_Comm world = MPI_COMM_WORLD;
Comm comms[N_COMMS];

static void
survey_comm (CommKind kind, int group)
{
  int own[2] = { group };

  MPI_Comm_rank (comms[kind].handle, &own[1]);
  MPI_Allgather (own, 2, MPI_INT, comms[kind].members, 2, MPI_INT, world);
}

void
make_comms (void)
{
  int color = choose (2);

  comms[WORLD].handle = world;
  MPI_Comm_split (world, color, choose (100), &comms[SPLIT].handle);
  MPI_Comm_dup (comms[SPLIT].handle, &comms[COPY].handle);
  MPI_Comm_split (world, me % 2, me, &comms[HALF].handle);
  MPI_Intercomm_create (comms[HALF].handle, 0, world, !(me % 2), UNUSED_TAG + 1,
                        &comms[BRIDGE].handle);
  MPI_Intercomm_merge (comms[BRIDGE].handle, me % 2 == agree (2), &comms[MERGED].handle);
#ifdef WITH_MPI_4
  remake_comms ();
#endif
  comms[BRIDGE].is_inter = true;
  for (CommKind kind = 0; kind < N_COMMS; kind++)
    survey_comm (kind, kind == SPLIT || kind == COPY    ? color
                       : kind == HALF || kind == BRIDGE ? me % 2
                                                        : 0);
}

void
free_comms (void)
{
  for (CommKind kind = WORLD + 1; kind < N_COMMS; kind++)
    MPI_Comm_free (&comms[kind].handle);
}

bool
can_reach (const Comm *comm, int from, int to)
{
  return (comm->members[from].group != comm->members[to].group) == comm->is_inter;
}
