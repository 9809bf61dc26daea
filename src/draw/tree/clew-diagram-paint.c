#include "clew-diagram.h"

#include <math.h>

#define CORNER 7

typedef struct
{
  const ClewDiagram *diagram;
  ClewPen *pen;
  const ClewPalette *palette;
  cairo_t *cr;
  ClewHighlights highlights;
} Painter;

/* The colours of a body. */
typedef struct
{
  ClewColour fill;
  ClewColour border;
  double border_width;
  ClewColour text;
  ClewColour muted;
  ClewColour note;
} Look;

static const ClewOutlineItem *
item_at (const Painter *painter, guint32 index)
{
  return CLEW_OUTLINE_ITEM (painter->diagram->items, index);
}

static ClewRect
rect_of (const Painter *painter, guint32 index, ClewPartKind part)
{
  return painter->diagram->figures[index].parts[part];
}

static gboolean
is_at (ClewDiagramPart target, guint32 index, ClewPartKind part)
{
  return target.item == index && target.part == part;
}

static ClewNodeKind
kind_at (const Painter *painter, guint32 index)
{
  return clew_tree_kind (painter->diagram->scene->tree, item_at (painter, index)->node);
}

/* Edges */

/* The middle of the pixel column, so that thin lines are sharp. */
static double
axis_of (const Painter *painter, guint32 index)
{
  return clew_rect_centre_x (rect_of (painter, index, CLEW_PART_BODY)) + 0.5;
}

/* From the stem along the bar, round the corner, and down to a first or last child. */
static void
path_to_outer_child (cairo_t *cr, double stem, double bar, double x, double y)
{
  double corner = copysign (MIN (CORNER, fabs (x - stem)), x - stem);

  cairo_move_to (cr, stem, bar);
  cairo_line_to (cr, x - corner, bar);
  cairo_curve_to (cr, x - corner / 2, bar, x, bar + fabs (corner) / 2, x, bar + fabs (corner));
  cairo_line_to (cr, x, y);
}

static void
paint_edges (const Painter *painter, guint32 index)
{
  static const double dashes[] = { 4, 3 };
  const ClewOutlineItem *item = item_at (painter, index);
  gboolean dashed = kind_at (painter, index) == CLEW_NODE_GROUP
                    || kind_at (painter, index + 1) == CLEW_NODE_GROUP;
  double top = rect_of (painter, index + 1, CLEW_PART_BODY).y;
  double bar = top - CLEW_ROW_GAP / 2.0 + 0.5;
  double stem = axis_of (painter, index);
  cairo_t *cr = painter->cr;

  cairo_move_to (cr, stem, clew_rect_centre_y (rect_of (painter, index, CLEW_PART_BODY)));
  cairo_line_to (cr, stem, bar);
  CLEW_FOREACH_ITEM (child, painter->diagram->items, index)
    {
      double x = axis_of (painter, child);

      if (child == index + 1 || item_at (painter, child)->end == item->end)
        path_to_outer_child (cr, stem, bar, x, top);
      else
        {
          cairo_move_to (cr, x, bar);
          cairo_line_to (cr, x, top);
        }
    }
  clew_set_colour (cr, clew_grey (painter->palette, dashed ? CLEW_GREY_MUTED : CLEW_GREY_LINE));
  cairo_set_line_width (cr, 1);
  cairo_set_dash (cr, dashes, dashed ? G_N_ELEMENTS (dashes) : 0, 0);
  cairo_stroke (cr);
  cairo_set_dash (cr, NULL, 0, 0);
}

/* Bodies */

static Look
look_of_kind (const Painter *painter, guint32 index)
{
  const ClewPalette *palette = painter->palette;
  const ClewScene *scene = painter->diagram->scene;
  const ClewOutlineItem *item = item_at (painter, index);
  ClewNodeKind kind = kind_at (painter, index);
  ClewColour muted = clew_grey (palette, CLEW_GREY_MUTED);
  Look look = { palette->background, clew_grey (palette, CLEW_GREY_LINE), 1, palette->text, muted };

  if (item->kind == CLEW_OUTLINE_ITEM_HIDDEN)
    {
      look.fill = clew_grey (palette, 0.05);
      look.border = clew_grey (palette, 0.16);
    }
  else if (kind == CLEW_NODE_PHASE)
    look.fill = clew_grey (palette, 0.08);
  else if (kind == CLEW_NODE_GROUP)
    {
      look.border = clew_grey (palette, 0.85);
      look.border_width = 2;
    }
  else if (kind == CLEW_NODE_INSTANCE && scene->colours == NULL)
    {
      look.fill = clew_tint (palette, palette->accent, 0.11);
      look.border = clew_tint (palette, palette->accent, 0.55);
    }
  return look;
}

