/* The communicators, windows and files that the program holds, by handle.
 *
 * Each gets a number on this rank, and a fact that gives its parent and members. From those the
 * reader finds which ones are the same across ranks, so the recorder sends no message of its own.
 * Callers hold the recorder's lock. */
#pragma once

#include "clew-format.h"

#include <mpi.h>

typedef enum
{
  CLEW_HANDLE_COMM,
  CLEW_HANDLE_WINDOW,
  CLEW_HANDLE_FILE,
  CLEW_N_HANDLE_KINDS,
} ClewHandleKind;

/* An MPI's handles are either integers or pointers. */
#define CLEW_HANDLE(handle) ((uintptr_t) (handle))

typedef struct _ClewGroup ClewGroup;
struct _ClewGroup
{
  ClewWord number;
  int rank;
  int n_peers; /* the size of the remote group, if there is one */
  bool is_inter;
  int out_degree; /* or -1 until clew_comms_note_neighbours, which also sets the next three */
  int in_degree;
  int *sources;
  const int *destinations;

  /* Private. */
  ClewHandleKind kind;
  uintptr_t handle;
  ClewGroup *next;
};

/* While MPI runs: see clew-world.h. Outside, no handle is known or looked into. */
extern bool clew_comms_are_live;

/* All return: (transfer none) (nullable). */
ClewGroup *clew_comms_find (ClewHandleKind kind, uintptr_t handle);

/* Also takes in a communicator that no recorded call made, such as MPI_COMM_SELF. */
ClewGroup *clew_comms_get (MPI_Comm comm);

/* @parent is nullable. @tag tells apart those that threads may make at the same time. */
ClewGroup *clew_comms_add (MPI_Comm comm, const ClewGroup *parent, int tag);

/* For a handle with @parent's members. It is not looked into, so it need not be ready. */
ClewGroup *clew_comms_add_copy (ClewHandleKind kind, uintptr_t handle, const ClewGroup *parent);

/* Numbers a communicator of @members before it exists. Give it to clew_comms_adopt once it does.
 * @parent is nullable. Returns: CLEW_NO_COMM if this rank is not among them. */
ClewWord clew_comms_announce (MPI_Group members, const ClewGroup *parent, int tag);
ClewGroup *clew_comms_adopt (MPI_Comm comm, ClewWord number);

/* Both return: a number for a persistent request whose operations MPI matches apart from all
 * others: a collective that the call @name has made on @parent, and a partitioned transfer. */
ClewWord clew_comms_announce_collective (const ClewGroup *parent, const char *name);
ClewWord clew_comms_announce_partitioned (const ClewGroup *parent, int peer, int tag, bool sends);

/* Returns: the world rank of @group's member @rank, or CLEW_OUTSIDER. */
int clew_comms_find_world_rank (MPI_Group group, int rank);

/* Frees @group (nullable). */
void clew_comms_remove (ClewGroup *group);

void clew_comms_note_name (MPI_Comm comm, const char *name);

/* Says, once, whom @group's topology hears from. */
void clew_comms_note_neighbours (ClewGroup *group, MPI_Comm comm);

static inline ClewWord
clew_group_number (const ClewGroup *group)
{
  return group != NULL ? group->number : CLEW_NO_COMM;
}

/* MPIs differ in their special ranks and tags; recordings do not. */
static inline ClewWord
clew_peer_word (int rank)
{
  if (rank >= 0)
    return rank;
  if (rank == MPI_ANY_SOURCE)
    return CLEW_PEER_ANY;
  if (rank == MPI_PROC_NULL)
    return CLEW_PEER_NULL;
  return rank == MPI_ROOT ? CLEW_PEER_ROOT : CLEW_PEER_NONE;
}

static inline ClewWord
clew_tag_word (int tag)
{
  if (tag >= 0)
    return tag;
  return tag == MPI_ANY_TAG ? CLEW_TAG_ANY : CLEW_TAG_NONE;
}
