/* The selection, for views that show calls, messages or lines and not the nodes of a tree.
 *
 * What these functions select is worked out in another thread. Then "selection-changed" and
 * "subset-changed" are emitted, and the selected node is the leaf of the first event. */
#pragma once

#include "clew-document.h"

/* What the signal "line-picked" carries. The trace is not always the document's. */
typedef struct
{
  ClewTrace *trace;
  GArray *sites;        /* ClewSiteRanks */
  gboolean are_waiting; /* the ranks are at those very frames now, or were at the end */
} ClewPickedLine;

/* Selects calls, or single events of theirs. @title (nullable) says what they are, for the user. */
void clew_document_select_places (ClewDocument *self, const ClewPlace *places, guint n_places,
                                  const char *title);

/* Selects the messages from @senders to @receivers: a cell of the matrix. */
void clew_document_select_pair (ClewDocument *self, ClewRankRange senders, ClewRankRange receivers);

/* Selects the calls that were made at, or by way of, @line of the trace's @file. */
void clew_document_select_line (ClewDocument *self, const char *file, guint32 line);

/* The same for the line of the trace's @site, or if it has none, each rank's first call there. */
void clew_document_select_site (ClewDocument *self, guint32 site);

/* Selects the calls that the item at @path of the trace's @loops stands for. */
void clew_document_select_loop (ClewDocument *self, const ClewLoops *loops, const int *path,
                                int depth);

/* Selects all calls of @ranks (element-type guint32), which ascend. */
void clew_document_select_ranks (ClewDocument *self, const GArray *ranks);

/* Selects the events of the logical @timeline's steps from @begin to before @end. */
void clew_document_select_steps (ClewDocument *self, ClewTimeline *timeline, guint32 begin,
                                 guint32 end);

/* These leave the selection alone, and have the source show other lines until it changes. */

/* Shows @ranks (element-type guint32) at the line of @site. @source (nullable) is its file. */
void clew_document_pick_line (ClewDocument *self, const ClewSite *site,
                              const ClewSourceFile *source, GArray *ranks);

/* Shows the @sites (element-type ClewSiteRanks) of @trace. */
void clew_document_pick_sites (ClewDocument *self, ClewTrace *trace, GArray *sites);

/* The same for the frames at which ranks wait, which are marked as such. */
void clew_document_pick_waiting (ClewDocument *self, ClewTrace *trace, GArray *sites);
