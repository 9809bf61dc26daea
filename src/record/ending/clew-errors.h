/* Sees an error that MPI raises before its handler does.
 *
 * A handler of Clew's takes the place of MPI_ERRORS_ARE_FATAL, notes the error and then does what
 * that would have done. The program is never shown it. The program's own handlers are called
 * through forwarders. */
#pragma once

#include <mpi.h>

/* For the end of MPI_Init. */
void clew_errors_start (void);

/* For a window that has just been made: it inherits no handler. */
void clew_errors_watch_window (MPI_Win window);
