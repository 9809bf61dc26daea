#include "clew-collective-instances.h"

#include "clew-bits.h"
#include "clew-failed-collectives.h"

gboolean
clew_shape_is_collective (const ClewShape *shape)
{
  if (shape->kind != CLEW_KIND_MULTICAST && shape->kind != CLEW_KIND_RECEIVE)
    return shape->kind == CLEW_KIND_COLLECTIVE;
  return shape->tag == CLEW_NO_TAG && shape->word != NULL
         && clew_word_names_multicast (shape->word);
}

/* Returns: (transfer full): a bit for each shape that takes a seat. An XML trace may call any
 * multicast "bcast"; where one leaves members out, that communicator's are plain messages. So
 * are an intercommunicator's in OTF2, which has no record for the rest of the root's group. */
static guint64 *
find_seated_shapes (const ClewTrace *trace)
{
  g_autofree guint64 *has_partial = clew_bits_new (clew_trace_n_comms (trace));
  guint64 *seated = clew_bits_new (trace->n_shapes);
  gboolean lacks_bystanders = g_str_equal (trace->format, "OTF2");

  for (const ClewShape *shape = trace->shapes; shape < trace->shapes + trace->n_shapes; shape++)
    {
      const ClewComm *comm = clew_trace_comm (trace, shape->comm);

      if (shape->kind != CLEW_KIND_MULTICAST)
        continue;
      if (comm->first_group > 0 ? lacks_bystanders
                                : clew_trace_list (trace, shape->list)->len + 1
                                      < clew_trace_list (trace, comm->members)->len)
        clew_bits_set (has_partial, shape->comm);
    }
  for (guint32 i = 0; i < trace->n_shapes; i++)
    if (clew_shape_is_collective (clew_trace_nth_shape (trace, i))
        && (clew_trace_nth_shape (trace, i)->kind == CLEW_KIND_COLLECTIVE
            || !clew_bits_get (has_partial, clew_trace_nth_shape (trace, i)->comm)))
      clew_bits_set (seated, i);
  return seated;
}

static int
compare_seats (gconstpointer a, gconstpointer b)
{
  const ClewParticipant *left = a;
  const ClewParticipant *right = b;

  if (left->shape->rank != right->shape->rank)
    return clew_compare_indices (&left->shape->rank, &right->shape->rank);
  return clew_compare_indices (&left->call, &right->call);
}

static gboolean
joins_groups (const ClewTrace *trace, guint32 rank, guint32 call)
{
  return clew_mpi_call_is (clew_trace_call (trace, rank, call).signature->info,
                           CLEW_TRAIT_PARENTLESS);
}

/* Returns: (transfer full): ClewCollectiveInstances.joined, from the @seats of completed calls. */
static guint64 *
find_joined (const ClewTrace *trace, const GArray *seats)
{
  g_autofree guint64 *is_made = clew_bits_new (clew_trace_n_comms (trace));
  g_autofree guint32 *n_to_complete = g_new0 (guint32, trace->n_ranks);
  guint64 *joined = clew_bits_new (trace->n_ranks);

  for (guint i = 0; i < seats->len; i++)
    {
      const ClewParticipant *seat = &g_array_index (seats, ClewParticipant, i);
      const GArray *members =
          clew_trace_list (trace, clew_trace_comm (trace, seat->shape->comm)->members);

      if (clew_trace_comm (trace, seat->shape->comm)->first_group == 0
          || !joins_groups (trace, seat->shape->rank, seat->call))
        continue;
      for (guint at = 0; !clew_bits_get (is_made, seat->shape->comm) && at < members->len; at++)
        n_to_complete[CLEW_INDEX (members, at)]++;
      clew_bits_set (is_made, seat->shape->comm);
      n_to_complete[seat->shape->rank]--;
    }
  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    if (n_to_complete[rank] != 0)
      clew_bits_set (joined, rank);
  return joined;
}

