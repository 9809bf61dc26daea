/* Keeps the operation, type and communicator of a reduction alive while a breakpoint holds it up.
 * The program may free them as soon as it has its call back, and then the freeing waits. */
#pragma once

#include "clew-cores.h"

void clew_pins_add (const ClewCollectiveArguments *a);
void clew_pins_remove (const ClewCollectiveArguments *a);

/* Returns: whether *@comm is pinned. It is then set to MPI_COMM_NULL, and freed later. */
bool clew_pins_postpone_comm (MPI_Comm *comm);
