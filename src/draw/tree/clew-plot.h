/* The values of a `show` over its nodes, in their order. Where points outnumber pixels, each
 * pixel column shows the range of its points, so painting costs the width alone. */
#pragma once

#include "clew-axis.h"
#include "clew-pen.h"

typedef struct
{
  const ClewScene *scene; /* borrowed */
  const ClewSeries *series;
  ClewRect bounds;
  ClewRect area; /* within the axes */
  ClewSpan range;
  ClewTicks levels;
  guint n_bins;
} ClewPlot;

/* @scene must have a .plot. */
ClewPlot clew_plot_lay_out (const ClewScene *scene, ClewPen *pen, ClewRect bounds);

/* Rings the points @selected and @hovered, which may be CLEW_NONE. */
void clew_plot_paint (const ClewPlot *plot, ClewPen *pen, cairo_t *cr, guint32 selected,
                      guint32 hovered);

/* Returns: the drawn point nearest to @x,@y, or CLEW_NONE outside the axes. */
guint32 clew_plot_hit (const ClewPlot *plot, double x, double y);

double clew_plot_x (const ClewPlot *plot, double point);
double clew_plot_y (const ClewPlot *plot, double level);
