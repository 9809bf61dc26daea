/* Pictures of a running job's history, which must not be empty. They fill any @room, and point out
 * the @selected rank unless that is CLEW_NONE. */
#pragma once

#include "clew-history.h"
#include "clew-pen.h"

/* A panel for each ClewTrend, with the range and the mean of the ranks. */
void clew_live_paint_plots (const ClewHistory *history, ClewPen *pen, cairo_t *cr, ClewRect room,
                            guint32 selected);

/* A lane for each rank, or for each few neighbours, split by what they did. */
void clew_live_paint_lanes (const ClewHistory *history, ClewPen *pen, cairo_t *cr, ClewRect room,
                            guint32 selected);

/* Returns: the first rank of the lane at @y, or CLEW_NONE. */
guint32 clew_live_find_rank (const ClewHistory *history, ClewRect room, double y);

/* Returns: the seconds that the pictures span. A young history grows into them. */
ClewSpan clew_live_span (const ClewHistory *history);

/* Returns: (transfer full): the latest figures of the plots, in words. */
char *clew_live_describe (const ClewHistory *history);
