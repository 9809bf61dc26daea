/* The prompt, under a transcript of all that was run. */
#pragma once

#include "clew-pane.h"

#define CLEW_TYPE_PROMPT (clew_prompt_get_type ())
G_DECLARE_FINAL_TYPE (ClewPrompt, clew_prompt, CLEW, PROMPT, ClewPane)

void clew_prompt_focus (ClewPrompt *self);
