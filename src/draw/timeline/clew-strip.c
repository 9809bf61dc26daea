#include "clew-strip.h"

#include "clew-amount.h"
#include "clew-axis.h"

#include <math.h>

#define HATCH_SPACING 6
#define TICK_SPACING 70.0
#define MOST_STEPS_IN_A_LABEL 20000

ClewColour
clew_share_colour (const ClewPalette *palette, gboolean is_logical, guint share)
{
  ClewColour slate =
      clew_colour_mix (clew_grey (palette, palette->dark ? 0.4 : 0.52), palette->accent, 0.24);
  const ClewColour colours[][CLEW_N_USES] = {
    { [CLEW_USE_COMPUTING] = clew_tint (palette, palette->calm, 0.42),
      [CLEW_USE_COMMUNICATING] = slate,
      [CLEW_USE_IDLE] = clew_tint (palette, palette->slack, palette->dark ? 0.86 : 0.72) },
    { [CLEW_STEP_RECEIVE] = palette->dark ? clew_colour_mix (palette->accent, palette->text, 0.35)
                                          : clew_tint (palette, palette->accent, 0.3),
      [CLEW_STEP_SEND] = slate,
      [CLEW_STEP_OTHER] = clew_tint (palette, palette->calm, 0.6) },
  };

  return colours[is_logical][share];
}

/* The tile has whole pixels of the device, or it would be blurred. */
static void
set_hatching (cairo_t *cr, ClewColour ground, ClewColour ink)
{
  double side = HATCH_SPACING, unused = 0;
  cairo_surface_t *tile;
  cairo_matrix_t matrix;
  cairo_t *on_tile;

  cairo_user_to_device_distance (cr, &side, &unused);
  side = fmax (round (side), 2);
  /* Cairo leaks a surface that is similar to an SVG one. */
  tile = cairo_surface_get_type (cairo_get_target (cr)) == CAIRO_SURFACE_TYPE_SVG
             ? cairo_image_surface_create (CAIRO_FORMAT_RGB24, (int) side, (int) side)
             : cairo_surface_create_similar (cairo_get_target (cr), CAIRO_CONTENT_COLOR, (int) side,
                                             (int) side);
  on_tile = cairo_create (tile);
  clew_set_colour (on_tile, ground);
  cairo_paint (on_tile);
  clew_set_colour (on_tile, ink);
  cairo_set_line_width (on_tile, side / 5);
  for (int line = 0; line <= 2; line++)
    clew_paint_line (on_tile, (line + 1) * side, -side, -side, (line + 1) * side);
  cairo_destroy (on_tile);
  cairo_set_source_surface (cr, tile, 0, 0);
  cairo_surface_destroy (tile);
  cairo_matrix_init_scale (&matrix, side / HATCH_SPACING, side / HATCH_SPACING);
  cairo_pattern_set_matrix (cairo_get_source (cr), &matrix);
  cairo_pattern_set_extend (cairo_get_source (cr), CAIRO_EXTEND_REPEAT);
  cairo_pattern_set_filter (cairo_get_source (cr), CAIRO_FILTER_NEAREST);
}

void
clew_set_share_source (cairo_t *cr, const ClewPalette *palette, gboolean is_logical, guint share)
{
  ClewColour colour = clew_share_colour (palette, is_logical, share);

  if (!is_logical && share == CLEW_USE_IDLE)
    set_hatching (cr, clew_tint (palette, colour, palette->dark ? 0.84 : 0.72),
                  clew_colour_mix (colour, palette->slack, 0.4));
  else
    clew_set_colour (cr, colour);
}

/* From the bottom up. */
static const guint stack[CLEW_N_USES] = { CLEW_USE_COMMUNICATING, CLEW_USE_IDLE,
                                          CLEW_USE_COMPUTING };

/* Returns: how high the @layer of @bin and those under it reach, in whole pixels. */
static int
reach_of (const ClewBin *bin, guint layer, int height)
{
  double total = 0;
  int reach = 0;

  for (guint i = 0; i <= layer; i++)
    if (bin->shares[stack[i]] > 1e-7)
      {
        total += bin->shares[stack[i]];
        reach = MAX ((int) (total * height + 0.5), reach + 1);
      }
  return MIN (reach, height);
}

/* Each fills, from the origin, columns that reach so far up from @height. */

static void
fill_with_path (cairo_t *cr, const int *reaches, int width, int height)
{
  for (int left = 0, right; left < width; left = right)
    {
      for (right = left + 1; right < width && reaches[right] == reaches[left];)
        right++;
      if (reaches[left] > 0)
        cairo_rectangle (cr, left, height - reaches[left], right - left, reaches[left]);
    }
  cairo_fill (cr);
}

