/* A timeline to zoom, pan, select in and play back. It selects in the document itself, and is told
 * what to show. Its accessible description has the picture in words.
 *
 * Signals:
 *   "playing-changed" (): see clew_timeline_view_is_playing. */
#pragma once

#include "clew-picking.h"
#include "clew-timeline-paint.h"

#include <gtk/gtk.h>

#define CLEW_TYPE_TIMELINE_VIEW (clew_timeline_view_get_type ())
G_DECLARE_FINAL_TYPE (ClewTimelineView, clew_timeline_view, CLEW, TIMELINE_VIEW, GtkDrawingArea)

/* Shows @timeline (nullable) in the order of @rows. Another timeline of the same trace opens at
 * about the same place. */
void clew_timeline_view_show (ClewTimelineView *self, ClewDocument *document,
                              ClewTimeline *timeline, ClewRows *rows);

/* Outlines @subset (nullable), and brings it into sight unless it was picked here. */
void clew_timeline_view_set_subset (ClewTimelineView *self, ClewSubset *subset);

/* Returns: (transfer none): the marks, to be changed before the view is next drawn. */
ClewTimelineMarks *clew_timeline_view_edit_marks (ClewTimelineView *self);

/* These need a timeline. A positive @way is in, taller, or later. */

/* With a @way of 0, it shows the whole run. */
void clew_timeline_view_zoom (ClewTimelineView *self, int way);
void clew_timeline_view_zoom_lanes (ClewTimelineView *self, int way);

/* Fills the view with the selected period, or else the selection, or else the whole run. */
void clew_timeline_view_fit (ClewTimelineView *self, int unused);

/* Selects the call or event that begins next on any rank. */
void clew_timeline_view_step (ClewTimelineView *self, int way);

void clew_timeline_view_toggle_playing (ClewTimelineView *self, int unused);
gboolean clew_timeline_view_is_playing (ClewTimelineView *self);