static void
apply_marks (Look *look, const ClewPalette *palette, const ClewOutlineItem *item)
{
  gboolean failed = (item->marks & CLEW_MARK_FAILED) != 0;

  look->note = failed || item->hidden_failures > 0 ? palette->error : palette->warning;
  if (item->marks == 0)
    return;
  look->border = failed ? palette->error : palette->warning;
  look->border_width = failed ? 2 : 1.5;
  look->fill = clew_tint (palette, look->border, 0.10);
  if (item->marks & CLEW_MARK_BROKEN)
    look->text = look->muted = palette->error;
}

static void
apply_colour (Look *look, const ClewSeries *colours, const ClewOutlineItem *item)
{
  guint32 point = clew_series_find (colours, item->node);
  ClewSpan span;

  if (point == CLEW_NONE)
    return;
  span = clew_series_span (colours, point, point + 1);
  if (clew_span_is_empty (span))
    return;
  look->fill = clew_colour_of_level (colours, span.high);
  look->text = look->note = look->muted = clew_colour_contrast (look->fill);
  if (item->marks == 0)
    look->border = look->fill;
}

static Look
look_of (const Painter *painter, guint32 index)
{
  const ClewSeries *colours = painter->diagram->scene->colours;
  const ClewOutlineItem *item = item_at (painter, index);
  Look look = look_of_kind (painter, index);

  apply_marks (&look, painter->palette, item);
  if (colours != NULL && item->kind == CLEW_OUTLINE_ITEM_NODE)
    apply_colour (&look, colours, item);
  if (is_at (painter->highlights.hovered, index, CLEW_PART_BODY))
    look.fill = clew_colour_mix (look.fill, painter->palette->text, 0.07);
  return look;
}

static double
radius_of (const Painter *painter, ClewDiagramPart target)
{
  const ClewOutlineItem *item = item_at (painter, target.item);
  ClewNodeKind kind = kind_at (painter, target.item);

  if (target.part == CLEW_PART_BOX)
    return 3;
  if (item->kind == CLEW_OUTLINE_ITEM_HIDDEN)
    return CORNER;
  if (kind == CLEW_NODE_EVENT)
    return 2;
  return kind == CLEW_NODE_CHAIN || kind == CLEW_NODE_BEHAVIOUR ? 13 : CORNER;
}

static void
paint_body (const Painter *painter, guint32 index)
{
  const ClewFigure *figure = &painter->diagram->figures[index];
  const ClewLabel *label = &figure->label;
  ClewRect body = figure->parts[CLEW_PART_BODY];
  Look look = look_of (painter, index);
  ClewPen *pen = painter->pen;
  cairo_t *cr = painter->cr;
  double centre = clew_rect_centre_x (body);
  double split = centre
                 + (clew_pen_measure (pen, figure->font, label->name)
                    - clew_pen_measure (pen, figure->font, label->ordinal))
                       / 2;
  double y = body.y + CLEW_BODY_PADDING + CLEW_TITLE_HEIGHT / 2.0;

  clew_paint_card (cr, body, radius_of (painter, (ClewDiagramPart){ index, CLEW_PART_BODY }),
                   look.fill, look.border, look.border_width);
  clew_set_colour (cr, look.text);
  clew_pen_write (pen, cr, figure->font, label->name, split, y, CLEW_ALIGN_RIGHT);
  clew_set_colour (cr, look.muted);
  clew_pen_write (pen, cr, figure->font, label->ordinal, split, y, CLEW_ALIGN_LEFT);

  y += (CLEW_TITLE_HEIGHT + CLEW_LINE_HEIGHT) / 2.0 - 1;
  if (label->caption != NULL)
    {
      clew_pen_write (pen, cr, CLEW_FONT_SMALL, label->caption, centre, y, CLEW_ALIGN_CENTRE);
      y += CLEW_LINE_HEIGHT;
    }
  clew_set_colour (cr, look.note);
  if (label->note != NULL)
    clew_pen_write (pen, cr, CLEW_FONT_SMALL, label->note, centre, y, CLEW_ALIGN_CENTRE);
}

