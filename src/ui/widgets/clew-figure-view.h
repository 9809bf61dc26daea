/* Shows one ClewFigureFunc at its own height, in the theme's colours. */
#pragma once

#include "clew-figure.h"

#include <gtk/gtk.h>

#define CLEW_TYPE_FIGURE_VIEW (clew_figure_view_get_type ())
G_DECLARE_FINAL_TYPE (ClewFigureView, clew_figure_view, CLEW, FIGURE_VIEW, GtkDrawingArea)

/* Borrows @subject until the next call or clew_figure_view_clear. Takes @description, which says
 * the same to a screen reader. */
void clew_figure_view_show (ClewFigureView *self, ClewFigureFunc figure, gconstpointer subject,
                            char *description);

/* Hides the view, too. */
void clew_figure_view_clear (ClewFigureView *self);
