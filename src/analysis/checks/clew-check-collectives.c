/* Collectives whose members disagree, or stay away. Only a communicator's first is reported, as
 * it puts the later ones out of step. Where the callers show that the ranks had parted before, the
 * report starts there. */

#include "clew-builder.h"
#include "clew-check-private.h"
#include "clew-collective.h"
#include "clew-parting.h"
#include "clew-size-mismatch.h"
#include "clew-wait-for-graph.h"

#define MOST_GROUPS 4

/* As .n_agreeing, it marks a group that disagrees with no other, which puts it last. */
#define NEUTRAL G_MAXUINT32

/* What members must agree on. It has no padding, so that it can be hashed. */
typedef struct
{
  const char *word;
  gint32 root;
  gboolean was_refused;
  guint64 sizes[2];
  guint64 checksum;
} Arguments;

/* Members that made the same call by the same call path. */
typedef struct
{
  ClewPlace place;
  const ClewParticipant *participant; /* NULL for ranks that finished without the collective */
  GArray *ranks;
  guint32 arguments;
  guint32 path;
  guint32 n_agreeing; /* how many members have the same arguments, at whichever line */
} Group;

typedef struct
{
  const ClewTrace *trace;
  const ClewCollectiveInstances *instances;
  const ClewCollectiveInstance *instance;
  const ClewSizeChecker *sizes;
  ClewSizeMismatch mismatch;
  ClewCallPaths *paths;
  GArray *groups; /* the odd ones first */
  char *comm;
  ClewFinding *finding;
} Report;

static void
clear_group (gpointer group)
{
  g_array_unref (((Group *) group)->ranks);
}

static void
clear_report (Report *report)
{
  g_array_unref (report->groups);
  g_free (report->comm);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Report, clear_report)

static Group *
get_group (const Report *report, guint index)
{
  return &g_array_index (report->groups, Group, index);
}

static ClewPlace
place_of (const ClewParticipant *participant)
{
  return (ClewPlace){ participant->shape->rank, participant->call, participant->event };
}

static ClewCollectivePattern
pattern_of (const ClewParticipant *participant)
{
  return clew_collective_pattern (clew_collective_find_call (participant->shape->word)->number);
}

/* Returns: the sizes that all members must share; a side that has none takes the other's. */
static ClewSizes
common_sizes (const ClewParticipant *participant)
{
  ClewSizes sizes = clew_participant_sizes (participant);
  ClewCollectivePattern pattern = pattern_of (participant);

  if (sizes.expected == CLEW_UNKNOWN_SIZE || pattern == CLEW_COLLECTIVE_PATTERN_REDUCE_SCATTER)
    sizes.expected = sizes.sent;
  if (sizes.sent == CLEW_UNKNOWN_SIZE || pattern == CLEW_COLLECTIVE_PATTERN_ALLGATHERV)
    sizes.sent = sizes.expected;
  return sizes;
}

static Arguments
arguments_of (const Report *report, const ClewParticipant *participant)
{
  Arguments arguments = { participant->shape->word, clew_participant_root (participant),
                          participant->was_refused };

  if (report->mismatch.verdict == CLEW_SIZES_DIFFER)
    {
      ClewSizes sizes = common_sizes (participant);
      gboolean is_second = clew_size_checker_is_second (report->sizes, participant);

      arguments.sizes[is_second] = sizes.sent;
      arguments.sizes[!is_second] = sizes.expected;
      arguments.checksum = sizes.checksum;
    }
  return arguments;
}

/* A member that names no root or no size is at odds with nobody for that. */
static gboolean
is_neutral (const Report *report, const ClewParticipant *participant)
{
  if (report->mismatch.verdict == CLEW_SIZES_DIFFER)
    return common_sizes (participant).sent == CLEW_UNKNOWN_SIZE;
  return clew_participant_root (participant) == CLEW_NO_PEER
         && clew_trace_comm (report->trace, participant->shape->comm)->first_group > 0
         && clew_mpi_call_is (clew_collective_find_call (participant->shape->word),
                              CLEW_TRAIT_ROOTED);
}

