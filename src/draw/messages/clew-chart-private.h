/* What each kind of chart provides. */
#pragma once

#include "clew-chart-parts.h"
#include "clew-chart.h"

struct _ClewChartType
{
  gsize size; /* of a struct that starts with a ClewChart */
  /* Sets .n_items, or else .placeholder, after which only .clear is called. */
  void (*lay_out) (ClewChart *chart);
  void (*clear) (ClewChart *chart); /* nullable */
  void (*paint) (const ClewChart *chart, cairo_t *cr);
  /* Adds the path that is stroked to point out the items from @first to @last. */
  void (*outline) (const ClewChart *chart, cairo_t *cr, guint32 first, guint32 last);
  guint32 (*hit) (const ClewChart *chart, double x, double y);
  guint32 (*find) (const ClewChart *chart, const ClewChartTarget *mark);
  ClewChartTarget (*mark) (const ClewChart *chart, guint32 item);
  char *(*describe) (const ClewChart *chart, guint32 item);
  /* Nullable: tones down all but the selected items. */
  void (*veil) (const ClewChart *chart, cairo_t *cr, guint32 first, guint32 last);
};

extern const ClewChartType clew_matrix_chart;
extern const ClewChartType clew_graph_chart;
extern const ClewChartType clew_sizes_chart;
extern const ClewChartType clew_utilization_chart;

/* Several links taken as one. */
typedef struct
{
  ClewLoad load;
  const ClewTrafficEdge *heaviest; /* NULL if there are none */
} ClewBundle;

void clew_bundle_add (ClewBundle *bundle, const ClewTrafficEdge *link, ClewMeasure measure);

/* Returns: (transfer full): what went from the ranks @from to the ranks @to, in words. */
char *clew_bundle_describe (const ClewBundle *bundle, const ClewChart *chart, const char *from,
                            const char *to, gboolean is_one_pair);

/* Returns: whether the subject has any of its measure. If not, it sets the placeholder. */
gboolean clew_chart_require_load (ClewChart *chart);

/* Returns: (transfer none): "messages", "bytes" or "idle time". */
const char *clew_chart_measure_name (const ClewChart *chart);
