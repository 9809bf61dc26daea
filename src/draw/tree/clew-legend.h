/* The key to a scene's colours, numbers and partition. */
#pragma once

#include "clew-pen.h"

/* Paints it in rows of at most @width from @x,@y, or with no @cr only measures it.
 * Returns: its height, which is 0 if there is nothing to explain. */
double clew_legend_paint (const ClewScene *scene, ClewPen *pen, cairo_t *cr, double x, double y,
                          double width);

/* Returns: (transfer full): "msg: size", for a `print` or `show`. */
char *clew_legend_title (const ClewResult *result);

/* Returns: (transfer full): a level of @series as a short number, or its category. */
char *clew_legend_level (const ClewSeries *series, double level);
