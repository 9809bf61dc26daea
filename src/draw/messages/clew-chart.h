/* The pictures of a run's messages. A chart is laid out once for its size, and from then on costs
 * only what it shows. Whatever one can point at in it is an item, and items are numbered from 0. */
#pragma once

#include "clew-pen.h"
#include "clew-traffic.h"
#include "clew-utilization.h"

/* A number of slices that suits a chart of any width. */
#define CLEW_CHART_SLICES 400

typedef enum
{
  CLEW_CHART_MATRIX,
  CLEW_CHART_GRAPH,
  CLEW_CHART_SIZES,
  CLEW_CHART_UTILIZATION,
  CLEW_N_CHARTS,
} ClewChartKind;

/* A square of the matrix. With no length, it is all of it. */
typedef struct
{
  guint32 from;
  guint32 to;
  guint32 length;
} ClewSquare;

typedef struct
{
  const ClewTraffic *traffic;
  const ClewUtilization *utilization; /* nullable */
  ClewMeasure measure;
  ClewSquare square;
} ClewChartSubject;

/* What an item stands for, or what is selected. What it lacks is empty. */
typedef struct
{
  ClewRankRange senders;
  ClewRankRange receivers;
  gboolean has_event;
  guint32 event; /* of the plain trace */
  ClewPeriod period;
} ClewChartTarget;

typedef struct _ClewChartType ClewChartType;

typedef struct
{
  const ClewChartType *type;
  ClewChartSubject subject;
  ClewPen *pen;
  ClewRect bounds;
  ClewRect room; /* under the heading */
  char *heading;
  const char *placeholder; /* why there is nothing to show, or NULL */
  guint32 n_items;
  guint32 n_columns; /* of items, if they form a grid; else 1 */
} ClewChart;

/* @pen and what @subject points to must outlive it. Returns: (transfer full) */
ClewChart *clew_chart_new (ClewChartKind kind, const ClewChartSubject *subject, ClewPen *pen,
                           double width, double height);
void clew_chart_free (ClewChart *chart);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClewChart, clew_chart_free)

/* Paints the background too. @hovered may be CLEW_NONE. */
void clew_chart_paint (const ClewChart *chart, cairo_t *cr, const ClewChartTarget *selected,
                       guint32 hovered);

/* These return an item, or CLEW_NONE. */
guint32 clew_chart_hit (const ClewChart *chart, double x, double y);
guint32 clew_chart_find (const ClewChart *chart, const ClewChartTarget *mark);

/* An arrow between ranks that are no ranges stands for its heaviest pair. */
ClewChartTarget clew_chart_get_target (const ClewChart *chart, guint32 item);

/* Returns: (transfer full): a line or two on @item. */
char *clew_chart_describe (const ClewChart *chart, guint32 item);

/* Returns: the next smaller square of a matrix around @item, or else the next larger. */
ClewSquare clew_chart_zoom (const ClewChart *chart, guint32 item, gboolean in);

/* Returns: the mark of @event of a plain @trace, with the ranks of its message if it has one. */
ClewChartTarget clew_chart_target_of_event (const ClewTrace *trace, guint32 event);

static inline ClewChartTarget
clew_chart_target_of_pair (guint32 from, guint32 to)
{
  return (ClewChartTarget){ { from, from + 1 }, { to, to + 1 } };
}

static inline gboolean
clew_chart_target_has_pair (const ClewChartTarget *mark)
{
  return mark->senders.end > mark->senders.first;
}