static void
add_to_group (Report *report, ClewTable *table, Group group)
{
  guint32 index;

  group.path = clew_call_paths_add (report->paths, clew_place_site (report->trace, group.place));
  index = clew_table_add (table, (guint32[]){ group.arguments, group.path }, 2 * sizeof (guint32));
  if (index == report->groups->len)
    {
      group.ranks = clew_indices_new ();
      g_array_append_val (report->groups, group);
    }
  clew_indices_add (get_group (report, index)->ranks, group.place.rank);
}

static int
compare_groups (gconstpointer a, gconstpointer b)
{
  return clew_compare_indices (&((const Group *) a)->n_agreeing, &((const Group *) b)->n_agreeing);
}

/* @absent (nullable) are the members that finished without the collective. */
static void
find_groups (Report *report, const ClewStandings *standings, const GArray *absent)
{
  g_autoptr (ClewTable) all_arguments = clew_table_new ();
  g_autoptr (ClewTable) table = clew_table_new ();
  g_autofree guint32 *n_agreeing = g_new0 (guint32, report->instance->n_participants);

  for (guint32 i = 0; i < report->instance->n_participants; i++)
    {
      const ClewParticipant *participant =
          clew_collective_instance_participant (report->instances, report->instance, i);
      Arguments arguments = arguments_of (report, participant);
      Group group = { place_of (participant), participant,
                      .arguments = clew_table_add (all_arguments, &arguments, sizeof arguments) };

      add_to_group (report, table, group);
      n_agreeing[group.arguments]++;
    }
  for (guint i = 0; i < report->groups->len; i++)
    {
      Group *group = get_group (report, i);

      if (is_neutral (report, group->participant))
        group->n_agreeing = NEUTRAL;
      else if (absent != NULL)
        group->n_agreeing = group->participant->was_refused ? 0 : report->instance->n_participants;
      else
        group->n_agreeing = n_agreeing[group->arguments];
    }
  for (guint i = 0; absent != NULL && i < absent->len; i++)
    {
      guint32 rank = CLEW_INDEX (absent, i);
      ClewPlace place = { rank, standings->ranks[rank].finalize, CLEW_NONE };

      if (place.call != CLEW_NONE)
        add_to_group (report, table,
                      (Group){ place, .arguments = CLEW_NONE, .n_agreeing = absent->len });
    }
  g_array_sort (report->groups, compare_groups);
}

/* The phrases return: (transfer full). */

static char *
phrase_bytes (guint64 size)
{
  return g_strdup_printf (ngettext ("%llu byte", "%llu bytes", size), (unsigned long long) size);
}

static const char *
name_call (const Report *report, const ClewParticipant *participant)
{
  const char *name =
      clew_trace_call (report->trace, participant->shape->rank, participant->call).signature->name;

  return name != NULL ? name : participant->shape->word;
}

/* " with root 1", " with 8 bytes", or nothing. */
static char *
phrase_arguments (const Report *report, const ClewParticipant *participant)
{
  ClewSizes sizes = common_sizes (participant);
  g_autofree char *sent = phrase_bytes (sizes.sent);
  g_autofree char *expected = phrase_bytes (sizes.expected);
  g_autofree char *own = phrase_bytes (clew_participant_sizes (participant).expected);

  if (participant->was_refused)
    /* Translators: this and the next five follow a phrase such as "rank 3 called MPI_Gather". */
    return g_strdup (_ (" with arguments that MPI refused"));
  if (report->mismatch.verdict != CLEW_SIZES_DIFFER || sizes.sent == CLEW_UNKNOWN_SIZE)
    return clew_participant_root (participant) != CLEW_NO_PEER
               ? g_strdup_printf (_ (" with root %d"), clew_participant_root (participant))
               : g_strdup ("");
  if (pattern_of (participant) == CLEW_COLLECTIVE_PATTERN_ALLGATHERV)
    return g_strdup_printf (_ (" with counts for %s in all"), expected);
  if (pattern_of (participant) == CLEW_COLLECTIVE_PATTERN_REDUCE_SCATTER)
    return g_strdup_printf (_ (" with %s in all and a block of %s"), sent, own);
  if (sizes.sent != sizes.expected)
    return g_strdup_printf (_ (" to send blocks of %s and receive blocks of %s"), sent, expected);
  return g_strdup_printf (_ (" with %s"), sent);
}

