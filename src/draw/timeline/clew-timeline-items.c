/* Calls and events one by one, with their names. */
#include "clew-timeline-paint-private.h"

#include <math.h>

#define LEAST_LABELLED_BAR 12.0

static ClewRect
stretch_of (const ClewFraming *framing, ClewRect bar, double begin, double end)
{
  bar.x = round (clew_canvas_x (framing, begin));
  bar.width = fmax (round (clew_canvas_x (framing, end)) - bar.x, 1);
  return bar;
}

static ClewRect
item_rect (const ClewFraming *framing, ClewRect bar, ClewItemSpan block)
{
  ClewRect rect = stretch_of (framing, bar, block.begin, block.end);
  /* Events are beads on a string, and the arrows need room between them. */
  double inset = framing->timeline->is_logical ? floor (rect.width * 0.12 + 0.6) : 0;

  if (rect.width < 2 * inset + 1)
    return rect;
  return (ClewRect){ rect.x + inset, rect.y, rect.width - 2 * inset, rect.height };
}

ClewRect
clew_frame_item_rect (const ClewTimelineFrame *frame, guint32 rank, guint32 item)
{
  const ClewFraming *framing = &frame->framing;

  return item_rect (framing, clew_frame_bar (frame, framing->rows->rows[rank]),
                    clew_timeline_block (framing->timeline, rank, item));
}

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
paint_bins (const ClewCanvas *canvas, guint32 rank, ClewRect bar)
{
  const ClewViewport *viewport = &canvas->framing->viewport;
  guint n_bins = canvas->frame->n_columns;
  g_autofree ClewBin *bins = g_new0 (ClewBin, n_bins);

  clew_timeline_add_to_bins (canvas->timeline, rank, viewport->begin, viewport->end, NULL, 1, bins,
                             n_bins);
  clew_paint_strip (canvas->palette, canvas->cr, bar, FALSE, bins, n_bins);
}

static void
paint_blocks (const ClewCanvas *canvas, const ClewLane *lane, guint32 rank, ClewRect bar)
{
  const ClewTimeline *timeline = canvas->timeline;
  ClewItemSpan last =
      clew_timeline_block (timeline, rank, clew_timeline_n_items (timeline, rank) - 1);

  clew_path_rect (canvas->cr, stretch_of (canvas->framing, bar,
                                          clew_timeline_block (timeline, rank, 0).begin, last.end));
  fill_share (canvas, CLEW_USE_COMPUTING);
  for (ClewUse use = CLEW_USE_COMMUNICATING; use <= CLEW_USE_IDLE; use++)
    {
      for (guint32 item = lane->first_item; item < lane->end_item; item++)
        {
          ClewItemSpan block = clew_timeline_block (timeline, rank, item);
          ClewRect rect = stretch_of (canvas->framing, bar, block.begin,
                                      use == CLEW_USE_IDLE ? block.idle_end : block.end);

          if (use != CLEW_USE_IDLE || (block.idle_end > block.begin && rect.width > 1))
            clew_path_rect (canvas->cr, rect);
        }
      fill_share (canvas, use);
    }
}

static void
paint_calls (const ClewCanvas *canvas, const ClewLane *lane, guint32 rank, ClewRect bar)
{
  const ClewTimeline *timeline = canvas->timeline;

  if (clew_timeline_has_shares (timeline, rank))
    paint_bins (canvas, rank, bar);
  else
    paint_blocks (canvas, lane, rank, bar);
  for (guint32 item = lane->first_item; item < lane->end_item; item++)
    {
      ClewItemSpan block = clew_timeline_block (timeline, rank, item);
      ClewRect whole = item_rect (canvas->framing, bar, block);
      ClewRect idle =
          stretch_of (canvas->framing, bar, block.begin, fmin (block.idle_end, block.end));
      ClewRect busy =
          stretch_of (canvas->framing, bar, fmin (block.idle_end, block.end), block.end);
      gboolean idles = idle.width > busy.width;
      ClewBin bin = { 0 };
      ClewUse use = idles ? CLEW_USE_IDLE : CLEW_USE_COMMUNICATING;

      if (whole.width < 6)
        continue;
      if (clew_timeline_has_shares (timeline, rank))
        clew_timeline_add_to_bins (timeline, rank, block.begin, block.end, NULL, 1, &bin, 1);
      if (bin.shares[CLEW_USE_COMPUTING] > 0.5)
        use = CLEW_USE_COMPUTING;
      /* One call may follow hard on another. */
      clew_set_colour_alpha (canvas->cr, canvas->palette->background, 0.8);
      clew_path_rect (canvas->cr, (ClewRect){ whole.x, bar.y, 1, bar.height });
      cairo_fill (canvas->cr);
      write_name (canvas, clew_timeline_name (timeline, rank, item), idles ? idle : busy,
                  clew_share_colour (canvas->palette, FALSE, use));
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
void
clew_canvas_paint_open_call (const ClewCanvas *canvas, const ClewLane *lane, ClewRect bar)
{
  const ClewTimeline *timeline = canvas->timeline;
  guint32 rank = lane->open_rank;
  ClewRect rect;

  if (rank == CLEW_NONE)
    return;
  rect = stretch_of (canvas->framing, bar, timeline->open_from[rank], timeline->length);
  clew_path_rect (canvas->cr, rect);
  clew_set_share_source (canvas->cr, canvas->palette, FALSE, CLEW_USE_IDLE);
  cairo_fill (canvas->cr);
  write_name (canvas,
              clew_trace_call (timeline->trace, rank, clew_timeline_find_open_call (timeline, rank))
                  .signature->name,
              rect, clew_share_colour (canvas->palette, FALSE, CLEW_USE_IDLE));
}

void
clew_canvas_paint_items (const ClewCanvas *canvas, const ClewLane *lane, ClewRect bar)
{
  guint32 rank = clew_timeline_frame_rank (canvas->frame, lane);

  if (clew_timeline_n_items (canvas->timeline, rank) > 0)
    (canvas->timeline->is_logical ? paint_events : paint_calls) (canvas, lane, rank, bar);
}
