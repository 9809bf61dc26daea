/* The lanes and rulers of timelines. They need no trace, so a live job's samples can fill them. */
#pragma once

#include "clew-pen.h"
#include "clew-timeline.h"

/* Returns: the colour of a ClewUse, or in logical time of a ClewStepKind. */
ClewColour clew_share_colour (const ClewPalette *palette, gboolean is_logical, guint share);

/* Makes that the source. Idle time is hatched, so that it differs by more than its colour. */
void clew_set_share_source (cairo_t *cr, const ClewPalette *palette, gboolean is_logical,
                            guint share);

/* Paints @bins side by side across @rect, each with its shares stacked up. A bin with none stays
 * blank, and a share above 0 is at least a pixel high. */
void clew_paint_strip (const ClewPalette *palette, cairo_t *cr, ClewRect rect, gboolean is_logical,
                       const ClewBin *bins, guint n_bins);

#define CLEW_RULER_HEIGHT 20.0

/* A stretch of steps, or of nanoseconds since .origin. */
typedef struct
{
  gboolean is_logical;
  gint64 origin;
  double begin;
  double end;
} ClewRuler;

/* Writes the ruler over the top of @lanes, and rules them faintly. Times that would need many
 * figures are written as one time at the left, and what is to be added to it. */
void clew_paint_ruler (ClewPen *pen, cairo_t *cr, ClewRuler ruler, ClewRect lanes, double y);
