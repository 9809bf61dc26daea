/* What the live job prints. */
#pragma once

#include "clew-pane.h"

#define CLEW_TYPE_OUTPUT_PANE (clew_output_pane_get_type ())
G_DECLARE_FINAL_TYPE (ClewOutputPane, clew_output_pane, CLEW, OUTPUT_PANE, ClewPane)
