/* Gathers a stop rank by rank, in ascending order. */
#pragma once

#include "clew-stop.h"
#include "clew-table.h"

typedef struct
{
  ClewStop *stop;
  ClewTable *sentences;
  ClewTable *sites;
} ClewStopDraft;

/* Takes @cut. */
ClewStopDraft clew_stop_draft (ClewTrace *trace, ClewCutRank *cut);

/* Holds the place of the ranks in a sentence, until all that share it are known. The first one
 * counts, so a sentence gives its ranks before any name. */
#define CLEW_STOP_RANKS "\377"

/* Says a sentence of @rank. With @site CLEW_NONE, the rank is at no line. */
void clew_stop_draft_add (ClewStopDraft *draft, guint32 rank, guint32 site, const char *format, ...)
    G_GNUC_PRINTF (4, 5);

/* Returns: (transfer full) */
ClewStop *clew_stop_draft_finish (ClewStopDraft *draft);
