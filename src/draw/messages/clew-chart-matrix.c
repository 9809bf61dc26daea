/* Senders down the side, receivers along the top. Where ranks outnumber the cells that fit, a cell
 * sums a block of them. Its side is a power of two, which keeps regular patterns regular. */
#include "clew-chart-private.h"

#include <math.h>

#define MOST_CELLS 128 /* along a side */
#define LEAST_CELL 3.0
#define MOST_CELL 56.0
#define NUMBER_WIDTH 62.0 /* of a cell that has room for its amount */
#define NUMBER_HEIGHT 15.0
#define TOP_HEIGHT 34.0
#define SIDE_TITLE_WIDTH 18.0
#define GAP 6.0
#define LEAST_SQUARE 8
#define ZOOM 4

typedef struct
{
  ClewChart chart;
  ClewSquare square;
  guint32 stride; /* ranks along a cell's side */
  ClewBundle *cells;
  ClewRect first_cell;
  double label_width;
  ClewColourScale scale;
} Matrix;

static guint32
n_ranks_of (const ClewChart *chart)
{
  return chart->subject.traffic->idle_index->trace->n_ranks;
}

static guint32
n_cells_along (const Matrix *matrix)
{
  return (matrix->square.length + matrix->stride - 1) / matrix->stride;
}

static guint32
cell_of (const Matrix *matrix, guint32 from, guint32 to)
{
  guint32 row = from - matrix->square.from;
  guint32 column = to - matrix->square.to;

  if (row >= matrix->square.length || column >= matrix->square.length)
    return CLEW_NONE;
  return row / matrix->stride * matrix->chart.n_columns + column / matrix->stride;
}

static void
fill_cells (Matrix *matrix)
{
  const ClewChartSubject *subject = &matrix->chart.subject;
  ClewSquare square = matrix->square;
  guint end = clew_traffic_seek (subject->traffic, square.from + square.length, 0);

  matrix->cells = g_new0 (ClewBundle, matrix->chart.n_items);
  for (guint i = clew_traffic_seek (subject->traffic, square.from, 0); i < end; i++)
    {
      const ClewTrafficEdge *link = clew_traffic_link (subject->traffic, i);
      guint32 cell = cell_of (matrix, link->from, link->to);

      if (cell != CLEW_NONE)
        clew_bundle_add (&matrix->cells[cell], link, subject->measure);
    }
  matrix->scale.unit = clew_measure_unit (subject->measure);
  for (guint32 cell = 0; cell < matrix->chart.n_items; cell++)
    clew_colour_scale_include (&matrix->scale, matrix->cells[cell].load.of[subject->measure]);
}

static void
lay_out (ClewChart *chart)
{
  Matrix *matrix = (Matrix *) chart;
  g_autofree char *widest = g_strdup_printf ("%u", n_ranks_of (chart) - 1);
  ClewRect *cell = &matrix->first_cell;
  double left, width, height;

  if (!clew_chart_require_load (chart))
    return;
  matrix->square = chart->subject.square;
  if (matrix->square.length == 0)
    matrix->square.length = n_ranks_of (chart);
  matrix->label_width = ceil (clew_pen_measure (chart->pen, CLEW_FONT_SMALL, widest));
  left = SIDE_TITLE_WIDTH + matrix->label_width + GAP;
  width = fmax (chart->room.width - left - CLEW_COLOUR_BAR_WIDTH, LEAST_CELL);
  height = fmax (chart->room.height - TOP_HEIGHT, LEAST_CELL);

  matrix->stride = 1;
  while (n_cells_along (matrix) > fmin (fmin (width, height) / LEAST_CELL, MOST_CELLS))
    matrix->stride *= 2;
  chart->n_columns = n_cells_along (matrix);
  chart->n_items = chart->n_columns * chart->n_columns;
  cell->height = floor (fmin (fmin (width, height) / chart->n_columns, MOST_CELL));
  cell->width = floor (fmin (width / chart->n_columns,
                             cell->height < NUMBER_HEIGHT ? 2 * cell->height : NUMBER_WIDTH));
  cell->x = floor (chart->room.x + left + (width - cell->width * chart->n_columns) / 2);
  cell->y = floor (chart->room.y + TOP_HEIGHT);
  fill_cells (matrix);
}

static void
clear (ClewChart *chart)
{
  g_free (((Matrix *) chart)->cells);
}

