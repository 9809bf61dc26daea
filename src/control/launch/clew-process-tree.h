/* Waiting for a child process, and ending it with all that it started. */
#pragma once

#include "clew-base.h"

/* Waits for at most @seconds, or without limit if that is 0. Returns: whether @process ended. */
gboolean clew_process_wait (GSubprocess *process, double seconds, GCancellable *cancellable);

/* The same, but it also returns once one of @fds can be read. Those that are -1 are skipped. */
gboolean clew_process_wait_or_poll (GSubprocess *process, double seconds, const int *fds,
                                    guint n_fds, GCancellable *cancellable);

/* Asks @process and its descendants to end, kills those that do not, and waits for them all. */
void clew_process_tree_end (GSubprocess *process);

/* Returns: (transfer full): @process and its descendants, as they are now. */
GArray *clew_process_tree_list (GSubprocess *process);

/* Ends those of @tree that still run. If they @were_asked already, they first get time to. */
void clew_process_tree_end_listed (const GArray *tree, gboolean were_asked);
