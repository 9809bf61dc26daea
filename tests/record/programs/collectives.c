/* Scenarios of collectives, communicators, windows and files, for four ranks. */
#include "scenario.h"

static int in[64];
static int out[64];
static const int ones[] = { 1, 1, 1, 1 };
static const int growing[] = { 1, 2, 3, 4 };
static const int places[] = { 0, 8, 16, 24 };

/* Calls the blocking form, and then the nonblocking one. */
#define BOTH(blocking, nonblocking, ...)                                                           \
  do                                                                                               \
    {                                                                                              \
      MPI_Request request;                                                                         \
      blocking (__VA_ARGS__);                                                                      \
      nonblocking (__VA_ARGS__, &request);                                                         \
      MPI_Wait (&request, MPI_STATUS_IGNORE);                                                      \
    }                                                                                              \
  while (0)

static void
collectives (void)
{
  const MPI_Datatype types[] = { MPI_INT, MPI_INT, MPI_INT, MPI_INT };
  MPI_Datatype at_root = rank == 1 ? MPI_INT : MPI_DATATYPE_NULL;

  BOTH (MPI_Barrier, MPI_Ibarrier, WORLD);
  BOTH (MPI_Bcast, MPI_Ibcast, in, 3, MPI_INT, 1, WORLD);
  BOTH (MPI_Scatter, MPI_Iscatter, in, 2, at_root, out, 2, MPI_INT, 1, WORLD);
  BOTH (MPI_Scatterv, MPI_Iscatterv, in, rank == 1 ? growing : NULL, places, at_root, out, rank + 1,
        MPI_INT, 1, WORLD);
  BOTH (MPI_Gather, MPI_Igather, rank == 1 ? MPI_IN_PLACE : in, rank == 1 ? 0 : 2, MPI_INT, out, 2,
        at_root, 1, WORLD);
  BOTH (MPI_Gatherv, MPI_Igatherv, in, rank + 1, MPI_INT, out, rank == 1 ? growing : NULL, places,
        at_root, 1, WORLD);
  BOTH (MPI_Allgather, MPI_Iallgather, MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, out, 2, MPI_INT, WORLD);
  BOTH (MPI_Allgatherv, MPI_Iallgatherv, MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, out, growing, places,
        MPI_INT, WORLD);
  BOTH (MPI_Alltoall, MPI_Ialltoall, in, 2, MPI_INT, out, 2, MPI_INT, WORLD);
  BOTH (MPI_Alltoallv, MPI_Ialltoallv, in, ones, places, MPI_INT, out, ones, places, MPI_INT,
        WORLD);
  BOTH (MPI_Alltoallw, MPI_Ialltoallw, in, ones, places, types, out, ones, places, types, WORLD);
  BOTH (MPI_Reduce, MPI_Ireduce, in, out, 5, MPI_INT, MPI_SUM, 1, WORLD);
  BOTH (MPI_Allreduce, MPI_Iallreduce, MPI_IN_PLACE, out, 5, MPI_INT, MPI_SUM, WORLD);
  BOTH (MPI_Reduce_scatter, MPI_Ireduce_scatter, in, out, growing, MPI_INT, MPI_SUM, WORLD);
  BOTH (MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, in, out, 2, MPI_INT, MPI_SUM, WORLD);
  BOTH (MPI_Scan, MPI_Iscan, in, out, 1, MPI_INT, MPI_SUM, WORLD);
  BOTH (MPI_Exscan, MPI_Iexscan, in, out, 1, MPI_INT, MPI_SUM, WORLD);
}

static void
neighbourhoods (void)
{
  const MPI_Datatype types[] = { MPI_INT, MPI_INT };
  const MPI_Aint offsets[] = { 0, 8 };
  const int before = (rank + 3) % 4;
  const int after = (rank + 1) % 4;
  MPI_Comm line, pairs, cycle;

  MPI_Cart_create (WORLD, 1, (int[]){ 4 }, (int[]){ 0 }, 0, &line);
  MPI_Graph_create (WORLD, 4, growing, (int[]){ 2, 3, 0, 1 }, 0, &pairs);
  MPI_Dist_graph_create_adjacent (WORLD, 1, &before, ones, 1, &after, ones, MPI_INFO_NULL, 0,
                                  &cycle);
  BOTH (MPI_Neighbor_allgather, MPI_Ineighbor_allgather, in, 1, MPI_INT, out, 1, MPI_INT, line);
  BOTH (MPI_Neighbor_allgatherv, MPI_Ineighbor_allgatherv, in, 1, MPI_INT, out, ones, places,
        MPI_INT, pairs);
  BOTH (MPI_Neighbor_alltoall, MPI_Ineighbor_alltoall, in, 1, MPI_INT, out, 1, MPI_INT, cycle);
  BOTH (MPI_Neighbor_alltoallv, MPI_Ineighbor_alltoallv, in, ones, places, MPI_INT, out, ones,
        places, MPI_INT, cycle);
  BOTH (MPI_Neighbor_alltoallw, MPI_Ineighbor_alltoallw, in, ones, offsets, types, out, ones,
        offsets, types, line);
}

/* The first member sends to the last, and the handle is freed for the next one to reuse. */
static void
use_and_free (MPI_Comm *comm)
{
  int own, last;

  if (*comm == MPI_COMM_NULL)
    return;
  MPI_Comm_rank (*comm, &own);
  MPI_Comm_size (*comm, &last);
  last--;
  MPI_Sendrecv (in, 1, MPI_INT, own == 0 ? last : MPI_PROC_NULL, 1, out, 1, MPI_INT,
                own == last ? 0 : MPI_PROC_NULL, 1, *comm, MPI_STATUS_IGNORE);
  MPI_Comm_free (comm);
}