static GArray *
list_seats (const ClewTrace *trace, guint64 **joined)
{
  g_autofree guint64 *seated = find_seated_shapes (trace);
  GArray *seats = g_array_new (FALSE, FALSE, sizeof (ClewParticipant));

  for (guint32 id = 0; id < trace->n_events; id++)
    if (clew_bits_get (seated, clew_trace_event (trace, id)->shape))
      {
        ClewParticipant seat = { clew_trace_shape (trace, id), clew_trace_posting_call (trace, id),
                                 clew_trace_ending_call (trace, id), id };

        g_array_append_val (seats, seat);
      }
  *joined = find_joined (trace, seats);
  for (guint32 i = 0; i < clew_trace_n_asides (trace); i++)
    {
      const ClewAside *aside = clew_trace_aside (trace, i);
      ClewParticipant seat = { clew_trace_nth_shape (trace, aside->shape), aside->call,
                               aside->other_call, CLEW_NONE };

      if (!clew_bits_get (seated, aside->shape)
          || (clew_bits_get (*joined, seat.shape->rank) && aside->kind == CLEW_ASIDE_UNFINISHED
              && joins_groups (trace, seat.shape->rank, seat.call)))
        continue;
      seat.was_refused = clew_aside_was_refused (trace, aside);
      /* The bystanders of an intercommunicator's broadcast have a null peer. */
      if (aside->kind == CLEW_ASIDE_UNFINISHED || aside->kind == CLEW_ASIDE_NULL_PEER
          || seat.was_refused)
        g_array_append_val (seats, seat);
    }
  g_array_sort (seats, compare_seats);
  return seats;
}

/* Gives each seat, as its .meeting, its number among its rank's on the communicator. */
static void
count_seats (GArray *seats, guint32 n_comms)
{
  ClewParticipant *all = (void *) seats->data;
  g_autofree guint32 *latest = g_new0 (guint32, n_comms); /* one past its latest seat */

  for (guint i = 0; i < seats->len; i++)
    {
      guint32 comm = all[i].shape->comm;
      const ClewParticipant *before = latest[comm] > 0 ? &all[latest[comm] - 1] : NULL;

      all[i].meeting =
          before != NULL && before->shape->rank == all[i].shape->rank ? before->meeting + 1 : 0;
      latest[comm] = i + 1;
    }
}

/* Corrects those numbers where MPI has refused a call, and drops the calls that stand for none. */
static void
allow_for_refused_calls (GArray *seats, guint32 n_comms)
{
  g_autoptr (GArray) attempts = g_array_new (FALSE, FALSE, sizeof (ClewCollectiveCall));
  g_autofree guint64 *has_refused = clew_bits_new (n_comms);
  ClewParticipant *all = (void *) seats->data;
  guint kept = 0;

  for (guint i = 0; i < seats->len; i++)
    if (all[i].was_refused)
      clew_bits_set (has_refused, all[i].shape->comm);
  for (guint i = 0; i < seats->len; i++)
    if (clew_bits_get (has_refused, all[i].shape->comm))
      g_array_append_vals (
          attempts, (&(ClewCollectiveCall){ all[i].shape, all[i].call, all[i].was_refused, i }), 1);
  clew_attempts_match (attempts);
  for (guint i = 0; i < attempts->len; i++)
    all[g_array_index (attempts, ClewCollectiveCall, i).item].meeting =
        g_array_index (attempts, ClewCollectiveCall, i).place;
  for (guint i = 0; i < seats->len; i++)
    if (all[i].meeting != CLEW_NONE)
      all[kept++] = all[i];
  g_array_set_size (seats, kept);
}

/* Gives each seat its meeting, and each meeting its place and size. */
static void
number_meetings (ClewCollectiveInstances *meetings, guint32 n_comms)
{
  ClewParticipant *seats = (void *) meetings->seats->data;
  g_autofree guint32 *starts = g_new0 (guint32, n_comms + 1);

  for (guint i = 0; i < meetings->seats->len; i++)
    {
      guint32 comm = seats[i].shape->comm;

      starts[comm + 1] = MAX (starts[comm + 1], seats[i].meeting + 1);
    }
  for (guint32 comm = 0; comm < n_comms; comm++)
    starts[comm + 1] += starts[comm];

  g_array_set_size (meetings->meetings, starts[n_comms]);
  for (guint i = 0; i < meetings->seats->len; i++)
    {
      guint32 number = seats[i].meeting;
      ClewCollectiveInstance *meeting;

      seats[i].meeting += starts[seats[i].shape->comm];
      meeting = &g_array_index (meetings->meetings, ClewCollectiveInstance, seats[i].meeting);
      *meeting =
          (ClewCollectiveInstance){ seats[i].shape->comm, number, .n_seats = meeting->n_seats + 1 };
    }
}

