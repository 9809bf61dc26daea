/* One panel for each queue, over the time of the run. */
#include "clew-figure.h"

#include "clew-chart-parts.h"

#include <math.h>

#define N_QUEUES 2
#define TITLE_HEIGHT 24.0
#define PANEL_HEIGHT 44.0
#define AXIS_HEIGHT 22.0
#define MARGIN 36.0
#define LEAST_WIDTH 440.0

static gint64
end_of (const ClewTrace *trace, guint32 rank, guint32 index)
{
  ClewCall call = clew_trace_call (trace, rank, index);

  return call.begin == CLEW_NO_TIME ? CLEW_NO_TIME : call.begin + MAX (call.duration, 0);
}

static const ClewQueueSample *
sample_at (const ClewTrace *trace, guint32 rank, guint index)
{
  return &g_array_index (clew_trace_rank (trace, rank)->queues, ClewQueueSample, index);
}

/* Returns: from the first sample to the last call of the ranks that have any; empty if none has. */
static ClewSpan
find_span (const ClewTrace *trace)
{
  ClewSpan span = { INFINITY, -INFINITY };

  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    if (clew_trace_rank (trace, rank)->queues != NULL)
      {
        gint64 first = end_of (trace, rank, sample_at (trace, rank, 0)->call);
        gint64 last = clew_trace_call (trace, rank, clew_trace_n_calls (trace, rank) - 1).begin;

        if (first != CLEW_NO_TIME)
          span = (ClewSpan){ fmin (span.low, (double) first),
                             fmax (span.high, (double) MAX (last, first + 1)) };
      }
  return span;
}

static guint
slice_of (const ClewTrace *trace, guint32 rank, guint index, ClewSpan span)
{
  double time = (double) end_of (trace, rank, sample_at (trace, rank, index)->call);
  double slice = (time - span.low) / fmax (span.high - span.low, 1) * CLEW_QUEUE_SLICES;

  return (guint) CLAMP (slice, 0, CLEW_QUEUE_SLICES - 1);
}

/* A length holds until the next sample. */
static void
add_rank (ClewQueuePlot *plot, const ClewTrace *trace, guint32 rank, ClewSpan span)
{
  guint n_samples = clew_trace_rank (trace, rank)->queues->len;
  guint from = slice_of (trace, rank, 0, span);

  for (guint i = 0; i < n_samples; i++)
    {
      const ClewQueueSample *sample = sample_at (trace, rank, i);
      const guint32 lengths[N_QUEUES] = { sample->unexpected, sample->posted };
      guint to = i + 1 < n_samples ? slice_of (trace, rank, i + 1, span) : CLEW_QUEUE_SLICES - 1;

      to = MAX (from, to);
      for (guint queue = 0; queue < N_QUEUES; queue++)
        {
          guint32 *slices = plot->queues[queue].lengths;

          for (guint slice = from; slice <= to; slice++)
            slices[slice] = MAX (slices[slice], lengths[queue]);
          if (lengths[queue] > plot->queues[queue].peak)
            {
              plot->queues[queue].peak = lengths[queue];
              plot->queues[queue].peak_rank = rank;
            }
        }
      from = to;
    }
}

ClewQueuePlot *
clew_queue_plot_new (const ClewTrace *trace)
{
  ClewSpan span = find_span (trace);
  ClewQueuePlot *plot;

  if (span.low > span.high)
    return NULL;
  plot = g_new0 (ClewQueuePlot, 1);
  plot->seconds = fmax (span.high - span.low, 1) / 1e9;
  for (guint32 rank = 0; rank < trace->n_ranks; rank++)
    if (clew_trace_rank (trace, rank)->queues != NULL)
      add_rank (plot, trace, rank, span);
  return plot;
}

static char *
describe_queue (const ClewQueuePlot *plot, guint queue)
{
  const char *name = queue == 0 ? _ ("Unexpected messages") : _ ("Posted receives");

  if (plot->queues[queue].peak == 0)
    return g_strdup_printf (_ ("%s: none seen"), name);
  return g_strdup_printf (_ ("%s: at most %u, on rank %u"), name, plot->queues[queue].peak,
                          plot->queues[queue].peak_rank);
}

char *
clew_queue_plot_describe (const ClewQueuePlot *plot)
{
  g_autofree char *unexpected = describe_queue (plot, 0);
  g_autofree char *posted = describe_queue (plot, 1);

  return g_strjoin ("\n", unexpected, posted, NULL);
}

static void
paint_panel (const ClewQueuePlot *plot, guint queue, ClewPen *pen, cairo_t *cr, ClewRect rect)
{
  g_autofree char *title = describe_queue (plot, queue);
  guint32 top = MAX (plot->queues[queue].peak, 1);
  g_autofree char *top_label = g_strdup_printf ("%u", top);
  double bottom = rect.y + rect.height;

  clew_set_colour (cr, pen->palette.text);
  clew_pen_write_lines (pen, cr, CLEW_FONT_SMALL_BOLD, title, rect.x, rect.y - 18, rect.width);
  clew_set_colour (cr, clew_grey (&pen->palette, CLEW_GREY_MUTED));
  clew_pen_write (pen, cr, CLEW_FONT_SMALL, top_label, rect.x - 6, rect.y + 3, CLEW_ALIGN_RIGHT);
  clew_pen_write (pen, cr, CLEW_FONT_SMALL, "0", rect.x - 6, bottom - 3, CLEW_ALIGN_RIGHT);

  cairo_move_to (cr, rect.x, bottom);
  for (guint slice = 0; slice < CLEW_QUEUE_SLICES; slice++)
    {
      double y = bottom - rect.height * plot->queues[queue].lengths[slice] / top;

      cairo_line_to (cr, rect.x + rect.width * slice / CLEW_QUEUE_SLICES, y);
      cairo_line_to (cr, rect.x + rect.width * (slice + 1) / CLEW_QUEUE_SLICES, y);
    }
  cairo_line_to (cr, rect.x + rect.width, bottom);
  clew_set_colour (cr, clew_tint (&pen->palette, pen->palette.accent, 0.25));
  cairo_fill_preserve (cr);
  clew_set_colour (cr, pen->palette.accent);
  cairo_set_line_width (cr, 1.5);
  cairo_stroke (cr);
}

ClewRect
clew_queue_plot_figure (gconstpointer plot, ClewPen *pen, cairo_t *cr, double width)
{
  ClewRect rect = { MARGIN, 0, width - 2 * MARGIN, PANEL_HEIGHT };

  for (guint queue = 0; queue < N_QUEUES; queue++)
    {
      rect.y += TITLE_HEIGHT;
      if (cr != NULL)
        paint_panel (plot, queue, pen, cr, rect);
      rect.y += PANEL_HEIGHT;
    }
  if (cr != NULL)
    clew_paint_seconds (pen, cr, (ClewRect){ rect.x, rect.y, rect.width },
                        (ClewSpan){ 0, ((const ClewQueuePlot *) plot)->seconds });
  return (ClewRect){ 0, 0, LEAST_WIDTH, rect.y + AXIS_HEIGHT };
}
