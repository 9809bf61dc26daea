#include "clew-ranks.h"
#include "clew-stop-report-private.h"
#include "clew-wording.h"

#define MOST_PARTS 8

static void
clear_line (gpointer data)
{
  ClewStopReportLine *line = data;

  g_free (line->text);
  g_free (line->folded);
  g_array_unref (line->ranks);
}

static void
clear_site (gpointer data)
{
  g_array_unref (((ClewSiteRanks *) data)->ranks);
}

GArray *
clew_sites_new (void)
{
  GArray *sites = g_array_new (FALSE, FALSE, sizeof (ClewSiteRanks));

  g_array_set_clear_func (sites, clear_site);
  return sites;
}

guint
clew_sites_append (GArray *sites, guint32 site)
{
  g_array_append_vals (sites, (&(ClewSiteRanks){ site, clew_indices_new () }), 1);
  return sites->len - 1;
}

void
clew_sites_add_rank (GArray *sites, guint index, guint32 rank)
{
  GArray *ranks = g_array_index (sites, ClewSiteRanks, index).ranks;

  if (ranks->len == 0 || CLEW_INDEX (ranks, ranks->len - 1) != rank)
    clew_indices_add (ranks, rank);
}

static void
add_to_site (GArray *sites, ClewTable *table, guint32 site, guint32 rank)
{
  guint32 index = clew_table_add (table, &site, sizeof site);

  if (index == sites->len)
    clew_sites_append (sites, site);
  clew_sites_add_rank (sites, index, rank);
}

GArray *
clew_sites_merge_lines (const ClewTrace *trace, const GArray *sites)
{
  g_autoptr (ClewTable) table = clew_table_new ();
  GArray *lines = clew_sites_new ();

  CLEW_FOREACH (const ClewSiteRanks, site, sites)
    for (guint at = 0; at < site->ranks->len; at++)
      add_to_site (lines, table, clew_trace_line_of (trace, site->site),
                   CLEW_INDEX (site->ranks, at));
  for (guint i = 0; i < lines->len; i++)
    clew_indices_sort_unique (g_array_index (lines, ClewSiteRanks, i).ranks);
  return lines;
}

ClewStopReportBuilder
clew_stop_report_builder (ClewTrace *trace, ClewCutRank *cut)
{
  ClewStopReport *stop = g_atomic_rc_box_new (ClewStopReport);

  *stop = (ClewStopReport){ clew_trace_ref (trace), cut,
                            g_array_new (FALSE, FALSE, sizeof (ClewStopReportLine)),
                            clew_sites_new () };
  g_array_set_clear_func (stop->lines, clear_line);
  return (ClewStopReportBuilder){ stop, clew_table_new (), clew_table_new () };
}

void
clew_stop_report_builder_add (ClewStopReportBuilder *draft, guint32 rank, guint32 site,
                              const char *format, ...)
{
  GArray *lines = draft->stop->lines;
  g_autofree char *sentence = NULL;
  va_list arguments;
  guint32 index;

  va_start (arguments, format);
  sentence = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  index = clew_table_add (draft->sentences, sentence, strlen (sentence));
  if (index == lines->len)
    g_array_append_vals (
        lines, (&(ClewStopReportLine){ g_strdup (sentence), NULL, clew_indices_new () }), 1);
  clew_indices_add (g_array_index (lines, ClewStopReportLine, index).ranks, rank);
  if (site != CLEW_NONE)
    add_to_site (draft->stop->sites, draft->sites, site, rank);
}

static char *
fill_in (const char *sentence, const char *ranks)
{
  GString *text = g_string_new (sentence);

  g_string_replace (text, CLEW_STOP_RANKS, ranks, 1);
  return g_string_free (text, FALSE);
}

ClewStopReport *
clew_stop_report_builder_finish (ClewStopReportBuilder *draft)
{
  CLEW_FOREACH (ClewStopReportLine, line, draft->stop->lines)
    {
      g_autofree char *sentence = line->text;
      g_autofree char *folded = clew_ranks_to_text (line->ranks, MOST_PARTS);
      g_autoptr (GString) all = g_string_new (NULL);

      clew_ranks_append (all, CLEW_INDICES (line->ranks), line->ranks->len);
      line->text = fill_in (sentence, all->str);
      line->folded = fill_in (sentence, folded);
    }
  clew_table_free (draft->sentences);
  clew_table_free (draft->sites);
  return draft->stop;
}

ClewStopReport *
clew_stop_report_new (ClewTrace *trace, ClewBreak kind, const GArray *events)
{
  return clew_stop_report_new_at_cut (trace, clew_cut_new (trace, kind, events));
}

ClewStopReport *
clew_stop_report_new_at_cut (ClewTrace *trace, ClewCutRank *cut)
{
  ClewStopReportBuilder draft = clew_stop_report_builder (trace, cut);
  g_autoptr (GString) action = g_string_new (NULL);

  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    {
      ClewCutRank own = draft.stop->cut[rank];
      guint32 event = clew_trace_first_event (trace, rank) + own.done - own.is_after;

      if (event == clew_trace_events_end (trace, rank))
        {
          clew_stop_report_builder_add (&draft, rank, CLEW_NONE,
                                        _ ("Process %s stopped before its end."), CLEW_STOP_RANKS);
          continue;
        }
      clew_append_action (g_string_truncate (action, 0), trace, event);
      clew_stop_report_builder_add (
          &draft, rank, clew_trace_event_call (trace, event).signature->site,
          /* Translators: the second is like "sending multicast message". */
          own.is_after ? _ ("Process %s stopped after %s.") : _ ("Process %s stopped before %s."),
          CLEW_STOP_RANKS, action->str);
    }
  return clew_stop_report_builder_finish (&draft);
}

ClewStopReport *
clew_stop_report_new_at_calls (const ClewStopReport *stop, const guint32 *calls)
{
  g_autoptr (ClewTable) table = clew_table_new ();
  ClewStopReport *copy = g_atomic_rc_box_new (ClewStopReport);
  guint32 n_ranks = stop->trace->n_ranks;

  *copy = (ClewStopReport){ clew_trace_ref (stop->trace),
                            g_memdup2 (stop->cut, n_ranks * sizeof *stop->cut),
                            g_array_ref (stop->lines), clew_sites_new () };
  for (guint32 rank = 0; rank < n_ranks; rank++)
    add_to_site (copy->sites, table,
                 clew_trace_call (stop->trace, rank, calls[rank]).signature->site, rank);
  return copy;
}

static void
clear_stop (gpointer data)
{
  ClewStopReport *stop = data;

  clew_trace_unref (stop->trace);
  g_free (stop->cut);
  g_array_unref (stop->lines);
  g_array_unref (stop->sites);
}

CLEW_DEFINE_REFERENCES (ClewStopReport, stop, clew_stop_report, clear_stop)
