/* What the ranks do: items one by one where they can be told apart, and else bins. */
#include "clew-timeline-paint-private.h"

#include <math.h>

#define TALLEST_BAR 28.0
#define LEAST_LABELLED_BAR 12.0
#define DENSITY_HEIGHT 3.0
#define LEAST_LANE_WITH_DENSITY 24.0
#define NARROWEST_OUTLINE 4.0

static const ClewLane *
lane_at (const ClewFrame *frame, guint index)
{
  return &g_array_index (frame->lanes, ClewLane, index);
}

static double
lane_height (const ClewFrame *frame)
{
  return clew_framing_y (&frame->framing, frame->framing.viewport.top + frame->rows_per_lane);
}

static gboolean
is_thin (const ClewFrame *frame)
{
  return lane_height (frame) < CLEW_THINNEST_STRIP + 1;
}

ClewRect
clew_frame_bar (const ClewFrame *frame, guint32 row)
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

static ClewRect
stretch_of (const ClewFraming *framing, ClewRect bar, double begin, double end)
{
  bar.x = round (clew_canvas_x (framing, begin));
  bar.width = fmax (round (clew_canvas_x (framing, end)) - bar.x, 1);
  return bar;
}

static ClewRect
item_rect (const ClewFraming *framing, ClewRect bar, ClewBlock block)
{
  ClewRect rect = stretch_of (framing, bar, block.begin, block.end);
  /* Events are beads on a string, and the arrows need room between them. */
  double inset = framing->timeline->is_logical ? floor (rect.width * 0.12 + 0.6) : 0;

  if (rect.width < 2 * inset + 1)
    return rect;
  return (ClewRect){ rect.x + inset, rect.y, rect.width - 2 * inset, rect.height };
}

ClewRect
clew_frame_item_rect (const ClewFrame *frame, guint32 rank, guint32 item)
{
  const ClewFraming *framing = &frame->framing;

  return item_rect (framing, clew_frame_bar (frame, framing->rows->rows[rank]),
                    clew_timeline_block (framing->timeline, rank, item));
}

/* Items */

static void
fill_share (const ClewCanvas *canvas, guint share)
{
  clew_set_share_source (canvas->cr, canvas->palette, canvas->timeline->is_logical, share);
  cairo_fill (canvas->cr);
}

/* Writes the longest of "MPI_Send", "Send" and, for an event, "W" that fits. */
static void
write_name (const ClewCanvas *canvas, const char *name, ClewRect rect, ClewColour fill)
{
  double left = fmax (rect.x, 0);
  double room = fmin (rect.x + rect.width, canvas->framing->width) - left;
  char letter[2] = { name != NULL ? name[0] : '\0' };
  const char *choices[] = { name, canvas->timeline->is_logical                      ? letter
                                  : name != NULL && g_str_has_prefix (name, "MPI_") ? name + 4
                                                                                    : name };

  if (name == NULL || room < 11 || rect.height < LEAST_LABELLED_BAR)
    return;
  for (gsize i = 0; i < G_N_ELEMENTS (choices); i++)
    if (clew_pen_measure (canvas->pen, CLEW_FONT_SMALL, choices[i]) + (i == 0 ? 8 : 0) <= room)
      {
        clew_set_colour (canvas->cr, clew_colour_contrast (fill));
        clew_pen_write (canvas->pen, canvas->cr, CLEW_FONT_SMALL, choices[i], left + room / 2,
                        clew_rect_centre_y (rect), CLEW_ALIGN_CENTRE);
        return;
      }
}

