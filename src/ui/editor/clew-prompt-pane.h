/* The prompt, under a transcript of all that was run. */
#pragma once

#include "clew-pane.h"

#define CLEW_TYPE_PROMPT_PANE (clew_prompt_pane_get_type ())
G_DECLARE_FINAL_TYPE (ClewPromptPane, clew_prompt_pane, CLEW, PROMPT_PANE, ClewPane)

void clew_prompt_pane_focus (ClewPromptPane *self);
