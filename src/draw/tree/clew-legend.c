#include "clew-legend.h"

#include <math.h>

#define ROW_HEIGHT 22
#define GAP 7
#define SECTION_GAP 22
#define SWATCH 12
#define SCALE_WIDTH 120

/* Sets entries side by side, and starts a new row when one is full. */
typedef struct
{
  ClewPen *pen;
  cairo_t *cr; /* nullable */
  ClewRect area;
  double x;
} Flow;

/* Returns: the room for an entry. */
static ClewRect
take (Flow *flow, double width)
{
  ClewRect *area = &flow->area;
  double x;

  if (area->height == 0 || flow->x + width > area->x + area->width)
    {
      area->height += ROW_HEIGHT;
      flow->x = area->x;
    }
  x = flow->x;
  flow->x += ceil (width) + GAP;
  return (ClewRect){ x, area->y + area->height - ROW_HEIGHT, width, ROW_HEIGHT };
}

static void
write_at (Flow *flow, ClewFont font, const char *text, double x, ClewRect room)
{
  clew_set_colour (flow->cr, clew_grey (&flow->pen->palette, 0.85));
  clew_pen_write (flow->pen, flow->cr, font, text, x, clew_rect_centre_y (room), CLEW_ALIGN_LEFT);
}

/* Returns: the room for a sample of @width, which @text follows. */
static ClewRect
add_entry (Flow *flow, double width, ClewFont font, const char *text)
{
  double indent = width > 0 ? width + GAP - 2 : 0;
  ClewRect room = take (flow, indent + clew_pen_measure (flow->pen, font, text) + 2);

  if (flow->cr != NULL)
    write_at (flow, font, text, room.x + indent, room);
  return (ClewRect){ room.x, clew_rect_centre_y (room) - SWATCH / 2.0, width, SWATCH };
}

static void
add_swatch (Flow *flow, ClewColour colour, const char *text)
{
  ClewRect sample = add_entry (flow, SWATCH, CLEW_FONT_SMALL, text);

  if (flow->cr != NULL)
    clew_paint_card (flow->cr, sample, 3, colour, colour, 1);
}

static void
add_categories (Flow *flow, const ClewSeries *series)
{
  guint n_named = MIN (series->categories->len, CLEW_N_CATEGORY_COLOURS);
  guint n_others = series->categories->len - n_named;
  g_autofree char *others =
      g_strdup_printf (ngettext ("%u other", "%u others", n_others), n_others);

  for (guint i = 0; i < n_named; i++)
    add_swatch (flow, clew_colour_of_level (series, i), series->categories->pdata[i]);
  if (n_others > 0)
    add_swatch (flow, clew_colour_of_level (series, n_named), others);
}

static void
paint_gradient (cairo_t *cr, ClewRect rect)
{
  const int n_steps = 8;
  cairo_pattern_t *gradient = cairo_pattern_create_linear (rect.x, 0, rect.x + rect.width, 0);

  for (int i = 0; i <= n_steps; i++)
    {
      double fraction = (double) i / n_steps;
      ClewColour colour = clew_colour_on_scale (fraction);

      cairo_pattern_add_color_stop_rgb (gradient, fraction, colour.red, colour.green, colour.blue);
    }
  cairo_set_source (cr, gradient);
  clew_path_rounded (cr, rect, 3);
  cairo_fill (cr);
  cairo_pattern_destroy (gradient);
}

static void
add_scale (Flow *flow, const ClewSeries *series)
{
  g_autofree char *low = clew_legend_level (series, series->whole.low);
  g_autofree char *high = clew_legend_level (series, series->whole.high);
  double indent = clew_pen_measure (flow->pen, CLEW_FONT_SMALL, low) + GAP - 2;
  ClewRect sample = add_entry (flow, indent + SCALE_WIDTH, CLEW_FONT_SMALL, high);

  if (flow->cr == NULL)
    return;
  write_at (flow, CLEW_FONT_SMALL, low, sample.x, sample);
  paint_gradient (flow->cr, (ClewRect){ sample.x + indent, sample.y, SCALE_WIDTH, sample.height });
}

static void
add_colours (Flow *flow, const ClewResult *show, const ClewSeries *series)
{
  g_autofree char *title = clew_legend_title (show);

  add_entry (flow, 0, CLEW_FONT_TITLE, title);
  if (clew_span_is_empty (series->whole))
    add_entry (flow, 0, CLEW_FONT_SMALL, _ ("no values"));
  else if (series->categories != NULL)
    add_categories (flow, series);
  else if (series->whole.low < series->whole.high)
    add_scale (flow, series);
  else
    {
      g_autofree char *only = clew_legend_level (series, series->whole.low);

      add_swatch (flow, clew_colour_of_level (series, series->whole.low), only);
    }
  flow->x += SECTION_GAP;
}

static void
add_numbers (Flow *flow, const ClewResult *print)
{
  g_autofree char *title = clew_legend_title (print);
  ClewRect sample = add_entry (flow, 20, CLEW_FONT_TITLE, title);
  const ClewPalette *palette = &flow->pen->palette;

  flow->x += SECTION_GAP;
  if (flow->cr == NULL)
    return;
  clew_paint_card (flow->cr, sample, SWATCH, clew_grey (palette, 0.85), clew_grey (palette, 0.85),
                   1);
  clew_set_colour (flow->cr, palette->background);
  clew_pen_write (flow->pen, flow->cr, CLEW_FONT_SMALL_BOLD, "n", clew_rect_centre_x (sample),
                  clew_rect_centre_y (sample) - 1, CLEW_ALIGN_CENTRE);
}

static void
add_partition (Flow *flow, const ClewResult *view)
{
  static const double dashes[] = { 4, 3 };
  g_autofree char *title = g_strdup_printf (_ ("partition %s"), view->partition->name);
  ClewRect sample = add_entry (flow, 25, CLEW_FONT_TITLE, title);
  double y = clew_rect_centre_y (sample) + 0.5;

  if (flow->cr == NULL)
    return;
  cairo_set_line_width (flow->cr, 1);
  cairo_set_dash (flow->cr, dashes, G_N_ELEMENTS (dashes), 0);
  clew_paint_line (flow->cr, sample.x, y, sample.x + sample.width, y);
  cairo_set_dash (flow->cr, NULL, 0, 0);
}

double
clew_legend_paint (const ClewScene *scene, ClewPen *pen, cairo_t *cr, double x, double y,
                   double width)
{
  Flow flow = { pen, cr, { x, y, width, 0 }, x };

  if (scene->show != NULL)
    add_colours (&flow, scene->show, scene->colours);
  if (scene->print != NULL)
    add_numbers (&flow, scene->print);
  if (scene->view != NULL)
    add_partition (&flow, scene->view);
  return flow.area.height;
}

char *
clew_legend_title (const ClewResult *result)
{
  return g_strdup_printf ("%s: %s", result->node_name, result->expression);
}

char *
clew_legend_level (const ClewSeries *series, double level)
{
  char number[G_ASCII_DTOSTR_BUF_SIZE];

  if (series->categories != NULL)
    return g_strdup (series->categories->pdata[(guint) level]);
  return g_strdup (
      g_ascii_formatd (number, sizeof number, series->integral ? "%.15g" : "%.4g", level));
}
