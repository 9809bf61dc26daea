/* What crosses a timeline's lanes: messages, paths, the cut and the selected period. */
#include "clew-timeline-paint-private.h"
#include "clew-waits.h"

#include <math.h>

#define OUTSIDE 16.0
#define SHORTEST_JOINED_SEGMENT 3.0

typedef struct
{
  double x;
  double y;
} Point;

/* The lines differ in more than their colours. */
static const struct
{
  double width;
  double head;
  double dash;
  gboolean has_casing;
} styles[] = {
  [CLEW_LINE_MESSAGE] = { 1, 5.5 },
  [CLEW_LINE_SELECTED] = { 1.6, 7 },
  [CLEW_LINE_FAILED_PATH] = { 3, 10, 0, TRUE },
  [CLEW_LINE_CRITICAL] = { 2.5, 0, 0, TRUE },
  [CLEW_LINE_CUT] = { 2, 0, 5, TRUE },
};

static void
set_ink (const ClewCanvas *canvas, ClewLine line)
{
  const ClewPalette *palette = canvas->palette;
  const ClewColour colours[] = {
    [CLEW_LINE_MESSAGE] = palette->text,      [CLEW_LINE_SELECTED] = palette->accent,
    [CLEW_LINE_FAILED_PATH] = palette->error, [CLEW_LINE_CRITICAL] = palette->rare,
    [CLEW_LINE_CUT] = palette->text,
  };
  double crowding = canvas->frame->messages->len / canvas->framing->width;

  clew_set_colour_alpha (canvas->cr, colours[line],
                         line == CLEW_LINE_MESSAGE ? CLAMP (0.8 - crowding, 0.4, 0.75) : 1);
}

static void
stroke (const ClewCanvas *canvas, ClewLine line)
{
  cairo_t *cr = canvas->cr;

  cairo_set_line_join (cr, CAIRO_LINE_JOIN_BEVEL);
  if (styles[line].has_casing)
    {
      clew_set_colour_alpha (cr, canvas->palette->background, 0.85);
      cairo_set_line_width (cr, styles[line].width + 2.5);
      cairo_stroke_preserve (cr);
    }
  set_ink (canvas, line);
  cairo_set_line_width (cr, styles[line].width);
  cairo_set_dash (cr, (double[]){ styles[line].dash, 2 }, styles[line].dash > 0 ? 2 : 0, 0);
  cairo_stroke (cr);
  cairo_set_dash (cr, NULL, 0, 0);
}

static double
middle_of (const ClewCanvas *canvas, guint32 rank)
{
  return clew_rect_centre_y (clew_frame_bar (canvas->frame, canvas->framing->rows->rows[rank]));
}

/* Paths run along the edges of the bars, clear of the names. Returns: how far from the middle. */
static double
edge_of (const ClewCanvas *canvas)
{
  return floor (clew_frame_bar (canvas->frame, 0).height / 2);
}

static Point
point_of (const ClewCanvas *canvas, guint32 event)
{
  return (Point){
    clew_framing_x (canvas->framing, clew_timeline_locate_event (canvas->timeline, event)),
    middle_of (canvas, clew_trace_rank_of (canvas->timeline->trace, event)),
  };
}

/* Narrows the @part of a line, from 0 to 1, to where one coordinate is near the picture. */
static void
narrow (ClewSpan *part, double from, double to, double size)
{
  double enters = (-OUTSIDE - from) / (to - from);
  double leaves = (size + OUTSIDE - from) / (to - from);

  part->low = fmax (part->low, fmin (enters, leaves));
  part->high = fmin (part->high, fmax (enters, leaves));
}

/* Returns: whether any of the line is left. */
static gboolean
trim (const ClewCanvas *canvas, Point *from, Point *to)
{
  Point reach = { to->x - from->x, to->y - from->y };
  ClewSpan part = { 0, 1 };

  narrow (&part, from->x, to->x, canvas->framing->width);
  narrow (&part, from->y, to->y, canvas->framing->height);
  *to = (Point){ from->x + reach.x * part.high, from->y + reach.y * part.high };
  *from = (Point){ from->x + reach.x * part.low, from->y + reach.y * part.low };
  return part.low <= part.high;
}

