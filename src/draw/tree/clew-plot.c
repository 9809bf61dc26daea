#include "clew-plot.h"

#include "clew-legend.h"

#include <math.h>

#define TOP_MARGIN 32
#define BOTTOM_MARGIN 38
#define RIGHT_MARGIN 20
#define LABEL_GAP 8
#define MAX_DOTS_IN_A_VALUE 64
/* How far, in pixels, a click looks to the sides. It makes a lone peak easy to hit. */
#define REACH 8

/* Takes in zero unless that would flatten the values, and leaves a margin. */
static ClewSpan
choose_range (const ClewSeries *series)
{
  ClewSpan range = series->whole;
  double margin;

  if (clew_span_is_empty (range))
    return (ClewSpan){ 0, 1 };
  if (series->categories != NULL)
    return (ClewSpan){ -0.5, series->categories->len - 0.5 };
  if (range.low > 0 && (range.low <= range.high * 0.75 || range.low == range.high))
    range.low = 0;
  if (range.high < 0 && range.low == range.high)
    range.high = 0;
  if (range.low == range.high)
    range.high = 1;
  margin = range.high / 16 - range.low / 16;
  return (ClewSpan){ range.low == 0 ? 0 : MAX (range.low - margin, -G_MAXDOUBLE),
                     MIN (range.high + margin, G_MAXDOUBLE) };
}

static char *
label_level (const ClewPlot *plot, guint index)
{
  if (plot->series->categories != NULL)
    return clew_legend_level (plot->series, clew_ticks_value (plot->levels, index));
  return clew_ticks_label (plot->levels, index);
}

ClewPlot
clew_plot_lay_out (const ClewScene *scene, ClewPen *pen, ClewRect bounds)
{
  ClewPlot plot = { scene, scene->plot, bounds, .range = choose_range (scene->plot) };
  double height = MAX (bounds.height - TOP_MARGIN - BOTTOM_MARGIN, 1);
  double tick_room = plot.series->categories != NULL ? 12 : 20;
  double left = 0;

  plot.levels =
      clew_ticks_within (plot.range, MAX (height / tick_room, 2) + 1, plot.series->integral);
  for (guint i = 0; i < plot.levels.n_ticks; i++)
    {
      g_autofree char *label = label_level (&plot, i);

      left = MAX (left, ceil (clew_pen_measure (pen, CLEW_FONT_SMALL, label)) + LABEL_GAP);
    }
  plot.area = (ClewRect){ bounds.x + left, bounds.y + TOP_MARGIN,
                          MAX (bounds.width - left - RIGHT_MARGIN, 1), height };
  plot.n_bins = MIN (plot.series->nodes->len, (guint) plot.area.width);
  return plot;
}

double
clew_plot_x (const ClewPlot *plot, double point)
{
  return plot->area.x + plot->area.width * (point + 0.5) / MAX (plot->series->nodes->len, 1);
}

double
clew_plot_y (const ClewPlot *plot, double level)
{
  return plot->area.y + plot->area.height * (1 - clew_span_fraction (plot->range, level));
}

static guint32
bin_start (const ClewPlot *plot, guint bin)
{
  return (guint64) plot->series->nodes->len * bin / plot->n_bins;
}

static double
bin_x (const ClewPlot *plot, guint bin)
{
  return plot->area.x + plot->area.width * (bin + 0.5) / plot->n_bins;
}

static ClewSpan
bin_span (const ClewPlot *plot, guint bin)
{
  return clew_series_span (plot->series, bin_start (plot, bin), bin_start (plot, bin + 1));
}

static double
dot_radius (const ClewPlot *plot)
{
  return CLAMP (plot->area.width / MAX (plot->n_bins, 1) * 0.4, 2, 4.5);
}

static void
paint_level_axis (const ClewPlot *plot, ClewPen *pen, cairo_t *cr)
{
  g_autofree char *title = clew_legend_title (plot->scene->show);
  ClewRect area = plot->area;

  clew_set_colour (cr, pen->palette.text);
  clew_pen_write (pen, cr, CLEW_FONT_TITLE, title, plot->bounds.x, plot->bounds.y + 12,
                  CLEW_ALIGN_LEFT);
  for (guint i = 0; i < plot->levels.n_ticks; i++)
    {
      g_autofree char *label = label_level (plot, i);
      double y = floor (clew_plot_y (plot, clew_ticks_value (plot->levels, i))) + 0.5;

      clew_set_colour (cr, clew_grey (&pen->palette, CLEW_GREY_FAINT));
      clew_paint_line (cr, area.x, y, area.x + area.width, y);
      clew_set_colour (cr, clew_grey (&pen->palette, CLEW_GREY_MUTED));
      clew_pen_write (pen, cr, CLEW_FONT_SMALL, label, area.x - LABEL_GAP, y, CLEW_ALIGN_RIGHT);
    }
}

static void
paint_node_axis (const ClewPlot *plot, ClewPen *pen, cairo_t *cr)
{
  ClewSpan points = { 0, MAX (plot->series->nodes->len, 1) - 1 };
  ClewRect area = plot->area;
  ClewTicks ticks = clew_ticks_within (points, MAX (area.width / 60, 2), TRUE);
  double base = floor (area.y + area.height) + 0.5;

  clew_set_colour (cr, clew_grey (&pen->palette, CLEW_GREY_LINE));
  clew_paint_line (cr, area.x + 0.5, area.y, area.x + 0.5, base);
  clew_paint_line (cr, area.x, base, area.x + area.width, base);
  clew_set_colour (cr, clew_grey (&pen->palette, CLEW_GREY_MUTED));
  for (guint i = 0; i < ticks.n_ticks && plot->n_bins > 0; i++)
    {
      g_autofree char *label = clew_ticks_label (ticks, i);
      double x = floor (clew_plot_x (plot, clew_ticks_value (ticks, i))) + 0.5;

      clew_paint_line (cr, x, base, x, base + 4);
      clew_pen_write (pen, cr, CLEW_FONT_SMALL, label, x, base + 13, CLEW_ALIGN_CENTRE);
    }
  clew_pen_write (pen, cr, CLEW_FONT_SMALL_BOLD, plot->scene->show->node_name,
                  clew_rect_centre_x (area), base + 28, CLEW_ALIGN_CENTRE);
}

