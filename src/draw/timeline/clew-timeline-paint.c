/* The layout of a timeline, and all that stands round its lanes. */
#include "clew-timeline-paint-private.h"

#include <math.h>

#define MARGIN 10.0
#define OVERVIEW_HEIGHT 22.0
#define LEGEND_HEIGHT 24.0
#define GAP 5.0
#define LABEL_PITCH 14.0
#define WIDEST_GROUP_NAME 110.0
#define MOST_MEASURED_NAMES 64
#define NATURAL_ROW 34.0
#define MOST_NATURAL_LANES 720.0

static double
measure_groups (const ClewRows *rows, ClewPen *pen)
{
  double widest = 0;

  for (guint i = 0; i < MIN (rows->names->len, MOST_MEASURED_NAMES); i++)
    widest = fmax (widest, clew_pen_measure (pen, CLEW_FONT_SMALL_BOLD, rows->names->pdata[i]));
  return widest > 0 ? ceil (fmin (widest, WIDEST_GROUP_NAME)) + MARGIN : 0;
}

static double
height_round_lanes (const ClewTimeline *timeline)
{
  return GAP / 2.5 + CLEW_RULER_HEIGHT + (timeline->phases != NULL ? CLEW_PHASES_HEIGHT : 0) + GAP
         + OVERVIEW_HEIGHT + LEGEND_HEIGHT;
}

ClewTimelineLayout
clew_timeline_lay_out (const ClewTimeline *timeline, const ClewRows *rows, ClewPen *pen,
                       double width, double height)
{
  g_autofree char *last = g_strdup_printf ("%u", MAX (rows->n_rows - 1, 100));
  double x = measure_groups (rows, pen) + ceil (clew_pen_measure (pen, CLEW_FONT_SMALL, last))
             + 1.4 * MARGIN;
  double across = fmax (floor (width - x - MARGIN), 1);
  double down = fmax (floor (height - height_round_lanes (timeline)), 1);
  ClewTimelineLayout layout = { .ruler = { x, GAP / 2.5, across, CLEW_RULER_HEIGHT } };

  layout.phases = (ClewRect){ x, layout.ruler.y + CLEW_RULER_HEIGHT, across,
                              timeline->phases != NULL ? CLEW_PHASES_HEIGHT : 0 };
  layout.lanes = (ClewRect){ x, layout.phases.y + layout.phases.height, across, down };
  layout.gutter = (ClewRect){ 0, layout.lanes.y, x, down };
  layout.overview = (ClewRect){ x, layout.lanes.y + down + GAP, across, OVERVIEW_HEIGHT };
  layout.legend =
      (ClewRect){ MARGIN, layout.overview.y + OVERVIEW_HEIGHT, x + across - MARGIN, LEGEND_HEIGHT };
  return layout;
}

double
clew_timeline_natural_height (const ClewTimeline *timeline)
{
  return height_round_lanes (timeline)
         + fmin (timeline->trace->n_ranks * NATURAL_ROW, MOST_NATURAL_LANES);
}

static void
enter (cairo_t *cr, ClewRect rect)
{
  cairo_save (cr);
  cairo_translate (cr, rect.x, rect.y);
  cairo_rectangle (cr, 0, 0, rect.width, rect.height);
  cairo_clip (cr);
}

/* The gutter */

static void
paint_ranks (const ClewCanvas *canvas, double right)
{
  const ClewFraming *framing = canvas->framing;
  double row_height = clew_framing_y (framing, framing->viewport.top + 1);
  guint32 every = 1;

  for (guint i = 0; every * row_height < (every > 1 ? 1.5 : 0.85) * LABEL_PITCH && every < 1e9; i++)
    every = i % 3 == 1 ? every / 2 * 5 : every * 2;
  for (guint64 row = (guint64) framing->viewport.top / every * every;
       row < framing->rows->n_rows && (double) row < framing->viewport.bottom; row += every)
    {
      g_autofree char *label = g_strdup_printf ("%u", framing->rows->ranks[row]);
      double y = clew_framing_y (framing, (double) row + 0.5);

      clew_set_colour (canvas->cr, clew_grey (canvas->palette, 0.8));
      if (y >= 0 && y <= framing->height)
        clew_pen_write (canvas->pen, canvas->cr, CLEW_FONT_SMALL, label, right - 7,
                        round (CLAMP (y, 5, framing->height - 5)), CLEW_ALIGN_RIGHT);
    }
}

