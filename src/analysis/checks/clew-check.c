/* Runs the checks that a trace is good for, and draws the verdict. */
#include "clew-meter.h"
#include "clew-script-ends.h"
#include "clew-wait-for-graph.h"

/* Ranks that have all been inside MPI for this many nanoseconds may be stuck, whatever is known. */
#define LONG_SILENCE 2e9

#define DEFINE_ROW(kind, name, title, severity, needs, run)                                        \
  { name, title, CLEW_SEVERITY_##severity, needs, run },

const ClewCheck clew_check_table[] = { CLEW_CHECKS (DEFINE_ROW) };

static void
free_finding (gpointer data)
{
  ClewFinding *finding = data;

  g_string_free (finding->text, TRUE);
  g_array_unref (finding->ranks);
  g_array_unref (finding->victims);
  g_array_unref (finding->places);
  g_array_unref (finding->sites);
  g_clear_pointer (&finding->groups, g_array_unref);
  g_clear_pointer (&finding->ranks_at, g_hash_table_unref);
  g_free (finding);
}

static gboolean
has_note (const ClewTrace *trace, ClewNoteKind kind)
{
  for (guint i = 0; i < trace->notes->len; i++)
    if (g_array_index (trace->notes, ClewNote, i).kind == kind)
      return TRUE;
  return FALSE;
}

static void
finish_finding (gpointer data, gpointer checker)
{
  ClewFinding *finding = data;
  g_autofree char *ranks = NULL;

  clew_indices_sort_unique (finding->ranks);
  clew_indices_sort_unique (finding->victims);
  /* A mismatch names the callers as it goes. */
  if (finding->kind != CLEW_FINDING_COLLECTIVE_MISMATCH)
    clew_finding_say_forks (finding, checker);
  if (finding->count == 1)
    return;
  ranks = clew_phrase_ranks (finding->ranks);
  clew_finding_say (
      finding,
      ngettext ("it happens %llu time, on %s", "it happens %llu times, on %s", finding->count),
      (unsigned long long) finding->count, ranks);
}

/* Returns: the needs that the trace does not meet, and says why in the note. */
static ClewCheckNeeds
find_unmet_needs (ClewChecks *checks)
{
  ClewCheckNeeds unmet = has_note (checks->trace, CLEW_NOTE_LACKS_ORDER) ? CLEW_NEEDS_ORDER : 0;

  if (clew_trace_has_gaps (checks->trace))
    unmet |= CLEW_NEEDS_NO_GAPS;
  if (has_note (checks->trace, CLEW_NOTE_LACKS_RECORDS))
    {
      checks->note =
          _ ("Messages and collectives were not checked: the trace lacks records, so its "
             "gaps would pass for the program's faults.");
      return CLEW_NEEDS_PAIRING | CLEW_NEEDS_END | CLEW_NEEDS_ORDER;
    }
  if (has_note (checks->trace, CLEW_NOTE_DAMAGED))
    {
      checks->note = _ ("Part of the run is missing from the trace, so it was not checked for "
                        "deadlock, unreceived messages or unfinished requests.");
      return unmet | CLEW_NEEDS_END;
    }
  if ((unmet & CLEW_NEEDS_NO_GAPS) || has_note (checks->trace, CLEW_NOTE_GAP))
    checks->note =
        _ ("The trace has gaps. Messages, collectives and requests were checked only "
           "where no gap affects them, and the run was not checked for deadlock or races.");
  else if (unmet != 0)
    checks->note = _ ("The run synchronizes in ways that Clew does not follow, so it was not "
                      "checked for races, or for hangs in those calls.");
  /* A rank that finalizes because it is told to end leaves the others waiting, by no fault. */
  return checks->standings->has_shut_down ? unmet | CLEW_NEEDS_END : unmet;
}

static int
compare_findings (gconstpointer a, gconstpointer b)
{
  const ClewFinding *left = *(const ClewFinding *const *) a;
  const ClewFinding *right = *(const ClewFinding *const *) b;

  if (left->is_error != right->is_error)
    return right->is_error - left->is_error;
  if (left->ended_run != right->ended_run)
    return right->ended_run - left->ended_run;
  return clew_compare_indices (&left->row, &right->row);
}

static void
follow_calls (ClewChecker *checker, GCancellable *cancellable)
{
  guint n_followers = checker->followers->len;
  g_autofree ClewVisitor *visitors = g_new (ClewVisitor, n_followers);
  gboolean saw_all;

  checker->row = CLEW_NONE;
  for (guint i = 0; i < n_followers; i++)
    visitors[i] = g_array_index (checker->followers, ClewCallFollower, i).visitor;
  saw_all = n_followers > 0
            && clew_trace_visit_calls (checker->trace, visitors, n_followers, cancellable);
  for (guint i = 0; i < n_followers; i++)
    {
      const ClewCallFollower *follower = &g_array_index (checker->followers, ClewCallFollower, i);

      if (saw_all && follower->report != NULL)
        follower->report (checker, follower->visitor.data);
      if (follower->free_data != NULL)
        follower->free_data (follower->visitor.data);
    }
}

static void
run_rows (ClewChecker *checker, ClewCheckNeeds unmet, GCancellable *cancellable)
{
  const ClewCheck *latest = NULL;

  clew_meter_begin (cancellable, _ ("Looking for faults"), G_N_ELEMENTS (clew_check_table));
  for (guint row = 0; row < G_N_ELEMENTS (clew_check_table) && clew_meter_reach (cancellable, row);
       row++)
    {
      const ClewCheck *check = &clew_check_table[row];

      if ((check->needs & unmet) || (latest != NULL && check->run == latest->run))
        continue;
      checker->row = row;
      check->run (checker);
      latest = check;
    }
}

static void
run_checks (ClewChecks *checks, ClewCheckNeeds unmet, GCancellable *cancellable)
{
  const ClewTrace *plain = checks->trace->plain;
  g_autoptr (ClewCollectiveInstances) instances = clew_collective_instances_new (plain);
  g_autoptr (ClewUnreceivedSends) unreceived = clew_unreceived_sends_new (plain);
  g_autoptr (ClewCallPaths) paths = clew_call_paths_new (plain);
  g_autoptr (ClewTable) keys = clew_table_new ();
  g_autoptr (GArray) graph = NULL;
  g_autoptr (GArray) followers = g_array_new (FALSE, FALSE, sizeof (ClewCallFollower));
  ClewChecker checker = {
    .shown = checks->trace,
    .trace = plain,
    .has_true_end = !(unmet & CLEW_NEEDS_END),
    .has_pairing = !(unmet & CLEW_NEEDS_PAIRING),
    .has_order = !(unmet & CLEW_NEEDS_ORDER),
    .standings = checks->standings,
    .instances = instances,
    .unreceived = unreceived,
    .paths = paths,
    .findings = checks->findings,
    .keys = keys,
    .followers = followers,
  };

  if (checker.has_true_end)
    checker.graph = graph = clew_wait_for_graph_new (&checker);
  run_rows (&checker, unmet, cancellable);
  follow_calls (&checker, cancellable);

  /* A finding that another has explained is left with no count. */
  for (guint i = checks->findings->len; i-- > 0;)
    if (((const ClewFinding *) checks->findings->pdata[i])->count == 0)
      g_ptr_array_remove_index (checks->findings, i);
  g_ptr_array_foreach (checks->findings, finish_finding, &checker);
  g_ptr_array_sort (checks->findings, compare_findings);
}

/* With no deadlock to show, that may still be one: in MPI-IO, say, or beside unseen threads. */
static gboolean
is_silent_in_mpi (const ClewStandings *standings)
{
  for (guint32 rank = 0; rank < standings->trace->n_ranks; rank++)
    {
      if (standings->ranks[rank].state == CLEW_STANDING_RUNNING)
        return FALSE;
      CLEW_FOREACH_THREAD (thread, &standings->ranks[rank])
        if (thread->call != CLEW_NONE
            && ((double) standings->time - (double) thread->since < LONG_SILENCE
                || (standings->ranks[rank].state == CLEW_STANDING_FINISHED && !thread->waits)))
          return FALSE;
    }
  return TRUE;
}

static void
draw_verdict (ClewChecks *checks)
{
  const ClewStandings *standings = checks->standings;
  const ClewFinding *first = checks->findings->len > 0 ? checks->findings->pdata[0] : NULL;
  gboolean is_running = checks->trace->job.state == CLEW_JOB_RUNNING;

  checks->verdict = CLEW_VERDICT_UNKNOWN;
  if (first != NULL && first->is_error)
    checks->verdict = CLEW_VERDICT_FAULT;
  else if (checks->note != NULL)
    checks->summary =
        _ ("No error was found, but Clew did not see enough to say that there is none.");
  else if (standings->is_complete)
    {
      checks->verdict = CLEW_VERDICT_CLEAN;
      checks->summary = first == NULL ? _ ("No fault was found.") : _ ("No error was found.");
    }
  else if (!standings->was_stopped)
    checks->summary = _ ("The run did not finish, and the trace does not tell why.");
  else if (!is_running && is_silent_in_mpi (standings))
    checks->summary = _ ("The job was ended from outside. Its ranks had long been inside MPI, and "
                         "Clew cannot tell whether they could have gone on.");
  else if (!is_running && first != NULL && first->kind == CLEW_FINDING_STALL)
    {
      checks->verdict = CLEW_VERDICT_UNFINISHED;
      checks->summary =
          _ ("The job was ended from outside. Clew cannot tell whether the stalled ranks "
             "were at work, or would never have come back.");
    }
  else
    {
      checks->verdict = CLEW_VERDICT_UNFINISHED;
      checks->summary = is_running ? _ ("No error was found so far. The job is still running.")
                                   : _ ("No error was found. The job was ended from outside, and "
                                        "could still have gone on.");
    }
}

ClewChecks *
clew_checks_new (ClewTrace *trace, GCancellable *cancellable)
{
  ClewChecks *checks = g_new0 (ClewChecks, 1);

  checks->trace = clew_trace_ref (trace);
  checks->standings = clew_standings_new (trace->plain);
  checks->findings = g_ptr_array_new_with_free_func (free_finding);
  run_checks (checks, find_unmet_needs (checks), cancellable);
  if (clew_checks_find_early_exits (checks))
    {
      g_ptr_array_set_size (checks->findings, 0);
      run_checks (checks, find_unmet_needs (checks), cancellable);
    }
  draw_verdict (checks);
  return checks;
}

void
clew_checks_free (ClewChecks *checks)
{
  g_ptr_array_unref (checks->findings);
  clew_standings_free (checks->standings);
  clew_trace_unref (checks->trace);
  g_free (checks);
}

/* Members that disagree on sizes may all be there, and still never come out of their collective. */
gboolean
clew_checks_is_hang (const ClewChecks *checks, const ClewFinding *finding)
{
  for (guint i = 0; finding->kind == CLEW_FINDING_COLLECTIVE_MISMATCH && i < finding->places->len;
       i++)
    {
      ClewPlace place = g_array_index (finding->places, ClewPlace, i);

      if (clew_trace_call (checks->trace, place.rank, place.call).signature->flags & CLEW_CALL_OPEN)
        return TRUE;
    }
  return finding->is_error && finding->ended_run;
}
