/* Shows that a page's own work is under way, and lets the user cancel it and take it up again.
 *
 * Signals:
 *   "resume" (): the page is to start the cancelled work afresh. */
#pragma once

#include <gtk/gtk.h>

#define CLEW_TYPE_BUSY (clew_busy_get_type ())
G_DECLARE_FINAL_TYPE (ClewBusy, clew_busy, CLEW, BUSY, GtkBox)

/* @work is NULL once there is none. */
void clew_busy_show (ClewBusy *self, GCancellable *work);
