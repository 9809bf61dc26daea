/* The ranks that compute, communicate and idle, stacked over time. Each slice is an item. */
#include "clew-chart-private.h"

#include <math.h>

#define LEGEND_HEIGHT 26.0

static void
lay_out (ClewChart *chart)
{
  if (chart->subject.utilization != NULL)
    chart->n_items = chart->subject.utilization->n_slices;
  else
    chart->placeholder = _ ("No Times");
}

static ClewRect
frame_of (const ClewChart *chart)
{
  ClewRect room = chart->room;

  return (ClewRect){ room.x + CLEW_LEVELS_WIDTH, room.y + LEGEND_HEIGHT,
                     fmax (room.width - CLEW_LEVELS_WIDTH, 1),
                     fmax (floor (room.height - LEGEND_HEIGHT - CLEW_SECONDS_HEIGHT), 1) };
}

static double
edge_of (const ClewChart *chart, guint32 slice)
{
  ClewRect frame = frame_of (chart);

  return round (frame.x + frame.width * slice / chart->n_items);
}

/* Adds the area from the floor to the top of @last, with a step for each few pixels. */
static void
add_area (const ClewChart *chart, cairo_t *cr, ClewUse last, double n_ranks)
{
  ClewRect frame = frame_of (chart);
  guint32 step = (guint32) ceil (2 * chart->n_items / frame.width);
  double bottom = frame.y + frame.height;

  cairo_move_to (cr, edge_of (chart, 0), bottom);
  for (guint32 slice = 0; slice < chart->n_items; slice += step)
    {
      guint32 end = MIN (slice + step, chart->n_items);
      ClewUseMix mean = clew_utilization_mean (chart->subject.utilization, slice, end);
      double y = bottom;

      for (ClewUse use = 0; use <= last; use++)
        y -= frame.height * mean.ranks[use] / n_ranks;
      cairo_line_to (cr, edge_of (chart, slice), y);
      cairo_line_to (cr, edge_of (chart, end), y);
    }
  cairo_line_to (cr, edge_of (chart, chart->n_items), bottom);
}

static void
paint (const ClewChart *chart, cairo_t *cr)
{
  ClewPeriod period = chart->subject.utilization->period;
  double n_ranks = chart->subject.traffic->idle_index->trace->n_ranks;
  ClewRect frame = frame_of (chart);
  const char *names[CLEW_N_USES];

  clew_paint_levels (chart->pen, cr, frame, CLEW_UNIT_COUNT, n_ranks, TRUE);
  for (ClewUse use = CLEW_N_USES; use-- > 0;)
    {
      names[use] = clew_use_name (use);
      add_area (chart, cr, use, n_ranks);
      clew_fill_use (&chart->pen->palette, cr, use);
    }
  clew_paint_seconds (chart->pen, cr, frame,
                      (ClewSpan){ (double) period.begin / 1e9, (double) period.end / 1e9 });
  clew_paint_use_legend (chart->pen, cr, names, frame.x, chart->room.y + 10);
  clew_pen_write (chart->pen, cr, CLEW_FONT_SMALL_BOLD, _ ("ranks"), chart->room.x,
                  chart->room.y + 10, CLEW_ALIGN_LEFT);
}

/* An outline alone is lost among the steps. */
static void
veil_others (const ClewChart *chart, cairo_t *cr, guint32 first, guint32 last)
{
  ClewRect frame = frame_of (chart);

  cairo_rectangle (cr, frame.x, frame.y, edge_of (chart, first) - frame.x, frame.height);
  cairo_rectangle (cr, edge_of (chart, chart->n_items), frame.y,
                   edge_of (chart, last + 1) - edge_of (chart, chart->n_items), frame.height);
  clew_set_colour_alpha (cr, chart->pen->palette.background, 0.45);
  cairo_fill (cr);
}

static void
outline (const ClewChart *chart, cairo_t *cr, guint32 first, guint32 last)
{
  ClewRect frame = frame_of (chart);
  double left = edge_of (chart, first) - 1;

  cairo_rectangle (cr, left, frame.y - 1, edge_of (chart, last + 1) + 1 - left, frame.height + 2);
}

static guint32
hit (const ClewChart *chart, double x, double y)
{
  ClewRect frame = frame_of (chart);

  if (!clew_rect_contains (frame, x, y))
    return CLEW_NONE;
  return MIN ((guint32) ((x - frame.x) / frame.width * chart->n_items), chart->n_items - 1);
}

static guint32
find (const ClewChart *chart, const ClewChartTarget *mark)
{
  const ClewUtilization *utilization = chart->subject.utilization;
  guint32 slice = 0;

  if (clew_period_is_empty (clew_period_intersect (mark->period, utilization->period)))
    return CLEW_NONE;
  while (clew_utilization_time (utilization, slice + 1) <= mark->period.begin)
    slice++;
  return slice;
}

static ClewChartTarget
mark (const ClewChart *chart, guint32 item)
{
  ClewChartTarget slice = { 0 };

  slice.period.begin = clew_utilization_time (chart->subject.utilization, item);
  slice.period.end =
      MAX (clew_utilization_time (chart->subject.utilization, item + 1), slice.period.begin + 1);
  return slice;
}

static char *
describe (const ClewChart *chart, guint32 item)
{
  g_autofree char *period = clew_run_part_describe (&(ClewRunPart){ mark (chart, item).period });
  g_autofree char *uses = clew_use_mix_describe (&chart->subject.utilization->slices[item]);

  return g_strdup_printf ("%s: %s", period, uses);
}

const ClewChartType clew_utilization_chart = {
  sizeof (ClewChart), lay_out, NULL, paint, outline, hit, find, mark, describe, veil_others,
};
