/* The ranks in a ring, with an arrow for what one seat sent to another. The arrows are the spots,
 * the heaviest first. What stays within a seat is an arrow with no points, and colours the seat. */
#include "clew-chart-private.h"
#include "clew-ranks.h"
#include "clew-ring.h"

#include <math.h>

#define MOST_ARROWS 160
#define FULL_WIDTH_ARROWS 12.0 /* more are drawn thinner */
#define N_POINTS 48
#define CAPTION_HEIGHT 20.0
#define LEAST_BOW 26.0
#define SWERVE 5.0 /* parts the two directions */
#define REACH 6.0  /* of the pointer */
#define RANK_PARTS 4

typedef struct
{
  double x;
  double y;
} Point;

typedef struct
{
  guint32 from; /* seats */
  guint32 to;
  ClewBundle bundle;
  Point points[N_POINTS];
  guint n_points;
} Arrow;

typedef struct
{
  ClewChart chart;
  ClewRing *ring;
  Arrow *arrows;
  guint n_busy;  /* pairs of seats that could have an arrow */
  ClewLoad afar; /* between hosts */
  ClewColourScale scale;
} Graph;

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

/* A curve that bows towards the middle, from the rim of one seat to that of the other. */
static void
route (const ClewRing *ring, Arrow *arrow)
{
  ClewRect source = clew_ring_seat (ring, arrow->from)->rect;
  ClewRect target = clew_ring_seat (ring, arrow->to)->rect;
  Point middle = { ring->centre_x, ring->centre_y };
  double aside = bearing (centre_of (source), centre_of (target)) + G_PI_2;
  Point a = move (centre_of (source), aside, SWERVE);
  Point d = move (centre_of (target), aside, SWERVE);
  double bow = LEAST_BOW + distance (a, d) / 8
               + (source.width - source.height) / 2 * fabs (cos (bearing (a, middle)));
  Point b = move (move (a, bearing (a, middle), bow), aside, SWERVE);
  Point c = move (move (d, bearing (d, middle), bow), aside, SWERVE);

  for (guint i = 0; i < N_POINTS; i++)
    {
      double t = (1 - cos (G_PI * i / (N_POINTS - 1))) / 2;
      Point point = { bezier (a.x, b.x, c.x, d.x, t), bezier (a.y, b.y, c.y, d.y, t) };

      if (!clew_rect_contains (clew_rect_grow (source, -2), point.x, point.y)
          && !clew_rect_contains (target, point.x, point.y))
        arrow->points[arrow->n_points++] = point;
    }
}

static void
make_arrows (Graph *graph)
{
  const ClewChartSubject *subject = &graph->chart.subject;
  const ClewRank *ranks = subject->traffic->timetable->trace->ranks;
  guint n_seats = graph->ring->seats->len;
  g_autofree ClewBundle *bundles = g_new0 (ClewBundle, (gsize) n_seats * n_seats);
  g_autoptr (GArray) sums = g_array_new (FALSE, FALSE, sizeof (ClewLink));
  g_autoptr (GArray) heaviest = NULL;

  for (guint i = 0; i < subject->traffic->links->len; i++)
    {
      const ClewLink *link = clew_traffic_link (subject->traffic, i);
      const guint32 *seat_of = graph->ring->seat_of;

      clew_bundle_add (&bundles[seat_of[link->from] * n_seats + seat_of[link->to]], link,
                       subject->measure);
      if (ranks[link->from].host != ranks[link->to].host)
        clew_load_add (&graph->afar, &link->load);
    }
  for (guint i = 0; i < n_seats * n_seats; i++)
    {
      g_array_append_vals (sums, (&(ClewLink){ i / n_seats, i % n_seats, bundles[i].load }), 1);
      graph->n_busy += bundles[i].load.of[subject->measure] > 0;
    }
  heaviest = clew_links_find_heaviest (sums, subject->measure, MOST_ARROWS);
  graph->chart.n_spots = heaviest->len;
  graph->arrows = g_new (Arrow, heaviest->len);
  graph->scale.unit = clew_measure_unit (subject->measure);
  for (guint i = 0; i < heaviest->len; i++)
    {
      guint32 pair = CLEW_INDEX (heaviest, i);

      graph->arrows[i] = (Arrow){ pair / n_seats, pair % n_seats, bundles[pair] };
      if (graph->arrows[i].from != graph->arrows[i].to)
        route (graph->ring, &graph->arrows[i]);
      clew_colour_scale_include (&graph->scale, bundles[pair].load.of[subject->measure]);
    }
}