static void
paint_arrow (const ClewCanvas *canvas, ClewLine line, Point from, Point to)
{
  cairo_t *cr = canvas->cr;
  double length = hypot (to.x - from.x, to.y - from.y);
  double head = fmin (styles[line].head, length);
  Point back = { (from.x - to.x) / length * head, (from.y - to.y) / length * head };

  if (length < 1)
    return;
  cairo_move_to (cr, from.x, from.y);
  cairo_line_to (cr, to.x + back.x, to.y + back.y);
  stroke (canvas, line);
  cairo_move_to (cr, to.x, to.y);
  cairo_line_to (cr, to.x + back.x + back.y * 0.42, to.y + back.y - back.x * 0.42);
  cairo_line_to (cr, to.x + back.x - back.y * 0.42, to.y + back.y + back.x * 0.42);
  cairo_fill (cr);
}

/* An arrow between lanes runs from edge to edge, and so leaves the names in the bars clear. */
static void
paint_hop (const ClewCanvas *canvas, ClewLine line, ClewHop hop)
{
  double half = edge_of (canvas);
  Point from = point_of (canvas, hop.from);
  Point to = point_of (canvas, hop.to);
  double inset =
      line == CLEW_LINE_FAILED_PATH || to.y == from.y
          ? 0
          : copysign (canvas->timeline->is_logical ? half * 0.62 : half * 0.3, to.y - from.y);

  from.y += inset + (line == CLEW_LINE_FAILED_PATH ? half : 0);
  to.y -= inset - (line == CLEW_LINE_FAILED_PATH ? half : 0);
  if (trim (canvas, &from, &to))
    paint_arrow (canvas, line, from, to);
}

void
clew_canvas_paint_messages (const ClewCanvas *canvas)
{
  const ClewSubset *subset = canvas->framing->subset;

  for (ClewLine line = CLEW_LINE_MESSAGE; line <= CLEW_LINE_SELECTED; line++)
    for (guint i = 0; i < canvas->frame->messages->len; i++)
      {
        ClewHop hop = g_array_index (canvas->frame->messages, ClewHop, i);
        gboolean is_selected =
            subset != NULL
            && (clew_subset_has_event (subset, hop.to)
                || (clew_subset_has_event (subset, hop.from)
                    && clew_trace_shape (subset->trace, hop.from)->kind == CLEW_KIND_SEND));

        if (is_selected == (line == CLEW_LINE_SELECTED))
          paint_hop (canvas, line, hop);
      }
}

static void
paint_failed_path (const ClewCanvas *canvas, const GArray *path)
{
  for (guint i = 0; i < path->len; i++)
    {
      ClewHop hop = g_array_index (path, ClewHop, i);
      ClewHop along = { i > 0 ? g_array_index (path, ClewHop, i - 1).to : hop.from, hop.from };

      paint_hop (canvas, CLEW_LINE_FAILED_PATH, along);
      paint_hop (canvas, CLEW_LINE_FAILED_PATH, hop);
    }
  for (guint i = 0; i < path->len; i += MAX (path->len - 1, 1))
    {
      Point end = point_of (canvas, g_array_index (path, ClewHop, i).to);

      cairo_new_sub_path (canvas->cr);
      cairo_arc (canvas->cr, CLAMP (end.x, -OUTSIDE, canvas->framing->width + OUTSIDE),
                 CLAMP (end.y + edge_of (canvas), -OUTSIDE, canvas->framing->height + OUTSIDE), 2.5,
                 0, 2 * G_PI);
      stroke (canvas, CLEW_LINE_FAILED_PATH);
    }
}

/* Returns: the first of the segments from @low on that ends after @position. */
static guint
find_segment (const ClewCanvas *canvas, const GArray *segments, guint low, double position)
{
  return CLEW_BISECT (
      i, low, segments->len,
      clew_timeline_locate_time (canvas->timeline, g_array_index (segments, ClewPathSegment, i).end)
          <= position);
}

