/* Clew's own threads in a rank. */
#pragma once

/* Starts a detached thread that blocks all signals: those are for the program's own threads.
 * Returns: 0 or an errno. */
int clew_start_quiet_thread (void *(*run) (void *unused));