/* " at halo.c:10, from main.c:16", where another group came to that line from elsewhere. */
static char *
cite_group (const Report *report, const Group *group)
{
  g_autofree char *at = clew_finding_cite (report->finding, report->trace, group->place);
  g_autoptr (GArray) others = clew_indices_new ();
  GString *text = g_string_new (at);

  for (guint i = 0; i < report->groups->len; i++)
    clew_indices_add (others, get_group (report, i)->path);
  clew_call_paths_append_fork (text, report->paths, group->path, others);
  return g_string_free (text, FALSE);
}

/* "ranks 0..2 called MPI_Bcast with root 1 at gauss.c:41". It cites the group's call. */
static char *
phrase_group (const Report *report, const Group *group)
{
  g_autofree char *ranks = clew_phrase_ranks (group->ranks);
  g_autofree char *at = cite_group (report, group);
  g_autofree char *arguments =
      group->participant != NULL ? phrase_arguments (report, group->participant) : g_strdup ("");
  const char *call =
      group->participant != NULL ? name_call (report, group->participant) : "MPI_Finalize";

  /* Translators: like "rank 3", "MPI_Bcast", " with root 1" or nothing, and " at FILE:LINE". */
  return g_strdup_printf (ngettext ("%s called %s%s%s", "%s called %s%s%s", group->ranks->len),
                          ranks, call, arguments, at);
}

/* Returns: the first of the largest groups that are at odds with the odd one, or 0 if none is. */
static guint
find_counterpart (const Report *report)
{
  guint found = 0;

  for (guint i = 1; i < report->groups->len; i++)
    {
      const Group *group = get_group (report, i);

      if (group->arguments != get_group (report, 0)->arguments && group->n_agreeing != NEUTRAL
          && (found == 0 || group->n_agreeing > get_group (report, found)->n_agreeing))
        found = i;
    }
  return found;
}

/* Says who disagrees with whom. Returns: the group that find_counterpart chose. */
static guint
describe_disagreement (const Report *report)
{
  guint counterpart = find_counterpart (report);
  g_autofree char *odd = phrase_group (report, get_group (report, 0));
  g_autofree char *other =
      counterpart > 0 ? phrase_group (report, get_group (report, counterpart)) : NULL;

  if (other != NULL)
    /* Translators: each string is like "rank 3 called MPI_Bcast at FILE:LINE". */
    clew_finding_say (report->finding, _ ("%s, but %s"), odd, other);
  else
    clew_finding_say (report->finding, "%s", odd);
  return counterpart;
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
  const ClewParticipant *participant =
      mismatch->receiver != NULL ? mismatch->receiver : get_group (report, 0)->participant;
  g_autofree char *at = clew_finding_cite (report->finding, report->trace, place_of (participant));
  g_autofree char *sent = phrase_bytes (mismatch->sent);
  g_autofree char *expected = phrase_bytes (mismatch->expected);

  if (mismatch->receiver != NULL)
    clew_finding_say (report->finding,
                      _ ("the counts of rank %u in %s%s do not fit what the members send: it "
                         "expects %s in all, and they send %s"),
                      participant->shape->rank, name_call (report, participant), at, expected,
                      sent);
  else
    clew_finding_say (report->finding,
                      _ ("the counts in %s%s do not fit each other: the members send %s in all, "
                         "and expect %s"),
                      name_call (report, participant), at, sent, expected);
}

