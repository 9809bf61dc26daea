/* The selection, for views that show calls and not the nodes of a tree. */
#pragma once

#include "clew-check.h"
#include "clew-document.h"

/* What the signal "line-picked" carries. The trace is not always the document's. */
typedef struct
{
  ClewTrace *trace;
  GArray *sites; /* ClewSiteRanks */
} ClewPickedLine;

/* Selects the first event that @rank has from that @call on, or nothing if the tree lacks it. */
void clew_document_select_call (ClewDocument *self, guint32 rank, guint32 call);

/* Returns: whether a node with an event is selected. If so, it gives the call of its first. */
gboolean clew_document_get_selected_call (ClewDocument *self, guint32 *rank, guint32 *call);

/* Shows @ranks (element-type guint32) at the line of @site, until the selection changes. */
void clew_document_pick_line (ClewDocument *self, const ClewSite *site, GArray *ranks);

/* Selects the first of @places that is an event, or else nothing, and shows the lines of all. */
void clew_document_select_places (ClewDocument *self, const ClewPlace *places, guint n_places);

/* Selects nothing, and shows the ranks that made a call at the trace's @site. */
void clew_document_select_site (ClewDocument *self, guint32 site);
