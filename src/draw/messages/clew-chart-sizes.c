/* A histogram of message sizes, with a bar for each power of two. */
#include "clew-chart-private.h"

#include <math.h>

#define LEAST_BARS 8
#define TOP_HEIGHT 34.0
#define BOTTOM_HEIGHT 36.0
#define LABEL_WIDTH 48.0

typedef struct
{
  ClewChart chart;
  guint first_class;
  guint64 highest;
  ClewRect frame;
} Histogram;

static const ClewSizeClass *
class_at (const ClewChart *chart, guint32 item)
{
  return &chart->subject.traffic->sizes[((const Histogram *) chart)->first_class + item];
}

static void
lay_out (ClewChart *chart)
{
  Histogram *histogram = (Histogram *) chart;
  const ClewSizeClass *sizes = chart->subject.traffic->sizes;
  ClewRect room = chart->room;
  guint first = CLEW_N_SIZE_CLASSES;
  guint end = 0;

  if (!clew_chart_require_load (chart))
    return;
  for (guint class = 0; class < CLEW_N_SIZE_CLASSES; class ++)
    if (sizes[class].load.of[CLEW_MEASURE_COUNT] > 0
        || sizes[class].load.of[chart->subject.measure] > 0)
      {
        first = MIN (first, class);
        end = class + 1;
        histogram->highest = MAX (histogram->highest, sizes[class].load.of[chart->subject.measure]);
      }
  if (histogram->highest == 0)
    {
      chart->placeholder = _ ("No Rank Waited for a Message");
      return;
    }
  while (end - first < LEAST_BARS)
    {
      first -= first > 0;
      end += end < CLEW_N_SIZE_CLASSES;
    }
  histogram->first_class = first;
  histogram->frame = (ClewRect){ room.x + CLEW_LEVELS_WIDTH, room.y + TOP_HEIGHT,
                                 fmax (room.width - CLEW_LEVELS_WIDTH - LABEL_WIDTH / 2, 1),
                                 fmax (room.height - TOP_HEIGHT - BOTTOM_HEIGHT, 1) };
  chart->n_items = end - first;
}

/* Returns: the room of a bar, at its full height. */
static ClewRect
slot_of (const ClewChart *chart, guint32 item)
{
  ClewRect frame = ((const Histogram *) chart)->frame;
  double left = round (frame.x + frame.width * item / chart->n_items);
  double right = round (frame.x + frame.width * (item + 1) / chart->n_items);

  return (ClewRect){ left, frame.y, right - left, frame.height };
}

static ClewRect
bar_of (const ClewChart *chart, guint32 item)
{
  guint64 amount = class_at (chart, item)->load.of[chart->subject.measure];
  ClewRect slot = slot_of (chart, item);
  double height = slot.height * (double) amount / (double) ((const Histogram *) chart)->highest;

  /* A rare size must not vanish beside a common one. */
  height = amount > 0 ? fmax (round (height), 2) : 0;
  return (ClewRect){ slot.x + 1, round (slot.y + slot.height) - height, slot.width - 2, height };
}

/* Returns: whether a label that is wider than the bar would be clear of the others. */
static gboolean
is_peak (const ClewChart *chart, guint32 item)
{
  guint32 reach = (guint32) (LABEL_WIDTH / fmax (slot_of (chart, item).width, 1));

  for (guint32 other = item - MIN (item, reach); other <= item + reach && other < chart->n_items;
       other++)
    if (other != item && bar_of (chart, other).height >= bar_of (chart, item).height)
      return FALSE;
  return TRUE;
}

static void
paint_bar (const ClewChart *chart, cairo_t *cr, guint32 item)
{
  guint64 amount = class_at (chart, item)->load.of[chart->subject.measure];
  ClewAmount number = clew_amount (clew_measure_unit (chart->subject.measure), (double) amount);
  ClewRect bar = bar_of (chart, item);

  clew_set_colour (cr, chart->pen->palette.accent);
  clew_path_rect (cr, bar);
  cairo_fill (cr);
  clew_set_colour (cr, chart->pen->palette.text);
  if (amount > 0 && (bar.width >= LABEL_WIDTH || is_peak (chart, item)))
    clew_pen_write (chart->pen, cr, CLEW_FONT_SMALL, number.text, clew_rect_centre_x (bar),
                    bar.y - 9, CLEW_ALIGN_CENTRE);
}