/* Unlike a path, a mask costs the same however jagged the columns are. */
static void
fill_with_mask (cairo_t *cr, const int *reaches, int width, int height)
{
  cairo_surface_t *surface = cairo_image_surface_create (CAIRO_FORMAT_A8, width, height);
  cairo_pattern_t *mask = cairo_pattern_create_for_surface (surface);
  guchar *row = cairo_image_surface_get_data (surface);

  for (int above = height; row != NULL && above > 0; above--)
    {
      for (int x = 0; x < width; x++)
        row[x] = reaches[x] >= above ? 0xff : 0;
      row += cairo_image_surface_get_stride (surface);
    }
  cairo_surface_mark_dirty (surface);
  cairo_pattern_set_filter (mask, CAIRO_FILTER_NEAREST);
  cairo_mask (cr, mask);
  cairo_pattern_destroy (mask);
  cairo_surface_destroy (surface);
}

void
clew_paint_strip (const ClewPalette *palette, cairo_t *cr, ClewRect rect, gboolean is_logical,
                  const ClewBin *bins, guint n_bins)
{
  gboolean is_bitmap = cairo_surface_get_type (cairo_get_target (cr)) == CAIRO_SURFACE_TYPE_IMAGE;
  int width = (int) round (rect.width);
  int height = (int) round (rect.height);
  g_autofree int *reaches = NULL;

  if (width <= 0 || height <= 0 || n_bins == 0)
    return;
  reaches = g_new (int, width);
  for (guint layer = CLEW_N_USES; layer-- > 0;)
    {
      for (int x = 0; x < width; x++)
        reaches[x] = reach_of (&bins[(guint) ((x + 0.5) * n_bins / width)], layer, height);
      cairo_save (cr);
      clew_set_share_source (cr, palette, is_logical, stack[layer]);
      cairo_translate (cr, rect.x, rect.y + rect.height - height);
      (is_bitmap ? fill_with_mask : fill_with_path) (cr, reaches, width, height);
      cairo_restore (cr);
    }
}

/* The ruler */

static char *
name_tick (const ClewRuler *ruler, double value, double step, double greatest, gboolean is_offset)
{
  if (ruler->is_logical)
    return g_strdup_printf ("%.0f", value + 0.0);
  return g_strconcat (is_offset && value >= 0 ? "+" : "",
                      clew_amount_on_axis (CLEW_UNIT_NANOSECONDS, value, greatest, step).text,
                      NULL);
}

/* Returns: the round time from which the ticks count, which is 0 unless that would be long. */
static gint64
find_base (const ClewRuler *ruler, double step, double *precision)
{
  gint64 first = ruler->origin + (gint64) ruler->begin;
  gint64 unit;

  if (ruler->is_logical
      || fabs ((double) ruler->origin + ruler->end) < MOST_STEPS_IN_A_LABEL * step)
    return 0;
  *precision = fmin (pow (10, ceil (log10 (ruler->end - ruler->begin))), 1e18);
  unit = (gint64) fmax (*precision, 1);
  return first - (first % unit + unit) % unit;
}

void
clew_paint_ruler (ClewPen *pen, cairo_t *cr, ClewRuler ruler, ClewRect lanes, double y)
{
  guint most_ticks = 2 + (guint) (lanes.width / TICK_SPACING);
  double step = clew_ticks_within ((ClewSpan){ ruler.begin, ruler.end }, most_ticks, TRUE).step;
  double precision = 0;
  gint64 base = find_base (&ruler, step, &precision);
  double shift = (double) (ruler.origin - base) - (ruler.is_logical ? 0.5 : 0);
  ClewSpan span = { ruler.begin + shift, ruler.end + shift };
  ClewTicks ticks = clew_ticks_within (span, most_ticks, TRUE);
  double free_from = 2;

  cairo_set_line_width (cr, 1);
  if (base != 0 || ruler.is_logical)
    {
      g_autofree char *text =
          base != 0 ? clew_time_to_text (base, precision) : g_strdup (_ ("step"));

      clew_set_colour (cr, pen->palette.text);
      free_from +=
          8 + clew_pen_write (pen, cr, CLEW_FONT_SMALL_BOLD, text, 4, y + 9, CLEW_ALIGN_LEFT);
    }
  for (guint i = 0; i < ticks.n_ticks; i++)
    {
      double value = clew_ticks_value (ticks, i);
      g_autofree char *label =
          name_tick (&ruler, value, ticks.step, fmax (span.high, -span.low), base != 0);
      double width = clew_pen_measure (pen, CLEW_FONT_SMALL, label);
      double x = floor (lanes.x + lanes.width * clew_span_fraction (span, value)) + 0.5;
      double left = round (fmin (x - width / 2, lanes.x + lanes.width + 6 - width));

      if (ruler.is_logical && value < 0)
        continue;
      clew_set_colour (cr, clew_grey (&pen->palette, CLEW_GREY_FAINT));
      clew_paint_line (cr, x, lanes.y, x, lanes.y + lanes.height);
      clew_set_colour (cr, clew_grey (&pen->palette, CLEW_GREY_MUTED));
      clew_paint_line (cr, x, y + CLEW_RULER_HEIGHT - 4, x, y + CLEW_RULER_HEIGHT);
      if (left >= free_from)
        free_from =
            left + 8
            + clew_pen_write (pen, cr, CLEW_FONT_SMALL, label, left, y + 9, CLEW_ALIGN_LEFT);
    }
}
