/* Writes the stack of every thread of the program, when the job is being ended from outside.
 *
 * The thread that gets the signal passes it on to the others. Each writes its own stack, and then
 * stands still: the signal has cut its sleep short, and the program must not run on because of
 * that. All of this runs in signal handlers. */
#pragma once

#include "clew-ending.h"

#include <ucontext.h>

/* Writes the stacks, unless that has just been done, and then @termination. */
void clew_snapshot_take (const ClewDeath *termination, const ucontext_t *context);

/* The program handles @termination itself. Notes that, and lets the threads go on. */
void clew_snapshot_note_handled (const ClewDeath *termination);

/* For CLEW_STACKS_SIGNAL. Returns: whether it was Clew that sent it. */
bool clew_snapshot_answer (const siginfo_t *info, const ucontext_t *context);
