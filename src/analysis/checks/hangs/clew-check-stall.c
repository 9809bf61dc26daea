/* Ranks that have waited long for one that is outside MPI. That one may be at work, or in an
 * endless loop: nothing tells which, unless the user has set a watchdog. */
#include "clew-amount.h"
#include "clew-wait-for-graph.h"

#define STALL_TIME 1000000000
#define MOST_GROUPS 6

/* Ranks at the same line. */
typedef struct
{
  GArray *ranks;
  ClewPlace place;
  guint32 site;
  gboolean is_exact;
  gint64 time; /* the shortest that any has been there */
} Group;

/* Returns: how long @rank has been where it stands, or 0 if that is unknown. */
static gint64
time_standing (const ClewStandings *standings, guint32 rank)
{
  gint64 since = CLEW_NO_TIME;

  CLEW_FOREACH_THREAD (thread, &standings->ranks[rank])
    since = MAX (since, thread->since);
  return since != CLEW_NO_TIME && standings->time > since ? standings->time - since : 0;
}

/* The user's watchdog has said how long is too long. */
static gboolean
has_stood_long (const ClewStandings *standings, guint32 rank)
{
  return standings->trace->job.state == CLEW_JOB_WATCHDOG
         || time_standing (standings, rank) >= STALL_TIME;
}

/* MPI_Finalize waits for all ranks. */
static gboolean
waits_to_finalize (const ClewStandings *standings, guint32 rank)
{
  const ClewStanding *standing = &standings->ranks[rank];

  return standing->state == CLEW_STANDING_FINISHED && standing->n_threads > 0
         && standing->threads[0].waits;
}

/* Returns: (transfer full): the ranks that have long been outside MPI while another has long waited
 * for them, also through others. */
static GArray *
find_causes (const ClewChecker *checker)
{
  const ClewStandings *standings = checker->standings;
  guint32 n_ranks = checker->trace->n_ranks;
  gboolean are_all_awaited = checker->trace->job.state == CLEW_JOB_WATCHDOG;
  g_autoptr (GArray) waiting = clew_indices_new ();
  g_autofree guint64 *is_awaited = NULL;
  GArray *causes = clew_indices_new ();

  for (guint32 rank = 0; rank < n_ranks; rank++)
    if (has_stood_long (standings, rank))
      {
        are_all_awaited |= waits_to_finalize (standings, rank);
        if (CLEW_WAIT_NODE (checker->graph, rank)->awaited != NULL
            && CLEW_WAIT_NODE (checker->graph, rank)->is_free)
          clew_indices_add (waiting, rank);
      }
  is_awaited = clew_wait_for_graph_find_awaited (checker->graph, waiting);
  for (guint32 rank = 0; rank < n_ranks; rank++)
    if (standings->ranks[rank].state == CLEW_STANDING_RUNNING && has_stood_long (standings, rank)
        && (are_all_awaited || clew_bits_get (is_awaited, rank)))
      clew_indices_add (causes, rank);
  return causes;
}

static void
clear_group (gpointer group)
{
  g_array_unref (((Group *) group)->ranks);
}

static int
compare_sizes (gconstpointer a, gconstpointer b)
{
  return clew_compare_indices (&((const Group *) a)->ranks->len, &((const Group *) b)->ranks->len);
}

