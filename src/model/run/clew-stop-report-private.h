/* Gathers a stop rank by rank, in ascending order. */
#pragma once

#include "clew-stop-report.h"
#include "clew-table.h"

typedef struct
{
  ClewStopReport *stop;
  ClewTable *sentences;
  ClewTable *sites;
} ClewStopReportBuilder;

/* Takes @cut. */
ClewStopReportBuilder clew_stop_report_builder (ClewTrace *trace, ClewCutRank *cut);

/* Holds the place of the ranks in a sentence, until all that share it are known. The first one
 * counts, so a sentence gives its ranks before any name. */
#define CLEW_STOP_RANKS "\377"

/* Says a sentence of @rank. With @site CLEW_NONE, the rank is at no line. */
void clew_stop_report_builder_add (ClewStopReportBuilder *draft, guint32 rank, guint32 site,
                                   const char *format, ...) G_GNUC_PRINTF (4, 5);

/* Returns: (transfer full) */
ClewStopReport *clew_stop_report_builder_finish (ClewStopReportBuilder *draft);
