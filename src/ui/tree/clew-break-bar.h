/* The buttons that stop at the selection. Its actions are break.before, .after and .through. */
#pragma once

#include "clew-pane.h"

#define CLEW_TYPE_BREAK_BAR (clew_break_bar_get_type ())
G_DECLARE_FINAL_TYPE (ClewBreakBar, clew_break_bar, CLEW, BREAK_BAR, ClewPane)
