/* Ranks that died: of a signal, by MPI_Abort, by an early exit, or of an error that MPI raised. */
#include "clew-check-errors.h"
#include "clew-script-ends.h"
#include "clew-user-site.h"

#define MOST_GROUPS 6

/* Ranks that got to the same line. */
typedef struct
{
  GArray *ranks;
  const char *call; /* NULL for ranks that were outside MPI */
  guint32 site;
  gboolean is_exact;
} Group;

static ClewFindingKind
kind_of (const ClewChecker *checker, guint32 rank, ClewPlace place)
{
  const ClewEnd *death = checker->standings->ranks[rank].death;

  switch (death->kind)
    {
    case CLEW_END_ABORT:
      return CLEW_FINDING_ABORT;
    case CLEW_END_EXIT:
    case CLEW_END_EXCEPTION:
    case CLEW_END_SCRIPT_EXIT:
      return CLEW_FINDING_EARLY_EXIT;
    case CLEW_END_ERROR:
      return clew_classify_error (checker, place, death->name);
    default:
      return CLEW_FINDING_CRASH;
    }
}

/* Returns: whether @function (nullable) is spelt as a call of MPI is, in C or Fortran. */
static gboolean
is_mpi_call (const char *function)
{
  return function != NULL && g_regex_match_simple ("^p?mpix?_", function, G_REGEX_CASELESS, 0);
}

/* Returns: (transfer none) (nullable): the function of a library that the user's line had called.
 */
static const char *
find_callee (const ClewChecker *checker, guint32 rank, const ClewThreadStanding *thread)
{
  const ClewTrace *trace = checker->trace;
  const ClewEnd *death = checker->standings->ranks[rank].death;
  const char *function;
  const char *entry;
  guint32 callee;

  clew_trace_choose_frame (trace, death->site, &entry, &callee);
  if (thread != NULL && thread->thread == death->thread && callee != 0 && thread->call != CLEW_NONE
      && (clew_trace_call (trace, rank, thread->call).signature->flags & CLEW_CALL_OPEN))
    return clew_call_name (trace, rank, thread->call);
  /* The line is already named with its entry. */
  if (entry != NULL)
    return NULL;
  function = clew_trace_site (trace, callee)->function;
  /* MPICH's calls jump at once to functions of these names. */
  if (death->kind == CLEW_END_ERROR && function != NULL && g_str_has_prefix (function, "internal_"))
    {
      g_autofree char *name = g_strconcat ("MPI_", function + strlen ("internal_"), NULL);

      return clew_intern (name);
    }
  /* After a tail call, the stack has only MPI's inner functions, which the program never called. */
  if (death->kind == CLEW_END_ERROR && callee != 0 && !is_mpi_call (function))
    return "MPI";
  return function != NULL && g_str_has_prefix (function, "PMPI_") ? function + 1 : function;
}

static void
describe_signal (ClewFinding *finding, const ClewEnd *death, guint32 rank, const char *at,
                 const char *callee)
{
  const char *name = death->name != NULL ? death->name : _ ("a signal");

  /* Translators: here and below, the strings are like "SIGSEGV" and " at FILE:LINE". */
  if (death->kind == CLEW_END_TERMINATED)
    clew_finding_say (finding, _ ("rank %u was killed by %s%s, which process %u sent to it alone"),
                      rank, name, at, (guint) death->detail);
  else if (callee != NULL)
    clew_finding_say (finding, _ ("rank %u died of %s%s, inside %s"), rank, name, at, callee);
  else
    clew_finding_say (finding, _ ("rank %u died of %s%s"), rank, name, at);

  if (death->flags & CLEW_END_OVERFLOW)
    clew_finding_say (finding, _ ("its stack overflowed"));
  else if (death->flags & CLEW_END_HAS_ADDRESS)
    clew_finding_say (finding, _ ("it touched the invalid address 0x%llx"),
                      (unsigned long long) death->detail);
}

static void
describe_vanishing (ClewFinding *finding, const ClewChecker *checker, ClewPlace place,
                    const ClewThreadStanding *thread, const char *at)
{
  const ClewEnd *death = checker->standings->ranks[place.rank].death;
  const char *call = clew_call_name (checker->trace, place.rank, place.call);

  if (death->flags & CLEW_END_UNSURE)
    clew_finding_say (finding,
                      _ ("a rank vanished, and the trace cannot tell which went first; "
                         "it may be rank %u, last seen with %s%s"),
                      place.rank, call, at);
  else if (thread != NULL && thread->where == CLEW_WHERE_INSIDE)
    clew_finding_say (finding, _ ("rank %u vanished inside %s%s"), place.rank, call, at);
  else
    clew_finding_say (finding, _ ("rank %u vanished after %s%s"), place.rank, call, at);
  clew_finding_say (finding,
                    _ ("it left no word, as when it is killed by SIGKILL or for lack of memory"));
}

