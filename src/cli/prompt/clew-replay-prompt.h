/* Runs a replay, and at its breakpoints the prompt. */
#pragma once

#include "clew-replay-controller.h"
#include "clew-script.h"

/* Fails unless the ranks can go from each of @script's breakpoints to the next. */
gboolean clew_replay_check_breaks (ClewScript *script, GError **error);

/* @script is NULL only if there is no prompt.
 * Sets *@has_run if the job started, and was not interrupted.
 * Returns: the exit status. */
int clew_replay_run (const ClewReplayOptions *options, ClewScript *script, gboolean stops_at_end,
                     gboolean *has_run);
