/* An arrow that bows towards the middle of a ring, from the rim of one seat to that of another. */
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

void clew_curved_arrow_route (ClewCurvedArrow *bow, const ClewRing *ring, guint from, guint to);

/* Paints its line and head in the current colour. */
void clew_curved_arrow_paint (const ClewCurvedArrow *bow, cairo_t *cr, double width);

void clew_curved_arrow_add_path (const ClewCurvedArrow *bow, cairo_t *cr);

/* Returns: how far @x,@y is from its line. */
double clew_curved_arrow_distance (const ClewCurvedArrow *bow, double x, double y);