static void
describe_script_end (ClewFinding *finding, const ClewEnd *death, guint32 rank, const char *at)
{
  g_autofree char *message = clew_printable (death->arguments != NULL ? death->arguments : "");

  if (death->kind == CLEW_END_EXCEPTION)
    /* Translators: the strings are like "KeyError" and " at FILE:LINE". */
    clew_finding_say (finding, _ ("rank %u died of an uncaught %s%s"), rank,
                      death->name != NULL ? death->name : _ ("exception"), at);
  else
    clew_finding_say (finding, _ ("rank %u left its script with status %d%s"), rank, death->number,
                      at);
  if (message[0] != '\0')
    g_string_append_printf (finding->text, ": %s", message);
}

static void
describe (ClewFinding *finding, const ClewChecker *checker, ClewPlace place, guint32 site,
          gboolean is_exact)
{
  const ClewStanding *standing = &checker->standings->ranks[place.rank];
  const ClewThreadStanding *thread = clew_standing_get_main (standing);
  const ClewEnd *death = standing->death;
  const char *callee = find_callee (checker, place.rank, thread);
  const char *call = clew_call_name (checker->trace, place.rank, place.call);
  g_autofree char *last = clew_phrase_site (checker->trace, site);
  const char *at = is_exact ? last : "";

  if (clew_end_is_scripts (death))
    describe_script_end (finding, death, place.rank, at);
  else if (death->kind == CLEW_END_ABORT)
    clew_finding_say (finding, _ ("rank %u called MPI_Abort with code %d%s"), place.rank,
                      death->number, last);
  else if (death->kind == CLEW_END_EXIT && is_exact)
    clew_finding_say (finding, _ ("rank %u exited with status %d%s, without calling MPI_Finalize"),
                      place.rank, death->number, at);
  else if (death->kind == CLEW_END_EXIT)
    clew_finding_say (
        finding,
        _ ("rank %u returned from main with status %d after %s%s, without calling MPI_Finalize"),
        place.rank, death->number, call, last);
  else if (death->kind == CLEW_END_ERROR && death->name == NULL && death->arguments == NULL)
    clew_finding_say (finding,
                      standing->finalize != CLEW_NONE
                          ? _ ("rank %u called %s%s after MPI_Finalize, and MPI ended it")
                          : _ ("rank %u called %s%s, and MPI ended it"),
                      place.rank, callee != NULL ? callee : "MPI", at);
  else if (death->kind == CLEW_END_ERROR)
    clew_describe_error (finding, checker, place, site,
                         (ClewRaisedError){ callee != NULL ? callee : call, death->name,
                                            death->number, death->arguments });
  else if (death->kind == CLEW_END_VANISHED)
    describe_vanishing (finding, checker, place, thread, last);
  else
    {
      describe_signal (finding, death, place.rank, at, callee);
      if (!is_exact)
        clew_finding_say (finding, _ ("its last call was %s%s"), call, last);
    }
  if (is_exact)
    clew_finding_say_callers (finding, checker->trace, site);
}

/* Returns: (transfer none): the finding that tells of the death of @rank. */
static ClewFinding *
report_death (ClewChecker *checker, guint32 rank)
{
  const ClewStanding *standing = &checker->standings->ranks[rank];
  const ClewThreadStanding *thread = clew_standing_get_main (standing);
  ClewPlace place = clew_checker_place_of (checker, rank, thread);
  ClewFindingKind kind = kind_of (checker, rank, place);
  ClewFinding *mismatch = clew_checker_find_mismatch (checker, place);
  gboolean is_exact;
  guint32 site = clew_standings_find_site (checker->standings, rank, thread, &is_exact);
  const ClewSite *line = clew_trace_site (checker->trace, site);
  gboolean is_unsure = (standing->death->flags & CLEW_END_UNSURE) != 0;
  guint32 key[] = {
    standing->death->kind, is_unsure ? 0 : g_direct_hash (line->file), is_unsure ? 0 : line->line,
    standing->death->kind == CLEW_END_EXCEPTION ? g_direct_hash (standing->death->name) : 0
  };
  ClewFinding *finding;

  /* Inside a collective whose members disagree, MPI may fail in any way. An argument that it
   * refuses is the reason for the disagreement. */
  if (mismatch != NULL
      && (thread == NULL || thread->where != CLEW_WHERE_INSIDE
          || standing->death->kind == CLEW_END_VANISHED || clew_end_is_scripts (standing->death)))
    mismatch = NULL;
  if (mismatch != NULL && kind != CLEW_FINDING_INVALID_ARGUMENT)
    {
      if (mismatch->victims->len == 0)
        clew_finding_say (mismatch, _ ("as a result, rank %u died of %s"), rank,
                          standing->death->name != NULL ? standing->death->name : _ ("an error"));
      clew_indices_add (mismatch->victims, rank);
      return mismatch;
    }
  if (mismatch != NULL)
    mismatch->count = 0;

  finding = clew_checker_count (checker, kind, key, G_N_ELEMENTS (key), rank);
  clew_finding_add_place (finding, place, site);
  if (finding->count == 1)
    describe (finding, checker, place, site, is_exact);
  return finding;
}

