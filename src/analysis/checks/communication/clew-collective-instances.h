/* The collective instances of a run as MPI sees them, for the checks. Unlike a trace's own
 * collectives, they include broadcasts and scatters. clew-collective-match.h has the rule. */
#pragma once

#include "clew-trace.h"

/* One rank's call. */
typedef struct
{
  const ClewShape *shape;
  guint32 call;      /* that entered it */
  guint32 last_call; /* that completed or awaits it, or CLEW_NONE */
  guint32 event;     /* or CLEW_NONE */
  guint32 instance;
  gboolean was_refused; /* it returned an error at once, and the rank went on without the others */
} ClewParticipant;

typedef struct
{
  guint32 comm;
  guint32 number; /* on the communicator, from 0 */
  guint32 first;  /* in .by_instance */
  guint32 n_participants;
  gboolean agreed;         /* on the operation and root */
  gboolean is_out_of_step; /* after a disagreement, these calls may not belong together */
  gboolean is_guess;       /* nor may they after a gap in measurement */
} ClewCollectiveInstance;

typedef struct
{
  GArray *participants; /* ClewParticipant, by rank and call */
  GArray *all;          /* ClewCollectiveInstance, by communicator and number */
  guint32 *by_instance; /* indices of participants, by instance and rank */
  /* A bit for each rank that is still in an MPI_Intercomm_create or the like which others have
   * left. It counts on the new communicator by now, and so is no participant. */
  guint64 *joined;
} ClewCollectiveInstances;

ClewCollectiveInstances *clew_collective_instances_new (const ClewTrace *trace);
void clew_collective_instances_free (ClewCollectiveInstances *instances);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewCollectiveInstances, clew_collective_instances_free)

static inline const ClewCollectiveInstance *
clew_collective_instances_get (const ClewCollectiveInstances *instances, guint32 instance)
{
  return &g_array_index (instances->all, ClewCollectiveInstance, instance);
}

static inline const ClewParticipant *
clew_collective_instance_participant (const ClewCollectiveInstances *instances,
                                      const ClewCollectiveInstance *instance, guint32 index)
{
  return &g_array_index (instances->participants, ClewParticipant,
                         instances->by_instance[instance->first + index]);
}

/* Returns: (transfer full) (element-type guint32): the members that have not joined, ascending:
 * those that made no call, and those whose call was refused. */
GArray *clew_collective_instance_absentees (const ClewCollectiveInstances *instances,
                                            const ClewTrace *trace,
                                            const ClewCollectiveInstance *instance);

/* Returns: whether @shape is a rank's part in a collective, a broadcast's M or R included. */
gboolean clew_shape_is_collective (const ClewShape *shape);

/* Returns: the root that the rank named, or CLEW_NO_PEER. */
static inline gint32
clew_participant_root (const ClewParticipant *participant)
{
  return participant->shape->kind == CLEW_KIND_MULTICAST ? (gint32) participant->shape->rank
                                                         : participant->shape->peer;
}
