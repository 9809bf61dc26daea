/* The run as a lane for each rank, in clock time or logical time. */
#pragma once

#include "clew-pane.h"

#define CLEW_TYPE_TIMELINE_PAGE (clew_timeline_page_get_type ())
G_DECLARE_FINAL_TYPE (ClewTimelinePage, clew_timeline_page, CLEW, TIMELINE_PAGE, ClewPane)
