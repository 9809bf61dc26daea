#include "clew-comms.h"

#include "clew-gaps.h"
#include "clew-stream.h"
#include "clew-world.h"

#include <errno.h>
#include <stdlib.h>

#define BUCKET_BITS 10

bool clew_comms_are_live;

static ClewGroup *buckets[1 << BUCKET_BITS];
static ClewWord last_number;

static inline ClewGroup **
bucket_of (uintptr_t handle)
{
  return &buckets[clew_hash (handle, BUCKET_BITS)];
}

static void *
allocate (size_t count, size_t size)
{
  void *memory = calloc (count + 1, size);

  if (memory == NULL)
    clew_output_fail (ENOMEM);
  return memory;
}

/* The newest comes first: another thread may reuse a handle before its old entry is removed. */
static ClewGroup *
insert (ClewHandleKind kind, uintptr_t handle, ClewGroup model)
{
  ClewGroup *group = allocate (0, sizeof *group);

  if (group == NULL)
    return NULL;
  *group = model;
  group->out_degree = -1;
  group->destinations = group->sources = NULL;
  group->kind = kind;
  group->handle = handle;
  group->next = *bucket_of (handle);
  *bucket_of (handle) = group;
  return group;
}

/* Appends world ranks as runs of (first, count, stride): most groups need one or two. */
static void
append_runs (ClewRecord *fact, const int *ranks, int n_ranks)
{
  for (int first = 0, count; first < n_ranks; first += count)
    {
      int stride = first + 1 < n_ranks ? ranks[first + 1] - ranks[first] : 0;

      for (count = 1; first + count < n_ranks; count++)
        if (ranks[first + count] - ranks[first + count - 1] != stride)
          break;
      clew_record_append (fact, ranks[first]);
      clew_record_append (fact, count);
      clew_record_append (fact, stride);
    }
}

static void
append_members (ClewRecord *fact, MPI_Group group, int size)
{
  int *ranks = allocate (2 * (size_t) size, sizeof *ranks);
  MPI_Group world;

  if (ranks == NULL)
    return;
  for (int i = 0; i < size; i++)
    ranks[size + i] = i;
  world = clew_world_make_group ();
  PMPI_Group_translate_ranks (group, size, ranks + size, world, ranks);
  PMPI_Group_free (&world);
  for (int i = 0; i < size; i++)
    if (ranks[i] == MPI_UNDEFINED)
      {
        ranks[i] = CLEW_OUTSIDER;
        clew_gaps_warn_of_outsiders ();
      }
  append_runs (fact, ranks, size);
  free (ranks);
}

/* With no @local group, the members are the parent's. Returns: the new number. */
static ClewWord
announce (const ClewGroup *parent, int tag, MPI_Group local, MPI_Group remote)
{
  ClewRecord *fact = clew_stream_begin_fact ();
  int local_size = 0;
  int remote_size = 0;

  if (local != MPI_GROUP_NULL)
    PMPI_Group_size (local, &local_size);
  if (remote != MPI_GROUP_NULL)
    PMPI_Group_size (remote, &remote_size);
  CLEW_RECORD_ADD (fact, CLEW_ITEM_COMM, clew_group_number (parent), tag, local_size, remote_size);
  if (local_size > 0)
    append_members (fact, local, local_size);
  if (remote_size > 0)
    append_members (fact, remote, remote_size);
  clew_stream_end_fact ();
  return ++last_number;
}

static void
write_name (ClewWord number, const char *name)
{
  ClewRecord *fact = clew_stream_begin_fact ();

  CLEW_RECORD_ADD (fact, CLEW_ITEM_COMM_NAME, number);
  clew_record_append_text (fact, name);
  clew_stream_end_fact ();
}

static bool
is_group (MPI_Group group)
{
  return clew_comms_are_live && group != MPI_GROUP_NULL && CLEW_HANDLE (group) != 0;
}

ClewGroup *
clew_comms_find (ClewHandleKind kind, uintptr_t handle)
{
  ClewGroup *group = *bucket_of (handle);

  while (group != NULL && (group->handle != handle || group->kind != kind))
    group = group->next;
  return group;
}

ClewGroup *
clew_comms_get (MPI_Comm comm)
{
  ClewGroup *group = clew_comms_find (CLEW_HANDLE_COMM, CLEW_HANDLE (comm));

  return group != NULL ? group : clew_comms_add (comm, NULL, 0);
}

CLEW_COLD ClewGroup *
clew_comms_add (MPI_Comm comm, const ClewGroup *parent, int tag)
{
  MPI_Group remote = MPI_GROUP_NULL;
  MPI_Group local;
  ClewWord number;
  int is_inter;

  if (!clew_comms_are_live || comm == MPI_COMM_NULL || CLEW_HANDLE (comm) == 0
      || PMPI_Comm_test_inter (comm, &is_inter) != MPI_SUCCESS)
    return NULL;
  PMPI_Comm_group (comm, &local);
  if (is_inter)
    PMPI_Comm_remote_group (comm, &remote);
  number = announce (parent, tag, local, remote);
  PMPI_Group_free (&local);
  if (is_inter)
    PMPI_Group_free (&remote);
  return clew_comms_adopt (comm, number);
}

ClewGroup *
clew_comms_add_copy (ClewHandleKind kind, uintptr_t handle, const ClewGroup *parent)
{
  ClewGroup copy;

  if (parent == NULL)
    return NULL;
  copy = *parent;
  copy.number = announce (parent, 0, MPI_GROUP_NULL, MPI_GROUP_NULL);
  return insert (kind, handle, copy);
}