/* The origin is at the top left of the gutter, which is @right wide. Groups too thin to be named
 * are passed over. */
static void
paint_groups (const ClewCanvas *canvas, double right)
{
  const ClewFraming *framing = canvas->framing;
  const ClewRows *rows = framing->rows;
  double names_width = measure_groups (rows, canvas->pen);

  for (double y = 0; y < framing->height && rows->starts->len > 0;)
    {
      guint32 row = (guint32) (clew_framing_row (framing, y) + 1e-6);
      guint group = clew_count_below (CLEW_INDICES (rows->starts), rows->starts->len, row + 1) - 1;
      double top = clew_framing_y (framing, CLEW_INDEX (rows->starts, group));
      double bottom = clew_framing_y (framing, group + 1 < rows->starts->len
                                                   ? CLEW_INDEX (rows->starts, group + 1)
                                                   : rows->n_rows);
      double seen = fmin (bottom, framing->height) - y;

      if (row >= rows->n_rows)
        break;
      clew_set_colour (canvas->cr, clew_grey (canvas->palette, CLEW_GREY_LINE));
      if (top > 0)
        cairo_rectangle (canvas->cr, 4, round (top) - 1, right + framing->width, 1);
      cairo_fill (canvas->cr);
      cairo_save (canvas->cr);
      cairo_rectangle (canvas->cr, 0, 0, names_width, framing->height);
      cairo_clip (canvas->cr);
      clew_set_colour (canvas->cr, canvas->palette->text);
      clew_pen_write (canvas->pen, canvas->cr, CLEW_FONT_SMALL_BOLD, rows->names->pdata[group], 6,
                      round (y + fmax (seen, LABEL_PITCH) / 2), CLEW_ALIGN_LEFT);
      cairo_restore (canvas->cr);
      y = fmax (bottom, y + LABEL_PITCH);
    }
}

/* Says which rows are in view, unless all are. */
static void
paint_slider (const ClewCanvas *canvas, ClewRect lanes)
{
  const ClewViewport *viewport = &canvas->framing->viewport;
  double n_rows = canvas->framing->rows->n_rows;
  double length = fmax ((viewport->bottom - viewport->top) / n_rows * lanes.height, 12);
  double hidden = n_rows - (viewport->bottom - viewport->top);

  if (hidden < 0.01)
    return;
  clew_path_rounded (canvas->cr,
                     (ClewRect){ lanes.x + lanes.width + 3,
                                 lanes.y + (lanes.height - length) * viewport->top / hidden, 4,
                                 length },
                     2);
  clew_set_colour (canvas->cr, clew_grey (canvas->palette, CLEW_GREY_LINE));
  cairo_fill (canvas->cr);
}

/* The overview */

/* Few ranks may have an event in any one step, so the fullest bin fills the height.
 * Returns: (transfer full) */
static ClewBin *
shrink_overview (const ClewTimeline *timeline, guint n_bins)
{
  ClewBin *bins = g_new0 (ClewBin, n_bins);
  float fullest = 0;

  for (guint i = 0; i < n_bins; i++)
    {
      guint first = i * CLEW_OVERVIEW_BINS / n_bins, past = (i + 1) * CLEW_OVERVIEW_BINS / n_bins;

      for (guint from = first; from < past; from++)
        for (guint share = 0; share < CLEW_N_USES; share++)
          bins[i].shares[share] += timeline->overview[from].shares[share] / (float) (past - first);
      fullest = fmaxf (fullest, bins[i].shares[0] + bins[i].shares[1] + bins[i].shares[2]);
    }
  for (guint i = 0; i < n_bins && fullest > 0; i++)
    for (guint share = 0; share < CLEW_N_USES; share++)
      bins[i].shares[share] /= fullest;
  return bins;
}

