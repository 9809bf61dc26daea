/* Tells the program's calls to MPI from those that MPI, Clew and other profiling layers make. */
#pragma once

#include "clew-elf.h"

/* Counts @module as MPI's or Clew's own: the MPI library, the shim and the recorder. Only one
 * thread at a time may add. */
void clew_callers_add_own (const ClewElf *module);

/* Returns: whether @module is none of those, nor a plugin or a Fortran binding of MPI's. */
bool clew_callers_may_be_programs (const ClewElf *module);

typedef struct
{
  const void *site; /* the program's, above any bindings and layers; NULL if MPI or Clew called */
  int wrapped;      /* the call that the program made there to a layer, as in clew-layers.h */
} ClewCallOrigin;

/* Returns: the origin of the call that this thread is in, and that returns to @caller. */
ClewCallOrigin clew_callers_find_origin (const void *caller);
