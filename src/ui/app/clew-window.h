/* The main window: one document, and the panes that show it. */
#pragma once

#include "clew-widgets.h"

#define CLEW_TYPE_WINDOW (clew_window_get_type ())
G_DECLARE_FINAL_TYPE (ClewWindow, clew_window, CLEW, WINDOW, GtkApplicationWindow)

/* Opens a trace, a model, both, or a saved window. A path that ends in ".clew", or follows the
 * trace, is the model. */
void clew_window_open (ClewWindow *self, const char *const *paths);

/* Prepares for an exit with no question. An unsaved model stays as a draft, which the next window
 * offers. */
void clew_window_abandon (ClewWindow *self);
