/* Says what the document is working on, once that has taken a moment. Its action is work.cancel. */
#pragma once

#include "clew-pane.h"

#define CLEW_TYPE_PROGRESS (clew_progress_get_type ())
G_DECLARE_FINAL_TYPE (ClewProgress, clew_progress, CLEW, PROGRESS, ClewPane)
