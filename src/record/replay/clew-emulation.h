/* Does a collective by direct messages, on all its members, when a breakpoint splits it. MPI's own
 * would forward data through ranks that stop earlier, or wait for them to take it. */
#pragma once

#include "clew-cores.h"

/* Takes the place of a broadcast, scatter, gather, scan or neighbourhood collective, blocking or
 * not. All members give the same @tag. Returns: false, having done nothing, if it needs no help. */
bool clew_emulation_start (const ClewInvocation *call, int tag);

/* Completes @request if it is that of an emulated collective. That may block. */
void clew_emulation_finish (MPI_Request request);
