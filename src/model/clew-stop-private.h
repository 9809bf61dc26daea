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

/* @predicate is the sentence after "Process 3 ". With @site CLEW_NONE, the rank is at no line. */
void clew_stop_draft_add (ClewStopDraft *draft, guint32 rank, const char *predicate, guint32 site);

/* Returns: (transfer full) */
ClewStop *clew_stop_draft_finish (ClewStopDraft *draft);
