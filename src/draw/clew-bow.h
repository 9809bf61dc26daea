/* An arrow that bows towards the middle of a ring, from the rim of one seat to that of another. */
#pragma once

#include "clew-ring.h"

#define CLEW_BOW_POINTS 48

typedef struct
{
  double x;
  double y;
} ClewBowPoint;

/* One with no points is nowhere. */
typedef struct
{
  ClewBowPoint points[CLEW_BOW_POINTS];
  guint n_points;
} ClewBow;

void clew_bow_route (ClewBow *bow, const ClewRing *ring, guint from, guint to);

/* Paints its line and head in the current colour. */
void clew_bow_paint (const ClewBow *bow, cairo_t *cr, double width);

void clew_bow_add_path (const ClewBow *bow, cairo_t *cr);

/* Returns: how far @x,@y is from its line. */
double clew_bow_distance (const ClewBow *bow, double x, double y);
