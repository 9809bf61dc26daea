/* Collective calls as MPI matches them: the k-th on a communicator, of whatever kind. A trace's own
 * collectives leave out broadcasts and scatters, which are messages there. */
#pragma once

#include "clew-trace.h"

/* One rank's call. */
typedef struct
{
  const ClewShape *shape;
  guint32 call;      /* that entered it */
  guint32 last_call; /* that completed or awaits it, or CLEW_NONE */
  guint32 event;     /* or CLEW_NONE */
  guint32 meeting;
  gboolean was_refused; /* it returned an error at once, and the rank went on without the others */
} ClewParticipant;

typedef struct
{
  guint32 comm;
  guint32 number; /* on the communicator, from 0 */
  guint32 first;  /* in .attendance */
  guint32 n_seats;
  gboolean agreed;      /* on the operation and root */
  gboolean is_derailed; /* an earlier one was not, so these calls may not belong together */
} ClewCollectiveInstance;

typedef struct
{
  GArray *seats;      /* ClewParticipant, by rank and call */
  GArray *meetings;   /* ClewCollectiveInstance, by communicator and number */
  GArray *attendance; /* guint32: each meeting's seats, by rank */
  /* A bit for each rank that is still in an MPI_Intercomm_create or the like which others have
   * left. It counts on the new communicator by now, and so has no seat. */
  guint64 *joined;
} ClewCollectiveInstances;

ClewCollectiveInstances *clew_collective_instances_new (const ClewTrace *trace);
void clew_collective_instances_free (ClewCollectiveInstances *meetings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewCollectiveInstances, clew_collective_instances_free)

static inline const ClewCollectiveInstance *
clew_collective_instances_get (const ClewCollectiveInstances *meetings, guint32 meeting)
{
  return &g_array_index (meetings->meetings, ClewCollectiveInstance, meeting);
}

static inline const ClewParticipant *
clew_collective_instance_seat (const ClewCollectiveInstances *meetings,
                               const ClewCollectiveInstance *meeting, guint32 index)
{
  return &g_array_index (meetings->seats, ClewParticipant,
                         CLEW_INDEX (meetings->attendance, meeting->first + index));
}

/* Returns: (transfer full) (element-type guint32): the members that have not joined, ascending:
 * those with no seat, and those whose call was refused. */
GArray *clew_collective_instance_absentees (const ClewCollectiveInstances *meetings,
                                            const ClewTrace *trace,
                                            const ClewCollectiveInstance *meeting);

/* Returns: whether @shape is a rank's part in a collective, a broadcast's M or R included. */
gboolean clew_shape_is_collective (const ClewShape *shape);

/* Returns: the root that the rank named, or CLEW_NO_PEER. */
static inline gint32
clew_participant_root (const ClewParticipant *seat)
{
  return seat->shape->kind == CLEW_KIND_MULTICAST ? (gint32) seat->shape->rank : seat->shape->peer;
}
