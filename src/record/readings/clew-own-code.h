/* Which modules are the program's own code. Only their imports are changed, so MPI and all other
 * libraries keep the true clocks, at no cost. */
#pragma once

#include "clew-elf.h"

typedef enum
{
  CLEW_MODULE_FOREIGN,
  CLEW_MODULE_LIBRARY, /* that one of the next kind is linked to */
  CLEW_MODULE_PROGRAM, /* the executable, or a library that calls MPI */
  CLEW_MODULE_RUNTIME, /* of Python, Fortran or OpenMP, which reads clocks for the program */
} ClewModuleKind;

typedef struct
{
  ClewElf elf;
  ClewModuleKind kind;
} ClewLoadedModule;

/* Returns: (transfer full) (nullable): the loaded modules, without MPI's, Clew's, and other
 * profiling layers. */
ClewLoadedModule *clew_own_code_list_modules (size_t *n_modules);

/* Gives the program and its runtimes the stand-ins for clocks and random sources, and @with_waits
 * also those for timed waits. */
void clew_own_code_rebind (bool with_waits);
