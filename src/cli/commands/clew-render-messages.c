/* clew render --view matrix, graph, sizes and utilization */

#include "clew-chart.h"
#include "clew-render-command.h"
#include "clew-ticker.h"

#define USUAL_HEIGHT 0.6 /* of the width */

static void
paint_chart (cairo_t *cr, gpointer chart)
{
  clew_chart_paint (chart, cr, &(ClewChartTarget){ 0 }, CLEW_NONE);
}

static gboolean
render_chart (const ClewRendering *rendering, ClewChartKind kind, GError **error)
{
  const ClewScene *scene = rendering->scene;
  g_autofree char *name =
      rendering->subset != NULL ? clew_tree_place (scene->match->tree, scene->selected) : NULL;
  ClewRunPart part = { rendering->period, rendering->subset, name };
  g_autoptr (ClewIdleIndex) idle_index = clew_idle_index_new (rendering->trace, clew_ticker ());
  g_autoptr (ClewTraffic) traffic = clew_traffic_new (idle_index, &part, clew_ticker ());
  g_autofree ClewUtilization *utilization =
      kind == CLEW_CHART_UTILIZATION
          ? clew_utilization_new (idle_index, &part, CLEW_CHART_SLICES, clew_ticker ())
          : NULL;
  ClewChartSubject subject = { traffic, utilization, rendering->measure };
  double height =
      rendering->height > 0 ? rendering->height : (int) (USUAL_HEIGHT * rendering->width);
  g_autoptr (ClewChart) chart =
      clew_chart_new (kind, &subject, rendering->pen, rendering->width, height);

  return clew_rendering_save (rendering, height, paint_chart, chart, error);
}

gboolean
clew_render_matrix (const ClewRendering *rendering, GError **error)
{
  return render_chart (rendering, CLEW_CHART_MATRIX, error);
}

gboolean
clew_render_graph (const ClewRendering *rendering, GError **error)
{
  return render_chart (rendering, CLEW_CHART_GRAPH, error);
}

gboolean
clew_render_sizes (const ClewRendering *rendering, GError **error)
{
  return render_chart (rendering, CLEW_CHART_SIZES, error);
}

gboolean
clew_render_utilization (const ClewRendering *rendering, GError **error)
{
  return render_chart (rendering, CLEW_CHART_UTILIZATION, error);
}