/* Returns: (transfer full) (element-type Group): the smallest first. */
static GArray *
group_ranks (ClewFinding *finding, const ClewChecker *checker, const GArray *ranks)
{
  GArray *groups = g_array_new (FALSE, FALSE, sizeof (Group));
  g_autoptr (ClewTable) table = clew_table_new ();

  g_array_set_clear_func (groups, clear_group);
  CLEW_FOREACH_INDEX (rank, ranks)
    {
      const ClewThreadStanding *thread = clew_standing_get_main (&checker->standings->ranks[rank]);
      Group own = { NULL, clew_checker_place_of (checker, rank, thread), .time = G_MAXINT64 };
      const ClewSite *line;
      Group *group;
      guint32 index;

      own.site = clew_standings_find_site (checker->standings, rank, thread, &own.is_exact);
      clew_finding_note_site (finding, rank, own.site);
      line = clew_trace_site (checker->trace, own.site);
      index = clew_table_add (
          table,
          (gintptr[]){ (gintptr) line->file, line->line, (gintptr) line->function, own.is_exact },
          4 * sizeof (gintptr));
      if (index == groups->len)
        {
          own.ranks = clew_indices_new ();
          g_array_append_val (groups, own);
        }
      group = &g_array_index (groups, Group, index);
      clew_indices_add (group->ranks, rank);
      group->time = MIN (group->time, time_standing (checker->standings, rank));
    }
  g_array_sort (groups, compare_sizes);
  return groups;
}

static void
say_group (ClewFinding *finding, const ClewTrace *trace, const Group *group, gboolean is_cause)
{
  g_autofree char *ranks = clew_phrase_ranks (group->ranks);
  g_autofree char *at = clew_phrase_site (trace, group->site);
  ClewAmount amount = clew_amount (CLEW_UNIT_NANOSECONDS, (double) group->time);
  const char *time = amount.text;
  const char *call = clew_call_name (trace, group->place.rank, group->place.call);
  guint n = group->ranks->len;

  /* Translators: here and below, the strings are like "rank 3", "2.5 s", "MPI_Recv", " at
   * FILE:LINE". */
  if (!is_cause)
    clew_finding_say (finding,
                      ngettext ("as a result, %s has waited %s in %s%s",
                                "as a result, %s have waited %s in %s%s", n),
                      ranks, time, call, at);
  else if (group->is_exact)
    clew_finding_say (finding,
                      ngettext ("%s has completed no MPI call for %s, and is%s",
                                "%s have completed no MPI call for %s, and are%s", n),
                      ranks, time, at);
  else
    clew_finding_say (finding,
                      ngettext ("%s has completed no MPI call for %s, since %s%s",
                                "%s have completed no MPI call for %s, since %s%s", n),
                      ranks, time, call, at);
}

static void
describe (ClewFinding *finding, const ClewChecker *checker, const GArray *ranks,
          gboolean are_causes)
{
  g_autoptr (GArray) groups = group_ranks (finding, checker, ranks);

  for (guint i = 0; i < groups->len; i++)
    {
      const Group *group = &g_array_index (groups, Group, i);

      clew_finding_add_place (finding, group->place, group->site);
      if (i < MOST_GROUPS)
        say_group (finding, checker->trace, group, are_causes);
      else if (i == MOST_GROUPS)
        clew_finding_say (finding, _ ("other ranks were at yet other lines"));
      if (i == 0 && are_causes && group->is_exact)
        clew_finding_say_callers (finding, checker->trace, group->site);
    }
}

void
clew_check_stall (ClewChecker *checker)
{
  const ClewStandings *standings = checker->standings;
  g_autoptr (GArray) causes = standings->was_stopped ? find_causes (checker) : clew_indices_new ();
  g_autofree guint64 *is_held = NULL;
  ClewFinding *finding;

  if (causes->len == 0)
    return;
  finding = clew_checker_count (checker, CLEW_FINDING_STALL, NULL, 0, CLEW_INDEX (causes, 0));
  finding->is_error = checker->trace->job.state == CLEW_JOB_WATCHDOG;
  finding->ended_run = TRUE;
  g_array_append_vals (finding->ranks, causes->data, causes->len);
  is_held = clew_wait_for_graph_find_waiting (checker->graph, causes);
  for (guint32 rank = 0; rank < checker->trace->n_ranks; rank++)
    if (standings->ranks[rank].state != CLEW_STANDING_RUNNING
        && (clew_bits_get (is_held, rank) || waits_to_finalize (standings, rank)))
      clew_indices_add (finding->victims, rank);
  describe (finding, checker, causes, TRUE);
  describe (finding, checker, finding->victims, FALSE);
}
