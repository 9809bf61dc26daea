/* What the ranks do: items one by one where they can be told apart, and else bins. */
#include "clew-timeline-paint-private.h"

#include <math.h>

#define TALLEST_BAR 28.0
#define DENSITY_HEIGHT 3.0
#define LEAST_LANE_WITH_DENSITY 24.0
#define NARROWEST_OUTLINE 4.0

static double
lane_height (const ClewTimelineFrame *frame)
{
  return clew_framing_y (&frame->framing, frame->framing.viewport.top + frame->rows_per_lane);
}

static gboolean
is_thin (const ClewTimelineFrame *frame)
{
  return lane_height (frame) < CLEW_THINNEST_STRIP + 1;
}

ClewRect
clew_frame_bar (const ClewTimelineFrame *frame, guint32 row)
{
  const ClewFraming *framing = &frame->framing;
  guint32 first = row - row % frame->rows_per_lane;
  double pitch = lane_height (frame);
  double top = clew_framing_y (framing, first);
  double height = floor (fmin (pitch * 0.74, TALLEST_BAR));

  if (is_thin (frame))
    return (ClewRect){ 0, round (top), framing->width, round (top + pitch) - round (top) };
  return (ClewRect){ 0, round (top + (pitch - height) / 2), framing->width, height };
}

/* Bins */

static guint32
to_pixel (ClewColour colour)
{
  return (guint32) (CLAMP (colour.red, 0, 1) * 255 + 0.5) << 16
         | (guint32) (CLAMP (colour.green, 0, 1) * 255 + 0.5) << 8
         | (guint32) (CLAMP (colour.blue, 0, 1) * 255 + 0.5);
}

/* Stretches a row of @pixels, one for each column, over @rect. */
static void
paint_pixels (const ClewCanvas *canvas, ClewRect rect, const guint32 *pixels)
{
  int n_columns = (int) canvas->frame->n_columns;
  cairo_surface_t *row = cairo_image_surface_create (CAIRO_FORMAT_RGB24, n_columns, 1);
  cairo_t *cr = canvas->cr;

  if (cairo_surface_status (row) == CAIRO_STATUS_SUCCESS && rect.height > 0)
    {
      memcpy (cairo_image_surface_get_data (row), pixels, n_columns * sizeof *pixels);
      cairo_surface_mark_dirty (row);
      cairo_save (cr);
      cairo_translate (cr, rect.x, rect.y);
      cairo_scale (cr, rect.width / n_columns, rect.height);
      cairo_set_source_surface (cr, row, 0, 0);
      cairo_pattern_set_filter (cairo_get_source (cr), CAIRO_FILTER_NEAREST);
      cairo_rectangle (cr, 0, 0, n_columns, 1);
      cairo_fill (cr);
      cairo_restore (cr);
    }
  cairo_surface_destroy (row);
}

static void
paint_blend (const ClewCanvas *canvas, const ClewLane *lane, ClewRect bar)
{
  g_autofree guint32 *pixels = g_new (guint32, canvas->frame->n_columns);
  ClewColour ground = canvas->palette->background;
  ClewColour colours[CLEW_N_USES];

  for (guint share = 0; share < CLEW_N_USES; share++)
    colours[share] = clew_share_colour (canvas->palette, canvas->timeline->is_logical, share);
  for (guint column = 0; column < canvas->frame->n_columns; column++)
    {
      const float *shares = lane->bins[column].shares;
      double total = shares[0] + shares[1] + shares[2];
      /* A lone event among many ranks must not vanish. */
      double gain = total > 1e-7 && total < 0.5 && canvas->timeline->is_logical ? 0.5 / total : 1;
      ClewColour blend = ground;

      for (guint share = 0; share < CLEW_N_USES; share++)
        {
          blend.red += (colours[share].red - ground.red) * shares[share] * gain;
          blend.green += (colours[share].green - ground.green) * shares[share] * gain;
          blend.blue += (colours[share].blue - ground.blue) * shares[share] * gain;
        }
      pixels[column] = to_pixel (blend);
    }
  paint_pixels (canvas, bar, pixels);
}

ClewColour
clew_density_colour (const ClewPalette *palette, double share)
{
  return clew_tint (palette, palette->accent, share > 0 ? 0.15 + 0.7 * share : 0);
}

/* Paints the mean of the lanes from @first to before @end under @bar. */
static void
paint_density (const ClewCanvas *canvas, guint first, guint end, ClewRect bar)
{
  const ClewTimelineFrame *frame = canvas->frame;
  g_autofree guint32 *pixels = g_new (guint32, frame->n_columns);

  for (guint column = 0; column < frame->n_columns; column++)
    {
      double sum = 0;

      for (guint lane = first; lane < end; lane++)
        sum += frame->densities[(gsize) lane * frame->n_columns + column];
      pixels[column] = to_pixel (
          clew_density_colour (canvas->palette, sum / (end - first) / frame->greatest_density));
    }
  paint_pixels (canvas, (ClewRect){ 0, bar.y + bar.height, bar.width, DENSITY_HEIGHT }, pixels);
}

