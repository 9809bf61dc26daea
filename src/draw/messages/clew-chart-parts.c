#include "clew-chart-parts.h"

#include "clew-axis.h"
#include "clew-strip.h"

#include <math.h>

#define LOGARITHMIC_RATIO 100
#define BAR_THICKNESS 12.0
#define BAR_TITLE_HEIGHT 22.0
#define BAR_STEPS 32
#define LEVEL_SPACING 32.0
#define SECONDS_SPACING 100.0
#define SWATCH 12.0

void
clew_colour_scale_include (ClewColourScale *scale, guint64 amount)
{
  if (amount == 0)
    return;
  scale->least = scale->most > 0 ? fmin (scale->least, (double) amount) : (double) amount;
  scale->most = fmax (scale->most, (double) amount);
}

static gboolean
is_logarithmic (const ClewColourScale *scale)
{
  return scale->most >= LOGARITHMIC_RATIO * scale->least;
}

double
clew_colour_scale_place (const ClewColourScale *scale, guint64 amount)
{
  if (is_logarithmic (scale))
    return log ((double) amount / scale->least) / log (scale->most / scale->least);
  return (double) amount / scale->most;
}

static double
amount_at (const ClewColourScale *scale, double place)
{
  if (is_logarithmic (scale))
    return scale->least * pow (scale->most / scale->least, place);
  return scale->most * place;
}

void
clew_paint_colour_bar (const ClewColourScale *scale, ClewPen *pen, cairo_t *cr, const char *title,
                       double x, double y, double height)
{
  double step = fmax (floor ((height - BAR_TITLE_HEIGHT) / BAR_STEPS), 1);
  double bottom = y + BAR_TITLE_HEIGHT + step * BAR_STEPS;
  int n_gaps = step > 1 && scale->most >= 10 ? 2 : 1;

  for (int i = 0; i < BAR_STEPS; i++)
    {
      clew_set_colour (cr, clew_colour_on_scale (i / (BAR_STEPS - 1.0)));
      cairo_rectangle (cr, x, bottom - (i + 1) * step, BAR_THICKNESS, step);
      cairo_fill (cr);
    }
  clew_set_colour (cr, pen->palette.text);
  clew_pen_write (pen, cr, CLEW_FONT_SMALL_BOLD, title, x, y + 7, CLEW_ALIGN_LEFT);
  for (int i = 0; i <= n_gaps; i++)
    clew_pen_write (pen, cr, CLEW_FONT_SMALL,
                    clew_amount (scale->unit, round (amount_at (scale, (double) i / n_gaps))).text,
                    x + BAR_THICKNESS + 5, bottom - 4 - (step * BAR_STEPS - 8) * i / n_gaps,
                    CLEW_ALIGN_LEFT);
}

void
clew_paint_levels (ClewPen *pen, cairo_t *cr, ClewRect frame, ClewUnit unit, double top,
                   gboolean integral)
{
  double scale = clew_amount_scale (unit, top);
  ClewTicks ticks =
      clew_ticks_within ((ClewSpan){ 0, top / scale }, 3 + (guint) (frame.height / LEVEL_SPACING),
                         integral && scale == 1);

  cairo_set_line_width (cr, 1);
  for (guint i = 0; i < ticks.n_ticks; i++)
    {
      double level = clew_ticks_value (ticks, i) * scale;
      double y = round (frame.y + frame.height * (1 - level / top)) + 0.5;

      clew_set_colour (cr, clew_grey (&pen->palette, i == 0 ? CLEW_GREY_LINE : CLEW_GREY_FAINT));
      clew_paint_line (cr, frame.x - 3, y, frame.x + frame.width, y);
      clew_set_colour (cr, clew_grey (&pen->palette, CLEW_GREY_MUTED));
      clew_pen_write (pen, cr, CLEW_FONT_SMALL, i == 0 ? "0" : clew_amount (unit, level).text,
                      frame.x - 6, y, CLEW_ALIGN_RIGHT);
    }
}

void
clew_paint_seconds (ClewPen *pen, cairo_t *cr, ClewRect frame, ClewSpan seconds)
{
  ClewTicks ticks = clew_ticks_within (seconds, 3 + (guint) (frame.width / SECONDS_SPACING), FALSE);
  double bottom = frame.y + frame.height;
  double free_from = -INFINITY;

  clew_set_colour (cr, clew_grey (&pen->palette, CLEW_GREY_MUTED));
  cairo_set_line_width (cr, 1);
  for (guint i = 0; i < ticks.n_ticks; i++)
    {
      g_autofree char *number = clew_ticks_label (ticks, i);
      g_autofree char *label = g_strdup_printf (_ ("%s s"), number);
      double width = clew_pen_measure (pen, CLEW_FONT_SMALL, label);
      double place = clew_span_fraction (seconds, clew_ticks_value (ticks, i));
      double x = floor (frame.x + frame.width * place) + 0.5;
      double left = fmin (x - width / 2, frame.x + frame.width + 6 - width);

      clew_paint_line (cr, x, bottom + 1, x, bottom + 5);
      if (left >= free_from)
        free_from =
            left + 8
            + clew_pen_write (pen, cr, CLEW_FONT_SMALL, label, left, bottom + 13, CLEW_ALIGN_LEFT);
    }
}

void
clew_fill_use (const ClewPalette *palette, cairo_t *cr, ClewUse use)
{
  cairo_save (cr);
  clew_set_share_source (cr, palette, FALSE, use);
  cairo_fill (cr);
  cairo_restore (cr);
}

void
clew_paint_use_legend (ClewPen *pen, cairo_t *cr, const char *const *names, double x, double y)
{
  for (ClewUse use = 0; use < CLEW_N_USES; use++)
    {
      cairo_rectangle (cr, x, y - SWATCH / 2, SWATCH, SWATCH);
      clew_fill_use (&pen->palette, cr, use);
      clew_set_colour (cr, pen->palette.text);
      x += SWATCH + 4;
      x += ceil (clew_pen_write (pen, cr, CLEW_FONT_SMALL, names[use], x, y, CLEW_ALIGN_LEFT)) + 16;
    }
}
