/* Clew's own threads in a rank. */
#pragma once

#include <stdbool.h>

/* Whether this thread is starting one, which must not pass for the program's. */
extern __thread bool clew_quiet_thread_is_starting;

/* Starts a detached thread that blocks all signals: those are for the program's own threads.
 * Returns: 0 or an errno. */
int clew_start_quiet_thread (void *(*run) (void *unused));
