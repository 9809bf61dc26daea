/* Reductions that a rank passes while their root stops earlier. They are not emulated: only MPI's
 * own call adds floating-point numbers in the order of the recorded run. The operator and
 * the type are MPI's, and the communicator lives on: clew-exact-stop.h sees to that. */
#pragma once

#include "clew-cores.h"

/* Takes the place of MPI_Reduce or MPI_Ireduce, which is the call @number of the trace. */
void clew_deferred_reduce (const ClewCollectiveArguments *a, uint32_t number);

/* Finishes, in their order, the reductions that the new segment does not defer. */
void clew_deferred_resume (void);
