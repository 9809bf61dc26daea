#include "clew-chart-parts.h"
#include "clew-live.h"

#include <math.h>

#define SPAN_STEP 15.0
#define LEGEND_HEIGHT 22.0
#define TITLE_HEIGHT 22.0
#define GAP 10.0
#define SWATCH_WIDTH 18.0
#define HEADROOM 1.1

static const struct
{
  const char *title;
  ClewUnit unit;
  double least_top;
} trends[CLEW_N_TRENDS] = {
  { N_ ("cores"), CLEW_UNIT_COUNT, 1 },       { N_ ("memory"), CLEW_UNIT_BYTES, 1024 },
  { N_ ("messages/s"), CLEW_UNIT_COUNT, 10 }, { N_ ("bytes/s"), CLEW_UNIT_BYTES, 1024 },
  { N_ ("host's load"), CLEW_UNIT_COUNT, 1 }, { N_ ("host's network/s"), CLEW_UNIT_BYTES, 1024 },
};

typedef enum
{
  CURVE_LEAST,
  CURVE_MEAN,
  CURVE_MOST,
  CURVE_SELECTED,
} Curve;

typedef struct
{
  const ClewHistory *history;
  ClewTrend trend;
  guint32 selected;
  ClewRect frame;
  ClewSpan seconds;
  double top;
} Panel;

static const ClewHistoryPoint *
latest_of (const ClewHistory *history)
{
  return clew_history_point (history, history->points->len - 1);
}

ClewSpan
clew_live_span (const ClewHistory *history)
{
  double now = latest_of (history)->seconds;

  if (now > CLEW_HISTORY_SECONDS)
    return (ClewSpan){ now - CLEW_HISTORY_SECONDS, now };
  return (ClewSpan){ 0, SPAN_STEP * exp2 (fmax (ceil (log2 (now / SPAN_STEP)), 0)) };
}

/* A rank that says nothing leaves a gap. */
static void
add_point (const Panel *panel, cairo_t *cr, guint index, Curve curve)
{
  const ClewHistoryPoint *point = clew_history_point (panel->history, index);
  clew_spread across = point->across[panel->trend];
  double value = curve == CURVE_SELECTED
                     ? point->ranks[panel->selected].trends[panel->trend]
                     : (const double[]){ across.min, across.mean, across.max }[curve];

  if (curve == CURVE_SELECTED && !point->ranks[panel->selected].has_figures)
    cairo_new_sub_path (cr);
  else if (point->n_heard > 0)
    cairo_line_to (cr,
                   panel->frame.x
                       + panel->frame.width * clew_span_fraction (panel->seconds, point->seconds),
                   panel->frame.y + panel->frame.height * (1 - value / panel->top));
}

static void
add_curve (const Panel *panel, cairo_t *cr, Curve curve)
{
  for (guint i = 0; i < panel->history->points->len; i++)
    add_point (panel, cr, i, curve);
}

/* Fills the path as the range, or strokes it as one of the other curves. */
static void
ink (const ClewPalette *palette, cairo_t *cr, Curve curve)
{
  cairo_save (cr);
  cairo_set_line_width (cr, 1.5);
  cairo_set_line_join (cr, CAIRO_LINE_JOIN_ROUND);
  if (curve == CURVE_SELECTED)
    cairo_set_dash (cr, (const double[]){ 4, 2 }, 2, 0);
  clew_set_colour (cr, curve == CURVE_SELECTED ? palette->text
                       : curve == CURVE_MEAN   ? palette->accent
                                               : clew_tint (palette, palette->accent, 0.28));
  (curve == CURVE_MOST ? cairo_fill : cairo_stroke) (cr);
  cairo_restore (cr);
}

static ClewAmount
latest_mean (const ClewHistory *history, ClewTrend trend)
{
  return clew_amount (trends[trend].unit,
                      round (100 * latest_of (history)->across[trend].mean) / 100);
}

