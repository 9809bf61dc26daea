/* The run as nested loops, with their timing. */
#pragma once

#include "clew-pane.h"

#define CLEW_TYPE_LOOPS_PAGE (clew_loops_page_get_type ())
G_DECLARE_FINAL_TYPE (ClewLoopsPage, clew_loops_page, CLEW, LOOPS_PAGE, ClewPane)

/* Shows the summary file at @path, until the next trace is opened. */
void clew_loops_page_open (ClewLoopsPage *self, const char *path);
