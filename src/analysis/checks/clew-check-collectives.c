/* Collectives whose members disagree, or stay away. Only a communicator's first is reported, as
 * it puts the later ones out of step. */

#include "clew-check-private.h"
#include "clew-collective.h"
#include "clew-size-mismatch.h"

#define MOST_CAMPS 4

/* The support of a camp that is at odds with no other, which puts it last. */
#define NEUTRAL G_MAXUINT32

/* What members must agree on. It has no padding, so that it can be hashed. */
typedef struct
{
  const char *word;
  gint32 root;
  gboolean was_refused;
  guint64 sizes[2];
  guint64 checksum;
} Terms;

/* Members that made the same call at the same line. */
typedef struct
{
  ClewPlace place;
  const ClewParticipant *seat; /* NULL for ranks that finished without the collective */
  GArray *ranks;
  guint32 terms;
  guint32 support; /* how many members have the same terms, at whichever line */
} Camp;

typedef struct
{
  const ClewTrace *trace;
  const ClewCollectiveInstances *meetings;
  const ClewCollectiveInstance *meeting;
  const ClewSizeChecker *sizes;
  ClewSizeMismatch mismatch;
  GArray *camps; /* the odd ones first */
  char *comm;
  ClewFinding *finding;
} Report;

static void
clear_camp (gpointer camp)
{
  g_array_unref (((Camp *) camp)->ranks);
}

static void
clear_report (Report *report)
{
  g_array_unref (report->camps);
  g_free (report->comm);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Report, clear_report)

static Camp *
get_camp (const Report *report, guint index)
{
  return &g_array_index (report->camps, Camp, index);
}

static ClewPlace
place_of (const ClewParticipant *seat)
{
  return (ClewPlace){ seat->shape->rank, seat->call, seat->event };
}

static ClewCollectivePattern
pattern_of (const ClewParticipant *seat)
{
  return clew_collective_pattern (clew_collective_find_call (seat->shape->word)->number);
}

/* Returns: the sizes that all members must share; a side that has none takes the other's. */
static ClewSizes
common_sizes (const ClewParticipant *seat)
{
  ClewSizes sizes = clew_seat_sizes (seat);
  ClewCollectivePattern pattern = pattern_of (seat);

  if (sizes.expected == CLEW_UNKNOWN_SIZE || pattern == CLEW_COLLECTIVE_PATTERN_REDUCE_SCATTER)
    sizes.expected = sizes.sent;
  if (sizes.sent == CLEW_UNKNOWN_SIZE || pattern == CLEW_COLLECTIVE_PATTERN_ALLGATHERV)
    sizes.sent = sizes.expected;
  return sizes;
}

static Terms
terms_of (const Report *report, const ClewParticipant *seat)
{
  Terms terms = { seat->shape->word, clew_participant_root (seat), seat->was_refused };

  if (report->mismatch.verdict == CLEW_SIZES_DIFFER)
    {
      ClewSizes sizes = common_sizes (seat);
      gboolean is_second = clew_size_checker_is_second (report->sizes, seat);

      terms.sizes[is_second] = sizes.sent;
      terms.sizes[!is_second] = sizes.expected;
      terms.checksum = sizes.checksum;
    }
  return terms;
}

/* A member that names no root or no size is at odds with nobody for that. */
static gboolean
stands_by (const Report *report, const ClewParticipant *seat)
{
  if (report->mismatch.verdict == CLEW_SIZES_DIFFER)
    return common_sizes (seat).sent == CLEW_UNKNOWN_SIZE;
  return clew_participant_root (seat) == CLEW_NO_PEER
         && clew_trace_comm (report->trace, seat->shape->comm)->first_group > 0
         && clew_mpi_call_is (clew_collective_find_call (seat->shape->word), CLEW_TRAIT_ROOTED);
}

