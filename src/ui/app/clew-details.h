/* The selection, the match and the trace in words. */
#pragma once

#include "clew-pane.h"

#define CLEW_TYPE_DETAILS (clew_details_get_type ())
G_DECLARE_FINAL_TYPE (ClewDetails, clew_details, CLEW, DETAILS, ClewPane)
