#include "clew-chart-parts.h"
#include "clew-live.h"
#include "clew-strip.h"

#include <math.h>

#define LEGEND_HEIGHT 22.0
#define LEAST_LANE 5.0
#define MOST_LANE 36.0
#define LABEL_HEIGHT 14.0
#define WINDOW_SECONDS 0.4 /* of the first sample */

typedef struct
{
  ClewRect frame;
  guint32 stride; /* ranks in a lane */
  guint32 n_lanes;
  double height; /* of a lane, with the gap under it */
} Lanes;

static Lanes
lay_out (const ClewHistory *history, ClewRect room)
{
  double height = fmax (room.height - LEGEND_HEIGHT - CLEW_SECONDS_HEIGHT, LEAST_LANE);
  Lanes lanes = { .stride = 1, .n_lanes = history->n_ranks };

  while (lanes.n_lanes * LEAST_LANE > height)
    {
      lanes.stride *= 2;
      lanes.n_lanes = (history->n_ranks + lanes.stride - 1) / lanes.stride;
    }
  lanes.height = floor (fmin (height / lanes.n_lanes, MOST_LANE));
  lanes.frame = (ClewRect){ room.x + CLEW_LEVELS_WIDTH, room.y + LEGEND_HEIGHT,
                            fmax (floor (room.width - CLEW_LEVELS_WIDTH - 10), 1),
                            lanes.n_lanes * lanes.height };
  return lanes;
}

static double
gap_of (const Lanes *lanes)
{
  return lanes->height >= LABEL_HEIGHT ? 4 : 1;
}

static ClewBin
bin_of (const ClewHistory *history, const ClewHistoryPoint *point, guint32 first, guint32 stride)
{
  guint32 end = MIN (first + stride, history->n_ranks);
  ClewBin bin = { 0 };

  for (guint32 rank = first; rank < end; rank++)
    for (ClewUse use = 0; use < CLEW_N_USES; use++)
      bin.shares[use] += (float) point->ranks[rank].percents[use] / 100 / (float) (end - first);
  return bin;
}

static ClewRect
rect_of (const Lanes *lanes, guint32 lane)
{
  return (ClewRect){ lanes->frame.x, lanes->frame.y + lane * lanes->height, lanes->frame.width,
                     lanes->height - gap_of (lanes) };
}

static guint
pixel_at (ClewSpan span, double seconds, guint width)
{
  return (guint) round (width * CLAMP (clew_span_fraction (span, seconds), 0, 1));
}

/* A sample covers the time since the one before. */
static void
paint_lane (const ClewHistory *history, const Lanes *lanes, ClewPen *pen, cairo_t *cr, guint32 lane)
{
  ClewSpan span = clew_live_span (history);
  guint width = (guint) lanes->frame.width;
  g_autofree ClewBin *bins = g_new0 (ClewBin, width);
  guint pixel = pixel_at (span, clew_history_point (history, 0)->seconds - WINDOW_SECONDS, width);

  for (guint i = 0; i < history->points->len; i++)
    {
      const ClewHistoryPoint *point = clew_history_point (history, i);
      ClewBin bin = bin_of (history, point, lane * lanes->stride, lanes->stride);

      for (guint end = pixel_at (span, point->seconds, width); pixel < end; pixel++)
        bins[pixel] = bin;
    }
  clew_set_colour (cr, clew_grey (&pen->palette, CLEW_GREY_FAINT / 2));
  clew_path_rect (cr, rect_of (lanes, lane));
  cairo_fill (cr);
  clew_paint_strip (&pen->palette, cr, rect_of (lanes, lane), FALSE, bins, width);
}

static void
paint_ranks (const Lanes *lanes, ClewPen *pen, cairo_t *cr, guint32 selected)
{
  guint32 step = 1;

  while (step * lanes->height < LABEL_HEIGHT)
    step *= 2;
  for (guint32 lane = 0; lane < lanes->n_lanes; lane += step)
    {
      gboolean is_selected = selected != CLEW_NONE && selected / lanes->stride == lane;
      char label[12];

      g_snprintf (label, sizeof label, "%u", lane * lanes->stride);
      clew_set_colour (cr, clew_grey (&pen->palette, is_selected ? 1 : CLEW_GREY_MUTED));
      clew_pen_write (
          pen, cr, is_selected ? CLEW_FONT_SMALL_BOLD : CLEW_FONT_SMALL, label, lanes->frame.x - 8,
          lanes->frame.y + (lane + 0.5) * lanes->height - gap_of (lanes) / 2, CLEW_ALIGN_RIGHT);
    }
}

void
clew_live_paint_lanes (const ClewHistory *history, ClewPen *pen, cairo_t *cr, ClewRect room,
                       guint32 selected)
{
  Lanes lanes = lay_out (history, room);
  g_autofree char *note = g_strdup_printf (_ ("%u ranks to a lane"), lanes.stride);
  const char *names[CLEW_N_USES];

  for (guint32 lane = 0; lane < lanes.n_lanes; lane++)
    paint_lane (history, &lanes, pen, cr, lane);
  for (ClewUse use = 0; use < CLEW_N_USES; use++)
    names[use] = _ (clew_rank_state_name ((ClewRankState) use));
  paint_ranks (&lanes, pen, cr, selected);
  clew_paint_seconds (pen, cr, lanes.frame, clew_live_span (history));
  if (lanes.stride > 1)
    clew_pen_write (pen, cr, CLEW_FONT_SMALL, note, lanes.frame.x + lanes.frame.width, room.y + 8,
                    CLEW_ALIGN_RIGHT);
  clew_paint_use_legend (pen, cr, names, lanes.frame.x, room.y + 8);
  clew_pen_write (pen, cr, CLEW_FONT_SMALL_BOLD, _ ("rank"), lanes.frame.x - 8, room.y + 8,
                  CLEW_ALIGN_RIGHT);
  if (selected == CLEW_NONE)
    return;
  clew_path_rect (cr, clew_rect_grow (rect_of (&lanes, selected / lanes.stride), 1));
  cairo_set_line_width (cr, 2);
  cairo_stroke (cr);
}

guint32
clew_live_find_rank (const ClewHistory *history, ClewRect room, double y)
{
  Lanes lanes = lay_out (history, room);

  if (!clew_rect_contains (lanes.frame, lanes.frame.x, y))
    return CLEW_NONE;
  return (guint32) ((y - lanes.frame.y) / lanes.height) * lanes.stride;
}