static void
add_to_camp (Report *report, ClewTable *table, Camp camp)
{
  guint32 key[] = { camp.terms, clew_place_site (report->trace, camp.place) };
  guint32 index = clew_table_add (table, key, sizeof key);

  if (index == report->camps->len)
    {
      camp.ranks = clew_indices_new ();
      g_array_append_val (report->camps, camp);
    }
  clew_indices_add (get_camp (report, index)->ranks, camp.place.rank);
}

static int
compare_camps (gconstpointer a, gconstpointer b)
{
  return clew_compare_indices (&((const Camp *) a)->support, &((const Camp *) b)->support);
}

/* @absent (nullable) are the members that finished without the collective. */
static void
find_camps (Report *report, const ClewStandings *standings, const GArray *absent)
{
  g_autoptr (ClewTable) all_terms = clew_table_new ();
  g_autoptr (ClewTable) table = clew_table_new ();
  g_autofree guint32 *support = g_new0 (guint32, report->meeting->n_seats);

  for (guint32 i = 0; i < report->meeting->n_seats; i++)
    {
      const ClewParticipant *seat =
          clew_collective_instance_seat (report->meetings, report->meeting, i);
      Terms terms = terms_of (report, seat);
      Camp camp = { place_of (seat), seat,
                    .terms = clew_table_add (all_terms, &terms, sizeof terms) };

      add_to_camp (report, table, camp);
      support[camp.terms]++;
    }
  for (guint i = 0; i < report->camps->len; i++)
    {
      Camp *camp = get_camp (report, i);

      if (stands_by (report, camp->seat))
        camp->support = NEUTRAL;
      else if (absent != NULL)
        camp->support = camp->seat->was_refused ? 0 : report->meeting->n_seats;
      else
        camp->support = support[camp->terms];
    }
  for (guint i = 0; absent != NULL && i < absent->len; i++)
    {
      guint32 rank = CLEW_INDEX (absent, i);
      ClewPlace place = { rank, standings->ranks[rank].finalize, CLEW_NONE };

      if (place.call != CLEW_NONE)
        add_to_camp (report, table, (Camp){ place, .terms = CLEW_NONE, .support = absent->len });
    }
  g_array_sort (report->camps, compare_camps);
}

/* The phrases return: (transfer full). */

static char *
phrase_bytes (guint64 size)
{
  return g_strdup_printf (ngettext ("%llu byte", "%llu bytes", size), (unsigned long long) size);
}

static const char *
name_call (const Report *report, const ClewParticipant *seat)
{
  const char *name = clew_trace_call (report->trace, seat->shape->rank, seat->call).signature->name;

  return name != NULL ? name : seat->shape->word;
}

/* " with root 1", " with 8 bytes", or nothing. */
static char *
phrase_terms (const Report *report, const ClewParticipant *seat)
{
  ClewSizes sizes = common_sizes (seat);
  g_autofree char *sent = phrase_bytes (sizes.sent);
  g_autofree char *expected = phrase_bytes (sizes.expected);
  g_autofree char *own = phrase_bytes (clew_seat_sizes (seat).expected);

  if (seat->was_refused)
    /* Translators: this and the next five follow a phrase such as "rank 3 called MPI_Gather". */
    return g_strdup (_ (" with arguments that MPI refused"));
  if (report->mismatch.verdict != CLEW_SIZES_DIFFER || sizes.sent == CLEW_UNKNOWN_SIZE)
    return clew_participant_root (seat) != CLEW_NO_PEER
               ? g_strdup_printf (_ (" with root %d"), clew_participant_root (seat))
               : g_strdup ("");
  if (pattern_of (seat) == CLEW_COLLECTIVE_PATTERN_ALLGATHERV)
    return g_strdup_printf (_ (" with counts for %s in all"), expected);
  if (pattern_of (seat) == CLEW_COLLECTIVE_PATTERN_REDUCE_SCATTER)
    return g_strdup_printf (_ (" with %s in all and a block of %s"), sent, own);
  if (sizes.sent != sizes.expected)
    return g_strdup_printf (_ (" to send blocks of %s and receive blocks of %s"), sent, expected);
  return g_strdup_printf (_ (" with %s"), sent);
}