static void
paint_calls (const ClewCanvas *canvas, const ClewLane *lane, guint32 rank, ClewRect bar)
{
  const ClewTimeline *timeline = canvas->timeline;
  ClewBlock last = clew_timeline_block (timeline, rank, clew_timeline_n_items (timeline, rank) - 1);

  clew_path_rect (canvas->cr, stretch_of (canvas->framing, bar,
                                          clew_timeline_block (timeline, rank, 0).begin, last.end));
  fill_share (canvas, CLEW_USE_COMPUTING);
  for (ClewUse use = CLEW_USE_COMMUNICATING; use <= CLEW_USE_IDLE; use++)
    {
      for (guint32 item = lane->first_item; item < lane->end_item; item++)
        {
          ClewBlock block = clew_timeline_block (timeline, rank, item);
          ClewRect rect = stretch_of (canvas->framing, bar, block.begin,
                                      use == CLEW_USE_IDLE ? block.idle_end : block.end);

          if (use != CLEW_USE_IDLE || (block.idle_end > block.begin && rect.width > 1))
            clew_path_rect (canvas->cr, rect);
        }
      fill_share (canvas, use);
    }
  for (guint32 item = lane->first_item; item < lane->end_item; item++)
    {
      ClewBlock block = clew_timeline_block (timeline, rank, item);
      ClewRect whole = item_rect (canvas->framing, bar, block);
      ClewRect idle =
          stretch_of (canvas->framing, bar, block.begin, fmin (block.idle_end, block.end));
      ClewRect busy =
          stretch_of (canvas->framing, bar, fmin (block.idle_end, block.end), block.end);
      gboolean idles = idle.width > busy.width;

      if (whole.width < 6)
        continue;
      /* One call may follow hard on another. */
      clew_set_colour_alpha (canvas->cr, canvas->palette->background, 0.8);
      clew_path_rect (canvas->cr, (ClewRect){ whole.x, bar.y, 1, bar.height });
      cairo_fill (canvas->cr);
      write_name (canvas, clew_timeline_name (timeline, rank, item), idles ? idle : busy,
                  clew_share_colour (canvas->palette, FALSE,
                                     idles ? CLEW_USE_IDLE : CLEW_USE_COMMUNICATING));
    }
}

static void
paint_events (const ClewCanvas *canvas, const ClewLane *lane, guint32 rank, ClewRect bar)
{
  const ClewTimeline *timeline = canvas->timeline;

  for (guint32 item = lane->first_item; item < lane->end_item; item++)
    {
      const ClewShape *shape =
          clew_trace_shape (timeline->trace, clew_timeline_first_event (timeline, rank, item));
      ClewRect rect = item_rect (canvas->framing, bar, clew_timeline_block (timeline, rank, item));

      if (rect.width < 8)
        clew_path_rect (canvas->cr, rect);
      else
        clew_path_rounded (canvas->cr, rect, 3);
      fill_share (canvas, clew_step_kind (shape));
      write_name (canvas, shape->name, rect,
                  clew_share_colour (canvas->palette, TRUE, clew_step_kind (shape)));
    }
}

/* A call that never returned has no event, and so no step. */
static void
paint_open_call (const ClewCanvas *canvas, guint32 rank, ClewRect bar)
{
  const ClewTimeline *timeline = canvas->timeline;
  guint32 call = clew_timeline_find_open_call (timeline, rank);
  double begin = clew_timeline_locate_stop (timeline, rank, clew_timeline_n_items (timeline, rank));
  ClewRect rect = stretch_of (canvas->framing, bar, begin, timeline->length);

  if (call == CLEW_NONE)
    return;
  clew_path_rect (canvas->cr, rect);
  clew_set_share_source (canvas->cr, canvas->palette, FALSE, CLEW_USE_IDLE);
  cairo_fill (canvas->cr);
  write_name (canvas, clew_trace_call (timeline->trace, rank, call).signature->name, rect,
              clew_share_colour (canvas->palette, FALSE, CLEW_USE_IDLE));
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
  const ClewFrame *frame = canvas->frame;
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
  const ClewFrame *frame = canvas->frame;
  gboolean is_logical = canvas->timeline->is_logical;

  for (guint i = 0; i < frame->lanes->len; i++)
    {
      const ClewLane *lane = lane_at (frame, i);
      guint32 rank = canvas->framing->rows->ranks[lane->first_row];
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
      else if (is_logical)
        paint_events (canvas, lane, rank, bar);
      else if (clew_timeline_n_items (canvas->timeline, rank) > 0)
        paint_calls (canvas, lane, rank, bar);
      if (is_logical)
        paint_open_call (canvas, rank, bar);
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
  clew_set_colour (canvas->cr, canvas->palette->accent);
  cairo_set_line_width (canvas->cr, 2);
  cairo_set_line_join (canvas->cr, CAIRO_LINE_JOIN_MITER);
  cairo_stroke (canvas->cr);
}

void
clew_canvas_paint_selection (const ClewCanvas *canvas)
{
  const ClewFrame *frame = canvas->frame;

  for (guint i = 0; canvas->framing->subset != NULL && i < frame->lanes->len; i++)
    {
      const ClewLane *lane = lane_at (frame, i);
      guint32 rank = canvas->framing->rows->ranks[lane->first_row];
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