/* The other parts */

static void
write_centred (const Painter *painter, ClewFont font, const char *text, ClewRect rect)
{
  clew_pen_write (painter->pen, painter->cr, font, text, clew_rect_centre_x (rect),
                  clew_rect_centre_y (rect), CLEW_ALIGN_CENTRE);
}

/* A box with several classes is a stack of cards. That is worth showing only under an instance. */
static void
paint_box (const Painter *painter, guint32 index, ClewPartKind part)
{
  const ClewPalette *palette = painter->palette;
  ClewRect body = rect_of (painter, index, CLEW_PART_BODY);
  ClewRect box = rect_of (painter, index, part);
  gboolean mixed = item_at (painter, index)->k > 1;
  gboolean odd = mixed && kind_at (painter, index) == CLEW_NODE_INSTANCE;
  ClewColour ink = odd ? palette->warning : clew_grey (palette, CLEW_GREY_MUTED);
  ClewColour border = odd ? ink : clew_grey (palette, CLEW_GREY_LINE);
  ClewColour fill = clew_tint (palette, ink, odd ? 0.12 : 0);
  cairo_t *cr = painter->cr;

  if (is_at (painter->highlights.selected, index, part))
    {
      fill = border = palette->accent;
      ink = clew_colour_contrast (fill);
    }
  else if (is_at (painter->highlights.hovered, index, part))
    fill = clew_tint (palette, ink, 0.22);

  clew_set_colour (cr, clew_grey (palette, CLEW_GREY_LINE));
  cairo_set_line_width (cr, 1);
  clew_paint_line (cr, axis_of (painter, index), body.y + body.height, axis_of (painter, index),
                   box.y);
  if (mixed)
    clew_paint_card (cr, (ClewRect){ box.x + 3, box.y + 3, box.width, box.height }, 3,
                     palette->background, border, 1);
  clew_paint_card (cr, box, 3, fill, border, 1);
  clew_set_colour (cr, ink);
  write_centred (painter, odd ? CLEW_FONT_SMALL_BOLD : CLEW_FONT_SMALL,
                 painter->diagram->figures[index].label.box, box);
}

static void
paint_button (const Painter *painter, guint32 index, ClewPartKind part)
{
  ClewRect button = rect_of (painter, index, part);
  double way = part == CLEW_PART_FORWARD ? 1 : -1;
  double x = clew_rect_centre_x (button);
  double y = button.y + CLEW_BODY_PADDING + CLEW_TITLE_HEIGHT / 2.0;
  cairo_t *cr = painter->cr;

  if (is_at (painter->highlights.hovered, index, part))
    {
      clew_set_colour (cr, clew_tint (painter->palette, painter->palette->accent, 0.25));
      clew_paint_dot (cr, x, y, 7.5);
    }
  clew_set_colour (cr, painter->palette->accent);
  cairo_set_line_width (cr, 1.6);
  cairo_move_to (cr, x - 1.5 * way, y - 3.5);
  cairo_line_to (cr, x + 2 * way, y);
  cairo_line_to (cr, x - 1.5 * way, y + 3.5);
  cairo_stroke (cr);
}

/* The track is all the siblings, its darker stretch this run, and the knob the last scrolled to. */
static void
paint_slider (const Painter *painter, guint32 index, ClewPartKind part)
{
  const ClewOutlineItem *item = item_at (painter, index);
  ClewRect slider = rect_of (painter, index, part);
  ClewRect track = { slider.x, slider.y + 3, slider.width, 3 };
  double pitch = slider.width / item->n_siblings;
  guint32 position =
      clew_outline_get_position (painter->diagram->outline, item_at (painter, item->parent)->node);
  cairo_t *cr = painter->cr;

  clew_set_colour (cr, clew_grey (painter->palette, 0.16));
  clew_path_rounded (cr, track, 1.5);
  cairo_fill (cr);
  track.x += pitch * item->position;
  track.width = MAX (pitch * item->n_positions, 2);
  clew_set_colour (cr, clew_grey (painter->palette, 0.45));
  clew_path_rounded (cr, track, 1.5);
  cairo_fill (cr);

  if (position >= item->n_siblings)
    position = item->position;
  clew_set_colour (cr, painter->palette->accent);
  clew_paint_dot (cr, slider.x + pitch * (position + 0.5), clew_rect_centre_y (track),
                  is_at (painter->highlights.hovered, index, part) ? 4.5 : 3.2);
}

