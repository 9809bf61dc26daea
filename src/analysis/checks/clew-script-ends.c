#include "clew-script-ends.h"

#include "clew-code-owner.h"

static gboolean
is_after (const ClewTrace *trace, ClewPlace place, const ClewEnd *end)
{
  return end != NULL && clew_trace_call (trace, place.rank, place.call).begin >= end->time;
}

gboolean
clew_finding_follows_script (const ClewFinding *finding, const ClewStandings *standings)
{
  for (guint i = 0; i < finding->places->len; i++)
    {
      ClewPlace place = g_array_index (finding->places, ClewPlace, i);
      const ClewEnd *death = standings->ranks[place.rank].death;

      if (clew_end_is_scripts (death) && is_after (standings->trace, place, death))
        return TRUE;
    }
  return FALSE;
}

static gboolean
has_unreceived_send (const ClewTrace *trace, guint32 rank)
{
  for (guint32 id = clew_trace_first_event (trace, rank); id < clew_trace_events_end (trace, rank);
       id++)
    if (clew_trace_shape (trace, id)->kind == CLEW_KIND_SEND
        && clew_trace_event (trace, id)->partner == CLEW_NONE)
      return TRUE;
  return FALSE;
}

/* Status 0 is also how many a script ends when its work is done. That is the likelier reading if
 * most ranks did so, if a framework did it for them, or if the rank did send what nobody took. */
static gboolean
may_be_early (const ClewStandings *standings, guint32 rank, guint32 n_exits)
{
  const ClewTrace *trace = standings->trace;
  const ClewEnd *exit = standings->ranks[rank].script_exit;

  if (exit == NULL || standings->ranks[rank].death != NULL)
    return FALSE;
  return exit->number != 0
         || (2 * n_exits <= trace->n_ranks
             && clew_site_owner (clew_trace_site (trace, exit->site)) != CLEW_OWNER_INSTALLED
             && !has_unreceived_send (trace, rank));
}

gboolean
clew_checks_find_early_exits (ClewChecks *checks)
{
  ClewStandings *standings = checks->standings;
  guint32 n_ranks = standings->trace->n_ranks;
  gboolean is_any_missed = FALSE;
  guint32 n_exits = 0;

  for (guint32 rank = 0; rank < n_ranks; rank++)
    n_exits += standings->ranks[rank].script_exit != NULL;
  for (guint i = 0; i < checks->findings->len && n_exits > 0; i++)
    {
      const ClewFinding *finding = g_ptr_array_index (checks->findings, i);
      gboolean has_leaver = FALSE;
      gboolean has_stayer = FALSE;

      if (finding->kind != CLEW_FINDING_DEADLOCK
          && finding->kind != CLEW_FINDING_COLLECTIVE_MISMATCH)
        continue;
      for (guint at = 0; at < finding->places->len; at++)
        {
          ClewPlace place = g_array_index (finding->places, ClewPlace, at);

          if (is_after (standings->trace, place, standings->ranks[place.rank].script_exit))
            has_leaver |= may_be_early (standings, place.rank, n_exits);
          else
            has_stayer = TRUE;
        }
      is_any_missed |= has_leaver && has_stayer;
    }
  for (guint32 rank = 0; rank < n_ranks && is_any_missed; rank++)
    if (may_be_early (standings, rank, n_exits))
      clew_standings_blame_script_exit (standings, rank);
  return is_any_missed;
}
