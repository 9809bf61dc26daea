#include "clew-curved-arrow.h"

#include <math.h>

#define LEAST_DEPTH 26.0
#define SWERVE 5.0 /* parts the two directions */
#define HEAD_ANGLE 0.45

typedef ClewCurvedArrowPoint Point;

static Point
centre_of (ClewRect rect)
{
  return (Point){ clew_rect_centre_x (rect), clew_rect_centre_y (rect) };
}

static Point
move (Point point, double angle, double distance)
{
  return (Point){ point.x + distance * cos (angle), point.y + distance * sin (angle) };
}

static double
bearing (Point from, Point to)
{
  return atan2 (to.y - from.y, to.x - from.x);
}

static double
distance (Point a, Point b)
{
  return hypot (a.x - b.x, a.y - b.y);
}

static double
bezier (double a, double b, double c, double d, double t)
{
  double s = 1 - t;

  return s * s * s * a + 3 * s * s * t * b + 3 * s * t * t * c + t * t * t * d;
}

void
clew_curved_arrow_route (ClewCurvedArrow *curve, const ClewRing *ring, guint from, guint to)
{
  ClewRect source = clew_ring_node (ring, from)->rect;
  ClewRect target = clew_ring_node (ring, to)->rect;
  Point middle = { ring->centre_x, ring->centre_y };
  double aside = bearing (centre_of (source), centre_of (target)) + G_PI_2;
  Point a = move (centre_of (source), aside, SWERVE);
  Point d = move (centre_of (target), aside, SWERVE);
  double depth = LEAST_DEPTH + distance (a, d) / 8
                 + (source.width - source.height) / 2 * fabs (cos (bearing (a, middle)));
  Point b = move (move (a, bearing (a, middle), depth), aside, SWERVE);
  Point c = move (move (d, bearing (d, middle), depth), aside, SWERVE);

  curve->n_points = 0;
  for (guint i = 0; i < CLEW_CURVED_ARROW_POINTS; i++)
    {
      double t = (1 - cos (G_PI * i / (CLEW_CURVED_ARROW_POINTS - 1))) / 2;
      Point point = { bezier (a.x, b.x, c.x, d.x, t), bezier (a.y, b.y, c.y, d.y, t) };

      if (!clew_rect_contains (clew_rect_grow (source, -2), point.x, point.y)
          && !clew_rect_contains (target, point.x, point.y))
        curve->points[curve->n_points++] = point;
    }
}

/* Adds the line of @curve, short of its last @spare pixels. Returns: where it ends. */
static Point
add_line (cairo_t *cr, const ClewCurvedArrow *curve, double spare)
{
  Point tip = curve->points[curve->n_points - 1];
  guint last = curve->n_points - 1;

  while (last > 0 && distance (curve->points[last], tip) < spare)
    last--;
  cairo_new_sub_path (cr);
  for (guint i = 0; i <= last; i++)
    cairo_line_to (cr, curve->points[i].x, curve->points[i].y);
  return curve->points[last];
}

void
clew_curved_arrow_paint (const ClewCurvedArrow *curve, cairo_t *cr, double width)
{
  double head = 6 + 1.6 * width;
  Point tip, left, right;
  double back;

  if (curve->n_points == 0)
    return;
  tip = curve->points[curve->n_points - 1];
  back = bearing (tip, add_line (cr, curve, head / 2));
  left = move (tip, back - HEAD_ANGLE, head);
  right = move (tip, back + HEAD_ANGLE, head);
  cairo_set_line_width (cr, width);
  cairo_stroke (cr);
  cairo_move_to (cr, tip.x, tip.y);
  cairo_line_to (cr, left.x, left.y);
  cairo_line_to (cr, right.x, right.y);
  cairo_fill (cr);
}

void
clew_curved_arrow_add_path (const ClewCurvedArrow *curve, cairo_t *cr)
{
  if (curve->n_points > 0)
    add_line (cr, curve, 0);
}

static double
distance_to_segment (Point point, Point a, Point b)
{
  double along = cos (bearing (a, point) - bearing (a, b)) * distance (a, point);

  return distance (point, move (a, bearing (a, b), CLAMP (along, 0, distance (a, b))));
}

double
clew_curved_arrow_distance (const ClewCurvedArrow *curve, double x, double y)
{
  double least = INFINITY;

  for (guint i = 1; i < curve->n_points; i++)
    least =
        fmin (least, distance_to_segment ((Point){ x, y }, curve->points[i - 1], curve->points[i]));
  return least;
}