static void
lay_out (ClewChart *chart)
{
  Graph *graph = (Graph *) chart;
  ClewRect room = chart->room;

  if (!clew_chart_require_load (chart))
    return;
  room.width -= CLEW_COLOUR_BAR_WIDTH;
  room.height -= CAPTION_HEIGHT;
  graph->ring = clew_ring_new (chart->subject.traffic->timetable->trace, chart->pen, room);
  make_arrows (graph);
}

static void
clear (ClewChart *chart)
{
  g_clear_pointer (&((Graph *) chart)->ring, clew_ring_free);
  g_free (((Graph *) chart)->arrows);
}

/* Adds the line of @arrow, short of its last @spare pixels. Returns: where it ends. */
static Point
add_line (cairo_t *cr, const Arrow *arrow, double spare)
{
  Point tip = arrow->points[arrow->n_points - 1];
  guint last = arrow->n_points - 1;

  while (last > 0 && distance (arrow->points[last], tip) < spare)
    last--;
  cairo_new_sub_path (cr);
  for (guint i = 0; i <= last; i++)
    cairo_line_to (cr, arrow->points[i].x, arrow->points[i].y);
  return arrow->points[last];
}

static double
place_of (const Graph *graph, const Arrow *arrow)
{
  return clew_colour_scale_place (&graph->scale,
                                  arrow->bundle.load.of[graph->chart.subject.measure]);
}

static void
paint_arrow (const Graph *graph, cairo_t *cr, const Arrow *arrow)
{
  double place = place_of (graph, arrow);
  double width = 1 + place * fmin (FULL_WIDTH_ARROWS / graph->chart.n_spots, 1) * 2.5;
  double head = 6 + 1.6 * width;
  Point tip = arrow->points[arrow->n_points - 1];
  double back = bearing (tip, add_line (cr, arrow, head / 2));
  Point left = move (tip, back - 0.45, head);
  Point right = move (tip, back + 0.45, head);
  const ClewPalette *palette = &graph->chart.pen->palette;

  /* The ends of the scale are too faint for thin lines. */
  clew_set_colour (cr, clew_colour_mix (clew_colour_on_scale (place), palette->text, 0.18));
  cairo_set_line_width (cr, width);
  cairo_stroke (cr);
  cairo_move_to (cr, tip.x, tip.y);
  cairo_line_to (cr, left.x, left.y);
  cairo_line_to (cr, right.x, right.y);
  cairo_fill (cr);
}

static guint32
find_arrow (const Graph *graph, guint32 from, guint32 to)
{
  for (guint32 spot = 0; spot < graph->chart.n_spots; spot++)
    if (graph->arrows[spot].from == from && graph->arrows[spot].to == to)
      return spot;
  return CLEW_NONE;
}

static ClewColour
fill_of (const Graph *graph, guint32 seat)
{
  guint32 spot = find_arrow (graph, seat, seat);

  if (spot == CLEW_NONE)
    return graph->chart.pen->palette.background;
  return clew_colour_on_scale (place_of (graph, &graph->arrows[spot]));
}

static void
paint_caption (const Graph *graph, cairo_t *cr)
{
  const ClewChart *chart = &graph->chart;
  ClewMeasure measure = chart->subject.measure;
  const char *host = clew_ring_seat (graph->ring, 0)->host;
  g_autoptr (GString) text = g_string_new (NULL);

  if (graph->ring->n_hosts > 1)
    g_string_printf (text, _ ("%.0f%% is between the %u hosts. "),
                     100 * (double) graph->afar.of[measure]
                         / (double) chart->subject.traffic->total.of[measure],
                     graph->ring->n_hosts);
  else if (host != NULL)
    g_string_printf (text, _ ("All ranks ran on %s. "), host);
  if (graph->n_busy > chart->n_spots)
    g_string_append_printf (text, _ ("These are the heaviest %u of %u arrows."), chart->n_spots,
                            graph->n_busy);
  clew_set_colour (cr, clew_grey (&chart->pen->palette, CLEW_GREY_MUTED));
  clew_pen_write_lines (chart->pen, cr, CLEW_FONT_SMALL, text->str, chart->room.x,
                        chart->room.y + chart->room.height - CAPTION_HEIGHT + 6, chart->room.width);
}