/* "ranks 0..2 called MPI_Bcast with root 1 at gauss.c:41". It cites the camp's call. */
static char *
phrase_camp (const Report *report, const Camp *camp)
{
  g_autofree char *ranks = clew_phrase_ranks (camp->ranks);
  g_autofree char *at = clew_finding_cite (report->finding, report->trace, camp->place);
  g_autofree char *terms = camp->seat != NULL ? phrase_terms (report, camp->seat) : g_strdup ("");
  const char *call = camp->seat != NULL ? name_call (report, camp->seat) : "MPI_Finalize";

  /* Translators: like "rank 3", "MPI_Bcast", " with root 1" or nothing, and " at FILE:LINE". */
  return g_strdup_printf (ngettext ("%s called %s%s%s", "%s called %s%s%s", camp->ranks->len),
                          ranks, call, terms, at);
}

/* Returns: the first of the largest camps that are at odds with the odd one, or 0 if none is. */
static guint
find_opponent (const Report *report)
{
  guint found = 0;

  for (guint i = 1; i < report->camps->len; i++)
    {
      const Camp *camp = get_camp (report, i);

      if (camp->terms != get_camp (report, 0)->terms && camp->support != NEUTRAL
          && (found == 0 || camp->support > get_camp (report, found)->support))
        found = i;
    }
  return found;
}

/* Says who is against whom. Returns: the opponent, as find_opponent does. */
static guint
describe_opposition (const Report *report)
{
  guint opponent = find_opponent (report);
  g_autofree char *odd = phrase_camp (report, get_camp (report, 0));
  g_autofree char *other = opponent > 0 ? phrase_camp (report, get_camp (report, opponent)) : NULL;

  if (other != NULL)
    /* Translators: each string is like "rank 3 called MPI_Bcast at FILE:LINE". */
    clew_finding_say (report->finding, _ ("%s, but %s"), odd, other);
  else
    clew_finding_say (report->finding, "%s", odd);
  return opponent;
}

static void
describe_block (const Report *report)
{
  const ClewSizeMismatch *mismatch = &report->mismatch;
  const ClewParticipant *odd = mismatch->receiver_is_odd ? mismatch->receiver : mismatch->sender;
  const ClewParticipant *other = mismatch->receiver_is_odd ? mismatch->sender : mismatch->receiver;
  g_autofree char *at_odd = clew_finding_cite (report->finding, report->trace, place_of (odd));
  g_autofree char *at_other = clew_finding_cite (report->finding, report->trace, place_of (other));
  g_autofree char *sent = phrase_bytes (mismatch->sent);
  g_autofree char *expected = phrase_bytes (mismatch->expected);
  g_autofree char *gap = phrase_bytes (MAX (mismatch->sent, mismatch->expected)
                                       - MIN (mismatch->sent, mismatch->expected));
  guint32 first = odd->shape->rank;
  guint32 second = other->shape->rank;

  if (mismatch->verdict == CLEW_SIZES_EXCESS)
    /* Translators: here and below, strings are like "8 bytes", "MPI_Gatherv", " at FILE:LINE". */
    clew_finding_say (report->finding,
                      mismatch->sent > mismatch->expected
                          ? _ ("rank %u sends %s more to rank %u in %s%s than rank %u expects%s")
                          : _ ("rank %u sends %s less to rank %u in %s%s than rank %u expects%s"),
                      first, gap, second, name_call (report, odd), at_odd, second, at_other);
  else if (mismatch->receiver_is_odd)
    clew_finding_say (report->finding,
                      _ ("rank %u expects %s from rank %u in %s%s, but rank %u sends %s%s"), first,
                      expected, second, name_call (report, odd), at_odd, second, sent, at_other);
  else
    clew_finding_say (report->finding,
                      _ ("rank %u sends %s to rank %u in %s%s, but rank %u expects %s%s"), first,
                      sent, second, name_call (report, odd), at_odd, second, expected, at_other);
  if (mismatch->verdict == CLEW_SIZES_EXCESS)
    clew_finding_say (report->finding, _ ("in all, %s are sent and %s expected"), sent, expected);
}