/* Sizes stand at the edges between the bars. */
static void
paint_sizes (const Histogram *histogram, cairo_t *cr)
{
  const ClewChart *chart = &histogram->chart;
  guint step = (guint) ceil (LABEL_WIDTH * chart->n_items / histogram->frame.width);
  double bottom = round (histogram->frame.y + histogram->frame.height);

  clew_set_colour (cr, clew_grey (&chart->pen->palette, CLEW_GREY_MUTED));
  for (guint32 item = 0; item <= chart->n_items; item += step)
    {
      guint class = histogram->first_class + item;
      double x = slot_of (chart, item).x + 0.5;

      clew_paint_line (cr, x, bottom + 1, x, bottom + 5);
      clew_pen_write (chart->pen, cr, CLEW_FONT_SMALL,
                      clew_amount (CLEW_UNIT_BYTES, class > 0 ? exp2 (class - 1) : 0).text, x,
                      bottom + 13, CLEW_ALIGN_CENTRE);
    }
}

static void
paint (const ClewChart *chart, cairo_t *cr)
{
  const Histogram *histogram = (const Histogram *) chart;
  ClewRect frame = histogram->frame;

  clew_paint_levels (chart->pen, cr, frame, clew_measure_unit (chart->subject.measure),
                     (double) histogram->highest, TRUE);
  for (guint32 item = 0; item < chart->n_items; item++)
    paint_bar (chart, cr, item);
  paint_sizes (histogram, cr);
  clew_set_colour (cr, chart->pen->palette.text);
  clew_pen_write (chart->pen, cr, CLEW_FONT_SMALL_BOLD, clew_chart_measure_name (chart),
                  chart->room.x, chart->room.y + 8, CLEW_ALIGN_LEFT);
  clew_pen_write (chart->pen, cr, CLEW_FONT_SMALL_BOLD, _ ("message size"),
                  clew_rect_centre_x (frame), frame.y + frame.height + BOTTOM_HEIGHT - 6,
                  CLEW_ALIGN_CENTRE);
}

static void
outline (const ClewChart *chart, cairo_t *cr, guint32 first, guint32 last)
{
  ClewRect bar = bar_of (chart, first);

  clew_path_rect (cr, bar);
}

static guint32
hit (const ClewChart *chart, double x, double y)
{
  for (guint32 item = 0; item < chart->n_items; item++)
    if (clew_rect_contains (slot_of (chart, item), x, y))
      return item;
  return CLEW_NONE;
}

static guint32
find (const ClewChart *chart, const ClewChartTarget *mark)
{
  const ClewShape *shape;
  guint32 item;

  if (!mark->has_event)
    return CLEW_NONE;
  shape = clew_trace_shape (chart->subject.traffic->idle_index->trace, mark->event);
  item = clew_size_class_of (shape->size) - ((const Histogram *) chart)->first_class;
  return (clew_shape_sends (shape) || shape->kind == CLEW_KIND_RECEIVE) && item < chart->n_items
             ? item
             : CLEW_NONE;
}

static ClewChartTarget
mark (const ClewChart *chart, guint32 item)
{
  const ClewSizeClass *class = class_at (chart, item);

  if (class->load.of[CLEW_MEASURE_COUNT] == 0)
    return (ClewChartTarget){ 0 };
  return clew_chart_target_of_event (chart->subject.traffic->idle_index->trace, class->example);
}

static char *
describe (const ClewChart *chart, guint32 item)
{
  g_autofree char *sizes =
      clew_size_class_describe (((const Histogram *) chart)->first_class + item);
  g_autofree char *load =
      clew_traffic_describe_load (chart->subject.traffic, &class_at (chart, item)->load);

  return g_strdup_printf ("%s: %s", sizes, load);
}

const ClewChartType clew_sizes_chart = {
  sizeof (Histogram), lay_out, NULL, paint, outline, hit, find, mark, describe,
};
