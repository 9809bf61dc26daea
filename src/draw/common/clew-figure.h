/* Pictures of what the checks find, and of where the time went. */
#pragma once

#include "clew-check.h"
#include "clew-pen.h"
#include "clew-waits.h"

/* Paints @subject from the origin, @width wide if it can stretch, or with no @cr only measures it.
 * Returns: the least room that it needs. The height does not depend on @width. */
typedef ClewRect (*ClewFigureFunc) (gconstpointer subject, ClewPen *pen, cairo_t *cr, double width);

typedef struct
{
  const ClewTrace *trace;
  const GArray *groups; /* ClewHangGroup */
} ClewWaitGraph;

/* The figure of a ClewWaitGraph: who waits for whom in a deadlock. */
ClewRect clew_wait_graph_figure (gconstpointer subject, ClewPen *pen, cairo_t *cr, double width);

/* Returns: (transfer full): the same in words, a line for each group. */
char *clew_wait_graph_describe (const ClewWaitGraph *graph);

/* The figure of a ClewWaits: each rank's computing, overhead and idle time as a bar. */
ClewRect clew_time_bars_figure (gconstpointer waits, ClewPen *pen, cairo_t *cr, double width);
char *clew_time_bars_describe (const ClewWaits *waits);

/* The longest queues of any rank, in so many equal slices of a run. */
#define CLEW_QUEUE_SLICES 600

typedef struct
{
  double seconds;
  struct
  {
    guint32 lengths[CLEW_QUEUE_SLICES];
    guint32 peak;
    guint32 peak_rank;
  } queues[2]; /* unexpected messages, and posted receives */
} ClewQueuePlot;

/* Returns: (transfer full) (nullable): NULL if @trace has no queue lengths with times. */
ClewQueuePlot *clew_queue_plot_new (const ClewTrace *trace);
ClewRect clew_queue_plot_figure (gconstpointer plot, ClewPen *pen, cairo_t *cr, double width);
char *clew_queue_plot_describe (const ClewQueuePlot *plot);
