/* Where the ranks stand in the source: at the selection, at the breakpoint, or at the end of the
 * run. Its actions are source.*. */
#pragma once

#include "clew-pane.h"

#define CLEW_TYPE_SOURCE_PANE (clew_source_pane_get_type ())
G_DECLARE_FINAL_TYPE (ClewSourcePane, clew_source_pane, CLEW, SOURCE_PANE, ClewPane)