static void
describe_totals (const Report *report)
{
  const ClewSizeMismatch *mismatch = &report->mismatch;
  const ClewParticipant *seat =
      mismatch->receiver != NULL ? mismatch->receiver : get_camp (report, 0)->seat;
  g_autofree char *at = clew_finding_cite (report->finding, report->trace, place_of (seat));
  g_autofree char *sent = phrase_bytes (mismatch->sent);
  g_autofree char *expected = phrase_bytes (mismatch->expected);

  if (mismatch->receiver != NULL)
    clew_finding_say (report->finding,
                      _ ("the counts of rank %u in %s%s do not fit what the members send: it "
                         "expects %s in all, and they send %s"),
                      seat->shape->rank, name_call (report, seat), at, expected, sent);
  else
    clew_finding_say (report->finding,
                      _ ("the counts in %s%s do not fit each other: the members send %s in all, "
                         "and expect %s"),
                      name_call (report, seat), at, sent, expected);
}

/* Gives a line to each camp from @first on, but for @skipped. */
static void
list_camps (const Report *report, guint first, guint skipped)
{
  gboolean has_more = FALSE;

  for (guint i = first; i < report->camps->len; i++)
    {
      g_autofree char *line = i != skipped ? phrase_camp (report, get_camp (report, i)) : NULL;

      if (line != NULL && i < MOST_CAMPS)
        clew_finding_say (report->finding, "%s", line);
      has_more |= line != NULL && i >= MOST_CAMPS;
    }
  if (has_more)
    clew_finding_say (report->finding, _ ("the other members made yet other calls"));
}

static void
describe (const Report *report, const GArray *absent)
{
  ClewSizeVerdict verdict = report->mismatch.verdict;
  guint32 number = report->meeting->number;
  g_autofree char *ranks = absent != NULL ? clew_phrase_ranks (absent) : NULL;

  if (verdict == CLEW_SIZES_AGREE || verdict == CLEW_SIZES_DIFFER)
    list_camps (report, 1, describe_opposition (report));
  else
    {
      (verdict == CLEW_SIZES_TOTAL ? describe_totals : describe_block) (report);
      list_camps (report, 0, CLEW_NONE);
    }

  if (absent != NULL)
    /* Translators: here and below, the last string is like "MPI_COMM_WORLD". */
    clew_finding_say (report->finding,
                      ngettext ("%s finished without joining collective %u of %s",
                                "%s finished without joining collective %u of %s", absent->len),
                      ranks, number, report->comm);
  else if (verdict == CLEW_SIZES_AGREE)
    clew_finding_say (report->finding, _ ("the members disagree on collective %u of %s"), number,
                      report->comm);
  else
    clew_finding_say (report->finding,
                      _ ("the members disagree on the sizes in collective %u of %s"), number,
                      report->comm);
}

