/* Waiting for a child process, and ending it with all that it started. */
#pragma once

#include "clew-base.h"

/* Waits for at most @seconds, or without limit if that is 0. Returns: whether @process ended. */
gboolean clew_process_wait (GSubprocess *process, double seconds, GCancellable *cancellable);

/* The same, but it also returns once the descriptor @fd can be read, unless that is -1. */
gboolean clew_process_wait_or_poll (GSubprocess *process, double seconds, int fd,
                                    GCancellable *cancellable);

/* Asks @process and its descendants to end, kills those that do not, and waits for them all. */
void clew_process_tree_end (GSubprocess *process);
