/* Times the timeline's frames at 10 million events and at 100,000, as the window makes and paints
 * them. A line has, apart by tabs, the work and the milliseconds of the two. */
#include "clew-timeline-paint.h"
#include "synthetic.h"

#include <math.h>
#include <stdio.h>
#include <time.h>

#define WIDTH 1280
#define HEIGHT 600
#define EVENTS_PER_STEP 5
#define ZOOM_STEP 2
#define PLACES 7

enum
{
  LARGE,
  SMALL,
};

static const guint32 sizes[] = { [LARGE] = 10000000, [SMALL] = 100000 };

static double
read_milliseconds (void)
{
  struct timespec now;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &now);
  return (double) now.tv_sec * 1e3 + (double) now.tv_nsec / 1e6;
}

static double
time_frame (ClewTimeline *timeline, ClewRows *rows, ClewPen *pen, cairo_t *cr, double length,
            double place)
{
  double start = read_milliseconds ();
  ClewTimelineLayout layout = clew_timeline_lay_out (timeline, rows, pen, WIDTH, HEIGHT);
  ClewFraming framing = { timeline,
                          rows,
                          NULL,
                          clew_viewport_whole (timeline, layout.lanes.height),
                          layout.lanes.width,
                          layout.lanes.height };
  g_autoptr (ClewTimelineFrame) frame = NULL;

  /* A little shorter each time, so that no frame finds its calls in the cache. */
  length = fmin (length, timeline->length) * (1 - place / 50);
  framing.viewport.begin = (timeline->length - length) * place;
  framing.viewport.end = framing.viewport.begin + length;
  frame = clew_timeline_frame_new (&framing, TRUE, NULL);
  clew_set_colour (cr, pen->palette.background);
  cairo_paint (cr);
  clew_timeline_paint (frame, &(ClewTimelineMarks){ CLEW_WHOLE_RUN }, &layout, pen, cr);
  return read_milliseconds () - start;
}

static int
compare_times (const void *a, const void *b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

/* Gives the median @times of the two @timelines, with so much of the axis in sight. */
static void
time_zoom (ClewTimeline **timelines, double length, double *times)
{
  g_autoptr (ClewPen) pen = clew_pen_new (clew_palette_default (FALSE), NULL);
  g_autoptr (ClewRows) rows = clew_rows_new (timelines[LARGE]->trace, CLEW_ROWS_BY_RANK, NULL, 0);
  cairo_surface_t *surface = cairo_image_surface_create (CAIRO_FORMAT_RGB24, WIDTH, HEIGHT);
  cairo_t *cr = cairo_create (surface);
  double all[G_N_ELEMENTS (sizes)][PLACES];

  for (guint place = 0; place < PLACES; place++)
    for (gsize size = 0; size < G_N_ELEMENTS (sizes); size++)
      all[size][place] =
          time_frame (timelines[size], rows, pen, cr, length, (double) place / PLACES);
  for (gsize size = 0; size < G_N_ELEMENTS (sizes); size++)
    {
      qsort (all[size], PLACES, sizeof (double), compare_times);
      times[size] = all[size][PLACES / 2];
    }
  cairo_destroy (cr);
  cairo_surface_destroy (surface);
}

static void
report (const ClewTimeline *timeline, const char *work, const double *times)
{
  printf ("%u ranks, %s, %s\t%f\t%f\n", timeline->trace->n_ranks,
          timeline->is_logical ? "logical" : "clock", work, times[LARGE], times[SMALL]);
}

/* Zooms in from the whole run to a few items. The small run shows the same stretch of the axis, or
 * all of itself while it is shorter than that. */
static void
compare (ClewTrace **traces, gboolean is_logical)
{
  ClewTimeline *timelines[G_N_ELEMENTS (sizes)];
  double worst[] = { 0, 1 };
  double slowest[] = { 0, 0 };

  for (gsize size = 0; size < G_N_ELEMENTS (sizes); size++)
    timelines[size] = is_logical ? clew_timeline_new_logical (traces[size], NULL, NULL)
                                 : clew_timeline_new_clock (traces[size], NULL);
  for (guint64 length = (guint64) timelines[LARGE]->length; length >= (is_logical ? 4 : 1000);
       length /= ZOOM_STEP)
    {
      double times[G_N_ELEMENTS (sizes)];

      time_zoom (timelines, (double) length, times);
      g_debug ("%g in sight: %.2f ms and %.2f ms", (double) length, times[LARGE], times[SMALL]);
      if (times[LARGE] / times[SMALL] > worst[LARGE] / worst[SMALL])
        memcpy (worst, times, sizeof times);
      for (gsize size = 0; size < G_N_ELEMENTS (sizes); size++)
        slowest[size] = fmax (slowest[size], times[size]);
    }
  report (timelines[LARGE], "worst ratio", worst);
  report (timelines[LARGE], "slowest of each", slowest);
  for (gsize size = 0; size < G_N_ELEMENTS (sizes); size++)
    clew_timeline_unref (timelines[size]);
}

int
main (void)
{
  static const guint32 rank_counts[] = { 16, 10000 };

  for (gsize i = 0; i < G_N_ELEMENTS (rank_counts); i++)
    {
      ClewTrace *traces[G_N_ELEMENTS (sizes)];

      for (gsize size = 0; size < G_N_ELEMENTS (sizes); size++)
        traces[size] =
            clew_synthesize_ring (rank_counts[i], sizes[size] / EVENTS_PER_STEP / rank_counts[i]);
      compare (traces, FALSE);
      compare (traces, TRUE);
      for (gsize size = 0; size < G_N_ELEMENTS (sizes); size++)
        clew_trace_unref (traces[size]);
    }
  return 0;
}