static void
paint (const ClewChart *chart, cairo_t *cr)
{
  const Graph *graph = (const Graph *) chart;
  ClewRect room = chart->room;

  clew_ring_paint_hosts (graph->ring, chart->pen, cr);
  for (guint32 spot = chart->n_spots; spot-- > 0;)
    if (graph->arrows[spot].n_points > 0)
      paint_arrow (graph, cr, &graph->arrows[spot]);
  for (guint32 seat = 0; seat < graph->ring->seats->len; seat++)
    clew_seat_paint (clew_ring_seat (graph->ring, seat), chart->pen, cr, fill_of (graph, seat));
  clew_paint_colour_bar (&graph->scale, chart->pen, cr, clew_chart_measure_name (chart),
                         round (room.x + room.width - CLEW_COLOUR_BAR_WIDTH + 14), room.y,
                         fmin (room.height - CAPTION_HEIGHT, 220));
  paint_caption (graph, cr);
}

static void
outline (const ClewChart *chart, cairo_t *cr, guint32 first, guint32 last)
{
  const Graph *graph = (const Graph *) chart;
  const Arrow *arrow = &graph->arrows[first];

  if (arrow->n_points > 0)
    add_line (cr, arrow, 0);
  clew_path_rounded (cr, clew_ring_seat (graph->ring, arrow->to)->rect, G_MAXINT);
}

static double
distance_to_segment (Point point, Point a, Point b)
{
  double along = cos (bearing (a, point) - bearing (a, b)) * distance (a, point);

  return distance (point, move (a, bearing (a, b), CLAMP (along, 0, distance (a, b))));
}

/* A seat stands for what stays within it, or else for its heaviest arrow. */
static guint32
hit (const ClewChart *chart, double x, double y)
{
  const Graph *graph = (const Graph *) chart;
  guint32 nearest = CLEW_NONE;
  double least = REACH;

  for (guint32 spot = 0; spot < chart->n_spots; spot++)
    {
      const Arrow *arrow = &graph->arrows[spot];

      if (clew_rect_contains (clew_ring_seat (graph->ring, arrow->from)->rect, x, y))
        {
          guint32 within = find_arrow (graph, arrow->from, arrow->from);

          return within != CLEW_NONE ? within : spot;
        }
      for (guint i = 1; i < arrow->n_points; i++)
        {
          double gap =
              distance_to_segment ((Point){ x, y }, arrow->points[i - 1], arrow->points[i]);

          nearest = gap < least ? spot : nearest;
          least = fmin (gap, least);
        }
    }
  return nearest;
}

static guint32
find (const ClewChart *chart, const ClewMark *mark)
{
  const Graph *graph = (const Graph *) chart;

  if (!clew_mark_has_pair (mark))
    return CLEW_NONE;
  return find_arrow (graph, graph->ring->seat_of[mark->senders.first],
                     graph->ring->seat_of[mark->receivers.first]);
}

/* Returns: whether the ranks of @seat are a @range. */
static gboolean
find_range (const Graph *graph, guint32 seat, ClewRankRange *range)
{
  const GArray *ranks = clew_ring_seat (graph->ring, seat)->ranks;

  *range = (ClewRankRange){ CLEW_INDEX (ranks, 0), CLEW_INDEX (ranks, ranks->len - 1) + 1 };
  return range->end - range->first == ranks->len;
}

static ClewMark
mark (const ClewChart *chart, guint32 spot)
{
  const Graph *graph = (const Graph *) chart;
  const Arrow *arrow = &graph->arrows[spot];
  ClewMark pair = { 0 };

  if (find_range (graph, arrow->from, &pair.senders)
      && find_range (graph, arrow->to, &pair.receivers))
    return pair;
  return clew_mark_of_pair (arrow->bundle.heaviest->from, arrow->bundle.heaviest->to);
}

static char *
describe (const ClewChart *chart, guint32 spot)
{
  const Graph *graph = (const Graph *) chart;
  const Arrow *arrow = &graph->arrows[spot];
  const GArray *sources = clew_ring_seat (graph->ring, arrow->from)->ranks;
  const GArray *targets = clew_ring_seat (graph->ring, arrow->to)->ranks;
  g_autofree char *from = clew_ranks_to_text (sources, RANK_PARTS);
  g_autofree char *to = clew_ranks_to_text (targets, RANK_PARTS);

  return clew_bundle_describe (&arrow->bundle, chart, from, to,
                               sources->len == 1 && targets->len == 1);
}

const ClewChartType clew_graph_chart = {
  sizeof (Graph), lay_out, clear, paint, outline, hit, find, mark, describe,
};