static void
paint_number (const Painter *painter, guint32 index, ClewPartKind part)
{
  ClewRect rect = rect_of (painter, index, part);

  clew_set_colour (painter->cr, clew_grey (painter->palette, 0.85));
  clew_path_rounded (painter->cr, rect, rect.height / 2);
  cairo_fill (painter->cr);
  clew_set_colour (painter->cr, painter->palette->background);
  write_centred (painter, CLEW_FONT_SMALL_BOLD, painter->diagram->figures[index].label.number,
                 rect);
}

static void
paint_strip (const Painter *painter, guint32 index, ClewPartKind part)
{
  const ClewFigure *figure = &painter->diagram->figures[index];
  const ClewSeries *series = clew_diagram_strip_series (painter->diagram);
  ClewSpan scale = { MIN (series->whole.low, 0), series->whole.high };
  ClewRect strip = figure->parts[part];
  ClewBars bars = figure->bars;
  double base = strip.y + strip.height - 1;
  cairo_t *cr = painter->cr;

  clew_set_colour (cr, clew_grey (painter->palette, 0.22));
  cairo_rectangle (cr, strip.x, base, strip.width, 1);
  cairo_fill (cr);
  for (guint bar = 0; bar < bars.n_bars; bar++)
    {
      ClewSpan span =
          clew_series_span (series, clew_bars_start (bars, bar), clew_bars_start (bars, bar + 1));
      double fraction;

      if (clew_span_is_empty (span))
        continue;
      fraction = series->categories != NULL ? 0.6 : clew_span_fraction (scale, span.high);
      clew_set_colour (cr, series == painter->diagram->scene->colours
                               ? clew_colour_of_level (series, span.high)
                               : clew_grey (painter->palette, 0.55));
      cairo_rectangle (cr, clew_figure_bar_x (figure, bar), base, MAX (bars.pitch - 1, 2),
                       -round (2 + (strip.height - 3) * fraction));
      cairo_fill (cr);
    }
}

static void
paint_ring (const Painter *painter, ClewDiagramPart target, double margin, double line_width)
{
  clew_path_rounded (painter->cr,
                     clew_rect_grow (clew_diagram_rect (painter->diagram, target), margin),
                     radius_of (painter, target) + margin);
  cairo_set_line_width (painter->cr, line_width);
  cairo_stroke (painter->cr);
}

static void
paint_highlights (const Painter *painter)
{
  static const double dots[] = { 2, 2 };
  ClewDiagramPart selected = painter->highlights.selected;

  clew_set_colour (painter->cr, painter->palette->accent);
  if (selected.part != CLEW_PART_NONE)
    paint_ring (painter, (ClewDiagramPart){ selected.item, CLEW_PART_BODY }, 2, 2);
  clew_set_colour (painter->cr, painter->palette->text);
  cairo_set_dash (painter->cr, dots, G_N_ELEMENTS (dots), 0);
  if (painter->highlights.focused.part != CLEW_PART_NONE)
    paint_ring (painter, painter->highlights.focused, 4.5, 1);
}

void
clew_diagram_paint (const ClewDiagram *diagram, ClewPen *pen, cairo_t *cr,
                    ClewHighlights highlights)
{
  static void (*const painters[CLEW_N_PARTS]) (const Painter *, guint32, ClewPartKind) = {
    [CLEW_PART_BOX] = paint_box,        [CLEW_PART_BACK] = paint_button,
    [CLEW_PART_FORWARD] = paint_button, [CLEW_PART_SLIDER] = paint_slider,
    [CLEW_PART_NUMBER] = paint_number,  [CLEW_PART_STRIP] = paint_strip,
  };
  Painter painter = { diagram, pen, &pen->palette, cr, highlights };

  cairo_save (cr);
  for (guint32 i = 0; i < diagram->items->len; i++)
    {
      if (item_at (&painter, i)->end > i + 1)
        paint_edges (&painter, i);
      paint_body (&painter, i);
      for (ClewPartKind part = CLEW_PART_BOX; part < CLEW_N_PARTS; part++)
        if (diagram->figures[i].parts[part].width > 0)
          painters[part](&painter, i, part);
    }
  paint_highlights (&painter);
  cairo_restore (cr);
}
