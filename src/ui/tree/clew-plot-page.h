/* The plot of the latest `show`. */
#pragma once

#include "clew-pane.h"

#define CLEW_TYPE_PLOT_PAGE (clew_plot_page_get_type ())
G_DECLARE_FINAL_TYPE (ClewPlotPage, clew_plot_page, CLEW, PLOT_PAGE, ClewPane)
