/* Collectives whose members disagree, or stay away. Only a communicator's first is reported, as
 * it puts the later ones out of step. */

#include "clew-check-private.h"

#define MOST_CAMPS 4

/* Members that made the same call at the same line. */
typedef struct
{
  const ClewSeat *seat;
  GArray *ranks;
} Camp;

static void
clear_camp (gpointer camp)
{
  g_array_unref (((Camp *) camp)->ranks);
}

static ClewPlace
place_of (const ClewSeat *seat)
{
  return (ClewPlace){ seat->shape->rank, seat->call, seat->event };
}

static GArray *
find_camps (const ClewChecker *checker, const ClewMeeting *meeting)
{
  GArray *camps = g_array_new (FALSE, FALSE, sizeof (Camp));
  g_autoptr (ClewTable) table = clew_table_new ();

  g_array_set_clear_func (camps, clear_camp);
  for (guint32 i = 0; i < meeting->n_seats; i++)
    {
      const ClewSeat *seat = clew_meeting_seat (checker->meetings, meeting, i);
      gintptr key[] = { (gintptr) seat->shape->word, clew_seat_root (seat),
                        clew_place_site (checker->trace, place_of (seat)) };
      guint32 camp = clew_table_add (table, key, sizeof key);

      if (camp == camps->len)
        g_array_append_vals (camps, (&(Camp){ seat, clew_indices_new () }), 1);
      clew_indices_add (g_array_index (camps, Camp, camp).ranks, seat->shape->rank);
    }
  return camps;
}

static void
describe_camp (ClewFinding *finding, const ClewTrace *trace, const Camp *camp)
{
  const ClewSeat *seat = camp->seat;
  const char *name = clew_trace_call (trace, seat->shape->rank, seat->call).signature->name;
  const char *call = name != NULL ? name : seat->shape->word;
  g_autofree char *ranks = clew_phrase_ranks (camp->ranks);
  g_autofree char *at = clew_finding_cite (finding, trace, place_of (seat));

  if (clew_seat_root (seat) == CLEW_NO_PEER)
    /* Translators: "rank 3" or "ranks 0..7", an MPI call, and " at FILE:LINE" or nothing. */
    clew_finding_say (finding, ngettext ("%s called %s%s", "%s called %s%s", camp->ranks->len),
                      ranks, call, at);
  else
    clew_finding_say (
        finding,
        ngettext ("%s called %s with root %d%s", "%s called %s with root %d%s", camp->ranks->len),
        ranks, call, clew_seat_root (seat), at);
}

static void
describe_meeting (ClewFinding *finding, const ClewTrace *trace, const ClewMeeting *meeting,
                  const GArray *absent)
{
  g_autofree char *ranks = absent != NULL ? clew_phrase_ranks (absent) : NULL;
  guint32 comm = clew_trace_comm (trace, meeting->comm)->id;

  if (absent == NULL)
    clew_finding_say (finding, _ ("the members disagree on collective %u of communicator %u"),
                      meeting->number, comm);
  else
    clew_finding_say (finding,
                      ngettext ("%s finished without joining collective %u of communicator %u",
                                "%s finished without joining collective %u of communicator %u",
                                absent->len),
                      ranks, meeting->number, comm);
}

/* @absent (nullable) are the members that finished without it. */
static void
report (ClewChecker *checker, const ClewMeeting *meeting, const GArray *absent)
{
  const ClewTrace *trace = checker->trace;
  g_autoptr (GArray) camps = find_camps (checker, meeting);
  g_autoptr (GArray) sites = clew_indices_new ();
  ClewFinding *finding;

  for (guint i = 0; i < camps->len; i++)
    clew_indices_add (sites,
                      clew_place_site (trace, place_of (g_array_index (camps, Camp, i).seat)));
  finding = clew_checker_count (checker, CLEW_FINDING_COLLECTIVE_MISMATCH, CLEW_INDICES (sites),
                                sites->len,
                                clew_meeting_seat (checker->meetings, meeting, 0)->shape->rank);
  for (guint32 i = 1; i < meeting->n_seats; i++)
    clew_indices_add (finding->ranks,
                      clew_meeting_seat (checker->meetings, meeting, i)->shape->rank);
  if (absent != NULL)
    g_array_append_vals (finding->ranks, absent->data, absent->len);
  if (finding->count > 1)
    return;

  describe_meeting (finding, trace, meeting, absent);
  for (guint i = 0; i < MIN (camps->len, MOST_CAMPS); i++)
    describe_camp (finding, trace, &g_array_index (camps, Camp, i));
  if (camps->len > MOST_CAMPS)
    clew_finding_say (finding, _ ("the other members made yet other calls"));
}

/* Returns: (transfer full) (nullable): the absent members that can no longer come. */
static GArray *
find_deserters (const ClewChecker *checker, const ClewMeeting *meeting)
{
  const ClewTrace *trace = checker->trace;
  g_autoptr (GArray) absent = NULL;
  guint kept = 0;

  /* They would have been missing at the one before, if that had as few. */
  if (!checker->has_true_end
      || meeting->n_seats
             == (meeting->number > 0
                     ? meeting[-1].n_seats
                     : clew_trace_list (trace, clew_trace_comm (trace, meeting->comm)->members)
                           ->len))
    return NULL;
  absent = clew_meeting_absentees (checker->meetings, trace, meeting);
  for (guint i = 0; i < absent->len; i++)
    if (trace->ranks[CLEW_INDEX (absent, i)].finalized)
      CLEW_INDEX (absent, kept++) = CLEW_INDEX (absent, i);
  return kept > 0 ? g_array_set_size (g_steal_pointer (&absent), kept) : NULL;
}

void
clew_check_collectives (ClewChecker *checker)
{
  guint32 reported_comm = CLEW_NONE;

  for (guint32 i = 0; i < checker->meetings->meetings->len; i++)
    {
      const ClewMeeting *meeting = clew_meetings_get (checker->meetings, i);
      g_autoptr (GArray) deserters = NULL;

      if (meeting->comm == reported_comm
          || (meeting->agreed && (deserters = find_deserters (checker, meeting)) == NULL))
        continue;
      report (checker, meeting, deserters);
      reported_comm = meeting->comm;
    }
}
