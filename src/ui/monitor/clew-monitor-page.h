/* The user's running jobs, and then the live figures of one of them. */
#pragma once

#include "clew-pane.h"

#define CLEW_TYPE_MONITOR_PAGE (clew_monitor_page_get_type ())
G_DECLARE_FINAL_TYPE (ClewMonitorPage, clew_monitor_page, CLEW, MONITOR_PAGE, ClewPane)
