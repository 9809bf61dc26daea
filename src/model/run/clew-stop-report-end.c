/* The stop report for the end of a trace. */

#include "clew-call-work.h"
#include "clew-end-wording.h"
#include "clew-ranks.h"
#include "clew-stop-report-private.h"
#include "clew-wording.h"

#define MOST_AWAITED 3

static void
append_awaited (GString *out, const ClewShape *shape)
{
  g_autoptr (GString) tag = g_string_new (NULL);

  clew_append_tag (tag, shape);
  if (shape->kind == CLEW_KIND_COLLECTIVE)
    g_string_append_printf (out, _ ("the others in %s"), shape->word);
  else if (shape->kind == CLEW_KIND_SEND)
    g_string_append_printf (out, _ ("process %d to receive %s"), shape->peer, tag->str);
  else if (shape->kind == CLEW_KIND_MULTICAST)
    g_string_append_printf (out, _ ("the others to receive %s"), tag->str);
  else if (shape->peer == CLEW_NO_PEER)
    g_string_append_printf (out, _ ("%s from any process"), tag->str);
  else
    g_string_append_printf (out, _ ("%s from process %d"), tag->str, shape->peer);
}

static void
add_open_call (ClewStopReportBuilder *draft, guint32 rank, guint32 call,
               const ClewSignature *signature)
{
  const ClewTrace *trace = draft->stop->trace->plain;
  const char *name = signature->name != NULL ? signature->name : _ ("a call");
  g_autofree char *where = signature->thread == 0
                               ? g_strdup (name)
                               : g_strdup_printf (_ ("%s on thread %u"), name, signature->thread);
  g_autoptr (GArray) shapes = clew_trace_list_awaited (trace, rank, call);
  g_autoptr (GString) awaited = g_string_new (NULL);

  for (guint i = 0; i < MIN (shapes->len, MOST_AWAITED); i++)
    append_awaited (g_string_append (awaited, i > 0 ? ", " : ""),
                    clew_trace_nth_shape (trace, CLEW_INDEX (shapes, i)));
  clew_append_rest (awaited, MOST_AWAITED, shapes->len);
  if (shapes->len == 0)
    clew_stop_report_builder_add (draft, rank, signature->site, _ ("Process %s is inside %s."),
                                  CLEW_STOP_RANKS, where);
  else
    clew_stop_report_builder_add (draft, rank, signature->site,
                                  _ ("Process %s is inside %s, waiting for %s."), CLEW_STOP_RANKS,
                                  where, awaited->str);
}

static void
add_last_call (ClewStopReportBuilder *draft, guint32 rank, const ClewThreadStanding *thread)
{
  const ClewTrace *trace = draft->stop->trace;
  const ClewSignature *signature = clew_trace_call (trace, rank, thread->call).signature;
  g_autoptr (GString) action = g_string_new (NULL);

  if (signature->name != NULL || clew_trace_n_events_on (trace, rank) == 0)
    g_string_append (action, signature->name != NULL ? signature->name : _ ("a call"));
  else
    clew_append_action (action, trace, clew_trace_events_end (trace, rank) - 1);
  clew_stop_report_builder_add (draft, rank, signature->site,
                                thread->where == CLEW_WHERE_POLLING
                                    ? _ ("Process %s is polling with %s.")
                                    : _ ("Process %s was last seen after %s."),
                                CLEW_STOP_RANKS, action->str);
}

static void
add_rank (ClewStopReportBuilder *draft, const ClewStandings *standings, guint32 rank)
{
  const ClewStanding *standing = &standings->ranks[rank];
  const ClewThreadStanding *main = clew_standing_get_main (standing);
  g_autoptr (GString) fate = g_string_new (NULL);
  guint32 site = clew_append_rank_end (fate, standings, rank);
  gboolean is_told = fate->len > 0;

  if (is_told)
    /* Translators: the second string is like "died of SIGSEGV at app.c:16". */
    clew_stop_report_builder_add (
        draft, rank, site != 0 ? site : clew_standings_find_site (standings, rank, main, NULL),
        _ ("Process %s %s."), CLEW_STOP_RANKS, fate->str);
  if (standing->death != NULL)
    return;
  CLEW_FOREACH_THREAD (thread, standing)
    if (thread->where == CLEW_WHERE_INSIDE)
      {
        add_open_call (draft, rank, thread->call,
                       clew_trace_call (standings->trace, rank, thread->call).signature);
        is_told = TRUE;
      }
  if (is_told)
    return;
  if (standing->state == CLEW_STANDING_FINISHED)
    clew_stop_report_builder_add (draft, rank, CLEW_NONE, _ ("Process %s has finished."),
                                  CLEW_STOP_RANKS);
  else if (main == NULL || main->call == CLEW_NONE)
    clew_stop_report_builder_add (draft, rank, CLEW_NONE, _ ("Process %s has made no call."),
                                  CLEW_STOP_RANKS);
  else
    add_last_call (draft, rank, main);
}

ClewStopReport *
clew_stop_report_new_at_end (ClewTrace *trace)
{
  ClewStopReportBuilder draft =
      clew_stop_report_builder (trace, g_new0 (ClewCutRank, trace->n_ranks));
  g_autoptr (ClewStandings) standings = clew_standings_new (trace);

  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    {
      draft.stop->cut[rank].done = clew_trace_n_events_on (trace, rank);
      add_rank (&draft, standings, rank);
    }
  return clew_stop_report_builder_finish (&draft);
}
