/* The recent files, kept in the settings. An entry is a trace with its model, if it has one, or a
 * saved window, or a summary of loops. */
#pragma once

#include <gtk/gtk.h>

/* @model_path is nullable. */
void clew_recent_add (const char *path, const char *model_path);

/* Fills @menu and @buttons with entries that activate win.open-paths.
 * Returns: whether there are any. */
gboolean clew_recent_list (GMenu *menu, GtkContainer *buttons);
