#include "clew-collective-instances.h"

#include "clew-bits.h"
#include "clew-collective-match.h"
#include "clew-measurement-gaps.h"

gboolean
clew_shape_is_collective (const ClewShape *shape)
{
  if (shape->kind != CLEW_KIND_MULTICAST && shape->kind != CLEW_KIND_RECEIVE)
    return shape->kind == CLEW_KIND_COLLECTIVE;
  return shape->tag == CLEW_NO_TAG && shape->word != NULL
         && clew_word_names_multicast (shape->word);
}

/* Returns: (transfer full): a bit for each shape that MPI matches as a collective. An XML trace may
 * call any multicast "bcast"; where one leaves members out, that communicator's are plain messages.
 */
static guint64 *
find_collective_shapes (const ClewTrace *trace)
{
  g_autofree guint64 *has_partial = clew_bits_new (clew_trace_n_comms (trace));
  guint64 *is_collective = clew_bits_new (trace->n_shapes);

  for (guint32 i = 0; i < trace->n_shapes; i++)
    {
      const ClewShape *shape = clew_trace_nth_shape (trace, i);
      const ClewComm *comm = clew_trace_comm (trace, shape->comm);

      if (shape->kind != CLEW_KIND_MULTICAST)
        continue;
      if (comm->first_group == 0
          && clew_trace_list (trace, shape->list)->len + 1
                 < clew_trace_list (trace, comm->members)->len)
        clew_bits_set (has_partial, shape->comm);
    }
  for (guint32 i = 0; i < trace->n_shapes; i++)
    if (clew_shape_is_collective (clew_trace_nth_shape (trace, i))
        && (clew_trace_nth_shape (trace, i)->kind == CLEW_KIND_COLLECTIVE
            || !clew_bits_get (has_partial, clew_trace_nth_shape (trace, i)->comm)))
      clew_bits_set (is_collective, i);
  return is_collective;
}

static int
compare_parts (gconstpointer a, gconstpointer b, gpointer trace)
{
  guint32 left = clew_part_shape (trace, a)->rank;
  guint32 right = clew_part_shape (trace, b)->rank;

  if (left == right)
    {
      left = clew_part_call (trace, a);
      right = clew_part_call (trace, b);
    }
  return clew_compare_indices (&left, &right);
}

static gboolean
joins_groups (const ClewTrace *trace, const ClewPart *part)
{
  ClewCall call =
      clew_trace_call (trace, clew_part_shape (trace, part)->rank, clew_part_call (trace, part));

  return clew_mpi_call_is (call.signature->info, CLEW_TRAIT_PARENTLESS);
}

/* Returns: (transfer full): ClewCollectiveInstances.joined, from the @completed parts. */
static guint64 *
find_joined (const ClewTrace *trace, const ClewParts *completed)
{
  g_autofree guint64 *is_made = clew_bits_new (clew_trace_n_comms (trace));
  g_autofree guint32 *n_to_complete = g_new0 (guint32, trace->n_ranks);
  guint64 *joined = clew_bits_new (trace->n_ranks);

  for (guint32 i = 0; i < completed->length; i++)
    {
      const ClewShape *shape = clew_part_shape (trace, &completed->items[i]);
      const ClewComm *comm = clew_trace_comm (trace, shape->comm);
      const GArray *members = clew_trace_list (trace, comm->members);

      if (comm->first_group == 0 || !joins_groups (trace, &completed->items[i]))
        continue;
      for (guint at = 0; !clew_bits_get (is_made, shape->comm) && at < members->len; at++)
        n_to_complete[CLEW_INDEX (members, at)]++;
      clew_bits_set (is_made, shape->comm);
      n_to_complete[shape->rank]--;
    }
  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    if (n_to_complete[rank] != 0)
      clew_bits_set (joined, rank);
  return joined;
}

/* Returns: (transfer full): the parts, by rank and call. */
static ClewParts
list_parts (const ClewTrace *trace, guint64 **joined)
{
  g_autofree guint64 *is_collective = find_collective_shapes (trace);
  ClewParts parts = { NULL };

  for (guint32 id = 0; id < trace->n_events; id++)
    if (clew_bits_get (is_collective, clew_trace_event (trace, id)->shape))
      CLEW_PUSH (parts, ((ClewPart){ 0, id, CLEW_NONE }));
  *joined = find_joined (trace, &parts);
  for (guint32 i = 0; i < clew_trace_n_asides (trace); i++)
    {
      const ClewAside *aside = clew_trace_aside (trace, i);
      ClewPart part = { 0, CLEW_NONE, i };

      if (!clew_bits_get (is_collective, aside->shape)
          || (clew_bits_get (*joined, clew_part_shape (trace, &part)->rank)
              && aside->kind == CLEW_ASIDE_UNFINISHED && joins_groups (trace, &part)))
        continue;
      /* The bystanders of an intercommunicator's broadcast have a null peer. */
      if (aside->kind == CLEW_ASIDE_UNFINISHED || aside->kind == CLEW_ASIDE_NULL_PEER
          || clew_part_was_refused (trace, &part))
        CLEW_PUSH (parts, part);
    }
  if (parts.length > 1)
    g_qsort_with_data (parts.items, parts.length, sizeof (ClewPart), compare_parts,
                       (gpointer) trace);
  return parts;
}

