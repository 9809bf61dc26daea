/* The info bars: what has just failed, and the trace's notes on what it lacks. */
#pragma once

#include "clew-pane.h"

#define CLEW_TYPE_NOTICES (clew_notices_get_type ())
G_DECLARE_FINAL_TYPE (ClewNotices, clew_notices, CLEW, NOTICES, ClewPane)