static void
take_attendance (ClewCollectiveInstances *meetings)
{
  ClewCollectiveInstance *all = (void *) meetings->meetings->data;

  for (guint i = 0, end = 0; i < meetings->meetings->len; i++)
    all[i].first = end += all[i].n_seats;
  g_array_set_size (meetings->attendance, meetings->seats->len);
  for (guint i = meetings->seats->len; i-- > 0;)
    CLEW_INDEX (meetings->attendance,
                --all[g_array_index (meetings->seats, ClewParticipant, i).meeting].first) = i;
}

static gboolean
members_agree (const ClewCollectiveInstances *meetings, const ClewCollectiveInstance *meeting)
{
  gint32 root = CLEW_NO_PEER;

  for (guint32 i = 0; i < meeting->n_seats; i++)
    {
      const ClewParticipant *seat = clew_collective_instance_seat (meetings, meeting, i);

      if (root == CLEW_NO_PEER)
        root = clew_participant_root (seat);
      if (seat->shape->word != clew_collective_instance_seat (meetings, meeting, 0)->shape->word
          || (clew_participant_root (seat) != root && clew_participant_root (seat) != CLEW_NO_PEER))
        return FALSE;
    }
  return TRUE;
}

ClewCollectiveInstances *
clew_collective_instances_new (const ClewTrace *trace)
{
  ClewCollectiveInstances *meetings = g_new (ClewCollectiveInstances, 1);

  meetings->seats = list_seats (trace, &meetings->joined);
  meetings->meetings = g_array_new (FALSE, TRUE, sizeof (ClewCollectiveInstance));
  meetings->attendance = clew_indices_new ();
  count_seats (meetings->seats, clew_trace_n_comms (trace));
  allow_for_refused_calls (meetings->seats, clew_trace_n_comms (trace));
  number_meetings (meetings, clew_trace_n_comms (trace));
  take_attendance (meetings);
  for (guint i = 0; i < meetings->meetings->len; i++)
    {
      ClewCollectiveInstance *meeting =
          &g_array_index (meetings->meetings, ClewCollectiveInstance, i);

      meeting->agreed = members_agree (meetings, meeting);
      meeting->is_derailed =
          meeting->number > 0 && (meeting[-1].is_derailed || !meeting[-1].agreed);
    }
  return meetings;
}

void
clew_collective_instances_free (ClewCollectiveInstances *meetings)
{
  g_array_unref (meetings->seats);
  g_array_unref (meetings->meetings);
  g_array_unref (meetings->attendance);
  g_free (meetings->joined);
  g_free (meetings);
}

GArray *
clew_collective_instance_absentees (const ClewCollectiveInstances *meetings, const ClewTrace *trace,
                                    const ClewCollectiveInstance *meeting)
{
  GArray *ranks = g_array_copy (
      (GArray *) clew_trace_list (trace, clew_trace_comm (trace, meeting->comm)->members));
  guint32 n_seen = 0;
  guint kept = 0;

  clew_indices_sort_unique (ranks);
  for (guint i = 0; i < ranks->len; i++)
    {
      const ClewParticipant *seat = n_seen < meeting->n_seats
                                        ? clew_collective_instance_seat (meetings, meeting, n_seen)
                                        : NULL;
      gboolean has_seat = seat != NULL && seat->shape->rank == CLEW_INDEX (ranks, i);

      n_seen += has_seat;
      if (!has_seat || seat->was_refused)
        CLEW_INDEX (ranks, kept++) = CLEW_INDEX (ranks, i);
    }
  return g_array_set_size (ranks, kept);
}