static void
paint_panel (Panel panel, ClewPen *pen, cairo_t *cr, ClewRect room, gboolean has_axis)
{
  guint n_points = panel.history->points->len;
  double x = room.x + CLEW_LEVELS_WIDTH;

  panel.frame =
      (ClewRect){ x, room.y + TITLE_HEIGHT, fmax (room.width - CLEW_LEVELS_WIDTH - GAP, 1),
                  fmax (room.height - TITLE_HEIGHT - GAP / 2, 1) };
  panel.top = trends[panel.trend].least_top;
  for (guint i = 0; i < n_points; i++)
    panel.top = fmax (panel.top, clew_history_point (panel.history, i)->across[panel.trend].max);
  panel.top *= HEADROOM;

  add_curve (&panel, cr, CURVE_MOST);
  for (guint i = n_points; i-- > 0;)
    add_point (&panel, cr, i, CURVE_LEAST);
  ink (&pen->palette, cr, CURVE_MOST);
  clew_paint_levels (pen, cr, panel.frame, trends[panel.trend].unit, panel.top, FALSE);
  add_curve (&panel, cr, CURVE_MEAN);
  ink (&pen->palette, cr, CURVE_MEAN);
  if (panel.selected != CLEW_NONE)
    add_curve (&panel, cr, CURVE_SELECTED);
  ink (&pen->palette, cr, CURVE_SELECTED);
  if (has_axis)
    clew_paint_seconds (pen, cr, panel.frame, panel.seconds);
  clew_set_colour (cr, pen->palette.text);
  x = room.x + GAP;
  x += clew_pen_write (pen, cr, CLEW_FONT_SMALL_BOLD, _ (trends[panel.trend].title), x, room.y + 9,
                       CLEW_ALIGN_LEFT);
  clew_pen_write (pen, cr, CLEW_FONT_SMALL, latest_mean (panel.history, panel.trend).text,
                  ceil (x) + GAP / 2, room.y + 9, CLEW_ALIGN_LEFT);
}

/* Returns: where the next one may start. */
static double
paint_key (ClewPen *pen, cairo_t *cr, Curve curve, const char *name, double x, double y)
{
  if (curve == CURVE_MOST)
    cairo_rectangle (cr, x, y - 5, SWATCH_WIDTH, 10);
  cairo_move_to (cr, x, y);
  cairo_rel_line_to (cr, SWATCH_WIDTH, 0);
  ink (&pen->palette, cr, curve);
  clew_set_colour (cr, pen->palette.text);
  x += SWATCH_WIDTH + 4;
  return x + ceil (clew_pen_write (pen, cr, CLEW_FONT_SMALL, name, x, y, CLEW_ALIGN_LEFT)) + 16;
}

void
clew_live_paint_plots (const ClewHistory *history, ClewPen *pen, cairo_t *cr, ClewRect room,
                       guint32 selected)
{
  g_autofree char *rank = g_strdup_printf (_ ("rank %u"), selected);
  guint n_columns = room.width > 1.5 * room.height ? 3 : 2;
  guint n_rows = CLEW_N_TRENDS / n_columns;
  double width = floor (room.width / n_columns);
  double height = floor ((room.height - LEGEND_HEIGHT - CLEW_SECONDS_HEIGHT + GAP / 2) / n_rows);
  double x = paint_key (pen, cr, CURVE_MOST, _ ("all ranks"), room.x + GAP, room.y + 8);

  x = paint_key (pen, cr, CURVE_MEAN, _ ("their mean"), x, room.y + 8);
  if (selected != CLEW_NONE)
    paint_key (pen, cr, CURVE_SELECTED, rank, x, room.y + 8);
  for (ClewTrend trend = 0; trend < CLEW_N_TRENDS; trend++)
    {
      guint column = n_rows == 2 ? trend / 2 : trend % 2;
      guint row = n_rows == 2 ? trend % 2 : trend / 2;

      paint_panel ((Panel){ history, trend, selected, .seconds = clew_live_span (history) }, pen,
                   cr,
                   (ClewRect){ room.x + column * width, room.y + LEGEND_HEIGHT + row * height,
                               width, height },
                   row + 1 == n_rows);
    }
}

char *
clew_live_describe (const ClewHistory *history)
{
  GString *text = g_string_new (NULL);

  g_string_printf (text,
                   ngettext ("%u sample. The latest means:", "%u samples. The latest means:",
                             history->points->len),
                   history->points->len);
  for (ClewTrend trend = 0; trend < CLEW_N_TRENDS; trend++)
    g_string_append_printf (text, "\n%s: %s", _ (trends[trend].title),
                            latest_mean (history, trend).text);
  return g_string_free (text, FALSE);
}
