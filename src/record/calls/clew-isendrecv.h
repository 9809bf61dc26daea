/* MPICH leaves the status of MPI_Isendrecv empty, so nothing would tell which message it took, or
 * how long that was. There the recorder posts the receive and the send itself, as MPICH would, and
 * gives the program one request for both. Where there is no way to make such a request, it gives
 * the receive's, and sends a copy, as MPI may do with any standard send. */
#pragma once

#include "clew-invocation.h"

/* For each time that MPI has started: it forgets the requests of the time before. */
void clew_isendrecv_start (void);

/* Changes how @call, a nonblocking exchange, is invoked, if the MPI needs that. */
CLEW_COLD void clew_isendrecv_keep_status (ClewInvocation *call);
