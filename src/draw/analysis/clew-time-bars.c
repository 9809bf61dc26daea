/* With many ranks, a bar is the mean of several neighbours. */
#include "clew-amount.h"
#include "clew-figure.h"

#include "clew-chart-parts.h"

#include <math.h>

#define MAX_BARS 16
#define ROW_HEIGHT 18.0
#define BAR_HEIGHT 12.0
#define LEGEND_HEIGHT 26.0
#define LEAST_BAR_WIDTH 160.0
#define GAP 8.0

typedef struct
{
  char ranks[32];
  double times[CLEW_N_USES];
  double total;
} Bar;

/* Returns: the number of bars. */
static guint
make_bars (const ClewWaits *waits, Bar *bars)
{
  guint32 n_ranks = waits->trace->n_ranks;
  guint32 stride = (n_ranks + MAX_BARS - 1) / MAX_BARS;
  guint n_bars = 0;

  for (guint32 first = 0; first < n_ranks; first += stride)
    {
      guint32 count = MIN (stride, n_ranks - first);
      g_autofree char *ranks = clew_rank_range_to_text ((ClewRankRange){ first, first + count });
      Bar *bar = &bars[n_bars++];

      *bar = (Bar){ 0 };
      g_strlcpy (bar->ranks, ranks, sizeof bar->ranks);
      for (const ClewTimes *own = waits->ranks + first; own < waits->ranks + first + count; own++)
        {
          bar->times[CLEW_USE_COMPUTING] += (double) own->compute / count;
          bar->times[CLEW_USE_COMMUNICATING] += (double) own->overhead / count;
          bar->times[CLEW_USE_IDLE] += (double) own->idle / count;
        }
      bar->total = bar->times[CLEW_USE_COMPUTING] + bar->times[CLEW_USE_COMMUNICATING]
                   + bar->times[CLEW_USE_IDLE];
    }
  return n_bars;
}

static char *
describe_idle (const Bar *bar)
{
  return g_strdup_printf (_ ("%.0f%% of %s idle"),
                          bar->total > 0 ? 100 * bar->times[CLEW_USE_IDLE] / bar->total : 0,
                          clew_amount (CLEW_UNIT_NANOSECONDS, bar->total).text);
}

/* @room is that of a bar of the @longest time. */
static void
paint_bar (const Bar *bar, ClewPen *pen, cairo_t *cr, ClewRect room, double longest)
{
  g_autofree char *idle = describe_idle (bar);
  double x = room.x;

  for (guint part = 0; part < CLEW_N_USES && longest > 0; part++)
    {
      double width = room.width * bar->times[part] / longest;

      cairo_rectangle (cr, x, room.y, width, room.height);
      clew_fill_use (&pen->palette, cr, part);
      x += width;
    }
  clew_set_colour (cr, pen->palette.text);
  clew_pen_write (pen, cr, CLEW_FONT_SMALL, bar->ranks, room.x - GAP, clew_rect_centre_y (room),
                  CLEW_ALIGN_RIGHT);
  clew_pen_write (pen, cr, CLEW_FONT_SMALL, idle, room.x + room.width + GAP,
                  clew_rect_centre_y (room), CLEW_ALIGN_LEFT);
}

ClewRect
clew_time_bars_figure (gconstpointer waits, ClewPen *pen, cairo_t *cr, double width)
{
  const char *const names[CLEW_N_USES] = { _ ("computing"), _ ("MPI overhead"), _ ("idle") };
  Bar bars[MAX_BARS];
  guint n_bars = make_bars (waits, bars);
  double left = clew_pen_measure (pen, CLEW_FONT_SMALL_BOLD, _ ("rank"));
  double right = 0;
  double longest = 0;

  for (guint i = 0; i < n_bars; i++)
    {
      g_autofree char *idle = describe_idle (&bars[i]);

      left = fmax (left, clew_pen_measure (pen, CLEW_FONT_SMALL, bars[i].ranks));
      right = fmax (right, clew_pen_measure (pen, CLEW_FONT_SMALL, idle));
      longest = fmax (longest, bars[i].total);
    }
  left = ceil (left) + GAP;
  right = ceil (right) + GAP;
  if (cr != NULL)
    {
      clew_set_colour (cr, pen->palette.text);
      clew_pen_write (pen, cr, CLEW_FONT_SMALL_BOLD, _ ("rank"), left - GAP, 10, CLEW_ALIGN_RIGHT);
      clew_paint_use_legend (pen, cr, names, left, 10);
      for (guint i = 0; i < n_bars; i++)
        paint_bar (
            &bars[i], pen, cr,
            (ClewRect){ left, LEGEND_HEIGHT + i * ROW_HEIGHT, width - left - right, BAR_HEIGHT },
            longest);
    }
  return (ClewRect){ 0, 0, left + LEAST_BAR_WIDTH + right, LEGEND_HEIGHT + n_bars * ROW_HEIGHT };
}

char *
clew_time_bars_describe (const ClewWaits *waits)
{
  GString *text = g_string_new (NULL);
  Bar bars[MAX_BARS];
  guint n_bars = make_bars (waits, bars);

  for (guint i = 0; i < n_bars; i++)
    g_string_append_printf (
        text, _ ("Rank %s: %s computing, %s MPI overhead, %s idle\n"), bars[i].ranks,
        clew_amount (CLEW_UNIT_NANOSECONDS, bars[i].times[CLEW_USE_COMPUTING]).text,
        clew_amount (CLEW_UNIT_NANOSECONDS, bars[i].times[CLEW_USE_COMMUNICATING]).text,
        clew_amount (CLEW_UNIT_NANOSECONDS, bars[i].times[CLEW_USE_IDLE]).text);
  return g_string_free (text, FALSE);
}