/* Gives each part its place among its rank's on the communicator. */
static void
count_parts (const ClewTrace *trace, ClewParts *parts)
{
  g_autofree guint32 *ranks = g_new0 (guint32, clew_trace_n_comms (trace));
  g_autofree guint32 *counts = g_new0 (guint32, clew_trace_n_comms (trace));

  for (guint32 i = 0; i < parts->length; i++)
    {
      const ClewShape *shape = clew_part_shape (trace, &parts->items[i]);

      if (ranks[shape->comm] != shape->rank)
        counts[shape->comm] = 0;
      ranks[shape->comm] = shape->rank;
      parts->items[i].collective = counts[shape->comm]++;
    }
}

static ClewParticipant
make_participant (const ClewTrace *trace, const ClewPart *part)
{
  return (ClewParticipant){
    .shape = clew_part_shape (trace, part),
    .call = clew_part_call (trace, part),
    .last_call = part->event != CLEW_NONE ? clew_trace_ending_call (trace, part->event)
                                          : clew_trace_aside (trace, part->aside)->other_call,
    .event = part->event,
    .instance = part->collective,
    .was_refused = clew_part_was_refused (trace, part),
  };
}

static gboolean
members_agree (const ClewCollectiveInstances *instances, const ClewCollectiveInstance *instance)
{
  gint32 root = CLEW_NO_PEER;

  for (guint32 i = 0; i < instance->n_participants; i++)
    {
      const ClewParticipant *participant =
          clew_collective_instance_participant (instances, instance, i);

      if (root == CLEW_NO_PEER)
        root = clew_participant_root (participant);
      if (participant->shape->word
              != clew_collective_instance_participant (instances, instance, 0)->shape->word
          || (clew_participant_root (participant) != root
              && clew_participant_root (participant) != CLEW_NO_PEER))
        return FALSE;
    }
  return TRUE;
}

/* @ends_evenly says that all members have made as many collectives on the communicator. */
static gboolean
is_guess (const ClewCollectiveInstances *instances, const ClewCollectiveInstance *instance,
          const ClewTrace *trace, gboolean ends_evenly)
{
  gboolean precedes_gaps = TRUE;
  gboolean follows_gaps = ends_evenly;

  for (guint32 i = 0; i < instance->n_participants; i++)
    {
      const ClewParticipant *participant =
          clew_collective_instance_participant (instances, instance, i);

      precedes_gaps &= clew_call_precedes_gaps (trace, participant->shape->rank, participant->call);
      follows_gaps &= clew_call_follows_gaps (trace, participant->shape->rank, participant->call);
    }
  return !precedes_gaps && !follows_gaps;
}

ClewCollectiveInstances *
clew_collective_instances_new (const ClewTrace *trace)
{
  ClewCollectiveInstances *instances = g_new (ClewCollectiveInstances, 1);
  ClewParts parts = list_parts (trace, &instances->joined);
  g_autoptr (ClewCollectiveMatch) match = NULL;

  count_parts (trace, &parts);
  match = clew_collective_match_new (trace, &parts);
  g_assert (match != NULL);
  instances->participants =
      g_array_sized_new (FALSE, FALSE, sizeof (ClewParticipant), parts.length);
  g_array_set_size (instances->participants, parts.length);
  for (guint32 i = 0; i < parts.length; i++)
    g_array_index (instances->participants, ClewParticipant, i) =
        make_participant (trace, &parts.items[i]);
  g_free (parts.items);

  instances->by_instance = g_steal_pointer (&match->parts);
  instances->all = g_array_new (FALSE, FALSE, sizeof (ClewCollectiveInstance));
  for (guint32 comm = 0; comm < clew_trace_n_comms (trace); comm++)
    {
      guint32 n_members = clew_trace_list (trace, clew_trace_comm (trace, comm)->members)->len;
      guint32 end = match->first_instance[comm + 1];
      gboolean is_out_of_step = FALSE;

      for (guint32 i = match->first_instance[comm]; i < end; i++)
        {
          ClewCollectiveInstance instance = {
            .comm = comm,
            .number = i - match->first_instance[comm],
            .first = match->first_part[i],
            .n_participants = match->first_part[i + 1] - match->first_part[i],
            .is_out_of_step = is_out_of_step,
          };

          instance.agreed = members_agree (instances, &instance);
          instance.is_guess =
              is_guess (instances, &instance, trace,
                        match->first_part[end] - match->first_part[end - 1] == n_members);
          is_out_of_step |= !instance.agreed && !instance.is_guess;
          g_array_append_val (instances->all, instance);
        }
    }
  return instances;
}

void
clew_collective_instances_free (ClewCollectiveInstances *instances)
{
  g_array_unref (instances->participants);
  g_array_unref (instances->all);
  g_free (instances->by_instance);
  g_free (instances->joined);
  g_free (instances);
}

GArray *
clew_collective_instance_absentees (const ClewCollectiveInstances *instances,
                                    const ClewTrace *trace, const ClewCollectiveInstance *instance)
{
  GArray *ranks = g_array_copy (
      (GArray *) clew_trace_list (trace, clew_trace_comm (trace, instance->comm)->members));
  guint32 n_seen = 0;
  guint kept = 0;

  clew_indices_sort_unique (ranks);
  for (guint i = 0; i < ranks->len; i++)
    {
      const ClewParticipant *participant =
          n_seen < instance->n_participants
              ? clew_collective_instance_participant (instances, instance, n_seen)
              : NULL;
      gboolean has_called =
          participant != NULL && participant->shape->rank == CLEW_INDEX (ranks, i);

      n_seen += has_called;
      if (!has_called || participant->was_refused)
        CLEW_INDEX (ranks, kept++) = CLEW_INDEX (ranks, i);
    }
  return g_array_set_size (ranks, kept);
}