/* Gives a line to each group from @first on, but for @skipped. */
static void
list_groups (const Report *report, guint first, guint skipped)
{
  gboolean has_more = FALSE;

  for (guint i = first; i < report->groups->len; i++)
    {
      g_autofree char *line = i != skipped ? phrase_group (report, get_group (report, i)) : NULL;

      if (line != NULL && i < MOST_GROUPS)
        clew_finding_say (report->finding, "%s", line);
      has_more |= line != NULL && i >= MOST_GROUPS;
    }
  if (has_more)
    clew_finding_say (report->finding, _ ("the other members made yet other calls"));
}

static void
describe (const Report *report, const GArray *absent)
{
  ClewSizeVerdict verdict = report->mismatch.verdict;
  guint32 number = report->instance->number;
  g_autofree char *ranks = absent != NULL ? clew_phrase_ranks (absent) : NULL;

  if (verdict == CLEW_SIZES_AGREE || verdict == CLEW_SIZES_DIFFER)
    list_groups (report, 1, describe_disagreement (report));
  else
    {
      (verdict == CLEW_SIZES_TOTAL ? describe_totals : describe_block) (report);
      list_groups (report, 0, CLEW_NONE);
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

static Report
start_report (const ClewChecker *checker, const ClewSizeChecker *sizes,
              const ClewCollectiveInstance *instance, ClewSizeMismatch mismatch,
              const GArray *absent)
{
  Report report = { checker->trace, checker->instances, instance, sizes, mismatch, checker->paths };
  GString *comm = g_string_new (NULL);

  clew_append_comm (comm, checker->trace, instance->comm);
  report.comm = g_string_free (comm, FALSE);
  report.groups = g_array_new (FALSE, FALSE, sizeof (Group));
  g_array_set_clear_func (report.groups, clear_group);
  find_groups (&report, checker->standings, absent);
  return report;
}

static void
count_finding (ClewChecker *checker, Report *report)
{
  const ClewCollectiveInstance *instance = report->instance;
  g_autoptr (GArray) paths = clew_indices_new ();

  for (guint i = 0; i < report->groups->len; i++)
    clew_indices_add (paths, get_group (report, i)->path);
  clew_indices_sort_unique (paths);
  report->finding =
      clew_checker_count (checker, CLEW_FINDING_COLLECTIVE_MISMATCH, CLEW_INDICES (paths),
                          paths->len, get_group (report, 0)->place.rank);
  for (guint32 i = 0; i < instance->n_participants; i++)
    clew_indices_add (
        report->finding->ranks,
        clew_collective_instance_participant (checker->instances, instance, i)->shape->rank);
}

/* Sets the two @ranks that parted against each other, by their callers alone. The odd one out is
 * the one that fewer ranks went along with, or else the first. */
static void
oppose_groups (Report *report, const guint32 ranks[2])
{
  for (guint i = 0; i < report->groups->len; i++)
    {
      Group *group = get_group (report, i);

      group->arguments = i;
      group->n_agreeing = NEUTRAL;
      for (guint side = 0; side < 2; side++)
        if (bsearch (&ranks[side], group->ranks->data, group->ranks->len, sizeof (guint32),
                     clew_compare_indices)
            != NULL)
          group->n_agreeing = 2 * group->ranks->len + side;
    }
  g_array_sort (report->groups, compare_groups);
}

/* Reports where @ranks parted before @instance, if their callers show that.
 * Returns: (transfer none) (nullable): the finding. */
static ClewFinding *
report_parting (ClewChecker *checker, const ClewCollectiveInstance *instance,
                const guint32 ranks[2])
{
  ClewParting parting;

  if (clew_find_parting (checker->trace, checker->instances, instance, checker->paths, ranks,
                         &parting))
    {
      g_auto (Report) report =
          start_report (checker, NULL, instance - (instance->number - parting.number),
                        (ClewSizeMismatch){ CLEW_SIZES_AGREE }, NULL);

      oppose_groups (&report, (guint32[]){ parting.rank, ranks[ranks[0] == parting.rank] });
      count_finding (checker, &report);
      report.finding->is_parting = TRUE;
      if (report.finding->count > 1)
        return report.finding;
      list_groups (&report, 1, describe_disagreement (&report));
      clew_finding_say (report.finding,
                        _ ("MPI took these calls for one, collective %u of %s, and the ranks were "
                           "out of step from then on"),
                        parting.number, report.comm);
      clew_finding_say (report.finding, _ ("that came to light at collective %u:"),
                        instance->number);
      return report.finding;
    }
  return NULL;
}

/* Finds two ranks that are at odds. Returns: whether there are any. */
static gboolean
find_opponents (const Report *report, guint32 ranks[2])
{
  const ClewSizeMismatch *mismatch = &report->mismatch;
  guint counterpart = find_counterpart (report);

  ranks[0] = get_group (report, 0)->place.rank;
  ranks[1] =
      get_group (report, counterpart > 0 ? counterpart : report->groups->len - 1)->place.rank;
  if (counterpart == 0 && mismatch->sender != NULL && mismatch->receiver != NULL)
    {
      ranks[0] = mismatch->sender->shape->rank;
      ranks[1] = mismatch->receiver->shape->rank;
    }
  return ranks[0] != ranks[1];
}

/* @absent (nullable) are the members that finished without it. */
static void
report_instance (ClewChecker *checker, const ClewSizeChecker *sizes,
                 const ClewCollectiveInstance *instance, ClewSizeMismatch mismatch,
                 const GArray *absent)
{
  g_auto (Report) report = start_report (checker, sizes, instance, mismatch, absent);
  guint32 ranks[2];

  if (find_opponents (&report, ranks))
    report.finding = report_parting (checker, instance, ranks);
  if (report.finding == NULL)
    count_finding (checker, &report);
  if (absent != NULL)
    g_array_append_vals (report.finding->ranks, absent->data, absent->len);
  if (report.finding->count == 1)
    describe (&report, absent);
}

/* A call that was refused is the program's to handle, unless it leaves another member waiting. */
static gboolean
has_new_absentees (const ClewChecker *checker, const ClewCollectiveInstance *instance)
{
  const ClewComm *comm = clew_trace_comm (checker->trace, instance->comm);
  gboolean has_refused = FALSE;
  gboolean has_waiting = FALSE;

  for (guint32 i = 0; i < instance->n_participants; i++)
    {
      const ClewParticipant *participant =
          clew_collective_instance_participant (checker->instances, instance, i);

      has_refused |= participant->was_refused;
      has_waiting |=
          participant->last_call != CLEW_NONE
          && (clew_trace_call (checker->trace, participant->shape->rank, participant->last_call)
                  .signature->flags
              & (CLEW_CALL_OPEN | CLEW_CALL_FAILED_POLL));
    }
  if (has_refused && has_waiting)
    return TRUE;
  /* Any others would have been missing at the one before, if that had as few. */
  return instance->n_participants
         != (instance->number > 0 ? instance[-1].n_participants
                                  : clew_trace_list (checker->trace, comm->members)->len);
}

/* Returns: (transfer full) (nullable): the absent members that can no longer come. */
static GArray *
find_missing (const ClewChecker *checker, const ClewCollectiveInstance *instance)
{
  const ClewTrace *trace = checker->trace;
  g_autoptr (GArray) absent = NULL;
  guint kept = 0;

  if (!checker->has_true_end || !has_new_absentees (checker, instance))
    return NULL;
  absent = clew_collective_instance_absentees (checker->instances, trace, instance);
  for (guint i = 0; i < absent->len; i++)
    if (clew_standings_has_finished (checker->standings, CLEW_INDEX (absent, i))
        && !clew_rank_has_gaps (trace, CLEW_INDEX (absent, i)))
      CLEW_INDEX (absent, kept++) = CLEW_INDEX (absent, i);
  return kept > 0 ? g_array_set_size (g_steal_pointer (&absent), kept) : NULL;
}

static gboolean
is_stuck (const ClewChecker *checker, guint32 rank)
{
  return clew_wait_node_is_stuck (CLEW_WAIT_NODE (checker->graph, rank));
}

/* A collective that hangs while other members hang elsewhere is a deadlock, and left to that check.
 * But it may be the end of a parting. Returns: whether it reported one. */
static gboolean
report_parting_before_hang (ClewChecker *checker, const ClewCollectiveInstance *instance)
{
  g_autoptr (GArray) absent = NULL;
  guint32 ranks[2] = { CLEW_NONE, CLEW_NONE };

  if (checker->graph == NULL || !has_new_absentees (checker, instance))
    return FALSE;
  absent = clew_collective_instance_absentees (checker->instances, checker->trace, instance);
  for (guint32 i = 0; i < instance->n_participants && ranks[0] == CLEW_NONE; i++)
    {
      const ClewParticipant *own =
          clew_collective_instance_participant (checker->instances, instance, i);

      if (own->event == CLEW_NONE && own->last_call != CLEW_NONE
          && is_stuck (checker, own->shape->rank))
        ranks[0] = own->shape->rank;
    }
  for (guint i = 0; i < absent->len && ranks[1] == CLEW_NONE; i++)
    if (is_stuck (checker, CLEW_INDEX (absent, i)))
      ranks[1] = CLEW_INDEX (absent, i);
  return ranks[0] != CLEW_NONE && ranks[1] != CLEW_NONE
         && report_parting (checker, instance, ranks) != NULL;
}

/* Returns: whether @comm stands for a persistent collective whose creation is already a finding. */
static gboolean
is_made_amiss (const ClewChecker *checker, guint32 comm)
{
  const ClewComm *own = clew_trace_comm (checker->trace, comm);

  if (!clew_mpi_call_is (clew_find_call_info (own->name), CLEW_TRAIT_PERSISTENT))
    return FALSE;
  CLEW_FOREACH_POINTER (const ClewFinding, finding, checker->findings)
    for (guint at = 0;
         finding->kind == CLEW_FINDING_COLLECTIVE_MISMATCH && at < finding->places->len; at++)
      {
        ClewPlace place = g_array_index (finding->places, ClewPlace, at);

        if (clew_trace_call (checker->trace, place.rank, place.call).signature->site == own->site)
          return TRUE;
      }
  return FALSE;
}

void
clew_check_collectives (ClewChecker *checker)
{
  g_autoptr (ClewSizeChecker) sizes = clew_size_checker_new (checker->trace, checker->instances);
  guint32 reported_comm = CLEW_NONE;

  for (guint32 i = 0; i < checker->instances->all->len; i++)
    {
      const ClewCollectiveInstance *instance =
          clew_collective_instances_get (checker->instances, i);
      ClewSizeMismatch mismatch = { CLEW_SIZES_AGREE };
      g_autoptr (GArray) missing = NULL;

      if (instance->comm == reported_comm || instance->is_guess
          || (!instance->agreed && is_made_amiss (checker, instance->comm)))
        continue;
      if (instance->agreed)
        mismatch = clew_size_checker_check (sizes, instance);
      if (!instance->agreed || mismatch.verdict != CLEW_SIZES_AGREE
          || (missing = find_missing (checker, instance)) != NULL)
        report_instance (checker, sizes, instance, mismatch, missing);
      else if (!report_parting_before_hang (checker, instance))
        continue;
      reported_comm = instance->comm;
    }
}
