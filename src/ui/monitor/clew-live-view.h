/* The plots or the lanes of a running job.
 *
 * Signal: "picked" (guint rank): the user chose a rank, or CLEW_NONE. */
#pragma once

#include "clew-history.h"

#include <gtk/gtk.h>

#define CLEW_TYPE_LIVE_VIEW (clew_live_view_get_type ())
G_DECLARE_FINAL_TYPE (ClewLiveView, clew_live_view, CLEW, LIVE_VIEW, GtkDrawingArea)

void clew_live_view_set_up (ClewLiveView *self, gboolean has_lanes);

/* Borrows @history (nullable) until the next call. @selected is a rank, or CLEW_NONE. */
void clew_live_view_show (ClewLiveView *self, const ClewHistory *history, guint32 selected);