static void
communicators (void)
{
  MPI_Group everyone, some;
  MPI_Comm comm, grid;
  MPI_Request request;

  MPI_Comm_group (WORLD, &everyone);
  MPI_Group_incl (everyone, 3, (int[]){ 3, 0, 1 }, &some);
  MPI_Comm_dup (WORLD, &comm);
  MPI_Comm_set_name (comm, "copy");
  use_and_free (&comm);
  MPI_Comm_dup_with_info (WORLD, MPI_INFO_NULL, &comm);
  use_and_free (&comm);
  MPI_Comm_idup (WORLD, &comm, &request);
  MPI_Wait (&request, MPI_STATUS_IGNORE);
  use_and_free (&comm);
  MPI_Comm_split (WORLD, rank % 2, -rank, &comm);
  use_and_free (&comm);
  MPI_Comm_split_type (WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &comm);
  use_and_free (&comm);
  MPI_Cart_create (WORLD, 2, (int[]){ 2, 2 }, (int[]){ 0, 0 }, 0, &grid);
  MPI_Cart_sub (grid, (int[]){ 0, 1 }, &comm);
  use_and_free (&comm);
  MPI_Dist_graph_create (WORLD, 1, &rank, ones, (int[]){ 0 }, ones, MPI_INFO_NULL, 0, &comm);
  use_and_free (&comm);
  MPI_Comm_create (WORLD, some, &comm);
  use_and_free (&comm);
  if (rank != 2)
    MPI_Comm_create_group (WORLD, some, 4, &comm);
  use_and_free (&comm);
  MPI_Sendrecv (in, 1, MPI_INT, 0, 1, out, 1, MPI_INT, 0, 1, MPI_COMM_SELF, MPI_STATUS_IGNORE);
}

/* Ranks 0 and 2 face ranks 1 and 3. */
static void
intercommunicators (void)
{
  int root = rank == 2 ? MPI_ROOT : rank == 0 ? MPI_PROC_NULL : 1;
  MPI_Comm half, inter, copy, merged;

  MPI_Comm_split (WORLD, rank % 2, 0, &half);
  MPI_Intercomm_create (half, 0, WORLD, 1 - rank % 2, 9, &inter);
  MPI_Comm_dup (inter, &copy);
  MPI_Sendrecv_replace (in, 1, MPI_INT, 1 - rank / 2, 1, 1 - rank / 2, 1, copy, MPI_STATUS_IGNORE);
  MPI_Bcast (in, 1, MPI_INT, root, inter);
  MPI_Reduce (in, out, 1, MPI_INT, MPI_SUM, root, inter);
  MPI_Intercomm_merge (inter, rank % 2 == 0, &merged);
  use_and_free (&merged);
}

static void
windows (void)
{
  MPI_Request request;
  MPI_Win window;
  int *memory;

  MPI_Win_allocate (64, sizeof (int), MPI_INFO_NULL, WORLD, &memory, &window);
  MPI_Win_fence (0, window);
  MPI_Put (&rank, 1, MPI_INT, (rank + 1) % size, 0, 1, MPI_INT, window);
  MPI_Win_fence (MPI_MODE_NOSUCCEED, window);
  EXPECT (memory[0] == (rank + size - 1) % size);
  MPI_Win_lock (MPI_LOCK_SHARED, 0, 0, window);
  MPI_Rget (out, 1, MPI_INT, 0, 0, 1, MPI_INT, window, &request);
  MPI_Wait (&request, MPI_STATUS_IGNORE);
  MPI_Win_unlock (0, window);
  MPI_Win_free (&window);
}

/* The second argument is a file to write. */
static void
files (void)
{
  MPI_Request request;
  MPI_File file;

  EXPECT (MPI_File_open (WORLD, arguments[2], MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file)
          == MPI_SUCCESS);
  MPI_File_write_at_all (file, rank * sizeof rank, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_sync (file);
  MPI_File_iread_at_all (file, rank * sizeof rank, in, 1, MPI_INT, &request);
  MPI_Wait (&request, MPI_STATUS_IGNORE);
  MPI_File_read_at (file, rank * sizeof rank, out, 1, MPI_INT, MPI_STATUS_IGNORE);
  EXPECT (in[0] == rank && out[0] == rank);
  MPI_File_close (&file);
}

static void
spawn (void)
{
  MPI_Comm other;

  MPI_Comm_get_parent (&other);
  if (other != MPI_COMM_NULL)
    MPI_Send (in, 1, MPI_INT, 0, 1, other);
  else
    {
      MPI_Comm_spawn (arguments[0], arguments + 1, 1, MPI_INFO_NULL, 0, WORLD, &other,
                      MPI_ERRCODES_IGNORE);
      if (rank == 0)
        MPI_Recv (in, 1, MPI_INT, MPI_ANY_SOURCE, 1, other, MPI_STATUS_IGNORE);
    }
  MPI_Comm_disconnect (&other);
  MPI_Barrier (WORLD);
}

static int
synchronize (MPI_Comm comm, int key, void *value, void *state)
{
  return MPI_Barrier (WORLD);
}

/* Libraries such as PETSc communicate from a callback inside MPI_Finalize. */
static void
callback (void)
{
  int key;

  MPI_Comm_create_keyval (MPI_COMM_NULL_COPY_FN, synchronize, &key, NULL);
  MPI_Comm_set_attr (MPI_COMM_SELF, key, NULL);
}

const Scenario collective_scenarios[] = {
  { "collectives", collectives },
  { "neighbourhoods", neighbourhoods },
  { "communicators", communicators },
  { "intercommunicators", intercommunicators },
  { "windows", windows },
  { "files", files },
  { "spawn", spawn },
  { "callback", callback },
  { NULL },
};