/* Where the path changes rank faster than the eye can follow, it is sampled as dots. */
static void
paint_critical (const ClewCanvas *canvas, const GArray *segments)
{
  const ClewFraming *framing = canvas->framing;
  guint first = find_segment (canvas, segments, 0, framing->viewport.begin);
  guint last = find_segment (canvas, segments, first, framing->viewport.end);
  gboolean is_joined = (last - first) * SHORTEST_JOINED_SEGMENT < framing->width;

  for (guint i = first; i <= last && i < segments->len;)
    {
      const ClewPathSegment *segment = &g_array_index (segments, ClewPathSegment, i);
      double y = CLAMP (middle_of (canvas, segment->rank) - edge_of (canvas), -OUTSIDE,
                        framing->height + OUTSIDE);
      double left =
          clew_canvas_x (framing, clew_timeline_locate_time (canvas->timeline, segment->begin));
      double right =
          clew_canvas_x (framing, clew_timeline_locate_time (canvas->timeline, segment->end));

      if (!is_joined)
        cairo_new_sub_path (canvas->cr);
      cairo_line_to (canvas->cr, left, y);
      cairo_line_to (canvas->cr, is_joined ? right : fmax (right, left + 2), y);
      i = is_joined
              ? i + 1
              : find_segment (canvas, segments, i + 1, clew_framing_position (framing, right + 2));
    }
  stroke (canvas, CLEW_LINE_CRITICAL);
}

static void
paint_cut (const ClewCanvas *canvas, const guint32 *cut)
{
  const ClewFraming *framing = canvas->framing;

  CLEW_FOREACH (const ClewLane, lane, canvas->frame->lanes)
    {
      guint32 rank = framing->rows->ranks[lane->first_row];
      double x = round (
          clew_canvas_x (framing, clew_timeline_locate_stop (canvas->timeline, rank, cut[rank])));

      cairo_line_to (canvas->cr, x + 2, round (clew_framing_y (framing, lane->first_row)));
      cairo_line_to (canvas->cr, x + 2, round (clew_framing_y (framing, lane->end_row)));
    }
  stroke (canvas, CLEW_LINE_CUT);
}

/* All but the period fades. */
static void
paint_period (const ClewCanvas *canvas, ClewPeriod period)
{
  const ClewFraming *framing = canvas->framing;
  double left =
      round (clew_canvas_x (framing, clew_timeline_locate_time (canvas->timeline, period.begin)));
  double right =
      round (clew_canvas_x (framing, clew_timeline_locate_time (canvas->timeline, period.end)));

  cairo_rectangle (canvas->cr, -OUTSIDE, 0, left + OUTSIDE, framing->height);
  cairo_rectangle (canvas->cr, right, 0, framing->width + OUTSIDE - right, framing->height);
  clew_set_colour_alpha (canvas->cr, canvas->palette->background, 0.55);
  cairo_fill (canvas->cr);
  cairo_rectangle (canvas->cr, left - 1, 0, 1, framing->height);
  cairo_rectangle (canvas->cr, right, 0, 1, framing->height);
  clew_set_colour (canvas->cr, canvas->palette->accent);
  cairo_fill (canvas->cr);
}

void
clew_canvas_paint_marks (const ClewCanvas *canvas)
{
  const ClewTimelineMarks *marks = canvas->marks;

  if (marks->critical != NULL && !canvas->timeline->is_logical)
    paint_critical (canvas, marks->critical);
  if (marks->cut != NULL)
    paint_cut (canvas, marks->cut);
  if (marks->failed_path != NULL)
    paint_failed_path (canvas, marks->failed_path);
  if (!clew_period_is_whole (marks->period) && !canvas->timeline->is_logical)
    paint_period (canvas, marks->period);
}

void
clew_canvas_paint_sample (const ClewCanvas *canvas, ClewLine line, ClewRect rect)
{
  double y = clew_rect_centre_y (rect);

  if (styles[line].head > 0)
    {
      paint_arrow (canvas, line, (Point){ rect.x, y }, (Point){ rect.x + rect.width, y });
      return;
    }
  cairo_move_to (canvas->cr, rect.x, y);
  cairo_rel_line_to (canvas->cr, rect.width, 0);
  stroke (canvas, line);
}
