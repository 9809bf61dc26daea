/* Holds the prompt, and once there is a live job also its status, variables and output. */
#pragma once

#include "clew-pane.h"

#define CLEW_TYPE_CONSOLE (clew_console_get_type ())
G_DECLARE_FINAL_TYPE (ClewConsole, clew_console, CLEW, CONSOLE, ClewPane)

/* Shows the prompt, and gives it the focus. */
void clew_console_focus_prompt (ClewConsole *self);
