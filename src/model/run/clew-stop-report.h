/* Where the ranks stand at a breakpoint or at the end of a run, in words and as source lines. */
#pragma once

#include "clew-cut.h"

/* Ranks at one call site. */
typedef struct
{
  guint32 site;  /* 0 where the trace has none */
  GArray *ranks; /* guint32, ascending */
} ClewSiteRanks;

/* Returns: (transfer full) (element-type ClewSiteRanks): an empty array that owns its ranks. */
GArray *clew_sites_new (void);

/* Returns: the index of a new entry for @site, with no ranks. */
guint clew_sites_append (GArray *sites, guint32 site);

/* An entry's ranks must come in ascending order, and may repeat. */
void clew_sites_add_rank (GArray *sites, guint index, guint32 rank);

/* Returns: (transfer full): @sites with one entry for each line, whatever its callers. */
GArray *clew_sites_merge_lines (const ClewTrace *trace, const GArray *sites);

/* Ranks with one sentence of the report. */
typedef struct
{
  char *text;    /* "Process 1,2 stopped after ...", with every rank */
  char *folded;  /* the same in one short line, however many ranks there are */
  GArray *ranks; /* guint32, ascending */
} ClewStopReportLine;

/* It never changes, and any thread may read it. */
typedef struct
{
  ClewTrace *trace;
  ClewCutRank *cut; /* for each rank */
  GArray *lines;    /* ClewStopReportLine, by lowest rank */
  GArray *sites;    /* ClewSiteRanks, by lowest rank: the calls that the lines speak of */
} ClewStopReport;

/* Returns: (transfer full): the stop at a breakpoint around @events, which must not be empty. */
ClewStopReport *clew_stop_report_new (ClewTrace *trace, ClewBreak kind, const GArray *events);

/* Takes @cut, which must be consistent. Returns: (transfer full) */
ClewStopReport *clew_stop_report_new_at_cut (ClewTrace *trace, ClewCutRank *cut);

/* Returns: (transfer full): @stop with the sites of @calls, one for each rank, in place of its own.
 */
ClewStopReport *clew_stop_report_new_at_calls (const ClewStopReport *stop, const guint32 *calls);

/* Returns: (transfer full): where the trace ends: for each rank, the call that it is inside and
 * what that call waits for, or else its last call. It explains a hung run with no model. */
ClewStopReport *clew_stop_report_new_at_end (ClewTrace *trace);

ClewStopReport *clew_stop_report_ref (ClewStopReport *stop);
void clew_stop_report_unref (ClewStopReport *stop);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewStopReport, clew_stop_report_unref)
