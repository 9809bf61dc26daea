/* Sees an error that MPI raises before its handler does.
 *
 * A handler of Clew's takes the place of MPI_ERRORS_ARE_FATAL, notes the error and then does what
 * that would have done. The program is never shown it. The program's own handlers are called
 * through forwarders. */
#pragma once

#include <mpi.h>

/* Once MPI has started; and for the end of MPI_Init. */
void clew_errors_start (void);
void clew_errors_watch_world (void);

/* Returns: what to give a new communicator in place of the program's @handler. */
MPI_Errhandler clew_errors_replace_handler (MPI_Errhandler handler);

/* For a communicator that has just been made from a group. */
void clew_errors_watch_comm (MPI_Comm comm);

/* For a window that has just been made: it inherits no handler. */
void clew_errors_watch_window (MPI_Win window);
