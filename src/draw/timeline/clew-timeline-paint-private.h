/* Shared by the files that paint a timeline. Unless they say otherwise, they paint with the origin
 * at the top left of the lanes. */
#pragma once

#include "clew-timeline-paint.h"

/* Bars thinner than this have no room for shares one above another, so their colours are mixed. */
#define CLEW_THINNEST_STRIP 7.0

#define CLEW_PHASES_HEIGHT 20.0

typedef struct
{
  const ClewTimelineFrame *frame;
  const ClewFraming *framing;
  const ClewTimeline *timeline;
  const ClewTimelineMarks *marks;
  const ClewPalette *palette;
  ClewPen *pen;
  cairo_t *cr;
} ClewCanvas;

typedef enum
{
  CLEW_LINE_MESSAGE,
  CLEW_LINE_SELECTED,
  CLEW_LINE_FAILED_PATH,
  CLEW_LINE_CRITICAL,
  CLEW_LINE_CUT,
} ClewLine;

/* clew-timeline-lanes.c */
void clew_canvas_paint_lanes (const ClewCanvas *canvas);
void clew_canvas_paint_selection (const ClewCanvas *canvas);
ClewColour clew_density_colour (const ClewPalette *palette, double share);
void clew_canvas_outline (const ClewCanvas *canvas);

/* Thin lanes leave no room for a density each, and share one under the last. The origin is at the
 * top left of the picture. */
void clew_canvas_paint_joint_density (const ClewCanvas *canvas, ClewRect lanes);

/* clew-timeline-items.c: the items of a @lane that has no bins, and a call that never returned. */
void clew_canvas_paint_items (const ClewCanvas *canvas, const ClewLane *lane, ClewRect bar);
void clew_canvas_paint_open_call (const ClewCanvas *canvas, const ClewLane *lane, ClewRect bar);

/* clew-timeline-phases.c, with the origin at the top left of the band. */
void clew_canvas_paint_phases (const ClewCanvas *canvas);

/* clew-timeline-lines.c */
void clew_canvas_paint_messages (const ClewCanvas *canvas);
void clew_canvas_paint_marks (const ClewCanvas *canvas);

/* Paints a piece of such a @line, for the legend. */
void clew_canvas_paint_sample (const ClewCanvas *canvas, ClewLine line, ClewRect rect);

/* clew-timeline-key.c, with the origin at the top left of the picture. */
void clew_canvas_paint_legend (const ClewCanvas *canvas, ClewRect rect);

/* Cairo's coordinates wrap round far outside a picture. */
static inline double
clew_canvas_x (const ClewFraming *framing, double position)
{
  double x = clew_framing_x (framing, position);

  return CLAMP (x, -16, framing->width + 16);
}