static void
paint_overview (const ClewCanvas *canvas, ClewRect rect)
{
  const ClewTimeline *timeline = canvas->timeline;
  ClewFraming whole = { .viewport = clew_viewport_whole (timeline, 1), .width = rect.width };
  double start = round (clew_framing_x (&whole, 0));
  double width = fmax (round (clew_framing_x (&whole, timeline->length)) - start, 1);
  guint n_bins = (guint) fmin (width, CLEW_OVERVIEW_BINS);
  g_autofree ClewBin *bins = shrink_overview (timeline, n_bins);
  double left = floor (clew_framing_x (&whole, canvas->framing->viewport.begin));
  double right = fmax (round (clew_framing_x (&whole, canvas->framing->viewport.end)), left + 4);
  double begin, end;

  clew_set_colour (canvas->cr, clew_grey (canvas->palette, 0.8));
  clew_pen_write (canvas->pen, canvas->cr, CLEW_FONT_SMALL, C_ ("ranks", "all"), rect.x - 7,
                  clew_rect_centre_y (rect), CLEW_ALIGN_RIGHT);
  enter (canvas->cr, rect);
  clew_paint_strip (canvas->palette, canvas->cr, (ClewRect){ start, 2, width, rect.height - 4 },
                    timeline->is_logical, bins, n_bins);
  cairo_rectangle (canvas->cr, 0, 0, left, rect.height);
  cairo_rectangle (canvas->cr, right, 0, rect.width - right, rect.height);
  clew_set_colour_alpha (canvas->cr, canvas->palette->background, 0.45);
  cairo_fill (canvas->cr);
  if (canvas->framing->subset != NULL && canvas->framing->subset->ranks->len > 0
      && clew_timeline_locate_subset (timeline, canvas->framing->subset, &begin, &end))
    {
      begin = floor (clew_canvas_x (&whole, begin));
      cairo_rectangle (canvas->cr, begin, rect.height - 5,
                       fmax (round (clew_canvas_x (&whole, end)) - begin, 3), 4);
      clew_set_colour (canvas->cr, canvas->palette->accent);
      cairo_fill (canvas->cr);
    }
  left = fmin (left, rect.width - 4);
  clew_path_rounded (
      canvas->cr,
      (ClewRect){ left + 0.5, 0.5, fmin (right, rect.width) - left - 1, rect.height - 1 }, 2);
  clew_set_colour (canvas->cr,
                   clew_grey (canvas->palette, right - left < rect.width - 1 ? 0.9 : 0.25));
  cairo_set_line_width (canvas->cr, 1);
  cairo_stroke (canvas->cr);
  cairo_restore (canvas->cr);
}

void
clew_timeline_paint (const ClewTimelineFrame *frame, const ClewTimelineMarks *marks,
                     const ClewTimelineLayout *layout, ClewPen *pen, cairo_t *cr)
{
  const ClewFraming *framing = &frame->framing;
  const ClewTimeline *timeline = framing->timeline;
  ClewCanvas canvas = { frame, framing, timeline, marks, &pen->palette, pen, cr };
  ClewRect lanes = layout->lanes;

  clew_paint_ruler (
      pen, cr,
      (ClewRuler){ timeline->is_logical, timeline->origin, framing->viewport.begin,
                   framing->viewport.end },
      (ClewRect){ lanes.x, lanes.y, lanes.width, timeline->phases ? 0 : lanes.height },
      layout->ruler.y);
  if (timeline->phases != NULL)
    {
      enter (cr, (ClewRect){ lanes.x, layout->phases.y, lanes.width,
                             CLEW_PHASES_HEIGHT + lanes.height });
      clew_canvas_paint_phases (&canvas);
      cairo_restore (cr);
    }
  enter (cr, lanes);
  clew_canvas_paint_lanes (&canvas);
  clew_canvas_paint_selection (&canvas);
  clew_canvas_paint_messages (&canvas);
  clew_canvas_paint_marks (&canvas);
  cairo_restore (cr);

  enter (cr, (ClewRect){ 0, lanes.y, lanes.x + lanes.width, lanes.height });
  paint_ranks (&canvas, lanes.x);
  paint_groups (&canvas, lanes.x);
  cairo_restore (cr);
  clew_canvas_paint_joint_density (&canvas, lanes);
  paint_slider (&canvas, lanes);
  paint_overview (&canvas, layout->overview);
  clew_canvas_paint_legend (&canvas, layout->legend);
}
