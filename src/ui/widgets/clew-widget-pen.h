/* What a widget that paints pictures takes from the theme. */
#pragma once

#include "clew-pen.h"

#include <gtk/gtk.h>

/* Returns: (transfer full): a pen in the colours and the typeface of @widget's theme. */
ClewPen *clew_widget_create_pen (GtkWidget *widget);

/* Returns: how much to magnify pictures for someone who has asked for large text. */
double clew_widget_get_text_scale (GtkWidget *widget);