static void
clear_group (gpointer group)
{
  g_array_unref (((Group *) group)->ranks);
}

static void
say_group (ClewFinding *finding, const ClewTrace *trace, const Group *group)
{
  g_autofree char *ranks = clew_phrase_ranks (group->ranks);
  g_autofree char *at = clew_phrase_site (trace, group->site);
  guint n = group->ranks->len;

  if (group->call == NULL)
    /* Translators: here and below, the strings are like "rank 3", "MPI_Recv", " at FILE:LINE". */
    clew_finding_say (finding,
                      ngettext ("as a result, %s was ended%s", "as a result, %s were ended%s", n),
                      ranks, at);
  else if (group->is_exact)
    clew_finding_say (
        finding,
        ngettext ("as a result, %s was ended in %s%s", "as a result, %s were ended in %s%s", n),
        ranks, group->call, at);
  else
    clew_finding_say (finding,
                      ngettext ("as a result, %s was ended after %s%s",
                                "as a result, %s were ended after %s%s", n),
                      ranks, group->call, at);
}

/* Tells where the job's other ranks were, which its launcher ends after a death. */
static void
add_victims (ClewFinding *finding, const ClewChecker *checker)
{
  const ClewStandings *standings = checker->standings;
  g_autoptr (GArray) groups = g_array_new (FALSE, FALSE, sizeof (Group));
  g_autoptr (ClewTable) table = clew_table_new ();

  g_array_set_clear_func (groups, clear_group);
  for (guint32 rank = 0; rank < checker->trace->n_ranks; rank++)
    {
      const ClewStanding *standing = &standings->ranks[rank];
      const ClewThreadStanding *thread = clew_standing_get_main (standing);
      ClewPlace place = clew_checker_place_of (checker, rank, thread);
      Group group = { NULL };
      gintptr key[3];
      guint32 index;

      if (thread == NULL || (standing->death != NULL && !standing->is_victim)
          || (standing->state == CLEW_STANDING_FINISHED && thread->where != CLEW_WHERE_INSIDE))
        continue;
      group.site = clew_standings_find_site (standings, rank, thread, &group.is_exact);
      if (!group.is_exact || thread->waits)
        group.call = clew_call_name (checker->trace, rank, place.call);
      key[0] = (gintptr) group.call;
      key[1] = clew_trace_line_of (checker->trace, group.site);
      key[2] = group.is_exact;
      index = clew_table_add (table, key, sizeof key);
      if (index == groups->len)
        {
          group.ranks = clew_indices_new ();
          g_array_append_val (groups, group);
        }
      clew_indices_add (g_array_index (groups, Group, index).ranks, rank);
      clew_indices_add (finding->victims, rank);
      clew_finding_note_site (finding, rank, group.site);
    }

  /* A job that is still there has not been ended yet. */
  for (guint i = 0;
       i < MIN (groups->len, MOST_GROUPS) && checker->trace->job.state != CLEW_JOB_RUNNING; i++)
    say_group (finding, checker->trace, &g_array_index (groups, Group, i));
  if (groups->len > MOST_GROUPS)
    clew_finding_say (finding, _ ("other ranks were at yet other lines"));
}

void
clew_check_deaths (ClewChecker *checker)
{
  const GArray *dead = checker->standings->dead;
  ClewFinding *first = NULL;

  CLEW_FOREACH_POINTER (ClewFinding, mismatch, checker->findings)
    if (clew_finding_follows_script (mismatch, checker->standings))
      mismatch->count = 0;
  for (guint i = 0; i < dead->len; i++)
    {
      ClewFinding *finding = report_death (checker, CLEW_INDEX (dead, i));

      finding->ended_run = TRUE;
      first = first != NULL ? first : finding;
    }
  if (first != NULL)
    add_victims (first, checker);
}
