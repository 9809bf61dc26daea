#pragma once

#include <gtk/gtk.h>

/* Files that are dropped anywhere in @window, as it is now, go to its action "open-paths". */
void clew_accept_file_drops (GtkApplicationWindow *window);