static ClewRect
rect_of (const Matrix *matrix, guint32 item)
{
  guint32 row = item / matrix->chart.n_columns;
  ClewRect rect = matrix->first_cell;

  rect.x += rect.width * (item % matrix->chart.n_columns);
  rect.y += rect.height * row;
  return rect;
}

static ClewRect
frame_of (const Matrix *matrix)
{
  ClewRect rect = matrix->first_cell;

  rect.width *= matrix->chart.n_columns;
  rect.height *= matrix->chart.n_columns;
  return rect;
}

static void
paint_cell (const Matrix *matrix, cairo_t *cr, guint32 item)
{
  ClewPen *pen = matrix->chart.pen;
  guint64 amount = matrix->cells[item].load.of[matrix->chart.subject.measure];
  ClewRect rect = rect_of (matrix, item);
  double gap = rect.height >= 8 ? 1 : 0;
  ClewColour fill = clew_grey (&pen->palette, CLEW_GREY_FAINT / 2);
  ClewAmount number;

  if (amount > 0)
    fill = clew_colour_on_scale (clew_colour_scale_place (&matrix->scale, amount));
  else if (gap == 0)
    return;
  clew_set_colour (cr, fill);
  cairo_rectangle (cr, rect.x, rect.y, rect.width - gap, rect.height - gap);
  cairo_fill (cr);
  if (amount == 0 || rect.height < NUMBER_HEIGHT)
    return;
  number = clew_amount (matrix->scale.unit, (double) amount);
  clew_set_colour (cr, clew_colour_contrast (fill));
  if (clew_pen_measure (pen, CLEW_FONT_SMALL, number.text) <= rect.width - 4)
    clew_pen_write (pen, cr, CLEW_FONT_SMALL, number.text, clew_rect_centre_x (rect) - 0.5,
                    clew_rect_centre_y (rect), CLEW_ALIGN_CENTRE);
}

/* Returns: every how many cells of @size there is room for a label that needs @room. */
static guint32
label_step (double size, double room)
{
  guint32 step = 1;

  while (step * size < room)
    step *= 2;
  return step;
}

static void
paint_ranks (const Matrix *matrix, cairo_t *cr)
{
  ClewPen *pen = matrix->chart.pen;
  ClewRect cell = matrix->first_cell;
  guint32 row_step = label_step (cell.height, cell.height < 12 ? 24 : 12);
  guint32 column_step = label_step (cell.width, matrix->label_width + 2 * GAP);
  char label[12];

  clew_set_colour (cr, clew_grey (&pen->palette, CLEW_GREY_MUTED));
  for (guint32 row = 0; row < matrix->chart.n_columns; row += row_step)
    {
      g_snprintf (label, sizeof label, "%u", matrix->square.from + row * matrix->stride);
      clew_pen_write (pen, cr, CLEW_FONT_SMALL, label, cell.x - GAP,
                      cell.y + (row + 0.5) * cell.height, CLEW_ALIGN_RIGHT);
    }
  for (guint32 column = 0; column < matrix->chart.n_columns; column += column_step)
    {
      g_snprintf (label, sizeof label, "%u", matrix->square.to + column * matrix->stride);
      clew_pen_write (pen, cr, CLEW_FONT_SMALL, label, cell.x + (column + 0.5) * cell.width,
                      cell.y - 9, CLEW_ALIGN_CENTRE);
    }
}

static void
paint_titles (const Matrix *matrix, cairo_t *cr)
{
  ClewPen *pen = matrix->chart.pen;
  ClewRect frame = frame_of (matrix);
  gboolean is_idle = matrix->chart.subject.measure == CLEW_MEASURE_IDLE;
  const char *columns = is_idle ? _ ("waiting rank") : _ ("receiver");
  g_autofree char *blocks = g_strdup_printf (_ ("%s, %u to a cell"), columns, matrix->stride);

  clew_set_colour (cr, pen->palette.text);
  clew_pen_write (pen, cr, CLEW_FONT_SMALL_BOLD, matrix->stride > 1 ? blocks : columns,
                  clew_rect_centre_x (frame), frame.y - TOP_HEIGHT + 8, CLEW_ALIGN_CENTRE);
  cairo_save (cr);
  cairo_translate (cr, frame.x - GAP - matrix->label_width - SIDE_TITLE_WIDTH + 6,
                   round (clew_rect_centre_y (frame)));
  cairo_rotate (cr, -G_PI_2);
  clew_pen_write (pen, cr, CLEW_FONT_SMALL_BOLD, is_idle ? _ ("late rank") : _ ("sender"), 0, 0,
                  CLEW_ALIGN_CENTRE);
  cairo_restore (cr);
}