static void
paint_level (const ClewPlot *plot, cairo_t *cr, double x, double level)
{
  clew_set_colour (cr, clew_colour_of_level (plot->series, level));
  clew_paint_dot (cr, x, clew_plot_y (plot, level), dot_radius (plot));
}

/* A band over the bin's range, or for a lone number a stem from zero. */
static void
paint_range (const ClewPlot *plot, ClewPen *pen, cairo_t *cr, guint bin)
{
  ClewSpan span = bin_span (plot, bin);
  double x = floor (bin_x (plot, bin)) + 0.5;
  gboolean roomy = plot->area.width / plot->n_bins >= 6;

  if (clew_span_is_empty (span) || plot->series->categories != NULL)
    return;
  if (roomy && span.low == span.high)
    span.low = CLAMP (0, plot->range.low, plot->range.high);
  clew_set_colour (cr, clew_grey (&pen->palette, 0.22));
  clew_paint_line (cr, x, clew_plot_y (plot, span.low), x, clew_plot_y (plot, span.high));
}

static void
paint_dots (const ClewPlot *plot, cairo_t *cr, guint bin)
{
  ClewSpan span = bin_span (plot, bin);
  double x = floor (bin_x (plot, bin)) + 0.5;
  ClewValue value = clew_series_value (plot->series, bin_start (plot, bin));

  if (clew_span_is_empty (span))
    return;
  for (guint32 i = 0; i < MIN (value.length, MAX_DOTS_IN_A_VALUE); i++)
    {
      double level = clew_series_level (plot->series, value.items[i]);

      if (level > span.low && level < span.high && plot->n_bins == plot->series->nodes->len)
        paint_level (plot, cr, x, level);
    }
  if (span.low < span.high)
    paint_level (plot, cr, x, span.low);
  paint_level (plot, cr, x, span.high);
}

static void
paint_marker (const ClewPlot *plot, cairo_t *cr, guint32 point, ClewColour colour)
{
  ClewSpan span = clew_series_span (plot->series, point, point + 1);
  double x = floor (clew_plot_x (plot, point)) + 0.5;

  clew_set_colour (cr, colour);
  cairo_set_line_width (cr, 1);
  clew_paint_line (cr, x, plot->area.y, x, plot->area.y + plot->area.height);
  if (clew_span_is_empty (span))
    return;
  cairo_set_line_width (cr, 2);
  cairo_arc (cr, x, clew_plot_y (plot, span.high), dot_radius (plot) + 3, 0, 2 * G_PI);
  cairo_stroke (cr);
  paint_level (plot, cr, x, span.high);
}

void
clew_plot_paint (const ClewPlot *plot, ClewPen *pen, cairo_t *cr, guint32 selected, guint32 hovered)
{
  cairo_save (cr);
  cairo_set_line_width (cr, 1);
  paint_level_axis (plot, pen, cr);
  paint_node_axis (plot, pen, cr);
  if (clew_span_is_empty (plot->series->whole))
    clew_pen_write (pen, cr, CLEW_FONT_PLAIN, _ ("no values"), clew_rect_centre_x (plot->area),
                    clew_rect_centre_y (plot->area), CLEW_ALIGN_CENTRE);
  for (guint bin = 0; bin < plot->n_bins; bin++)
    paint_range (plot, pen, cr, bin);
  for (guint bin = 0; bin < plot->n_bins; bin++)
    paint_dots (plot, cr, bin);
  if (hovered != CLEW_NONE)
    paint_marker (plot, cr, hovered, clew_grey (&pen->palette, CLEW_GREY_LINE));
  if (selected != CLEW_NONE)
    paint_marker (plot, cr, selected, pen->palette.accent);
  cairo_restore (cr);
}

static guint
bin_at (const ClewPlot *plot, double x)
{
  double bin = (x - plot->area.x) / plot->area.width * plot->n_bins;

  return CLAMP (bin, 0, plot->n_bins - 1);
}

guint32
clew_plot_hit (const ClewPlot *plot, double x, double y)
{
  double nearest = INFINITY;
  guint32 point;

  if (plot->n_bins == 0 || !clew_rect_contains (clew_rect_grow (plot->area, REACH), x, y))
    return CLEW_NONE;
  point = bin_start (plot, bin_at (plot, x));
  for (guint bin = bin_at (plot, x - REACH); bin <= bin_at (plot, x + REACH); bin++)
    {
      ClewSpan span = bin_span (plot, bin);

      for (int high = 0; high <= 1 && !clew_span_is_empty (span); high++)
        {
          double distance =
              hypot (x - bin_x (plot, bin), y - clew_plot_y (plot, high ? span.high : span.low));

          if (distance >= nearest)
            continue;
          nearest = distance;
          point = clew_series_find_extreme (plot->series, bin_start (plot, bin),
                                            bin_start (plot, bin + 1), high);
        }
    }
  return point;
}