ClewWord
clew_comms_announce (MPI_Group members, const ClewGroup *parent, int tag)
{
  int rank = MPI_UNDEFINED;

  if (is_group (members))
    PMPI_Group_rank (members, &rank);
  return rank != MPI_UNDEFINED ? announce (parent, tag, members, MPI_GROUP_NULL) : CLEW_NO_COMM;
}

ClewWord
clew_comms_announce_collective (const ClewGroup *parent, const char *name)
{
  ClewWord number = announce (parent, 0, MPI_GROUP_NULL, MPI_GROUP_NULL);

  write_name (number, name);
  return number;
}

ClewWord
clew_comms_announce_partitioned (const ClewGroup *parent, int peer, int tag, bool sends)
{
  CLEW_RECORD_ADD (clew_stream_begin_fact (), CLEW_ITEM_PARTITIONED, parent->number,
                   clew_peer_word (peer), clew_tag_word (tag), sends);
  clew_stream_end_fact ();
  return ++last_number;
}

int
clew_comms_find_world_rank (MPI_Group group, int rank)
{
  MPI_Group world;
  int found;
  int size = 0;

  if (is_group (group))
    PMPI_Group_size (group, &size);
  if (rank < 0 || rank >= size)
    return CLEW_OUTSIDER;
  world = clew_world_make_group ();
  PMPI_Group_translate_ranks (group, 1, &rank, world, &found);
  PMPI_Group_free (&world);
  return found != MPI_UNDEFINED ? found : CLEW_OUTSIDER;
}

ClewGroup *
clew_comms_adopt (MPI_Comm comm, ClewWord number)
{
  ClewGroup group = { .number = number };
  int is_inter;

  PMPI_Comm_test_inter (comm, &is_inter);
  PMPI_Comm_rank (comm, &group.rank);
  (is_inter ? PMPI_Comm_remote_size : PMPI_Comm_size) (comm, &group.n_peers);
  group.is_inter = is_inter;
  return insert (CLEW_HANDLE_COMM, CLEW_HANDLE (comm), group);
}

void
clew_comms_remove (ClewGroup *group)
{
  ClewGroup **link;

  if (group == NULL)
    return;
  for (link = bucket_of (group->handle); *link != group; link = &(*link)->next)
    continue;
  *link = group->next;
  free (group->sources);
  free (group);
}

void
clew_comms_note_name (MPI_Comm comm, const char *name)
{
  const ClewGroup *group = clew_comms_get (comm);

  if (group != NULL)
    write_name (group->number, name);
}

/* Each returns: (transfer full) (nullable): the sources, and sets how many there are. */

static int *
grid_sources (ClewGroup *group, MPI_Comm comm, int *n_sources)
{
  int n_dimensions;
  int *sources;

  PMPI_Cartdim_get (comm, &n_dimensions);
  *n_sources = group->out_degree = 2 * n_dimensions;
  sources = allocate (*n_sources, sizeof *sources);
  for (int i = 0; sources != NULL && i < n_dimensions; i++)
    PMPI_Cart_shift (comm, i, 1, &sources[2 * i], &sources[2 * i + 1]);
  return sources;
}

static int *
graph_sources (ClewGroup *group, MPI_Comm comm, int *n_sources)
{
  int *sources;

  PMPI_Graph_neighbors_count (comm, group->rank, n_sources);
  group->out_degree = *n_sources;
  sources = allocate (*n_sources, sizeof *sources);
  if (sources != NULL)
    PMPI_Graph_neighbors (comm, group->rank, *n_sources, sources);
  return sources;
}

static int *
distributed_graph_sources (ClewGroup *group, MPI_Comm comm, int *n_sources)
{
  int is_weighted;
  size_t most;
  int *lists; /* sources, their weights, destinations, and theirs */

  PMPI_Dist_graph_neighbors_count (comm, n_sources, &group->out_degree, &is_weighted);
  most = *n_sources > group->out_degree ? *n_sources : group->out_degree;
  lists = allocate (4 * most, sizeof *lists);
  if (lists == NULL)
    return NULL;
  PMPI_Dist_graph_neighbors (comm, *n_sources, lists, lists + most, group->out_degree,
                             lists + 2 * most, lists + 3 * most);
  group->destinations = lists + 2 * most;
  return lists;
}

void
clew_comms_note_neighbours (ClewGroup *group, MPI_Comm comm)
{
  int *sources = NULL;
  ClewRecord *fact;
  int n_sources = 0;
  int topology;

  if (group->out_degree >= 0)
    return;
  group->out_degree = 0;
  PMPI_Topo_test (comm, &topology);
  if (topology == MPI_CART)
    sources = grid_sources (group, comm, &n_sources);
  else if (topology == MPI_GRAPH)
    sources = graph_sources (group, comm, &n_sources);
  else if (topology == MPI_DIST_GRAPH)
    sources = distributed_graph_sources (group, comm, &n_sources);

  fact = clew_stream_begin_fact ();
  CLEW_RECORD_ADD (fact, CLEW_ITEM_NEIGHBOURS, group->number);
  for (int i = 0; sources != NULL && i < n_sources; i++)
    clew_record_append (fact, clew_peer_word (sources[i]));
  clew_stream_end_fact ();
  group->in_degree = n_sources;
  group->sources = sources;
  if (topology != MPI_DIST_GRAPH)
    group->destinations = sources;
}