void
clew_canvas_paint_joint_density (const ClewCanvas *canvas, ClewRect lanes)
{
  if (canvas->frame->greatest_density == 0
      || lane_height (canvas->frame) >= LEAST_LANE_WITH_DENSITY)
    return;
  cairo_save (canvas->cr);
  cairo_translate (canvas->cr, lanes.x, lanes.y);
  paint_density (canvas, 0, canvas->frame->lanes->len,
                 (ClewRect){ 0, 0, lanes.width, lanes.height });
  cairo_restore (canvas->cr);
}

void
clew_canvas_paint_lanes (const ClewCanvas *canvas)
{
  const ClewTimelineFrame *frame = canvas->frame;
  gboolean is_logical = canvas->timeline->is_logical;

  for (guint i = 0; i < frame->lanes->len; i++)
    {
      const ClewLane *lane = clew_timeline_frame_lane (frame, i);
      ClewRect bar = clew_frame_bar (frame, lane->first_row);

      if (is_logical && !is_thin (frame))
        {
          clew_set_colour (canvas->cr, clew_grey (canvas->palette, 0.2));
          clew_path_rect (canvas->cr,
                          (ClewRect){ 0, floor (clew_rect_centre_y (bar)), bar.width, 1 });
          cairo_fill (canvas->cr);
        }
      if (lane->bins != NULL && is_thin (frame))
        paint_blend (canvas, lane, bar);
      else if (lane->bins != NULL)
        clew_paint_strip (canvas->palette, canvas->cr, bar, is_logical, lane->bins,
                          frame->n_columns);
      else
        clew_canvas_paint_items (canvas, lane, bar);
      clew_canvas_paint_open_call (canvas, lane, bar);
      if (frame->greatest_density > 0 && lane_height (frame) >= LEAST_LANE_WITH_DENSITY)
        paint_density (canvas, i, i + 1, bar);
    }
}

/* The selection */

/* Adds @rect to the @run of selected stretches, after tracing the run if it lies apart. */
static void
extend_run (const ClewCanvas *canvas, ClewRect *run, ClewRect rect)
{
  double lack = fmax (NARROWEST_OUTLINE - run->width, 0);

  if (run->width > 0 && rect.x <= run->x + run->width + NARROWEST_OUTLINE)
    {
      run->width = fmax (run->width, rect.x + rect.width - run->x);
      return;
    }
  if (run->width > 0)
    clew_path_rect (canvas->cr, (ClewRect){ run->x - floor (lack / 2), run->y, run->width + lack,
                                            run->height });
  *run = rect;
}

void
clew_canvas_outline (const ClewCanvas *canvas)
{
  clew_set_colour_alpha (canvas->cr, canvas->palette->accent, 0.08);
  cairo_fill_preserve (canvas->cr);
  cairo_set_line_join (canvas->cr, CAIRO_LINE_JOIN_MITER);
  clew_set_colour_alpha (canvas->cr, canvas->palette->background, 0.8);
  cairo_set_line_width (canvas->cr, 4);
  cairo_stroke_preserve (canvas->cr);
  clew_set_colour (canvas->cr, clew_colour_mix (canvas->palette->accent, canvas->palette->text,
                                                canvas->palette->dark ? 0.3 : 0));
  cairo_set_line_width (canvas->cr, 2);
  cairo_stroke (canvas->cr);
}

void
clew_canvas_paint_selection (const ClewCanvas *canvas)
{
  const ClewTimelineFrame *frame = canvas->frame;

  for (guint i = 0; canvas->framing->subset != NULL && i < frame->lanes->len; i++)
    {
      const ClewLane *lane = clew_timeline_frame_lane (frame, i);
      guint32 rank = clew_timeline_frame_rank (frame, lane);
      ClewRect bar = clew_frame_bar (frame, lane->first_row);
      double stride = bar.width / frame->n_columns;
      ClewRect run = { 0 };

      for (guint column = 0; lane->bins != NULL && column < frame->n_columns; column++)
        if (lane->bins[column].is_selected)
          extend_run (canvas, &run, (ClewRect){ round (column * stride), bar.y, 1, bar.height });
      for (guint32 item = lane->first_item; lane->bins == NULL && item < lane->end_item; item++)
        if (clew_timeline_is_selected (canvas->timeline, canvas->framing->subset, rank, item))
          extend_run (canvas, &run, clew_frame_item_rect (frame, rank, item));
      extend_run (canvas, &run, (ClewRect){ INFINITY });
      if (!is_thin (frame))
        clew_canvas_outline (canvas);
      clew_set_colour_alpha (canvas->cr, canvas->palette->accent, 0.6);
      cairo_fill (canvas->cr);
    }
}
