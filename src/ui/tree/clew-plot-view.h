/* The plot of a scene's latest `show`. Nodes are those of the match's tree.
 *
 * Signals:
 *   "selection-changed" (): the user picked a point. clew_plot_view_select does not emit it. */
#pragma once

#include "clew-scene.h"

#include <gtk/gtk.h>

#define CLEW_TYPE_PLOT_VIEW (clew_plot_view_get_type ())
G_DECLARE_FINAL_TYPE (ClewPlotView, clew_plot_view, CLEW, PLOT_VIEW, GtkDrawingArea)

GtkWidget *clew_plot_view_new (void);

/* @scene is nullable. The view is blank unless the scene has a .plot. */
void clew_plot_view_set_scene (ClewPlotView *self, ClewScene *scene);

/* Marks the point of @node, if it has one. CLEW_NONE marks nothing. */
void clew_plot_view_select (ClewPlotView *self, guint32 node);

/* Returns: the selected node, or CLEW_NONE. */
guint32 clew_plot_view_get_selected (ClewPlotView *self);