static void
paint (const ClewChart *chart, cairo_t *cr)
{
  const Matrix *matrix = (const Matrix *) chart;
  ClewRect frame = frame_of (matrix);

  if (matrix->first_cell.height < 8)
    {
      clew_set_colour (cr, clew_grey (&chart->pen->palette, CLEW_GREY_FAINT / 2));
      clew_path_rect (cr, frame);
      cairo_fill (cr);
    }
  for (guint32 item = 0; item < chart->n_items; item++)
    paint_cell (matrix, cr, item);
  paint_ranks (matrix, cr);
  paint_titles (matrix, cr);
  if (matrix->scale.most > 0)
    clew_paint_colour_bar (&matrix->scale, chart->pen, cr, clew_chart_measure_name (chart),
                           frame.x + frame.width + 14, frame.y, fmin (frame.height, 220));
}

static void
outline (const ClewChart *chart, cairo_t *cr, guint32 first, guint32 last)
{
  ClewRect rect = rect_of ((const Matrix *) chart, first);
  ClewRect corner = rect_of ((const Matrix *) chart, last);

  rect.width += corner.x - rect.x;
  rect.height += corner.y - rect.y;
  if (rect.height < 8)
    rect = clew_rect_grow (rect, 2);
  clew_path_rect (cr, rect);
}

static guint32
hit (const ClewChart *chart, double x, double y)
{
  const Matrix *matrix = (const Matrix *) chart;
  ClewRect cell = matrix->first_cell;

  if (!clew_rect_contains (frame_of (matrix), x, y))
    return CLEW_NONE;
  return (guint32) ((y - cell.y) / cell.height) * chart->n_columns
         + (guint32) ((x - cell.x) / cell.width);
}

static guint32
find (const ClewChart *chart, const ClewChartTarget *mark)
{
  const Matrix *matrix = (const Matrix *) chart;
  guint32 from = MAX (mark->senders.first, matrix->square.from);
  guint32 to = MAX (mark->receivers.first, matrix->square.to);

  return from < mark->senders.end && to < mark->receivers.end ? cell_of (matrix, from, to)
                                                              : CLEW_NONE;
}

static ClewRankRange
block_at (const Matrix *matrix, guint32 origin, guint32 index)
{
  return (ClewRankRange){ origin + index * matrix->stride,
                          origin + MIN ((index + 1) * matrix->stride, matrix->square.length) };
}

static ClewChartTarget
mark (const ClewChart *chart, guint32 item)
{
  const Matrix *matrix = (const Matrix *) chart;

  return (ClewChartTarget){ block_at (matrix, matrix->square.from, item / chart->n_columns),
                            block_at (matrix, matrix->square.to, item % chart->n_columns) };
}

static char *
describe (const ClewChart *chart, guint32 item)
{
  const Matrix *matrix = (const Matrix *) chart;
  g_autofree char *from = clew_rank_range_to_text (mark (chart, item).senders);
  g_autofree char *to = clew_rank_range_to_text (mark (chart, item).receivers);

  return clew_bundle_describe (&matrix->cells[item], chart, from, to, matrix->stride == 1);
}

/* Returns: where a side of @length starts that has @rank near its middle. */
static guint32
start_around (guint32 rank, guint32 length, guint32 n_ranks)
{
  guint32 start = rank - MIN (rank, length / 2 - length / LEAST_SQUARE);

  return MIN (start - start % (length / LEAST_SQUARE), n_ranks - length);
}

ClewSquare
clew_chart_zoom (const ClewChart *chart, guint32 item, gboolean in)
{
  guint32 n_ranks = n_ranks_of (chart);
  guint32 length = 1u << g_bit_storage (((const Matrix *) chart)->square.length - 1);
  ClewChartTarget centre = mark (chart, item);

  length = in ? MAX (length / ZOOM, LEAST_SQUARE) : length * ZOOM;
  if (length >= n_ranks)
    return (ClewSquare){ 0 };
  return (ClewSquare){ start_around (centre.senders.first, length, n_ranks),
                       start_around (centre.receivers.first, length, n_ranks), length };
}

const ClewChartType clew_matrix_chart = {
  sizeof (Matrix), lay_out, clear, paint, outline, hit, find, mark, describe,
};