/* @absent (nullable) are the members that finished without it. */
static void
report_meeting (ClewChecker *checker, const ClewSizeChecker *sizes,
                const ClewCollectiveInstance *meeting, ClewSizeMismatch mismatch,
                const GArray *absent)
{
  g_auto (Report) report = { checker->trace, checker->meetings, meeting, sizes, mismatch };
  g_autoptr (GArray) sites = clew_indices_new ();
  GString *comm = g_string_new (NULL);

  clew_append_comm (comm, checker->trace, meeting->comm);
  report.comm = g_string_free (comm, FALSE);
  report.camps = g_array_new (FALSE, FALSE, sizeof (Camp));
  g_array_set_clear_func (report.camps, clear_camp);
  find_camps (&report, checker->standings, absent);

  for (guint i = 0; i < report.camps->len; i++)
    clew_indices_add (sites, clew_place_site (report.trace, get_camp (&report, i)->place));
  clew_indices_sort_unique (sites);
  report.finding =
      clew_checker_count (checker, CLEW_FINDING_COLLECTIVE_MISMATCH, CLEW_INDICES (sites),
                          sites->len, get_camp (&report, 0)->place.rank);
  for (guint32 i = 0; i < meeting->n_seats; i++)
    clew_indices_add (report.finding->ranks,
                      clew_collective_instance_seat (checker->meetings, meeting, i)->shape->rank);
  if (absent != NULL)
    g_array_append_vals (report.finding->ranks, absent->data, absent->len);
  if (report.finding->count == 1)
    describe (&report, absent);
}

/* A call that was refused is the program's to handle, unless it leaves another member waiting. */
static gboolean
has_new_absentees (const ClewChecker *checker, const ClewCollectiveInstance *meeting)
{
  const ClewComm *comm = clew_trace_comm (checker->trace, meeting->comm);
  gboolean has_refused = FALSE;
  gboolean has_waiting = FALSE;

  for (guint32 i = 0; i < meeting->n_seats; i++)
    {
      const ClewParticipant *seat = clew_collective_instance_seat (checker->meetings, meeting, i);

      has_refused |= seat->was_refused;
      has_waiting |=
          seat->last_call != CLEW_NONE
          && (clew_trace_call (checker->trace, seat->shape->rank, seat->last_call).signature->flags
              & (CLEW_CALL_OPEN | CLEW_CALL_FAILED_POLL));
    }
  if (has_refused && has_waiting)
    return TRUE;
  /* Any others would have been missing at the one before, if that had as few. */
  return meeting->n_seats
         != (meeting->number > 0 ? meeting[-1].n_seats
                                 : clew_trace_list (checker->trace, comm->members)->len);
}

/* Returns: (transfer full) (nullable): the absent members that can no longer come. */
static GArray *
find_deserters (const ClewChecker *checker, const ClewCollectiveInstance *meeting)
{
  const ClewTrace *trace = checker->trace;
  g_autoptr (GArray) absent = NULL;
  guint kept = 0;

  if (!checker->has_true_end || !has_new_absentees (checker, meeting))
    return NULL;
  absent = clew_collective_instance_absentees (checker->meetings, trace, meeting);
  for (guint i = 0; i < absent->len; i++)
    if (clew_trace_rank (trace, CLEW_INDEX (absent, i))->finalized)
      CLEW_INDEX (absent, kept++) = CLEW_INDEX (absent, i);
  return kept > 0 ? g_array_set_size (g_steal_pointer (&absent), kept) : NULL;
}

void
clew_check_collectives (ClewChecker *checker)
{
  g_autoptr (ClewSizeChecker) sizes = clew_size_checker_new (checker->trace, checker->meetings);
  guint32 reported_comm = CLEW_NONE;

  for (guint32 i = 0; i < checker->meetings->meetings->len; i++)
    {
      const ClewCollectiveInstance *meeting = clew_collective_instances_get (checker->meetings, i);
      ClewSizeMismatch mismatch = { CLEW_SIZES_AGREE };
      g_autoptr (GArray) deserters = NULL;

      if (meeting->comm == reported_comm)
        continue;
      if (meeting->agreed)
        mismatch = clew_size_checker_check (sizes, meeting);
      if (meeting->agreed && mismatch.verdict == CLEW_SIZES_AGREE
          && (deserters = find_deserters (checker, meeting)) == NULL)
        continue;
      report_meeting (checker, sizes, meeting, mismatch, deserters);
      reported_comm = meeting->comm;
    }
}
