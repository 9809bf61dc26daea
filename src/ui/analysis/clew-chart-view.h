/* Shows one chart of a run's messages, and lets the user point at its targets.
 *
 * Signal: "picked" (const ClewChartTarget *). An empty target withdraws the choice. */
#pragma once

#include "clew-chart.h"

#include <gtk/gtk.h>

#define CLEW_TYPE_CHART_VIEW (clew_chart_view_get_type ())
G_DECLARE_FINAL_TYPE (ClewChartView, clew_chart_view, CLEW, CHART_VIEW, GtkDrawingArea)

/* Borrows what @subject points to until the next call. The view sets its square itself, and
 * with no traffic the view is blank. */
void clew_chart_view_show (ClewChartView *self, ClewChartKind kind,
                           const ClewChartSubject *subject);

void clew_chart_view_select (ClewChartView *self, const ClewChartTarget *mark);
