/* Tells the program's calls to MPI from those that MPI and Clew make themselves. */
#pragma once

#include "clew-elf.h"

/* Counts @module as MPI's or Clew's own: the MPI library, the shim and the recorder. Only one
 * thread at a time may add. */
void clew_callers_add_own (const ClewElf *module);

/* Returns: (nullable): the program's call site for a call that returns to @caller, which is further
 * up the stack if a Fortran binding made the call. NULL if MPI or Clew made it. */
const void *clew_callers_find_program (const void *caller);
