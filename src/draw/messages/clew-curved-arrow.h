/* An arrow that curves towards the middle of a ring, from the rim of one node to that of another.
 */
#pragma once

#include "clew-ring.h"

#define CLEW_CURVED_ARROW_POINTS 48

typedef struct
{
  double x;
  double y;
} ClewCurvedArrowPoint;

/* One with no points is nowhere. */
typedef struct
{
  ClewCurvedArrowPoint points[CLEW_CURVED_ARROW_POINTS];
  guint n_points;
} ClewCurvedArrow;

void clew_curved_arrow_route (ClewCurvedArrow *curve, const ClewRing *ring, guint from, guint to);

/* Paints its line and head in the current colour. */
void clew_curved_arrow_paint (const ClewCurvedArrow *curve, cairo_t *cr, double width);

void clew_curved_arrow_add_path (const ClewCurvedArrow *curve, cairo_t *cr);

/* Returns: how far @x,@y is from its line. */
double clew_curved_arrow_distance (const ClewCurvedArrow *curve, double x, double y);
